package tape

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backline/backline/op1"
)

// A Take is a part that was played to the tape.
type Take struct {
	// Recording is the live sound, as it came out of the track's channels: on
	// an overdub, together with what the track held.
	*op1.Recording
	// Track is where the sound came out.
	Track int
	// Start is the place of beat 0 on the tape.
	Start time.Duration
	// Tempo is the one at which its bars were counted, or 0 for dry audio at the start of the tape.
	Tempo float64
	// Recorded is true if playing the tape back showed the part, false if it
	// did not, and nil if that could not be checked. Reason says it in words.
	Recorded *bool
	Reason   string
}

// Close removes the live sound. It may be called on nil.
func (t *Take) Close() error {
	if t == nil {
		return nil
	}
	return t.Recording.Close()
}

// record plays the part to a tape that is believed to be armed.
func (d *Deck) record(ctx context.Context, p *Plan, ready *preparation) (_ *Take, err error) {
	if err := d.dev.Check(p.recording()...); err != nil {
		return nil, err
	}
	old, err := d.openBefore(ready)
	if err != nil {
		return nil, err
	}
	defer func() {
		old.close()
		if d.dev.Beliefs().Hold == nil {
			err = errors.Join(err, d.discardBefore())
		}
	}()
	g, err := d.newGuard(p, ready, old)
	if err != nil {
		return nil, err
	}

	d.stage("recording on track %d", ready.Track)
	program := p.Program()
	program.Watch = g.watch
	rec, err := d.dev.Run(ctx, program)
	if rec == nil {
		return nil, err
	}
	t := &Take{Recording: rec, Track: g.track, Start: p.start + p.lead, Tempo: p.timeline.Tempo, Reason: "the take was cut short, so part of it may be on the tape"}
	live := pass{rec, rec.Beat0 + rec.Latency}
	t.alignToScore(p)
	if err == nil && !g.heard {
		err = g.silent()
	}
	if g.selected != 0 {
		err = errors.Join(err, d.dev.Learn(op1.Detected, op1.State{Track: g.selected}))
	}
	switch {
	case errors.Is(err, ErrWrongTrack):
		t.Recorded, t.Reason = new(false), "the take was stopped, because another track was selected"
		return t, err
	case err != nil:
		return t, err
	case p.SkipProof:
		t.Reason = "the tape was not played back"
		return t, nil
	}
	return t, d.prove(ctx, t, p, evidence{before: old[t.Track-1], gaps: append(live.gaps(), ready.Gaps...)}, live)
}

// alignToScore makes the recording one of the score on its track, and not of the
// program that was sent, in which other tracks play too and beat 0 may come late.
func (t *Take) alignToScore(p *Plan) {
	t.Score, t.Timeline = p.Score, p.timeline
	if p.dry() {
		t.Timeline = nil
	}
	t.Beat0 += p.lead
	t.Warnings = append(t.Warnings, p.warnings...)
	first := t.Device.Channels - 2*(op1.Tracks-t.Track) - 1
	if first > 0 {
		t.LiveChannels = [2]int{first, first + 1}
	}
}

// prove plays the stretch back, and settles whether the take is on the tape.
func (d *Deck) prove(ctx context.Context, t *Take, p *Plan, e evidence, live pass) error {
	d.stage("playing track %d back, to see that the part is there", t.Track)
	t.Reason = "the part was played whole, but the tape could not be played back; do not record it again without listening"
	if _, err := d.awaitQuiet(ctx); err != nil {
		return err
	}
	after, err := d.play(ctx, p.playback())
	if err != nil {
		return errors.Join(err, after.Close())
	}
	defer after.Close()
	end := p.lead + p.length()
	e.live, err = live.stretch(t.Track, 0, end).AudibleMono(ctx)
	if err == nil {
		e.after, err = after.stretch(t.Track, 0, end).AudibleMono(ctx)
	}
	if err != nil {
		return fmt.Errorf("tape: reading the playback: %w", err)
	}
	e.gaps = append(e.gaps, after.gaps()...)
	e.playing = p.playing()
	found, err := e.evaluate(ctx)
	if err != nil {
		return fmt.Errorf("tape: comparing the playback with the take: %w", err)
	}
	t.Recorded, t.Reason = found.verdict(t.Track)
	return d.run(ctx, locate(p.bars))
}
