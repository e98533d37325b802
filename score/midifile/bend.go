package midifile

import (
	"cmp"
	"math"
	"slices"

	"github.com/backline/backline/score"
)

const fullBend = 8192

// A wheelMove puts one channel's pitch wheel somewhere.
type wheelMove struct {
	tick      int64
	channel   byte
	semitones float64
	// reach is the channel's bend range at the time, in semitones.
	reach float64
}

// A wheel follows the bend range of one channel, which is registered parameter 0.
type wheel struct {
	parameter [2]byte // that data entry goes to
	semitones byte
	cents     byte
}

var noParameter = [2]byte{127, 127}

// control applies a controller, and reports whether it was of any use.
func (w *wheel) control(number, value byte) bool {
	switch {
	case number == parameterHigh:
		w.parameter[0] = value
	case number == parameterLow:
		w.parameter[1] = value
	case number == otherParameterHigh, number == otherParameterLow, number == resetControllers:
		w.parameter = noParameter
	case number == dataEntry && w.parameter == [2]byte{}:
		w.semitones, w.cents = value, 0
	case number == dataEntryLow && w.parameter == [2]byte{}:
		w.cents = min(value, 99)
	default:
		return false
	}
	return true
}

// readWheels turns the bends among the controls, which are in order, into intervals.
func (p *performance) readWheels() (moves []wheelMove) {
	var wheels [channels + 1]wheel
	for i := range wheels {
		wheels[i] = wheel{parameter: noParameter, semitones: score.DefaultBendRange}
	}
	for _, m := range p.controls {
		w := &wheels[m.channel]
		move := wheelMove{tick: m.tick, channel: m.channel, reach: float64(w.semitones) + float64(w.cents)/100}
		switch {
		case m.kind == pitchBend:
			move.semitones = float64(int(m.later)<<7+int(m.first)-fullBend) / fullBend * move.reach
			moves = append(moves, move)
		case m.first == sustainPedal:
		case !w.control(m.first, m.later):
			p.droppedControllers[m.first]++
		case m.first == resetControllers:
			moves = append(moves, move)
		}
	}
	return moves
}

// soloMoves returns the moves that bend only their own channel's notes. One sound
// has one wheel, so any other would put the rest of the band out of tune.
func (p *performance) soloMoves(moves []wheelMove) (kept []wheelMove) {
	for channel := byte(1); channel <= channels; channel++ {
		own := slices.DeleteFunc(slices.Clone(moves), func(m wheelMove) bool { return m.channel != channel })
		others := p.soundingBut(channel)
		for len(own) > 0 {
			// A gesture lasts until the wheel is back at its centre.
			gesture, end := own, p.lastNoteEnd
			if back := slices.IndexFunc(own, func(m wheelMove) bool { return m.semitones == 0 }); back >= 0 {
				gesture, end = own[:back+1], own[back].tick
			}
			own = own[len(gesture):]
			switch {
			case gesture[0].semitones == 0:
			case others.during(gesture[0].tick, end):
				p.droppedBends++
			default:
				kept = append(kept, gesture...)
			}
		}
	}
	slices.SortStableFunc(kept, func(a, b wheelMove) int { return cmp.Compare(a.tick, b.tick) })
	return kept
}

// A sounding is the stretches of ticks, in order and apart, in which notes are held.
type sounding [][2]int64

func (p *performance) soundingBut(channel byte) (s sounding) {
	for _, n := range p.notes {
		switch {
		case n.drum || n.channel == channel:
		case len(s) > 0 && n.start <= s[len(s)-1][1]:
			s[len(s)-1][1] = max(s[len(s)-1][1], n.end)
		default:
			s = append(s, [2]int64{n.start, n.end})
		}
	}
	return s
}

func (s sounding) during(from, to int64) bool {
	i, _ := slices.BinarySearchFunc(s, from+1, func(held [2]int64, tick int64) int { return cmp.Compare(held[1], tick) })
	return i < len(s) && s[i][0] < to
}

// setBends writes the bends for a sound with some range. If they go further than
// that, the score keeps the file's range. Each move is a Bend of its own, since
// the wheel jumps and a Bend's points would ramp. Moves after the last note
// happen as it ends.
func (p *performance) setBends(s *score.Score, clock *tempoMap, reach float64) {
	const inaudible = 0.01 // semitones
	moves := p.soloMoves(p.readWheels())
	for _, m := range moves {
		p.widestBend = max(p.widestBend, math.Abs(m.semitones))
	}
	if p.widestBend > reach+inaudible {
		reach = slices.MaxFunc(moves, func(a, b wheelMove) int { return cmp.Compare(a.reach, b.reach) }).reach
		s.BendRange = reach
	}
	var last float64
	for _, m := range moves {
		value := min(max(math.Round(m.semitones/reach*fullBend), -fullBend), fullBend-1)
		if value != last {
			s.Bends = append(s.Bends, score.Bend{Points: []score.Point{{Beat: clock.beat(min(m.tick, p.lastNoteEnd)), Value: value}}})
		}
		last = value
	}
}
