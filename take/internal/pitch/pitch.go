// Package pitch tracks the fundamental frequency of one voice.
//
// It works in two steps. The normalised autocorrelation of a long window (McLeod
// and Wyvill's NSDF) settles the period and so the octave. The instantaneous
// frequencies of the first harmonics, in a window of a few periods, then give
// the exact pitch without smoothing vibrato away.
package pitch

import (
	"math"
	"math/cmplx"

	"github.com/backline/backline/internal/dsp"
)

const (
	// Rate is the sample rate that a Tracker takes.
	Rate = 16000
	// Window is the number of samples that Estimate takes: four periods of the lowest pitch.
	Window = 2560
	// minHz and maxHz lie just outside a piano's range.
	minHz = 26.0
	maxHz = 4400.0

	searchWindow = 1408 // leaves room in a 2048-point FFT for the longest period
	// oversampling doubles the lags, so that a bright, high note's first peak cannot fall between two of them.
	oversampling = 2
	// minClarity is the share of the power that must repeat for a frame to have a pitch.
	minClarity = 0.8
	// octaveMargin is how much clearer a longer period must be to win over a shorter
	// one. Odd harmonics 22 dB under the even ones make this much difference.
	octaveMargin = 0.012

	refinedHarmonics = 6
	minPeriods       = 4
	maxPeriods       = 12
	usualSeconds     = 0.016
)

// An Estimate describes one moment.
type Estimate struct {
	Hz      float64 // 0 if there is no pitch
	Clarity float64 // from 0 to 1: the share of the power that repeats
}

// A Tracker owns scratch space, so each goroutine needs its own.
type Tracker struct {
	forward, inverse *dsp.FFT
	centred, power   []float32
	spectrum         []complex128
	correlation      []float32
	nsdf             []float64
	peaks            []peak
}

type peak struct{ period, clarity float64 }

// NewTracker returns a Tracker.
func NewTracker() *Tracker {
	t := &Tracker{forward: dsp.NewFFT(2048), inverse: dsp.NewFFT(2048 * oversampling)}
	t.centred = make([]float32, searchWindow)
	t.spectrum = make([]complex128, t.inverse.Bins())
	t.nsdf = make([]float64, int(math.Ceil(oversampling*Rate/minHz))+2)
	return t
}

// Estimate describes the moment in the middle of Window samples.
func (t *Tracker) Estimate(window []float32) Estimate {
	t.correlate(window[(Window-searchWindow)/2-1:][:searchWindow+2])
	best := t.choosePeak()
	e := Estimate{Clarity: max(0, min(1, best.clarity))}
	if best.clarity >= minClarity && Rate/best.period <= maxHz {
		e.Hz = settle(window, Rate/best.period)
	}
	return e
}

// correlate fills nsdf with 2·Σx[i]x[i+lag] / Σ(x[i]²+x[i+lag]²), which is 1 at a period.
func (t *Tracker) correlate(x []float32) {
	mean := float32(dsp.Mean(x))
	for i := range t.centred {
		// A gentle low-pass, since the highest partials are the first to be put out of step by vibrato.
		t.centred[i] = (x[i]+2*x[i+1]+x[i+2])/4 - mean
	}
	x = t.centred
	t.power = t.forward.Power(t.power, x, nil)
	for bin, p := range t.power {
		t.spectrum[bin] = complex(float64(p), 0)
	}
	t.correlation = t.inverse.Inverse(t.correlation, t.spectrum)

	energy := 2 * dsp.Energy(x)
	least := energy*1e-4 + 1e-20
	for i := range t.nsdf {
		t.nsdf[i] = 2 * oversampling * float64(t.correlation[i]) / max(energy, least)
		first, last := float64(x[i/oversampling]), float64(x[len(x)-1-i/oversampling])
		energy -= (first*first + last*last) / oversampling
	}
}

