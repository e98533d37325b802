package hear

import "math"

// partials is how many of a note's harmonics are examined.
const partials = 16

// A partial is what a spectrum holds at one harmonic of a note. Levels are amplitudes.
type partial struct {
	level  float32 // its peak, or the cover if it has none
	before float32 // the level there before the note
	cover  float32 // what noise and nearby peaks put there
	cents  float32 // its peak's distance from the exact harmonic
	found  bool    // it has a peak
	shared bool    // a note that starts with this one has a harmonic there too
}

// clean reports whether the level is this note's alone.
func (p *partial) clean() bool { return !p.shared && p.before < 0.6*p.level }

// A series is a note's partials, from the fundamental up.
type series struct {
	partials [partials]partial
	count    int     // how many lie below topHz
	gain     float64 // decibels above what the take's timbre predicts
}

// tolerance returns how far in Hz a partial may lie from where it is expected:
// a third of a semitone, or what the window cannot resolve.
func (s *spectrum) tolerance(hz float64) float64 { return max(0.019*hz, 0.45*s.resolution()) }

// series reads the harmonics of hz. Each is looked for in line with those
// found below it, which follows a mistuned note and a stiff string's stretch.
func (s *spectrum) series(hz float64, shared func(hz float64) bool) (out series) {
	stretch := 1.0
	for h := range partials {
		exact := float64(h+1) * hz
		f := exact * stretch
		if f > topHz {
			break
		}
		p := s.strongest(f, min(s.tolerance(f), hz/5))
		cover := s.cover(f, p)
		got := partial{level: float32(cover), cover: float32(cover), shared: shared(exact)}
		if p != nil {
			ratio := float64(p.hz) / exact
			got.level, got.before, got.cents, got.found = p.amplitude, p.before, float32(centsOf(ratio)), true
			if got.clean() && got.level > 5*got.cover {
				stretch += 0.4 * (ratio - stretch)
			}
		}
		out.partials[h], out.count = got, h+1
	}
	return out
}

// unshared is for the series of a pitch that is considered alone.
func unshared(float64) bool { return false }

// harmonic returns which harmonic of a note, from 0, makes one peak with a frequency, or -1.
func (s *spectrum) harmonic(noteHz, hz float64) int {
	h := math.Round(hz / noteHz)
	if h < 1 || math.Abs(hz-h*noteHz) > max(0.017*hz, 1.3*s.resolution()) {
		return -1
	}
	return int(h) - 1
}

// tonality returns by how many decibels in all the partials stand further above
// the floor than noise does by chance.
func (s *spectrum) tonality(hz float64, in *series) (sum float64) {
	const chance = 11
	for h, p := range in.partials[:min(in.count, 10)] {
		if p.found {
			sum += max(0, decibels(float64(p.level)/s.floor(float64(h+1)*hz))-chance)
		}
	}
	return sum
}

// tuning returns how many cents sharp the lowest partials are, or nil if none is clear enough to say.
func (in *series) tuning() *float64 {
	var m mean
	for h, p := range in.partials[:min(in.count, 4)] {
		if p.found && p.level > 4*p.cover {
			// The error of a peak's frequency is the same in Hz at every harmonic.
			weight := square(float64(p.level) * float64(h+1))
			if p.shared {
				weight /= 100
			}
			m.add(float64(p.cents), weight/square(quiet))
		}
	}
	if m.weight == 0 {
		return nil
	}
	return new(m.value(0))
}
