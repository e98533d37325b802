package op1test

import (
	"errors"
	"slices"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test/internal/signal"
)

// The sequencers that are simulated.
const (
	endless  = "endless"
	arpeggio = "arpeggio"
	hold     = "hold"
)

const (
	maxEndlessSteps = 999
	// longNote is how long a key is held before it runs the endless sequencer
	// instead of entering a step.
	longNote = 200 * time.Millisecond
)

// A Sequencer stands between the keys and the sound while it is on, so what
// sounds is not what is sent.
type Sequencer struct {
	// Type is "endless", "arpeggio" or "hold".
	Type string `json:"type"`
	On   bool   `json:"on"`
	// NoteValue is 16 for steps of a sixteenth note.
	NoteValue int `json:"note_value"`
	// Steps are the pitches entered into endless.
	Steps []int `json:"steps,omitempty"`
}

func (s *Sequencer) check(name string) error {
	return errors.Join(
		oneOf(name+".Type", s.Type, endless, arpeggio, hold),
		within(name+".NoteValue", 1, 64, s.NoteValue),
		within("the length of "+name+".Steps", 0, maxEndlessSteps, len(s.Steps)),
		values(name+".Steps", s.Steps...))
}

// A sequencerRun is what the sequencer is doing now.
type sequencerRun struct {
	keys     []int // that are down, in the order pressed
	velocity int
	running  bool
	// epoch changes whenever a run ends, which voids its appointments.
	epoch int
}

func (u *unit) sequencerPress(pitch, velocity int) {
	run := &u.steps
	first := len(run.keys) == 0
	run.keys = append(slices.DeleteFunc(run.keys, func(p int) bool { return p == pitch }), pitch)
	run.velocity = velocity
	switch kind := u.sequencer().Type; {
	case kind == hold:
		if first {
			u.instrument.ReleaseAll()
		}
		u.sound(pitch, velocity)
	case run.running:
	case kind == arpeggio:
		// A frame later, so that the first step knows the whole chord.
		u.runSequencer(u.frame + 1)
	default:
		u.sound(pitch, velocity)
		u.awaitLongNote()
	}
}

// awaitLongNote starts endless if the key just pressed turns out to be held.
func (u *unit) awaitLongNote() {
	u.steps.epoch++
	epoch := u.steps.epoch
	u.scheduler.add(scheduledEvent{frame: u.frame + signal.Frames(longNote), do: func() {
		if u.steps.epoch == epoch {
			u.instrument.ReleaseAll()
			u.runSequencer(u.frame)
		}
	}})
}

func (u *unit) sequencerLift(pitch int) {
	run, s := &u.steps, u.sequencer()
	down := slices.Contains(run.keys, pitch)
	run.keys = slices.DeleteFunc(run.keys, func(p int) bool { return p == pitch })
	if s.Type == hold {
		return
	}
	if down && s.Type == endless && !run.running && len(s.Steps) < maxEndlessSteps {
		s.Steps = append(s.Steps, pitch)
	}
	u.instrument.NoteOff(pitch)
	if len(run.keys) == 0 {
		u.releaseAll()
	}
}

func (u *unit) runSequencer(frame int64) {
	u.steps.running = true
	u.bookStep(0, float64(frame), u.steps.epoch)
}

func (u *unit) bookStep(step int, frame float64, epoch int) {
	u.scheduler.add(scheduledEvent{frame: int64(frame), do: func() {
		if u.steps.epoch != epoch || !u.sequencer().On {
			return
		}
		length := 4 * u.beatFrames() / u.tapeSpeed() / float64(u.sequencer().NoteValue)
		if pitch, ok := u.stepPitch(step); ok {
			u.sound(pitch, u.steps.velocity)
			playing := u.instrument
			u.scheduler.add(scheduledEvent{frame: int64(frame + 0.8*length), do: func() { playing.NoteOff(pitch) }, tidies: true})
		}
		u.bookStep(step+1, frame+length, epoch)
	}})
}

// stepPitch returns the note of a step. Endless plays a melody as it was
// entered when its first note is held, and transposed when another is.
func (u *unit) stepPitch(step int) (pitch int, ok bool) {
	keys, s := u.steps.keys, u.sequencer()
	if s.Type == arpeggio {
		return slices.Sorted(slices.Values(keys))[step%len(keys)], true
	}
	if len(s.Steps) == 0 {
		return 0, false
	}
	pitch = s.Steps[step%len(s.Steps)]
	if u.Mode == op1.Synth {
		pitch += keys[len(keys)-1] - s.Steps[0]
	}
	return pitch, pitch >= 0 && pitch <= 127
}
