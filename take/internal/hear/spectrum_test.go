package hear

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// formula returns a source whose value at each time is given.
func formula(rate int, value func(t float64) float64) Source {
	return func(dst []float32, first int) error {
		for i := range dst {
			dst[i] = float32(value(float64(first+i) / float64(rate)))
		}
		return nil
	}
}

func sine(hz, t float64) float64 { return math.Sin(2 * math.Pi * hz * t) }

func TestASpectrumHoldsEachSineOnceWithWhatWasThereBefore(t *testing.T) {
	for _, rate := range []int{Rate, 44100, 48000} {
		source := Resampled(formula(rate, func(t float64) float64 {
			if t < 1 {
				return 0.5 * sine(441.3, t)
			}
			return 0.5*sine(441.3, t) + 0.01*sine(3210.9, t)
		}), rate)
		s := new(analyser).spectrum(&signal{source: source}, 1.01, 4096, 2048)
		require.Len(t, s.peaks, 2, rate)
		for i, want := range []peak{{441.3, 0.5, 0.5}, {3210.9, 0.01, 0}} {
			assert.InDelta(t, want.hz, s.peaks[i].hz, 0.1)
			assert.InEpsilon(t, want.amplitude, s.peaks[i].amplitude, 0.02)
			assert.InDelta(t, want.before, s.peaks[i].before, 0.16*float64(want.amplitude))
		}
	}
}

func TestAWarpHoldsABentNoteAtItsPitch(t *testing.T) {
	// The wheel goes full up at 1 s, so a 300 Hz tone jumps an octave.
	bent := formula(Rate, func(t float64) float64 { return sine(300, t+max(0, t-1)) })
	w := newWarp(&Part{Bends: []Bend{{1, 1}}}, alignment{speed: 1}, 12)
	assert.InDelta(t, 3, w.warped(2), 1e-9)
	assert.InDelta(t, 2, w.real(3), 1e-9)
	got := (&signal{source: w.source(bent)}).window(Rate/2, Rate)
	for i, x := range got {
		require.InDelta(t, sine(300, 0.5+float64(i)/Rate), x, 0.02)
	}
}

func TestASignalServesWindowsInAnyOrder(t *testing.T) {
	sig := &signal{source: formula(1, func(t float64) float64 { return t })}
	for _, start := range []int{0, 100, -50, 9000, 18000, 27000, 36000, 45000, 54000, 63000, 50000, 500000, 3} {
		x := sig.window(start, 8000)
		assert.Equal(t, []float32{float32(start), float32(start + 7999)}, []float32{x[0], x[7999]})
	}
}
