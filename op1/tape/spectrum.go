package tape

import (
	"math"
	"math/cmplx"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/take"
)

// A spectrum is the magnitude in each frequency bin of one window, scaled so
// that its product with itself is the window's mean square.
//
// Two playbacks of a tape never start on the same sample, so they are compared
// by magnitudes, which a small shift hardly changes.
type spectrum []float32

func (s spectrum) dot(t spectrum) float64 { return float64(dsp.Dot(s, t)) }

// distance replaces s with how far each bin is from t's.
func (s spectrum) distance(t spectrum) {
	for i := range s {
		s[i] = float32(math.Abs(float64(s[i] - t[i])))
	}
}

// An analyser takes spectra of one size.
type analyser struct {
	fft     *dsp.FFT
	window  []float32
	scale   float32
	samples []float32
	err     error // the first failure to read
}

func newAnalyser(size int) *analyser {
	window := dsp.Hann(size)
	return &analyser{
		fft: dsp.NewFFT(size), window: window, samples: make([]float32, size),
		scale: float32(2 / (float64(size) * dsp.Energy(window))),
	}
}

// read returns one window of mono audio. Outside the audio, or with none, it is silence.
func (a *analyser) read(audio *take.Audio, frame int) []float32 {
	clear(a.samples)
	early := max(0, -frame)
	if audio != nil && early < len(a.samples) && frame < audio.Frames() && a.err == nil {
		_, a.err = audio.Read(a.samples[early:], frame+early)
	}
	return a.samples
}

// of returns the spectrum of one window's samples, in dst's memory.
func (a *analyser) of(dst spectrum, samples []float32) spectrum {
	dst = a.fft.Power(dst, samples, a.window)
	for i, power := range dst {
		dst[i] = float32(math.Sqrt(float64(power * a.scale)))
	}
	return dst
}

// maxSlip is the most by which two starts of the tape are taken to differ, in frames: 30 ms.
const maxSlip = 1323

// lagOf returns how many frames later the sound of reference comes in other.
func lagOf(reference, other *take.Audio) (int, error) {
	const size, windows = 16384, 48
	if reference == nil {
		return 0, nil
	}
	a := newAnalyser(size)
	sum := make([]complex128, a.fft.Bins())
	var x, y []complex128
	for frame := -size / 2; frame < reference.Frames(); frame += max(size/2, reference.Frames()/windows) {
		x = a.fft.Spectrum(x, a.read(reference, frame), a.window)
		y = a.fft.Spectrum(y, a.read(other, frame), a.window)
		for i := range sum {
			// Evening out the bins keeps one loud, steady note from deciding.
			cross := y[i] * cmplx.Conj(x[i])
			if cross != 0 {
				sum[i] += cross * complex(1/math.Sqrt(cmplx.Abs(cross)), 0)
			}
		}
	}
	match, best := a.fft.Inverse(nil, sum), 0
	for lag := -maxSlip; lag <= maxSlip; lag++ {
		if match[(lag+size)%size] > match[(best+size)%size] {
			best = lag
		}
	}
	return best, a.err
}

// touches reports whether any span overlaps the frames from one to another.
func touches(spans []take.Span, from, to int) bool {
	for _, s := range spans {
		if frameOf(s.Start) < to && frameOf(s.End) > from {
			return true
		}
	}
	return false
}
