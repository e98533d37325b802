package score

import (
	"cmp"
	"slices"
	"time"

	"github.com/backline/backline/internal/lenient"
)

// Compile checks the score and turns it into timed events. The error holds
// [Problems], with every problem found.
//
// At one instant, controllers and bends come first, then note-offs, then
// note-ons.
func (s *Score) Compile() (*Timeline, error) { return s.CompileFor(Instrument{}) }

// CompileFor is [Score.Compile] with another instrument's controllers or bend range.
func (s *Score) CompileFor(instrument Instrument) (*Timeline, error) {
	if err := lenient.Refusal("score", s.problemsOn(instrument)); err != nil {
		return nil, err
	}
	s = s.WithDefaults()
	t := s.performNotes()
	if problems := t.addControls(s, instrument.withDefaults()); problems != nil {
		return nil, lenient.Refusal("score", problems)
	}
	slices.SortStableFunc(t.Events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Kind.turn(), b.Kind.turn()))
	})
	return t, nil
}

// performNotes returns a timeline with the notes and the length, its events not
// yet in order. The score is valid and has its defaults.
func (s *Score) performNotes() *Timeline {
	t := &Timeline{Tempo: s.Tempo, Clock: *s.SendClock, Drums: s.allDrums()}
	t.Notes = s.timedNotes(t)
	t.Events = strikeKeys(t.Notes)

	t.End = t.Time(s.Beats())
	t.Length = t.End + time.Duration(*s.TailSeconds*float64(time.Second))
	for _, n := range t.Notes {
		t.End = max(t.End, n.End)
	}
	t.Length = max(t.Length, t.End)
	return t
}

func (s *Score) allDrums() bool {
	return s.Drums || len(s.Notes) > 0 && !slices.ContainsFunc(s.Notes, func(n Note) bool { return !n.Drum })
}

// turn orders the events of one instant.
func (k EventKind) turn() int {
	switch k {
	case NoteOn:
		return 2
	case NoteOff:
		return 1
	default:
		return 0
	}
}
