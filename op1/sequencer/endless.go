package sequencer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
)

// maxSteps is how many steps the endless sequencer holds.
const maxSteps = 999

// The taps with which op-bridge entered steps on a real unit.
const (
	tapLength   = 60 * time.Millisecond
	tapGap      = 250 * time.Millisecond
	tapVelocity = 110
)

const (
	shortestGap, longestGap = 50 * time.Millisecond, 10 * time.Second
	// shortestHold is well past a tap, which would enter one more step.
	shortestHold = 400 * time.Millisecond
	// tellingHold is long enough for several steps at any usual note value.
	tellingHold = 1500 * time.Millisecond
	ringOut     = 600 * time.Millisecond
)

// An Endless is steps for the endless sequencer, which a person must have
// enabled (the hand step enable_endless). They are added to any that it holds.
// Over MIDI a step is one note, and there are no rests.
type Endless struct {
	Steps []score.Pitch
	// Slot, if set, is selected first.
	Slot op1.Slot
	// Gap is the time between taps, from 50 ms to 10 s. The default is 250 ms.
	Gap time.Duration
	// Hold, if not 0, is how long the first step's key is held afterwards, 0.4 s
	// at least. That runs the sequence, which is recorded.
	Hold time.Duration
}

// ParseSteps reads steps written as MIDI numbers, as names on the unit's screen
// (where F2 is 53), or as sounds of a kit such as "kick". The kit may be nil.
// The error holds [score.Problems].
func ParseSteps(names []string, kit *drums.Kit) ([]score.Pitch, error) {
	if len(names) > maxSteps {
		return nil, lenient.Refusal("sequencer", lenient.Problems{{Path: "steps", Message: fmt.Sprintf("%d are over the sequencer's limit of %d", len(names), maxSteps)}})
	}
	steps := make([]score.Pitch, len(names))
	var problems lenient.Problems
	for i, name := range names {
		var err error
		steps[i], err = drums.ParseScreenName(name)
		if err == nil {
			continue
		}
		steps[i], err = kit.KeyFor(name)
		if strings.Trim(name, " .-_") == "" || text.Fold(name) == "rest" {
			problems.Add(fmt.Sprintf("steps[%d]", i), "a rest cannot be entered over MIDI; play a drum grid or a score instead")
		} else if err != nil {
			problems.Add(fmt.Sprintf("steps[%d]", i), `%q is not a step; use a MIDI number, a name on the unit's screen such as "F2", or a sound such as "kick"`, text.Clip(name, 40))
		}
	}
	return steps, lenient.Refusal("sequencer", problems)
}

// Estimate returns how long [Endless.Enter] would take on a real unit, or the
// error with which it would be refused. It sends nothing.
func (e Endless) Estimate(dev *op1.Device) (length time.Duration, err error) {
	programs, err := e.programs()
	if err != nil {
		return 0, err
	}
	for _, p := range programs {
		length += p.Duration()
	}
	return length, dev.Check(programs...)
}

func (e Endless) programs() ([]op1.Program, error) {
	gap := cmp.Or(e.Gap, tapGap)
	var problems lenient.Problems
	if len(e.Steps) == 0 || len(e.Steps) > maxSteps {
		problems.Add("steps", "there are %d; give 1 to %d", len(e.Steps), maxSteps)
	}
	if gap < shortestGap || gap > longestGap {
		problems.Add("gap", "%v is out of range; use %v to %v", gap, shortestGap, longestGap)
	}
	if e.Hold != 0 && e.Hold < shortestHold {
		problems.Add("hold", "%v would enter another step; hold for %v or more", e.Hold, shortestHold)
	}
	if err := lenient.Refusal("sequencer", problems); err != nil {
		return nil, err
	}
	taps := new(score.Timeline)
	for i, pitch := range e.Steps {
		taps.Events = append(taps.Events, press(pitch, taps.Length, tapLength, i)...)
		taps.Length += tapLength + gap
	}
	programs := []op1.Program{{Slot: e.Slot, Timeline: taps, Sequencer: true}}
	if e.Hold > 0 {
		held := &score.Timeline{Events: press(e.Steps[0], 0, e.Hold, 0), Length: e.Hold + ringOut}
		programs = append(programs, op1.Program{Timeline: held, Sequencer: true, Record: true})
	}
	return programs, nil
}

func press(pitch score.Pitch, at, length time.Duration, step int) []score.Event {
	source := fmt.Sprintf("steps[%d]", step)
	return []score.Event{
		{At: at, Kind: score.NoteOn, Number: int(pitch), Value: tapVelocity, Source: source},
		{At: at + length, Kind: score.NoteOff, Number: int(pitch), Source: source},
	}
}

// A Playback is what was heard while the key was held. Close it when done.
// Onsets show that a sequence runs, but not that its steps are those entered.
type Playback struct {
	*op1.Recording
	Hits int
	// Step is the usual time between hits, or 0.
	Step time.Duration
	// Running is true if the hits came again and again, false if the note only
	// sounded as it would with no sequencer, and nil if that could not be told.
	Running *bool
}

// Close removes the recording. It may be called on nil.
func (p *Playback) Close() error {
	if p == nil {
		return nil
	}
	return p.Recording.Close()
}

// Enter taps the steps in. Without a Hold nothing is recorded, and Running is
// nil. All of it is checked before anything is sent.
func (e Endless) Enter(ctx context.Context, dev *op1.Device) (*Playback, error) {
	programs, err := e.programs()
	if err == nil {
		err = dev.Check(programs...)
	}
	if err != nil {
		return nil, err
	}
	p := new(Playback)
	for _, program := range programs {
		p.Recording, err = dev.Run(ctx, program)
		if p.Recording == nil {
			return nil, err
		}
		// What sounds is not what was sent, so there is nothing to verify it against.
		p.Timeline = nil
		if err != nil {
			return p, err
		}
	}
	if p.Live() == nil || p.Silent {
		return p, nil
	}
	return p, p.listen(ctx, e.Hold)
}

func (p *Playback) listen(ctx context.Context, hold time.Duration) error {
	onsets, err := p.Live().Onsets(ctx)
	if err != nil {
		return err
	}
	const early = 30 * time.Millisecond // keeps the first hit in, and the click of the release out
	start := p.Beat0 + p.Latency - early
	onsets = slices.DeleteFunc(onsets, func(at time.Duration) bool { return at < start || at >= start+hold })
	p.Hits = len(onsets)
	switch {
	case p.Hits >= 3:
		gaps := make([]float64, p.Hits-1)
		for i := range gaps {
			gaps[i] = float64(onsets[i+1] - onsets[i])
		}
		p.Running, p.Step = new(true), time.Duration(dsp.Median(gaps))
	case p.Hits <= 1 && hold >= tellingHold:
		p.Running = new(false)
	}
	return nil
}
