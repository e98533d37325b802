package arrange

import (
	"math"
	"slices"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
)

const (
	octave = 12

	unplayableCost = 100 // for each note
	octaveCost     = 2
	notIdealCost   = 0.5 // for each note
)

// A Range is the pitches that a sound can play, and those where it sounds best.
type Range struct {
	Low, High score.Pitch
	// IdealLow and IdealHigh may be left at 0, for no preference.
	IdealLow, IdealHigh score.Pitch
}

// EngineRange is the range of an OP-1 synthesis engine whose preset is set to
// an octave from -2 to 2. Use 0 for a sound that nothing is known about.
func EngineRange(presetOctave int) Range {
	ideal := [][2]score.Pitch{{28, 60}, {36, 72}, {40, 84}, {48, 88}, {60, 96}}[min(max(presetOctave, -2), 2)+2]
	return Range{Low: 24, High: 96, IdealLow: ideal[0], IdealHigh: ideal[1]}
}

// SamplerRange is the range of a sample, which keeps its character for about
// an octave either side of its root.
func SamplerRange(root score.Pitch) Range {
	return Range{Low: root - octave, High: root + octave, IdealLow: root - 7, IdealHigh: root + 7}
}

// KitRange is the keys of a drum kit.
func KitRange() Range { return Range{Low: drums.LowKey, High: drums.HighKey} }

// Outside counts the notes of a score that cannot be played.
func (r Range) Outside(s *score.Score) (count int) {
	for _, n := range s.Notes {
		if n.Pitch < r.Low || n.Pitch > r.High {
			count++
		}
	}
	return count
}

// Move returns a copy of a score, shifted as a whole by up to three octaves if
// any note is out of range, and the shift. It picks the one with the fewest
// unplayable notes, and then weighs the distance moved against the notes
// outside the ideal range. Drums never move, since an octave away is another drum.
func (r Range) Move(s *score.Score) (moved *score.Score, semitones int) {
	if !s.Drums && r.Outside(s) > 0 {
		best := r.cost(s.Notes, 0)
		for _, octaves := range []int{-1, 1, -2, 2, -3, 3} {
			if cost := r.cost(s.Notes, octaves); cost < best {
				best, semitones = cost, octaves*octave
			}
		}
	}
	moved = new(*s)
	moved.Notes = slices.Clone(s.Notes)
	for i := range moved.Notes {
		moved.Notes[i].Pitch += score.Pitch(semitones)
	}
	return moved, semitones
}

func (r Range) cost(notes []score.Note, octaves int) float64 {
	cost := float64(octaveCost * max(octaves, -octaves))
	for _, n := range notes {
		p := n.Pitch + score.Pitch(octaves*octave)
		if p < 0 || p > 127 {
			return math.Inf(1)
		}
		if p < r.Low || p > r.High {
			cost += unplayableCost
		}
		if r.IdealHigh > 0 && (p < r.IdealLow || p > r.IdealHigh) {
			cost += notIdealCost
		}
	}
	return cost
}
