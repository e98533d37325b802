package bs1770

import (
	"math"

	"github.com/backline/backline/internal/dsp"
)

// Margin is the number of frames that a PeakMeter needs on each side of the audio: its real
// neighbours, since a cut would ring, or silence at the ends of a recording.
const Margin = 16

const (
	phases = 4
	taps   = 2 * Margin
	// headroom is how far over its samples a waveform is searched for: 6 dB, twice
	// what a sine at a quarter of the rate can hide.
	headroom = 2
)

// A PeakMeter finds the highest point of the waveform, between samples too.
// It interpolates only around samples that could hold a new highest point.
type PeakMeter struct {
	kernels [phases][taps]float32
	recent  [][]float32 // of each channel, the samples still needed
	peak    float64
}

// NewPeakMeter returns a PeakMeter for interleaved audio.
func NewPeakMeter(channels int) *PeakMeter {
	m := &PeakMeter{recent: make([][]float32, channels)}
	for phase := range m.kernels {
		dsp.SincKernel(m.kernels[phase][:], float64(phase)/phases, 0.5, 7)
	}
	return m
}

// Add takes the next frames.
func (m *PeakMeter) Add(samples []float32) {
	for c, x := range m.recent {
		for i := c; i < len(samples); i += len(m.recent) {
			x = append(x, samples[i])
		}
		for i := taps / 2; i < len(x)-taps/2; i++ {
			v := x[i]
			size := math.Abs(float64(v))
			if headroom*size <= m.peak {
				continue
			}
			m.peak = max(m.peak, size)
			if v*(v-x[i-1]) >= 0 && v*(v-x[i+1]) >= 0 {
				m.peak = max(m.peak, m.around(x, i))
			}
		}
		m.recent[c] = append(x[:0], x[max(0, len(x)-taps):]...)
	}
}

// around returns the largest magnitude within a sample of x[i].
func (m *PeakMeter) around(x []float32, i int) float64 {
	var points [2*phases + 1]float64
	for p := range points {
		at := i - 1 + p/phases
		v := x[at]
		if p%phases != 0 {
			v = dsp.Dot(m.kernels[p%phases][:], x[at-taps/2+1:])
		}
		points[p] = math.Abs(float64(v))
	}
	top := dsp.ArgMax(points[:])
	if top == 0 || top == len(points)-1 {
		return points[top]
	}
	_, peak := dsp.Vertex(points[top-1], points[top], points[top+1])
	return peak
}

// Peak returns the highest amplitude so far, leaving out the first and last Margin frames.
func (m *PeakMeter) Peak() float64 { return m.peak }
