package hear

import (
	"math"
	"slices"
)

// A residual is the part of a spectrum that is new, and that no companion accounts for.
type residual struct {
	*spectrum
	roots []float64 // the square root of what is left of each peak's amplitude
}

func newResidual(s *spectrum, company []companion) residual {
	r := residual{s, make([]float64, len(s.peaks))}
	for i, p := range s.peaks {
		hz := float64(p.hz)
		// A prediction is good to a factor of two or so.
		left := float64(p.amplitude-p.before) - s.floor(hz)
		if left > 0 {
			r.roots[i] = math.Sqrt(max(0, left-1.5*s.interference(company, hz).level))
		}
	}
	return r
}

// at returns the root of the amplitude that is left at a frequency.
func (r residual) at(hz, spacing float64) (root float64) {
	tolerance := min(r.tolerance(hz), spacing/5)
	for i := r.search(hz - tolerance); i < len(r.peaks) && float64(r.peaks[i].hz) <= hz+tolerance; i++ {
		root = max(root, r.roots[i])
	}
	return root
}

// match returns the amplitude of the note at hz, of a given shape, that best
// fits the residual. Fitting square roots keeps one loud partial from deciding.
func (r residual) match(hz float64, shape []float64) float64 {
	var sum float64
	for h, weight := range shape {
		sum += weight * r.at(float64(h+1)*hz, hz)
	}
	return square(sum)
}

// rival returns the written pitch between low and high, other than those
// excepted, that best fits a residual, and its amplitude. Near slips of the
// finger and of the octave from the pitch meant are likelier than other errors.
func (l *Listener) rival(r residual, meant, low, high int, except []int) (pitch int, amplitude float64) {
	// Only a pitch with something at its first or second harmonic can fit.
	var candidates [128]bool
	loudest := slices.Max(append(r.roots, 0))
	for i, p := range r.peaks {
		if r.roots[i] <= loudest/6 {
			continue
		}
		at, blur := pitchOf(float64(p.hz))-l.shift, 12/math.Ln2*r.tolerance(float64(p.hz))/float64(p.hz)
		for q := int(math.Ceil(at - blur)); float64(q) <= at+blur; q++ {
			for _, q := range [...]int{q, q - 12} {
				if q >= max(low, 0) && q <= min(high, 127) {
					candidates[q] = true
				}
			}
		}
	}
	pitch = meant
	for q, possible := range &candidates {
		if !possible || slices.Contains(except, q) {
			continue
		}
		fit := r.match(l.hertz(q), l.timbre.shape(q))
		if d := max(q-meant, meant-q); d != 1 && d != 12 {
			fit *= 0.8
		}
		if fit > amplitude {
			pitch, amplitude = q, fit
		}
	}
	return pitch, amplitude
}

// anyPitch is like rival where no pitch was meant.
func (l *Listener) anyPitch(r residual) (pitch int, amplitude float64) {
	const none = -100
	pitch, amplitude = l.rival(r, none, 0, 127, nil)
	return max(pitch, 0), amplitude
}
