package accuracy

import (
	"context"
	"fmt"
	"math"

	"github.com/backline/backline/take/internal/labelled"
)

// onsetTolerance is how many seconds from its label an onset may be found.
const onsetTolerance = 0.025

func drumOnsets(ctx context.Context, corpus Corpus) ([]Row, error) {
	folder, err := labelled.Open(string(corpus))
	if err != nil {
		return nil, err
	}
	var tally onsetTally
	err = folder.EachDrums(ctx, func(t *labelled.DrumTake) error { return tally.add(ctx, t) })
	return []Row{tally.row("Corpus: drum onsets, F at 25 ms")}, err
}

type onsetTally struct{ labelled, found, matched int }

// add matches the onsets found in a take with its labels, one to one.
func (t *onsetTally) add(ctx context.Context, drums *labelled.DrumTake) error {
	found, err := drums.Audio.Onsets(ctx)
	labels := drums.Times()
	t.labelled += len(labels)
	t.found += len(found)
	for len(labels) > 0 && len(found) > 0 {
		switch gap := found[0].Seconds() - labels[0]; {
		case math.Abs(gap) <= onsetTolerance:
			t.matched++
			labels, found = labels[1:], found[1:]
		case gap < 0:
			found = found[1:]
		default:
			labels = labels[1:]
		}
	}
	return err
}

func (t *onsetTally) row(name string) Row {
	return Row{
		Name: name, Value: 2 * float64(t.matched) / float64(t.labelled+t.found), Target: 0.98, Format: "%.3f",
		Detail: fmt.Sprintf("%d of %d found, %d false", t.matched, t.labelled, t.found-t.matched),
	}
}