// choosePeak returns the shortest period that is nearly as clear as the clearest.
// Every multiple of a period is one too, so the clearest alone says nothing of the octave.
func (t *Tracker) choosePeak() peak {
	t.peaks = t.peaks[:0]
	var clearest float64
	dipped := false // the lobe around lag 0 is no period
	for i := 1; i < len(t.nsdf)-1; i++ {
		before, here, after := t.nsdf[i-1], t.nsdf[i], t.nsdf[i+1]
		dipped = dipped || here < 0
		if dipped && here > 0 && here > before && here >= after {
			offset, clarity := crest(before, here, after)
			t.peaks = append(t.peaks, peak{(float64(i) + offset) / oversampling, clarity})
			clearest = max(clearest, clarity)
		}
	}
	// Noise makes every peak both lower and less certain.
	margin := octaveMargin + 1.5*max(0, 1-clearest)
	for i, p := range t.peaks {
		if p.clarity >= clearest-margin {
			// Ripple from high harmonics may put a lesser peak just before the real one.
			for _, next := range t.peaks[i+1:] {
				if next.period < 1.25*p.period && next.clarity > p.clarity {
					p = next
				}
			}
			return p
		}
	}
	return peak{}
}

// crest fits a cosine through a peak and its neighbours, and returns the place and height
// of its top. A parabola would come out too low for a high partial, and lose it to a multiple of its period.
func crest(before, here, after float64) (offset, height float64) {
	omega := math.Acos(max(-0.9, min(1-1e-12, (before+after)/(2*here))))
	phase := math.Atan((after - before) / (2 * here * math.Sin(omega)))
	return phase / omega, here / math.Cos(phase)
}

// Smoothing returns the length in seconds of the Hann window over which a pitch is averaged.
// It is whole periods, which puts each harmonic in a null of its neighbours' spectra.
func Smoothing(hz float64) float64 {
	return max(minPeriods, min(maxPeriods, math.Ceil(usualSeconds*hz))) / hz
}

// settle refines a pitch until it stays put, which under a wide vibrato takes more than
// one step. It returns 0 if the short window holds something other than what the long one found.
func settle(window []float32, rough float64) float64 {
	hz := rough
	for range 3 {
		next := refine(window, hz)
		if near := math.Abs(next/rough-1) < 0.12 && next >= minHz; !near { // NaN is not near
			break
		}
		if math.Abs(next/hz-1) < 0.01 {
			return next
		}
		hz = next
	}
	return 0
}

// refine returns the power-weighted fundamental of the first harmonics' instantaneous
// frequencies. Each comes from the ratio of two transforms, one under the window and one under its slope.
func refine(window []float32, hz float64) float64 {
	var plain, sloped [refinedHarmonics]complex128
	length := Smoothing(hz) * Rate
	half := min(int(length/2), Window/2-1)
	omega, taper := 2*math.Pi*hz/Rate, 2*math.Pi/length
	harmonics := max(1, min(refinedHarmonics, int(0.4*Rate/hz)))

	carrier, carrierStep := complex(1, 0), cmplx.Rect(1, -omega)
	hann, hannStep := cmplx.Rect(1, -taper*float64(half)), cmplx.Rect(1, taper)
	for _, v := range window[Window/2-half : Window/2+half+1] {
		weight, slope := 1+real(hann), -taper*imag(hann)
		term := complex(float64(v), 0)
		for h := range harmonics {
			term *= carrier
			plain[h] += complex(real(term)*weight, imag(term)*weight)
			sloped[h] += complex(real(term)*slope, imag(term)*slope)
		}
		carrier, hann = carrier*carrierStep, hann*hannStep
	}

	var shift, total float64
	for h := range harmonics {
		shift -= imag(sloped[h]*cmplx.Conj(plain[h])) / float64(h+1)
		total += real(plain[h] * cmplx.Conj(plain[h]))
	}
	return hz * (1 + shift/total/omega)
}
