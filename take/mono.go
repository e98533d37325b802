package take

import (
	"context"
	"fmt"
	"slices"

	"github.com/backline/backline/internal/dsp"
)

// AudibleMono is [Audio.Mono] for audio that is to be analysed or listened to.
// Where the channels cancel, as a pair wired out of phase does, it is the loudest
// of them. It reads the audio once to find out.
func (a *Audio) AudibleMono(ctx context.Context) (*Audio, error) {
	channel, err := a.soloChannel(ctx, (1-cancelled)*float64(a.channels))
	if err != nil {
		return nil, err
	}
	if channel == 0 {
		return a.Mono(), nil
	}
	return a.Pick(channel)
}

// Downmix is [Audio.AudibleMono] for audio that is to be played, where level and
// tone matter. It takes the loudest channel as soon as the channels partly cancel,
// as those of a widened sound do, and then its Warnings say so.
func (a *Audio) Downmix(ctx context.Context) (*Audio, error) {
	channel, err := a.soloChannel(ctx, 2.0/3)
	if err != nil {
		return nil, err
	}
	if channel == 0 {
		return a.Mono(), nil
	}
	alone, err := a.Pick(channel)
	if err != nil {
		return nil, err
	}
	alone.warnings = append(a.Warnings(), fmt.Sprintf("the channels cancel in mono, so channel %d is used alone", channel))
	return alone, nil
}

// soloChannel returns the loudest channel, counted from 1, if the sum of the
// channels keeps less than a share of their energy, and otherwise 0. The sum of
// unrelated channels keeps all of it.
func (a *Audio) soloChannel(ctx context.Context, least float64) (int, error) {
	if a.channels == 1 {
		return 0, nil
	}
	sums, squares := make([]float64, a.channels), make([]float64, a.channels)
	var mixSum, mixSquares float64
	err := a.eachBlock(ctx, func(block []float32) error {
		for frame := range slices.Chunk(block, a.channels) {
			var mix float64
			for c, sample := range frame {
				v := float64(sample)
				sums[c], squares[c], mix = sums[c]+v, squares[c]+v*v, mix+v
			}
			mixSum, mixSquares = mixSum+mix, mixSquares+mix*mix
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	// A DC offset is no sound, and must not hide that the sound cancels.
	energy := func(sum, squares float64) float64 { return squares - sum*sum/float64(max(1, a.frames)) }
	var total float64
	for c := range squares {
		squares[c] = energy(sums[c], squares[c])
		total += squares[c]
	}
	if energy(mixSum, mixSquares) < least*total {
		return dsp.ArgMax(squares) + 1, nil
	}
	return 0, nil
}
