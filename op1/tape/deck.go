package tape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backline/backline/op1"
)

// MaxLength is how much a tape holds.
const MaxLength = 6 * time.Minute

var errNoFolder = errors.New("tape: the deck was given no folder; it needs one for what it hears on the tape")

// Options configure a [Deck].
type Options struct {
	// Hands, if set, is asked to clear and arm tracks, so that Record is one call.
	Hands op1.Hands
	// BackupDir receives stems. The default is the deck's own folder.
	BackupDir string
	// Stage, if set, is told in a few words what is about to be done.
	Stage func(string)
}

// A Deck works the tape of one unit. Its calls must not overlap.
type Deck struct {
	dev  *op1.Device
	dir  string
	opts Options
}

// New returns a deck that keeps what it has heard on the tape in dir. Use the
// same folder for the same unit. It touches nothing yet. opts may be nil.
func New(dev *op1.Device, dir string, opts *Options) *Deck {
	d := &Deck{dev: dev, dir: dir}
	if opts != nil {
		d.opts = *opts
	}
	d.opts.BackupDir = cmp.Or(d.opts.BackupDir, d.dir)
	return d
}

// A WaitingError says that a take needs a person first. It wraps an
// [*op1.HandsError] with the steps.
type WaitingError struct {
	op1.HandsError
	// Track is the track that the steps are about.
	Track int
	// Stem is set when the track has to be cleared. It is the path of a copy of what the track holds.
	Stem string
}

// Unwrap returns the hand steps as an error.
func (w *WaitingError) Unwrap() error { return &w.HandsError }

// Record takes a part as far toward the tape as it can; see the package's
// description. A part that the device would refuse is refused before anything
// is sent.
//
// Once the part has begun to play, the Take is returned even with an error, and
// the tape has been stopped. The caller closes the Take. A take that did not
// reach the tape is no error: look at [Take.Recorded].
func (d *Deck) Record(ctx context.Context, part Part) (*Take, error) {
	p, err := d.newPlan(part)
	if err != nil {
		return nil, err
	}
	return d.Run(ctx, p)
}

// Run is [Deck.Record] for a part that has been planned, on any deck of the same unit.
func (d *Deck) Run(ctx context.Context, p *Plan) (*Take, error) {
	ready := d.prepared(p)
	if ready != nil {
		return d.record(ctx, p, ready)
	}
	waiting, err := d.prepare(ctx, p)
	switch {
	case err != nil:
		return nil, err
	case d.opts.Hands == nil:
		return nil, waiting
	}
	if err := d.useHands(ctx, p, waiting); err != nil {
		return nil, err
	}
	ready = d.prepared(p)
	if ready == nil {
		return nil, errors.New("tape: the take was given up, or the mixer changed, while the tape was being armed; record it again")
	}
	return d.record(ctx, p, ready)
}

// useHands sees the hand steps through until the tape is armed.
func (d *Deck) useHands(ctx context.Context, p *Plan, waiting *WaitingError) (err error) {
	if waiting.Stem != "" {
		if err := d.ask(ctx, waiting); err != nil {
			return err
		}
		waiting, err = d.prepare(ctx, p)
		if err != nil {
			return err
		}
		if waiting.Stem != "" {
			return waiting
		}
	}
	if err := d.ask(ctx, waiting); err != nil {
		// Nobody will come back for this take, and the tape may be armed all the same.
		return errors.Join(err, d.dev.Tape(context.WithoutCancel(ctx), op1.TapeStop))
	}
	return nil
}

func (d *Deck) ask(ctx context.Context, waiting *WaitingError) error {
	if waiting.Stem != "" {
		d.stage("track %d has to be cleared; a copy is in %s", waiting.Track, waiting.Stem)
	}
	for _, step := range waiting.Steps {
		if err := d.opts.Hands.Do(ctx, step); err != nil {
			return fmt.Errorf("tape: %s: %w", step.ID, err)
		}
	}
	return nil
}

// Plan compiles a part and checks every step of recording it. It sends nothing.
func (d *Deck) Plan(part Part) (*Plan, error) {
	p, err := d.newPlan(part)
	if err != nil {
		return nil, err
	}
	pass := p.playback().Duration() + time.Second
	recording := 2 * pass
	if part.SkipProof {
		recording = pass
	}
	if d.prepared(p) != nil {
		p.Expected = recording
		return p, d.dev.Check(p.recording()...)
	}
	if d.opts.Hands == nil {
		recording = 0 // that is for the next call
	}
	p.Expected, p.MayCopy = pass+recording, !p.Overdub
	return p, d.checkAll(p)
}

// Estimate returns a part's [Plan.Expected], or the error with which it would be refused.
func (d *Deck) Estimate(part Part) (time.Duration, error) {
	p, err := d.Plan(part)
	if err != nil {
		return 0, err
	}
	return p.Expected, nil
}

func (d *Deck) stage(format string, args ...any) {
	if d.opts.Stage != nil {
		d.opts.Stage(fmt.Sprintf(format, args...))
	}
}

// run runs a program for its effect alone.
func (d *Deck) run(ctx context.Context, p op1.Program) error {
	rec, err := d.dev.Run(ctx, p)
	return errors.Join(err, rec.Close())
}

// handSteps returns steps that are known to exist, for one track.
func handSteps(track int, ids ...string) (steps []op1.Step) {
	for _, id := range ids {
		step, _ := op1.FindStep(id)
		steps = append(steps, step.OnTrack(track))
	}
	return steps
}
