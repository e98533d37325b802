package hear

import "math"

// A companion is another note that starts too close to this one for the
// spectrum before the onset to account for it.
type companion struct {
	*note
	pitch  int     // as it is believed to have sounded
	hz     float64 // of that pitch
	weight float64 // the share of its amplitude that falls in the window, times the probability that it sounded
	expect expectation
}

// company appends the companions of note i to dst. Their expectations are left empty.
func (l *Listener) company(dst []companion, i int) []companion {
	n := &l.notes[i]
	s := n.spectrum
	for j := max(i-maxNeighbours, 0); j <= min(i+maxNeighbours, len(l.notes)-1); j++ {
		m := &l.notes[j]
		// It may have begun as late as its start suggests, and a release rings on a little.
		from, to := m.start.time-s.start, m.start.time+(m.End-m.Start)+0.03-s.start
		if j == i || from < -0.7*s.lookBack || m.Pitch == n.Pitch && j < i {
			continue
		}
		c := companion{note: m, pitch: m.believedPitch(), hz: l.hertz(m.believedPitch()), weight: hannShare(to/s.length) - hannShare(from/s.length)}
		c.weight *= m.posterior.heard + m.posterior.wrong
		if c.weight > 0.03 {
			dst = append(dst, c)
		}
	}
	return dst
}

// believedPitch returns the written pitch that a note is believed to have sounded at.
func (n *note) believedPitch() int {
	if n.posterior.wrong > n.posterior.heard {
		return n.posterior.rival
	}
	return n.Pitch
}

// hannShare returns the share of a Hann window's area that lies before x, where the window runs from 0 to 1.
func hannShare(x float64) float64 {
	x = clamp(x, 0, 1)
	return x - math.Sin(2*math.Pi*x)/(2*math.Pi)
}

// An interference is what the companions should put at one frequency.
type interference struct {
	level float64 // by the take's timbre
	// host is the companion that puts most there, with its harmonic from 0; or nil.
	host     *companion
	harmonic int
}

func (s *spectrum) interference(company []companion, hz float64) (out interference) {
	var power, most float64
	for i := range company {
		c := &company[i]
		h := s.harmonic(c.hz, hz)
		if h < 0 {
			continue
		}
		level := c.weight * amplitudeOf(c.predict(h))
		power += square(level)
		if level > most {
			most, out.host, out.harmonic = level, c, h
		}
	}
	out.level = math.Sqrt(power)
	return out
}

// predict returns the level in decibels of a companion's harmonic h: the
// timbre's, moved by as much as its unshared partials nearby are.
func (c *companion) predict(h int) float64 {
	if h >= partials {
		return c.predict(partials-1) - 12*math.Log2(float64(h+1)/partials)
	}
	if c.pitch != c.Pitch {
		return c.expect.levels[h]
	}
	var m mean
	m.add(c.series.gain, 1)
	for _, k := range [...]int{h - 1, h + 1} {
		if k >= 0 && k < c.series.count && c.series.partials[k].found && !c.series.partials[k].shared {
			m.add(decibels(float64(c.series.partials[k].level))-c.expect.levels[k], 0.7)
		}
	}
	return c.expect.levels[h] + m.value(0)
}

// flanks returns the mean level, in decibels, and tuning of the nearest
// unshared partials on each side of a companion's harmonic h.
func (c *companion) flanks(h int) (level, cents float64, ok bool) {
	var levels, tunings mean
	for _, k := range [...]int{h - 1, h + 1, h - 2, h + 2} {
		if k < 0 || k >= c.series.count || !c.series.partials[k].found {
			continue
		}
		p, weight := &c.series.partials[k], 1/square(square(float64(k-h)))
		if p.shared {
			weight /= 30
		}
		levels.add(decibels(float64(p.level)), weight)
		tunings.add(float64(p.cents), weight*float64(k+1))
	}
	return levels.value(0), tunings.value(0), c.pitch == c.Pitch && levels.weight > 0
}
