// Package stoi computes the short-time objective intelligibility of speech, after
// Taal, Hendriks, Heusdens and Jensen (2011). Frames are cut as in their reference
// code, so that scores can be compared with published ones.
package stoi

import (
	"math"

	"github.com/backline/backline/internal/dsp"
)

const (
	// Rate is the sample rate that the measure is defined at.
	Rate = 10000
	// Frame is a frame's length in samples.
	Frame = 256
	// Hop is the distance between frames.
	Hop = Frame / 2
	// Bands is the number of third-octave bands, which start at 150 Hz.
	Bands = 15

	fftSize = 512
	segment = 30   // frames that are correlated at a time: 384 ms
	pause   = 1e-4 // frames 40 dB under the loudest one are not speech
	// ceiling limits a degraded envelope to a signal-to-distortion ratio of -15 dB: 1 + 10^(15/20).
	ceiling = 6.623413251903491
)

// window is a Hann window without its zero ends.
var window = dsp.Hann(Frame + 1)[1:]

// Energy returns a frame's energy under the measure's window.
func Energy(frame []float32) float64 {
	var sum float64
	for i, v := range frame {
		v *= window[i]
		sum += float64(v) * float64(v)
	}
	return sum
}

// Envelopes holds each band's magnitude, frame by frame.
type Envelopes struct {
	Band  [Bands][]float32
	fft   *dsp.FFT
	power []float32
}

// edges holds the bin at which each band starts, and the one at which the last ends.
var edges = func() (bins [Bands + 1]int) {
	for i := range bins {
		bins[i] = int(math.Round(150 * math.Exp2((float64(i)-0.5)/3) * fftSize / Rate))
	}
	return bins
}()

// Add appends one frame.
func (e *Envelopes) Add(frame []float32) {
	if e.fft == nil {
		e.fft = dsp.NewFFT(fftSize)
	}
	e.power = e.fft.Power(e.power, frame, window)
	for b := range e.Band {
		e.Band[b] = append(e.Band[b], float32(math.Sqrt(dsp.Sum(e.power[edges[b]:edges[b+1]]))))
	}
}

// A splicer joins the frames that were kept into one signal, by overlapping and
// adding, and takes that signal's envelopes.
type splicer struct {
	Envelopes
	joined [Frame + Hop]float32
	kept   int
}

func (s *splicer) keep(frame []float32) {
	for i, v := range frame {
		s.joined[Hop+i] += v * window[i]
	}
	s.kept++
	if s.kept > 1 {
		s.Add(s.joined[:Frame])
	}
	copy(s.joined[:], s.joined[Hop:])
	clear(s.joined[Frame:])
}

// A Scorer compares clean speech with a degraded copy that is aligned with it.
type Scorer struct {
	loudest         float64
	clean, degraded splicer
}

// NewScorer takes the largest Energy among the clean frames.
func NewScorer(loudest float64) *Scorer { return &Scorer{loudest: loudest} }

// Add takes the next frame of each signal.
func (s *Scorer) Add(clean, degraded []float32) {
	if Energy(clean) > pause*s.loudest {
		s.clean.keep(clean)
		s.degraded.keep(degraded)
	}
}

// Score returns the mean correlation over bands and segments. With less than one segment of speech, ok is false.
func (s *Scorer) Score() (score float64, ok bool) {
	var (
		count   int
		limited [segment]float32
	)
	for b, clean := range s.clean.Band {
		for end := segment; end <= len(clean); end++ {
			x, y := clean[end-segment:end], s.degraded.Band[b][end-segment:end]
			gain := math.Sqrt(dsp.Energy(x) / (dsp.Energy(y) + 1e-30))
			for i := range limited {
				limited[i] = min(float32(gain*float64(y[i])), ceiling*x[i])
			}
			score += dsp.Correlation(x, limited[:])
			count++
		}
	}
	return score / float64(max(1, count)), count > 0
}
