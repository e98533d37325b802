package score

import (
	"cmp"
	"fmt"

	"github.com/backline/backline/internal/lenient"
)

const (
	minTempo, maxTempo = 20, 300
	minBend, maxBend   = -8192, 8191
	maxValue           = 127 // of a velocity or a controller
)

// A validator collects the problems of one score.
type validator struct {
	problems   lenient.Problems
	instrument Instrument
	lastBeat   float64 // the beat at MaxLength
}

// Validate checks the score's values without compiling it. The error holds
// [Problems], with every problem found.
func (s *Score) Validate() error { return lenient.Refusal("score", s.problems()) }

// problems returns everything wrong with the score's values.
func (s *Score) problems() lenient.Problems { return s.problemsOn(Instrument{}) }

func (s *Score) problemsOn(instrument Instrument) lenient.Problems {
	tempo := cmp.Or(s.Tempo, defaultTempo)
	v := validator{instrument: instrument.withDefaults(), lastBeat: MaxLength.Minutes() * defaultTempo}
	if v.problems.Within("tempo", tempo, minTempo, maxTempo) {
		v.lastBeat = MaxLength.Minutes() * tempo
	}
	v.settings(s)
	v.bars(s)
	v.notes(s.Notes)
	for i, lane := range s.CC {
		v.lane(fmt.Sprintf("cc[%d]", i), lane)
	}
	for i, bend := range s.Bends {
		v.points(fmt.Sprintf("bends[%d]", i), bend.Points, minBend, maxBend)
	}
	for i, pedal := range s.Sustain {
		v.pedal(fmt.Sprintf("sustain[%d]", i), pedal)
	}
	return v.problems
}

func (v *validator) settings(s *Score) {
	v.problems.Within("beats_per_bar", float64(cmp.Or(s.BeatsPerBar, defaultBeatsPerBar)), 1, MaxBeatsPerBar)
	v.problems.Within("swing", s.Swing, 0, 1)
	v.problems.Within("humanize_ms", s.HumanizeMS, 0, 60)
	v.problems.Within("humanize_velocity", float64(s.HumanizeVelocity), 0, 40)
	v.problems.Within("gm_program", float64(cmp.Or(s.GMProgram, 1)), 1, 128)
	v.problems.Within("bend_range", s.BendRange, 0, MaxBendRange)
	v.beat("length_beats", s.LengthBeats)
	if s.TailSeconds != nil {
		v.problems.Within("tail_seconds", *s.TailSeconds, 0, 20)
	}
}

func (v *validator) bars(s *Score) {
	if s.Meter != (Meter{}) {
		v.problems.Nest("meter", s.Meter.check())
		if s.BeatsPerBar != 0 && float64(s.BeatsPerBar) != s.Meter.Beats() {
			v.problems.Add("beats_per_bar", "is %d, but a bar of %v is %g quarter notes; give only the meter", s.BeatsPerBar, s.Meter, s.Meter.Beats())
		}
	}
	v.beat("pickup_beats", s.PickupBeats)
	last := s.PickupBeats
	for i, change := range s.MeterChanges {
		path := fmt.Sprintf("meter_changes[%d]", i)
		v.problems.Nest(path+".meter", change.Meter.check())
		if !(change.Beat > last) || change.Beat > v.lastBeat*MaxTempoRatio {
			v.problems.Add(path+".beat", "%g is out of place; each change comes after the pick-up and the change before", change.Beat)
		}
		last = change.Beat
	}
	for i, p := range s.TempoRatios {
		path := fmt.Sprintf("tempo_ratios[%d]", i)
		v.problems.Within(path+"[1]", p.Value, 1.0/MaxTempoRatio, MaxTempoRatio)
		if v.beat(path+"[0]", p.Beat) && i > 0 && p.Beat < s.TempoRatios[i-1].Beat {
			v.problems.Add(path+"[0]", "%g is before the point before it; give them in order", p.Beat)
		}
	}
}

func (v *validator) notes(notes []Note) {
	if len(notes) > MaxNotes {
		v.problems.Add("notes", "%d notes are over the limit of %d; split the piece", len(notes), MaxNotes)
		return
	}
	for i, n := range notes {
		first := len(v.problems)
		v.note(n)
		v.place(first, "notes", i)
	}
}

func (v *validator) note(n Note) {
	startValid := v.beat(".start", n.Start)
	if !(n.Duration > 0) {
		v.problems.Add(".duration", "%g is not a duration; use a number of beats above 0", n.Duration)
	} else if startValid {
		v.beat(".duration", n.End())
	}
	if !n.Pitch.valid() {
		v.problems.Add(".pitch", `%d is not a pitch; use a name like "B4" or a number from 0 to 127`, n.Pitch)
	}
	v.problems.Within(".gm_drum", float64(n.GMDrum), 0, maxValue)
	v.problems.Within(".velocity", float64(cmp.Or(n.Velocity, defaultVelocity)), 1, maxValue)
}

func (v *validator) lane(path string, lane Lane) {
	if _, err := v.instrument.Controller(lane.Param); err != nil {
		v.problems.Add(path+".param", "%v", err)
	}
	if lane.Channel != 0 {
		v.problems.Within(path+".channel", float64(lane.Channel), 1, 16)
	}
	v.points(path, lane.Points, 0, maxValue)
}

func (v *validator) points(path string, points []Point, low, high float64) {
	path += ".points"
	for i, p := range points {
		first := len(v.problems)
		v.beat("[0]", p.Beat)
		v.problems.Within("[1]", p.Value, low, high)
		v.place(first, path, i)
	}
}

func (v *validator) pedal(path string, p Pedal) {
	startValid, endValid := v.beat(path+".start", p.Start), v.beat(path+".end", p.End)
	if startValid && endValid && p.End < p.Start {
		v.problems.Add(path+".end", "%g is before the start, %g; end is a beat, not a duration", p.End, p.Start)
	}
}

// place puts list[i] in front of the paths of the problems from first on, so
// that no path is built for the many elements that have none.
func (v *validator) place(first int, list string, i int) {
	for j := first; j < min(len(v.problems), lenient.MaxProblems); j++ {
		v.problems[j].Path = fmt.Sprintf("%s[%d]%s", list, i, v.problems[j].Path)
	}
}

func (v *validator) beat(path string, beat float64) bool {
	switch {
	case beat > v.lastBeat:
		v.problems.Add(path, "beat %g is past the limit of %g hours; times are in beats, not ticks or milliseconds", beat, MaxLength.Hours())
	case !(beat >= 0):
		v.problems.Add(path, "%g is not a beat; use a number from 0 up", beat)
	default:
		return true
	}
	return false
}
