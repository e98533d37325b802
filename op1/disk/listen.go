package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// A Hearing is what a slot sounded like after an install. A file that reads back
// whole may still have been rejected, and the unit does not say.
type Hearing string

// The hearings.
const (
	AsExpected Hearing = "as_expected" // the note that was sent, or for a kit its hits
	WrongPitch Hearing = "wrong_pitch" // another note: the file may have become a sampler
	Silent     Hearing = "silent"
	Unsure     Hearing = "unsure"    // there was sound, but no telling what
	Unchecked  Hearing = "unchecked" // it was not played
)

// audioReturn is how long after MIDI the unit's audio may take to come back.
const audioReturn = 5 * time.Second

// listen waits for the unit and plays each new slot. Only a cancellation is an
// error, since the install itself is done.
func (in *install) listen(ctx context.Context) error {
	dev := in.opts.Device
	if dev == nil {
		return nil
	}
	for _, o := range in.report.Slots {
		if err := dev.ForgetKnobs(o.Slot); err != nil {
			in.warn("%v", err)
		}
	}
	if !in.report.Ejected {
		return nil
	}
	in.progress("waiting for the unit to come back; if it does not, hold shift and press COM")
	err := retry(ctx, cmp.Or(in.opts.ReturnTimeout, time.Minute), op1.ErrNotConnected, func() error {
		_, err := dev.Run(ctx, op1.Program{})
		return err
	})
	in.report.Returned = err == nil
	if err != nil {
		in.report.Hands = needHands("", "exit_disk_mode").Steps
		in.warn("the presets are installed, but the unit has not come back, so none was listened to: %v", err)
		return context.Cause(ctx)
	}
	patience := audioReturn
	for i := range in.report.Slots {
		o := &in.report.Slots[i]
		in.progress("listening to " + o.Slot.String())
		if err := retry(ctx, patience, op1.ErrNoAudio, func() error { return o.listen(ctx, dev) }); err != nil {
			o.Hearing, o.Reason = Unchecked, err.Error()
		}
		patience = 0
	}
	return context.Cause(ctx)
}

func (o *Outcome) listen(ctx context.Context, dev *op1.Device) error {
	if o.Preset != nil && (o.Preset.Type == "vocoder" || o.Preset.Type == "amp") {
		return errors.New("this engine makes no sound without the audio input")
	}
	limits, err := dev.Constraints()
	if err != nil {
		return err
	}
	notes := o.testNotes(limits)
	timeline, err := (&score.Score{Tempo: 60, Notes: notes, SendClock: new(false), TailSeconds: new(0.2)}).Compile()
	if err != nil {
		return err
	}
	timeline.Tempo = 0 // a test signal, to which no tempo constraint applies
	rec, err := dev.Run(ctx, op1.Program{Slot: o.Slot, Timeline: timeline, Record: true})
	defer rec.Close()
	switch {
	case err != nil:
		return err
	case rec.Silent:
		o.Hearing, o.Reason = Silent, rec.Hint
		return nil
	case o.Slot.Kind == op1.Drum:
		return o.judgeKeys(ctx, rec)
	}
	return o.judgeNote(ctx, rec)
}

// testNotes plays a synth's A4, a sampler's root, or the first keys of a kit that
// hold a sound. A beat is a second.
func (o *Outcome) testNotes(limits *op1.Constraints) (notes []score.Note) {
	if o.Slot.Kind == op1.Synth {
		pitch := score.Pitch(69)
		if o.Preset != nil && o.Preset.Type == preset.TypeSampler {
			pitch = min(max(o.Preset.Root(), op1.LowestPitch+12), op1.HighestPitch-12)
		}
		return []score.Note{{Duration: 1, Pitch: limits.NearestAllowed(pitch)}}
	}
	const hits = 3
	for key := 0; key < preset.KitKeys && len(notes) < hits; key++ {
		if o.Preset != nil && o.Preset.Type == preset.TypeKit {
			first, last := o.Preset.Slice(key)
			if first == last {
				continue
			}
		}
		notes = append(notes, score.Note{Start: 0.6 * float64(len(notes)), Duration: 0.4, Pitch: drums.LowKey + score.Pitch(key)})
	}
	return notes
}

const nextRound = "; the next disk round settles it, since a rejected file reads back as a sampler"

func (o *Outcome) judgeNote(ctx context.Context, rec *op1.Recording) error {
	m, err := take.Measure(ctx, rec.Live(), &take.MeasureOptions{Window: take.Span{Start: rec.Beat0}})
	if err != nil {
		return err
	}
	sent := rec.Timeline.Notes[0].Pitch
	switch {
	case m.Pitch == nil:
		o.Hearing, o.Reason = Unsure, "there was sound, but with no pitch to check"+nextRound
	case (m.Pitch.Note-sent)%12 == 0: // several engines have an octave knob
		o.Hearing, o.Reason = AsExpected, fmt.Sprintf("%v was played and %v heard", sent, m.Pitch.Note)
	default:
		o.Hearing = WrongPitch
		o.Reason = fmt.Sprintf("%v was played and %v heard, so the sound is tuned that way or the unit rejected the file", sent, m.Pitch.Note) + nextRound
	}
	return nil
}

// judgeKeys can tell that the keys sound, but not that they are the right drums.
func (o *Outcome) judgeKeys(ctx context.Context, rec *op1.Recording) error {
	rec.Timeline.Tempo = 60
	r, err := rec.Verify(ctx)
	if err != nil {
		return err
	}
	o.Hearing, o.Reason = AsExpected, fmt.Sprintf("%d keys were played and %d heard", r.NotesChecked, r.NotesHeard)
	if r.NotesHeard < r.NotesChecked {
		o.Hearing, o.Reason = Unsure, o.Reason+nextRound
	}
	return nil
}
