package accuracy

import (
	"context"
	"fmt"

	"github.com/backline/backline/take"
	"github.com/backline/backline/take/internal/labelled"
)

var drumOfRole = map[string]take.Drum{
	"kick": take.Kick, "snare": take.Snare, "clap": take.Clap, "closed_hat": take.ClosedHat,
	"open_hat": take.OpenHat, "tom": take.Tom, "cymbal": take.Cymbal, "percussion": take.Percussion,
}

func drumHits(ctx context.Context, corpus Corpus) ([]Row, error) {
	var manifest struct{ Hits []struct{ File, Role string } }
	if err := corpus.Manifest(&manifest); err != nil {
		return nil, err
	}
	var tally hitTally
	for _, want := range manifest.Hits {
		hit, err := withAudio(corpus, want.File, func(a *take.Audio) (*take.Hit, error) { return take.ClassifyHit(ctx, a) })
		if err != nil {
			return nil, err
		}
		tally.add(hit.Label, drumOfRole[want.Role])
	}
	return tally.rows("Drum hits"), nil
}

func heldOutHits(ctx context.Context, _ Corpus) ([]Row, error) {
	var tally hitTally
	err := labelled.HeldOut.EachHit(ctx, func(want take.Drum, audio *take.Audio) error {
		hit, err := take.ClassifyHit(ctx, audio)
		if err == nil {
			tally.add(hit.Label, want)
		}
		return err
	})
	return tally.rows("Held-out drum hits"), err
}

type hitTally struct{ all, sure, right int }

func (t *hitTally) add(got, want take.Drum) {
	t.all++
	if got != take.UnsureDrum {
		t.sure++
	}
	if got == want {
		t.right++
	}
}

func (t *hitTally) rows(name string) []Row {
	share := func(name string, part, whole int, target float64) Row {
		return Row{Name: name, Value: 100 * float64(part) / float64(whole), Target: target, Format: "%.1f%%", Detail: fmt.Sprintf("%d of %d", part, whole)}
	}
	return []Row{share(name+": sure", t.sure, t.all, 75), share(name+": right when sure", t.right, t.sure, 85)}
}
