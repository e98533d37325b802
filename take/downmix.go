package take

import (
	"context"
	"fmt"
	"slices"
)

// Downmix returns the audio in one channel, to be heard. That is [Audio.Mono],
// unless the channels cancel, as those of a widened sound or a pair wired out of
// phase do. Then it is the loudest of them alone, and its Warnings say so.
func (a *Audio) Downmix(ctx context.Context) (*Audio, error) {
	if a.channels == 1 {
		return a.Mono(), nil
	}
	channels, err := a.tallies(ctx)
	if err != nil {
		return nil, err
	}
	mix, err := a.Mono().tallies(ctx)
	if err != nil {
		return nil, err
	}
	power, loudest := 0.0, 0
	for c, t := range channels {
		power += t.variance()
		if t.variance() > channels[loudest].variance() {
			loudest = c
		}
	}
	// The sum of unrelated channels has all of their power.
	const leastKept = 2.0 / 3
	if sum := mix[0].variance() * float64(a.channels*a.channels); sum >= leastKept*power {
		return a.Mono(), nil
	}
	alone, err := a.Pick(loudest + 1)
	if err != nil {
		return nil, err
	}
	alone.warnings = append(slices.Clone(a.warnings), fmt.Sprintf("the channels cancel in mono, so channel %d is used alone", loudest+1))
	return alone, nil
}
