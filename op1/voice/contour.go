package voice

import (
	"math"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/op1"
)

const (
	contourStep   = 10 * time.Millisecond
	contourFrames = op1.SampleRate / 100
)

// A contour follows a sound in steps of 10 ms: its level, and the level of its
// slope, which is that of its highs. Two sounds that agree in both are the same
// sound, whatever gain or tape colour lies between them.
type contour struct {
	level, slope []float64 // sums of squares
	last         [2]float64
}

// add counts each side by itself, so that sides in opposite phase do not cancel.
func (c *contour) add(frame int, left, right float32) {
	for len(c.level) <= frame/contourFrames {
		c.level, c.slope = append(c.level, 0), append(c.slope, 0)
	}
	for side, x := range [2]float64{float64(left), float64(right)} {
		change := x - c.last[side]
		c.level[frame/contourFrames] += x * x / 2
		c.slope[frame/contourFrames] += change * change / 2
		c.last[side] = x
	}
}

// likeness returns how well a stretch of c, from a step on, correlates with a
// shorter contour. It is 0 where that does not fit.
func (c *contour) likeness(model *contour, from int) float64 {
	to := from + len(model.level)
	if from < 0 || to > len(c.level) {
		return 0
	}
	return min(correlate(c.level[from:to], model.level), correlate(c.slope[from:to], model.slope))
}

// excerpt returns a stretch of some audio as c holds it, if the audio starts in c at a time.
func (c *contour) excerpt(start, from, to time.Duration) landmark {
	first := min(max(0, int((start+from)/contourStep)), len(c.level))
	end := min(int((start+to)/contourStep), len(c.level))
	return landmark{
		contour: contour{level: c.level[first:end], slope: c.slope[first:end]},
		at:      time.Duration(first)*contourStep - start,
	}
}

// correlate compares amplitudes, so that a few loud steps do not decide alone.
// Each is blended with its neighbours, since a drum hit may fall on either side of a step.
func correlate(a, b []float64) float64 {
	amplitudes := func(powers []float64) []float64 {
		roots := make([]float64, len(powers))
		for i, p := range powers {
			roots[i] = math.Sqrt(powers[max(i-1, 0)] + 2*p + powers[min(i+1, len(powers)-1)])
		}
		return roots
	}
	return dsp.Correlation(amplitudes(a), amplitudes(b))
}

// power returns the mean square between two times.
func (c *contour) power(from, to time.Duration) float64 {
	steps := c.level[min(int(from/contourStep), len(c.level)):min(int(to/contourStep), len(c.level))]
	return dsp.Mean(steps) / contourFrames
}

// An ear follows each of the unit's pairs of channels from beat 0.
type ear struct{ pairs []contour }

func (e *ear) hear(b op1.Block) error {
	if e.pairs == nil {
		e.pairs = make([]contour, b.Channels/2)
	}
	for i := max(0, int(-b.Frame)); i < len(b.Samples)/b.Channels; i++ {
		for pair := range min(len(e.pairs), b.Channels/2) {
			at := i*b.Channels + 2*pair
			e.pairs[pair].add(int(b.Frame)+i, b.Samples[at], b.Samples[at+1])
		}
	}
	return nil
}

// power returns that of the loudest track. The main mix also carries the metronome.
func (e *ear) power(from, to time.Duration) (loudest float64) {
	for i := e.firstTrack(); i < len(e.pairs); i++ {
		loudest = max(loudest, e.pairs[i].power(from, to))
	}
	return loudest
}

// firstTrack returns the pair of tape track 1, or 0 when there is only the main mix.
func (e *ear) firstTrack() int { return max(0, len(e.pairs)-op1.Tracks) }
