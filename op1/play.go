package op1

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// PlayOptions adjust [Device.Play].
type PlayOptions struct {
	// Slot, if set, is selected first. Otherwise the active sound plays.
	Slot Slot
	// Fit thins and folds a score that is too thick or too wide for the unit.
	// [Recording.Fitted] says what that changed.
	Fit bool
	// NoRecording keeps no sound. Without Audio, only MIDI is then opened.
	NoRecording bool
	// Audio and AudioAt are as in a [Program]. They give a vocoder its voice.
	Audio   *take.Audio
	AudioAt time.Duration
}

// A Performance is a score made ready for one Device.
type Performance struct {
	Program
	// Score is what the program plays, with its defaults and seed filled in.
	Score    *score.Score
	Fitted   score.Changes
	Warnings []string
}

// Rehearse does everything that [Device.Play] does before it sends: it fits,
// compiles and checks a score. A faulty score gives [ErrRefused] with
// [score.Problems]; if it did compile, the Performance comes with the error.
func (d *Device) Rehearse(song *score.Score, opts *PlayOptions) (*Performance, error) {
	if opts == nil {
		opts = &PlayOptions{}
	}
	if song == nil {
		return nil, errors.New("op1: there is no score to play")
	}
	program := Program{Slot: opts.Slot, Audio: opts.Audio, AudioAt: opts.AudioAt, Record: !opts.NoRecording}
	p := &Performance{Program: program, Score: song.WithDefaults()}
	var err error
	if opts.Fit {
		p.Score, p.Fitted, err = d.fit(p.Score, opts.Slot)
		if err != nil {
			return nil, err
		}
	}
	p.Timeline, err = p.Score.Compile()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	p.Warnings = d.warnings(p.Program)
	if !p.hasNotes() {
		p.Warnings = append(p.Warnings, `the score has nothing under "notes", so there is nothing to listen for`)
	}
	if !p.Timeline.Drums && slices.ContainsFunc(p.Score.Notes, func(n score.Note) bool { return n.Drum }) {
		p.Warnings = append(p.Warnings, "the score mixes drum hits with pitched notes, and the unit plays one sound; play with fit to keep the kind that the active slot plays")
	}
	return p, d.Check(p.Program)
}

func (d *Device) fit(song *score.Score, slot Slot) (*score.Score, score.Changes, error) {
	to := score.FitOptions{Voices: safeVoices, Low: LowestPitch, High: HighestPitch}
	if d.kindFor(slot) == Drum {
		to.Low, to.High, to.Drums = drums.LowKey, drums.HighKey, true
	}
	limits, err := d.Constraints()
	if err != nil {
		return nil, score.Changes{}, err
	}
	if limits != nil {
		to.Voices = min(to.Voices, limits.maxPolyphony())
	}
	fitted, changes, err := song.Fit(&to)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return fitted, changes, err
}

// Play plays a score and records it. Errors are as for [Device.Run]: after a
// cancel or an unplug, the recording so far comes with the error.
func (d *Device) Play(ctx context.Context, song *score.Score, opts *PlayOptions) (*Recording, error) {
	p, err := d.Rehearse(song, opts)
	if err != nil {
		return nil, err
	}
	return d.Perform(ctx, p)
}

// Perform is [Device.Play] for a score that has been rehearsed.
func (d *Device) Perform(ctx context.Context, p *Performance) (*Recording, error) {
	rec, err := d.Run(ctx, p.Program)
	if rec != nil {
		rec.Score, rec.Fitted = p.Score, p.Fitted
		for _, w := range p.Warnings {
			if !slices.Contains(rec.Warnings, w) {
				rec.Warnings = append(rec.Warnings, w)
			}
		}
	}
	return rec, err
}
