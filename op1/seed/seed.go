package seed

import (
	"math"
	"slices"
	"time"

	"github.com/backline/backline/internal/cc"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/theory"
)

// A Seed is something that a person played. Its JSON is op-bridge's, so its
// times are in seconds, from the first event.
type Seed struct {
	Seconds float64 `json:"seconds"` // to the last event, or to the end of listening if a key was still down
	// Ended says why listening ended. Older seeds do not have it.
	Ended     End `json:"ended,omitempty"`
	NoteCount int `json:"note_count"`
	Events    int `json:"raw_event_count"`

	// Progression lists the names of the chords.
	Progression []string `json:"progression"`
	// Keys are the likeliest, the best first. Tempo is nil for under four onsets.
	Keys  []theory.KeyGuess  `json:"key_guesses"`
	Tempo *theory.TempoGuess `json:"tempo_guess"`

	Notes  []Note  `json:"notes"`
	Chords []Chord `json:"chords"`
	// Moves are those of the pedal, the pitch wheel and, in the unit's
	// controller mode, its encoders.
	Moves []Move `json:"knob_moves"`
}

// An End is the reason that listening ended.
type End string

// The ends of a seed. After any but the first, the person may have played on.
const (
	Stopped       End = "the player stopped, with every key and the pedal up"
	OutOfTime     End = "the time limit was reached; the player may have gone on"
	TooManyEvents End = "the limit of notes and moves was reached; the player may have gone on"
	CutShort      End = "listening was cut short; the player may have gone on"
)

// A Note is one key that was pressed.
type Note struct {
	At       float64     `json:"t"`
	Pitch    score.Pitch `json:"pitch"`
	Name     string      `json:"name"`
	Velocity int         `json:"velocity"`
	// Duration is nil if the key was still down when listening ended.
	Duration *float64 `json:"duration"`
}

// A Chord is all the notes that start within [theory.ChordSpread] of its first.
type Chord struct {
	At      float64       `json:"t"`
	Pitches []score.Pitch `json:"pitches"` // from the lowest up
	Names   []string      `json:"names"`
	// Name is as [theory.NameChord] gives it.
	Name string `json:"chord"`
	// Duration is that of its longest note, or nil if one was still down.
	Duration *float64 `json:"duration"`
}

// A Move is a controller or pitch wheel message.
type Move struct {
	At   float64 `json:"t"`
	Type string  `json:"type"` // "control_change" or "pitchwheel"
	// CC is nil for the wheel, whose Value runs from -8192 to 8191.
	CC      *int `json:"cc"`
	Value   int  `json:"value"`
	Channel int  `json:"channel"`
}

const (
	controlMove = "control_change"
	wheelMove   = "pitchwheel"
	// fallbackTempo is for a seed too short to have one of its own.
	fallbackTempo = 100
)

// analyse fills in what follows from the notes.
func (s *Seed) analyse() {
	s.NoteCount, s.Chords, s.Progression = len(s.Notes), []Chord{}, []string{}
	starts := make([]time.Duration, len(s.Notes))
	for i, n := range s.Notes {
		starts[i] = time.Duration(math.Round(n.At * float64(time.Second)))
	}
	for first, next := 0, 0; first < len(s.Notes); first = next {
		for next < len(s.Notes) && starts[next]-starts[first] <= theory.ChordSpread {
			next++
		}
		chord := chordOf(s.Notes[first:next])
		s.Chords, s.Progression = append(s.Chords, chord), append(s.Progression, chord.Name)
	}
	s.Tempo = theory.GuessTempo(starts)
	s.Keys = append([]theory.KeyGuess{}, theory.GuessKeys(s.Score().Notes)...)
}

func chordOf(notes []Note) Chord {
	c := Chord{At: notes[0].At, Duration: new(0.0)}
	for _, n := range notes {
		c.Pitches = append(c.Pitches, n.Pitch)
		if n.Duration == nil || c.Duration == nil {
			c.Duration = nil
		} else {
			*c.Duration = max(*c.Duration, *n.Duration)
		}
	}
	slices.Sort(c.Pitches)
	c.Pitches = slices.Compact(c.Pitches)
	for _, p := range c.Pitches {
		c.Names = append(c.Names, p.String())
	}
	c.Name = theory.NameChord(c.Pitches)
	return c
}

// Score returns the seed as it was played, with its pedal and bends. The notes
// keep their times in seconds. The tempo is the guess, rounded to one that the
// unit can be set to, and no clock is sent, since the player followed none.
func (s *Seed) Score() *score.Score {
	out := &score.Score{Tempo: fallbackTempo, SendClock: new(false), Notes: []score.Note{}}
	if s.Tempo != nil {
		out.Tempo = cc.BPM(cc.TempoValue(s.Tempo.BPM))
	}
	beats := func(seconds float64) float64 { return math.Round(seconds*out.Tempo/60*1e4) / 1e4 }
	for _, n := range s.Notes {
		const shortest = 0.01
		length := s.Seconds - n.At
		if n.Duration != nil {
			length = *n.Duration
		}
		out.Notes = append(out.Notes, score.Note{Start: beats(n.At), Duration: beats(max(length, shortest)), Pitch: n.Pitch, Velocity: n.Velocity})
	}
	down := false
	for _, m := range s.Moves {
		switch {
		case m.Type == wheelMove:
			out.Bends = append(out.Bends, score.Bend{Points: []score.Point{{Beat: beats(m.At), Value: float64(m.Value)}}})
		case m.CC == nil || *m.CC != cc.SustainPedal || down == (m.Value >= cc.On):
		case down:
			out.Sustain[len(out.Sustain)-1].End, down = beats(m.At), false
		default:
			out.Sustain, down = append(out.Sustain, score.Pedal{Start: beats(m.At), End: beats(max(m.At, s.Seconds))}), true
		}
	}
	return out
}
