package take

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/take/internal/audiofile"
)

// silentPeak is the level that a sound must reach somewhere. Dither and an idle converter stay under it.
const silentPeak DB = -70

// cancelled is the share of the power that a mono mix must lose for the channels to count as cancelling.
const cancelled = 0.99

// An inspection holds what every measurement needs to know first, and the audio made ready for it.
type inspection struct {
	centred  *Audio // with no DC offset
	mono     *Audio // the same, as one channel
	silent   bool
	width    float64 // the share of the power that a mono mix loses
	warnings []string
}

// A tally sums up one channel.
type tally struct {
	sum, squares, low, high float64
	frames                  int
	means                   []float64 // of each stretch that was added
}

// add takes every stride-th sample.
func (t *tally) add(samples []float32, stride int) {
	if t.frames == 0 {
		t.low, t.high = float64(samples[0]), float64(samples[0])
	}
	var sum float64
	for i := 0; i < len(samples); i += stride {
		v := float64(samples[i])
		sum, t.squares = sum+v, t.squares+v*v
		if v < t.low {
			t.low = v
		} else if v > t.high {
			t.high = v
		}
	}
	n := (len(samples) + stride - 1) / stride
	t.sum, t.frames, t.means = t.sum+sum, t.frames+n, append(t.means, sum/float64(n))
}

func (t *tally) mean() float64 { return t.sum / float64(max(1, t.frames)) }

func (t *tally) variance() float64 {
	return max(0, t.squares/float64(max(1, t.frames))-t.mean()*t.mean())
}

// offset returns the DC offset. One lopsided drum hit moves the mean, and a low note
// moves the typical stretch's mean, but an offset moves both: so it is the lesser.
func (t *tally) offset() float64 {
	mean, typical := t.mean(), dsp.Median(t.means)
	return max(min(mean, typical), min(0, max(mean, typical)))
}

// tallies returns a tally for each channel.
func (a *Audio) tallies(ctx context.Context) ([]tally, error) {
	channels := make([]tally, a.channels)
	return channels, a.eachBlock(ctx, func(block []float32) error {
		for stretch := range slices.Chunk(block, a.rate/10*a.channels) {
			for c := range channels {
				channels[c].add(stretch[c:], a.channels)
			}
		}
		return nil
	})
}

func (a *Audio) inspect(ctx context.Context) (*inspection, error) {
	channels, err := a.tallies(ctx)
	if err != nil {
		return nil, err
	}
	offsets, loudest := make([]float32, a.channels), 0
	var power, swing, offset float64
	for c, t := range channels {
		offsets[c] = float32(t.offset())
		power, swing, offset = power+t.variance(), max(swing, t.high-t.low), max(offset, math.Abs(float64(offsets[c])))
		if t.variance() > channels[loudest].variance() {
			loudest = c
		}
	}

	in := &inspection{silent: AmplitudeDB(swing/2) < silentPeak, warnings: a.Warnings()}
	in.centred = a.view(centred{a.source, offsets})
	in.mono = in.centred.Mono()
	if AmplitudeDB(offset) > -40 {
		in.warnings = append(in.warnings, fmt.Sprintf("the audio has a DC offset of %.3f of full scale, which counts in its levels only", offset))
	}
	if a.channels > 1 && !in.silent && power > 0 {
		mix, err := a.Mono().tallies(ctx)
		if err != nil {
			return nil, err
		}
		in.width = max(0, 1-mix[0].variance()*float64(a.channels)/power)
	}
	if in.width > cancelled {
		in.warnings = append(in.warnings, fmt.Sprintf("the channels cancel in mono, so channel %d was analysed alone", loudest+1))
		in.mono, err = in.centred.Pick(loudest + 1)
	}
	return in, err
}

// centred takes each channel's DC offset away.
type centred struct {
	source  audiofile.Samples
	offsets []float32
}

func (c centred) ReadFrames(dst []float32, frame int) error {
	if err := c.source.ReadFrames(dst, frame); err != nil {
		return err
	}
	for channel, offset := range c.offsets {
		for i := channel; i < len(dst); i += len(c.offsets) {
			dst[i] -= offset
		}
	}
	return nil
}
