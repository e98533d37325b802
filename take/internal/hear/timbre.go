package hear

import "math"

// A timbre is the level of each partial at each pitch, learnt from the partials
// in the take that only one note can have made.
type timbre struct {
	slope float64 // decibels for each unit of touch
	// near holds the levels, at full velocity, of each pitch's notes and, with less weight, its neighbours'.
	near [128][partials]mean
	// shapes holds each pitch's partials for matching, as square roots of amplitude with unit norm.
	shapes [128][]float64
}

// logVelocity returns a velocity on a scale where most instruments' levels are straight lines.
func logVelocity(velocity int) float64 { return math.Log10(float64(max(velocity, 1)) / 127) }

// kinship is how much a note says about one so many semitones away. Sampled
// instruments change their sample every few keys.
var kinship = func() (k [128]float64) {
	for d := range k {
		k[d] = 0.6*math.Exp(-float64(d)/2) + 0.1*math.Exp(-float64(d)/8)
	}
	k[0] = 1.5
	return k
}()

func learnTimbre(notes []note) *timbre {
	t := &timbre{slope: velocitySlope(notes)}
	var own [128][partials]mean
	var used [128]bool
	for i := range notes {
		n := &notes[i]
		used[n.Pitch] = true
		for h := range n.series.count {
			own[n.Pitch][h].add(t.observation(n, h))
		}
	}
	for from := range own {
		for to := 0; used[from] && to < len(t.near); to++ {
			weight := kinship[max(from-to, to-from)]
			for h, m := range &own[from] {
				t.near[to][h].sum += weight * m.sum
				t.near[to][h].weight += weight * m.weight
			}
		}
	}
	return t
}

// observation returns what a note's partial teaches: its level at full velocity, and how far to trust that.
func (t *timbre) observation(n *note, h int) (level, weight float64) {
	p := &n.series.partials[h]
	level = decibels(max(float64(p.level), n.spectrum.loudest/1000)) - t.slope*logVelocity(n.Velocity)
	switch {
	case p.clean():
		weight = 1
	case !p.shared:
		weight = 0.2 // most often the same key, still ringing
	default:
		weight = 0.01 // an upper bound, for when there is nothing better
	}
	return level, weight * (n.posterior.heard + 0.001)
}

// velocitySlope fits level to velocity. With little to go on it stays near 30 dB for a tenfold velocity, which is common.
func velocitySlope(notes []note) float64 {
	const usual, doubt = 30, 0.05
	var x, y, xx, xy mean
	for i := range notes {
		n := &notes[i]
		var power float64
		for _, p := range n.series.partials[:min(n.series.count, 6)] {
			power += square(float64(p.level))
		}
		if level, t := decibels(math.Sqrt(power)), logVelocity(n.Velocity); level > decibels(n.spectrum.loudest)-30 {
			x.add(t, n.posterior.heard)
			y.add(level, n.posterior.heard)
			xx.add(t*t, n.posterior.heard)
			xy.add(t*level, n.posterior.heard)
		}
	}
	return clamp((xy.sum-x.value(0)*y.sum+usual*doubt)/(xx.sum-x.value(0)*x.sum+doubt), 0, 60)
}

// An expectation is the level of each of a note's partials that the rest of the take predicts.
type expectation struct {
	levels [partials]float64 // in decibels
	trust  [partials]float64 // from 0 to 1
}

// expect predicts a note's partials at a pitch, leaving out what that note itself taught.
func (t *timbre) expect(n *note, pitch int) (e expectation) {
	const doubt = 0.03
	// A partial that has not been heard is taken to fall by 6 dB an octave from the one below.
	guess := decibels(n.spectrum.loudest) - t.slope*logVelocity(n.Velocity)
	for h, m := range &t.near[pitch] {
		if h < n.series.count {
			level, weight := t.observation(n, h)
			m.add(level, -weight*kinship[max(pitch-n.Pitch, n.Pitch-pitch)])
		}
		e.trust[h] = max(0, m.weight/(m.weight+0.5))
		if h == 0 {
			m.add(guess, 1e-4)
		} else {
			m.add(guess, doubt*e.trust[0]+1e-4)
		}
		e.levels[h] = m.value(0) + t.slope*logVelocity(n.Velocity)
		guess = m.value(0) + fall[h]
	}
	return e
}

// fall is the step in decibels from each of a sawtooth's partials to the next.
var fall = func() (steps [partials]float64) {
	for h := range steps {
		steps[h] = decibels(float64(h+1) / float64(h+2))
	}
	return steps
}()

// shape returns the pattern that a note at a pitch is matched against: half the
// take's own timbre, and half a sawtooth, for pitches that the take says little about.
func (t *timbre) shape(pitch int) []float64 {
	if t.shapes[pitch] == nil {
		shape, top := make([]float64, 10), math.Inf(-1)
		for h := range shape {
			shape[h] = t.near[pitch][h].value(0)
			if t.near[pitch][h].weight == 0 {
				shape[h] = -200
			}
			top = max(top, shape[h])
		}
		var norm float64
		for h, level := range shape {
			shape[h] = 0.7*amplitudeOf((level-top)/2) + 0.3/math.Sqrt(float64(h+1))
			norm += square(shape[h])
		}
		for h := range shape {
			shape[h] /= math.Sqrt(norm)
		}
		t.shapes[pitch] = shape
	}
	return t.shapes[pitch]
}
