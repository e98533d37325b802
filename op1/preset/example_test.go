package preset_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/take"
)

func ExampleNewSynth() {
	draft, err := preset.NewSynth("string", "Wire Harp", &preset.SynthOptions{
		Knobs:  []float64{1, 0.5}, // tension fully up, decay halfway
		Common: preset.Common{Effect: preset.Choice{Type: "spring"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(draft.Name, draft.Knobs[:2])

	draft.Knobs[0] = 32767 // fine for most engines, but not for this one
	fmt.Println(draft.Problems())
	// Output:
	// wire harp [8256 12288]
	// preset: knobs[0]: tension is 32767; its limits are 64 to 8256
}

func ExampleNewSampler() {
	hum := make([]float32, 48000)
	for i := range hum {
		hum[i] = float32(math.Sin(2*math.Pi*223*float64(i)/48000) / 10)
	}
	audio, err := take.New(48000, hum) // or take.Open("hum.wav")
	if err != nil {
		log.Fatal(err)
	}
	draft, err := preset.NewSampler(context.Background(), "hum", audio, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("root %v, %.0f Hz, at %d Hz\n", draft.Root(), draft.BaseFreq, draft.Rate())
	// Output: root A3, 223 Hz, at 44100 Hz
}

func ExampleSample() {
	samples := []preset.Sample{
		{Path: "Samples/kick.wav"},
		{Path: "Samples/crash.mp3", Key: 76, KeyOptions: preset.KeyOptions{Gain: -6, Pan: 0.5, Reverse: true}},
	}
	draft, err := preset.NewKit(context.Background(), "mine", samples, &preset.KitOptions{InOrder: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, why := range draft.Skipped {
		fmt.Println(why)
	}
}

func ExampleNewKit() {
	samples, err := preset.FindSamples("Samples/808")
	if err != nil {
		log.Fatal(err)
	}
	draft, err := preset.NewKit(context.Background(), "808", samples, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the open hat is on key", draft.Kit.Roles["OH"])
}
