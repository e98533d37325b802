package tape_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/op1/tape"
	"github.com/backline/backline/score"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "tape")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	// The simulator is both the unit and the hands that arm it.
	sim := op1test.New(nil)
	deck := tape.New(op1.New(sim, nil), dir, &tape.Options{Hands: sim})

	bass, err := score.Build(score.Score{Tempo: 120}).Rest(1).Notes(1, "C2 G2 C3").Score()
	if err != nil {
		log.Fatal(err)
	}
	take, err := deck.Record(ctx, tape.Part{Score: bass, Slot: op1.Slot{Kind: op1.Synth, Number: 2}, Track: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer take.Close()
	fmt.Println(*take.Recorded, "-", take.Reason)

	stems, err := deck.Backup(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("track 1 blank:", stems.Tracks[0].Blank, "- track 2 blank:", stems.Tracks[1].Blank)
	// Output:
	// true - playing track 2 back showed the new part
	// track 1 blank: true - track 2 blank: false
}

func ExampleOpenFolder() {
	dir, err := os.MkdirTemp("", "stems")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	// A tape that was copied from the unit's folder "tapes".
	folder, err := tape.OpenFolder("testdata/2026-220#02")
	if err != nil {
		log.Fatal(err)
	}
	stems, err := folder.SaveStems(context.Background(), dir, "sketch")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(folder.Tempo, "BPM,", stems.Duration)
	for _, clip := range folder.Clips {
		fmt.Printf("track %d from %v, peaking at %v\n", clip.Track, clip.Start, stems.Tracks[clip.Track-1].Peak)
	}
	// Output:
	// 96.5 BPM, 270ms
	// track 2 from 10ms, peaking at -6.0 dB
}
