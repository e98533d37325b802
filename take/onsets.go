package take

import (
	"context"
	"time"

	"github.com/backline/backline/internal/onset"
)

// Onsets returns the times at which sounds begin, counted from the audio's first
// sample. Sounds less than about 25 ms apart are one onset, and a sound that
// swells in with no attack may have none.
func (a *Audio) Onsets(ctx context.Context) ([]time.Duration, error) {
	mono, err := a.AudibleMono(ctx)
	if err != nil {
		return nil, err
	}
	found, err := mono.onsets(ctx)
	times := []time.Duration{}
	for _, o := range found {
		if o.Sure() {
			times = append(times, tidy(o.Time))
		}
	}
	return times, err
}

func (a *Audio) onsets(ctx context.Context) ([]onset.Onset, error) {
	detector := onset.NewDetector(a.Rate())
	if err := a.eachWindow(ctx, detector.Window(), detector.Hop(), detector.Add); err != nil {
		return nil, err
	}
	return detector.Finish(), nil
}
