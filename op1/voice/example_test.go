package voice_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/op1/tape"
	"github.com/backline/backline/op1/voice"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// This example needs a speech program, such as eSpeak NG.
func Example() {
	ctx := context.Background()
	sim := op1test.New(nil)
	dev := op1.New(sim, nil)
	if err := sim.Do(ctx, op1.Step{ID: "vocoder_setup"}); err != nil { // on a real unit, a person does this
		log.Fatal(err)
	}

	vocal, err := voice.Song{
		Tempo:  80,
		Lines:  []voice.Line{{Beat: 0, Text: "stay a while"}, {Beat: 4, Text: "the rain [[slnc 300]] is slow"}},
		Chords: [][]score.Pitch{{50, 57, 60, 65}, {48, 55, 59, 64}}, BeatsPerChord: 4,
	}.Render(ctx)
	if err != nil {
		log.Fatal(err)
	}
	rec, err := dev.Play(ctx, vocal.Score, &op1.PlayOptions{Audio: vocal.Speech, AudioAt: vocal.SpeechAt})
	if err != nil {
		log.Fatal(err)
	}
	defer rec.Close()
	if j, err := vocal.Judge(ctx, rec.Live(), rec.Beat0); err == nil && j.Vocoded {
		fmt.Printf("STOI %.2f, %v late\n", j.Intelligibility.STOI, j.Late)
	}
}

func ExampleProbe() {
	ctx := context.Background()
	sim := op1test.New(nil)
	if err := sim.Do(ctx, op1.Step{ID: "vocoder_setup"}); err != nil {
		log.Fatal(err)
	}
	probed, err := voice.Probe(ctx, op1.New(sim, nil), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(probed.Route)
	// Output: vocoder
}

func ExampleStream_Place() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "tape")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	sim := op1test.New(nil)
	deck := tape.New(op1.New(sim, nil), dir, &tape.Options{Hands: sim})

	// A stem from take.Open would do as well.
	ping := make([]float32, op1.SampleRate)
	for i := range ping {
		ping[i] = float32(0.5 * math.Exp(-float64(i)/8000) * math.Sin(float64(i)/10))
	}
	audio, err := take.New(op1.SampleRate, ping)
	if err != nil {
		log.Fatal(err)
	}
	stream, err := voice.NewStream(audio, &voice.StreamOptions{Tempo: 120})
	if err != nil {
		log.Fatal(err)
	}
	placed, err := stream.Place(ctx, deck, voice.Place{Track: 4, FromBar: 9})
	if err != nil {
		log.Fatal(err)
	}
	defer placed.Close()
	bar, beat, _ := placed.Position()
	fmt.Println(*placed.Recorded, "at bar", bar, "beat", beat)
	// Output: true at bar 9 beat 1
}
