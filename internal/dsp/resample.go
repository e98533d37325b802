package dsp

import "math"

// A Resampler changes a signal's rate through a Kaiser-windowed sinc. It keeps
// no state and adds no delay: output sample n lies at input time n·from/to, and
// any stretch can be computed on its own, from any goroutine.
type Resampler struct {
	up, down int64
	taps     int
	phases   int64     // up, or fewer when the table would be too large
	table    []float32 // phases+1 rows of taps
}

// maxTable bounds the coefficients kept for awkward ratios such as 44100:44101,
// which interpolate between rows instead.
const maxTable = 1 << 17

// NewResampler returns a resampler whose filter spans width samples of the lower
// rate and rejects everything above half that rate by the given number of decibels
// (50 or more). A wider filter costs more and is flat to a higher frequency: to
// 0.5 - (rejection-8)/(14.4·width) of the lower rate.
func NewResampler(from, to, width int, rejection float64) *Resampler {
	common := gcd(from, to)
	r := &Resampler{up: int64(to / common), down: int64(from / common)}
	shrink := min(1, float64(to)/float64(from))
	r.taps = 2 * int(math.Ceil(float64(width)/2/shrink))
	r.phases = min(r.up, int64(maxTable/r.taps+1))

	// Kaiser's formulas for the transition band and the window's shape.
	transition := (rejection - 8) / (2.285 * 2 * math.Pi * float64(width))
	cutoff, beta := (0.5-transition/2)*shrink, 0.1102*(rejection-8.7)
	r.table = make([]float32, (int(r.phases)+1)*r.taps)
	for phase := range r.phases + 1 {
		SincKernel(r.row(phase), float64(phase)/float64(r.phases), cutoff, beta)
	}
	return r
}

// SincKernel fills kernel, whose length is even, with a low-pass filter of unit
// gain that reads a signal the given fraction of a sample after tap len/2-1.
// The cutoff is in cycles a sample, and beta shapes the Kaiser window.
func SincKernel(kernel []float32, fraction, cutoff, beta float64) {
	half := float64(len(kernel) / 2)
	for i := range kernel {
		t := float64(i) - (half - 1) - fraction
		v := 1.0
		if x := 2 * math.Pi * cutoff * t; x != 0 {
			v = math.Sin(x) / x
		}
		kernel[i] = float32(v * kaiser(t/half, beta))
	}
	gain := float32(1 / Sum(kernel))
	for i := range kernel {
		kernel[i] *= gain
	}
}

func (r *Resampler) row(phase int64) []float32 { return r.table[int(phase)*r.taps:][:r.taps] }

// Length returns how many samples n input samples become.
func (r *Resampler) Length(n int) int { return int((int64(n)*r.up + r.down - 1) / r.down) }

// Needs returns the stretch of input that n outputs, from number first on, are made of.
// It may start before 0 and end after the signal does.
func (r *Resampler) Needs(first, n int) (start, count int) {
	begin, end := int64(first)*r.down/r.up, int64(first+n-1)*r.down/r.up
	return int(begin) - r.taps/2 + 1, int(end-begin) + r.taps
}

// Fill computes the outputs from number first on. The input is the stretch that Needs names.
func (r *Resampler) Fill(dst []float32, first int, input []float32) {
	at, rest := int64(0), int64(first)*r.down%r.up
	stride, extra := r.down/r.up, r.down%r.up
	for i := range dst {
		if x := input[at:]; r.phases == r.up {
			dst[i] = Dot(r.row(rest), x)
		} else {
			phase, part := rest*r.phases/r.up, float32(rest*r.phases%r.up)/float32(r.up)
			dst[i] = (1-part)*Dot(r.row(phase), x) + part*Dot(r.row(phase+1), x)
		}
		at, rest = at+stride, rest+extra
		if rest >= r.up {
			at, rest = at+1, rest-r.up
		}
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
