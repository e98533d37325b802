package tape

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/backline/backline/op1"
)

// looped reports whether the device itself has left the tape's loop on.
func (d *Deck) looped() bool { return d.dev.Beliefs().TapeLoop == op1.Sent }

// copyPastLoop runs a copier with the device's own loop switched off, since one
// that lies in a rest sounds just like the end of the recording.
func (d *Deck) copyPastLoop(ctx context.Context, c *copier) error {
	if !d.looped() {
		return d.copyAsSet(ctx, c)
	}
	if err := d.dev.Tape(ctx, op1.TapeLoopToggle); err != nil {
		return err
	}
	err := d.copyAsSet(ctx, c)
	if failure := d.dev.Tape(context.WithoutCancel(ctx), op1.TapeLoopToggle); failure != nil {
		return errors.Join(err, fmt.Errorf("tape: the loop was not switched back: %w", failure))
	}
	if err != nil {
		return err
	}
	return d.checkLoopWasOn(ctx, c)
}

// copyAsSet runs a copier, and learns from a whole pass whether the tape loops.
func (d *Deck) copyAsSet(ctx context.Context, c *copier) error {
	err := c.run(ctx, d.dev)
	loops := errors.Is(err, ErrLooping)
	if loops || err == nil && c.length == 0 {
		return cmp.Or(err, d.dev.LearnLoop(loops))
	}
	return err
}

// checkLoopWasOn plays a whole tape again with the loop as it was found. If a person
// had switched it off, the toggle switched it on, and this pass hears further than the copy.
func (d *Deck) checkLoopWasOn(ctx context.Context, copied *copier) error {
	if copied.length > 0 {
		return nil
	}
	d.stage("checking that the loop was off for the copy")
	asFound := new(copier)
	err := asFound.run(ctx, d.dev)
	switch {
	case errors.Is(err, ErrLooping):
		return nil
	case err == nil && asFound.lastSound > copied.lastSound+frameOf(ringOut):
		return errors.Join(errLoopWasOff, d.dev.LearnLoop(false))
	}
	return err
}

var errLoopWasOff = errors.New("tape: the loop had been switched off by hand, so switching it for the copy put it on; it is off again, so try again")
