package score

import (
	"math"
	"strconv"
	"time"
)

// A Timeline is a compiled score: what is sent, and when. Times count from
// beat 0. It holds no MIDI clock; a driver adds that when Clock is set.
type Timeline struct {
	Tempo  float64
	Clock  bool          // the score asks for MIDI clock
	Drums  bool          // every note is a drum hit
	Notes  []TimedNote   // in score order
	Events []Event       // in sending order
	End    time.Duration // of the music
	Length time.Duration // End plus the tail
}

// A TimedNote is a note as it is played, after swing and humanizing. Notes of
// one pitch that start together are sent as one, and share their times and
// velocity here.
type TimedNote struct {
	Index      int     // its place in the score's notes
	Beat       float64 // its start as written
	Pitch      Pitch
	Velocity   int
	Start, End time.Duration
}

// An Event is one MIDI message at its time.
type Event struct {
	At      time.Duration
	Kind    EventKind
	Number  int    // the pitch or the controller
	Value   int    // the velocity, the controller's value, or a bend from -8192 to 8191
	Channel int    // from 1 to 16, or 0 for the instrument's own
	Source  string // what in the score caused it, such as "notes[3]" or "cc[0]"
}

// An EventKind is a kind of MIDI message.
type EventKind int

// The kinds of event.
const (
	NoteOn EventKind = iota + 1
	NoteOff
	Control
	PitchBend
)

// String returns the kind in words, such as "note on".
func (k EventKind) String() string {
	switch k {
	case NoteOn:
		return "note on"
	case NoteOff:
		return "note off"
	case Control:
		return "control change"
	case PitchBend:
		return "pitch bend"
	}
	return "event kind " + strconv.Itoa(int(k))
}

// Time returns the time of a beat.
func (t *Timeline) Time(beat float64) time.Duration {
	return time.Duration(math.Round(beat * float64(time.Minute) / t.Tempo))
}

// Beat returns the beat at a time.
func (t *Timeline) Beat(at time.Duration) float64 {
	return float64(at) * t.Tempo / float64(time.Minute)
}

// Polyphony returns the most notes held at once, and the first time that many
// are. Notes that only touch do not overlap, and the pedal is not counted.
func (t *Timeline) Polyphony() (voices int, at time.Duration) {
	held := 0
	for _, e := range t.Events {
		switch e.Kind {
		case NoteOn:
			held++
			if held > voices {
				voices, at = held, e.At
			}
		case NoteOff:
			held--
		case Control, PitchBend:
		}
	}
	return voices, at
}
