package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
	"github.com/backline/backline/session"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/advise"
)

const (
	// quietTime is how long the room is listened to without the synth.
	quietTime = 2 * time.Second
	// riseDB is how much louder an input must get while the synth plays.
	riseDB = 15
)

type check struct {
	options
	synth   *session.OP1
	mixer   *xr18.Client
	answers *bufio.Scanner
	out     io.Writer

	phrase *score.Score
	length time.Duration
}

func (c *check) run(ctx context.Context) error {
	// What can be refused is refused before the first note.
	delay := xr18.SetDelay(c.Effect, c.Tempo, c.Note)
	if _, err := c.mixer.Plan(ctx, delay, xr18.Set("ch1", "name", c.Name+" L")); err != nil {
		return err
	}
	if err := c.compose(); err != nil {
		return err
	}

	fmt.Fprintln(c.out, "Listening for the OP-1...")
	channels, err := c.find(ctx)
	if err != nil {
		return err
	}
	names := []xr18.Edit{xr18.Set(channels[0], "name", c.Name)}
	if len(channels) == 2 {
		names = []xr18.Edit{xr18.Set(channels[0], "name", c.Name+" L"), xr18.Set(channels[1], "name", c.Name+" R")}
	}
	if err := c.change(ctx, "It arrives on "+strings.Join(channels, " and "), names...); err != nil {
		return err
	}

	var gains *advise.GainCheck
	if err := c.whilePlaying(ctx, func(ctx context.Context) (err error) {
		gains, err = advise.CheckGain(ctx, c.mixer, &advise.GainOptions{Targets: channels, Listen: c.length})
		return err
	}); err != nil {
		return err
	}
	first := gains.Inputs[0]
	if err := c.change(ctx, strings.TrimSuffix(fmt.Sprintf("It peaks at %v; %s", first.Peak, first.Note), "; "), gains.Edits()...); err != nil {
		return err
	}
	return c.change(ctx, fmt.Sprintf("The delay, %s at %g BPM", c.Note, c.Tempo), delay)
}

// compose writes about three seconds that end on a loud chord, which is what gain is set for.
func (c *check) compose() (err error) {
	step := math.Exp2(math.Round(math.Log2(c.Tempo / 200))) // beats
	c.phrase, err = score.Build(score.Score{Tempo: c.Tempo, SendClock: new(false), TailSeconds: new(0.5)}).
		Velocity(120).Notes(step, "C3 G3 C4 E4 G4 C5 C3+G3+C4+E4 _ _ _").Score()
	c.length = time.Duration(10*step/c.Tempo*float64(time.Minute)) + time.Second
	return err
}

func (c *check) whilePlaying(ctx context.Context, listen func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return listen(ctx) })
	group.Go(func() error {
		return c.synth.Use(ctx, "soundcheck", func(ctx context.Context, dev *op1.Device) error {
			// The mixer's meters do the listening, so the synth's USB audio is not needed.
			_, err := dev.Play(ctx, c.phrase, &op1.PlayOptions{NoRecording: true})
			return err
		})
	})
	return group.Wait()
}

// find returns the id of the channel that is loud only while the synth plays,
// or those of a stereo pair.
func (c *check) find(ctx context.Context) ([]string, error) {
	var playing *xr18.Meters
	before, err := c.mixer.Meters(ctx, xr18.InputMeters, quietTime)
	if err == nil {
		err = c.whilePlaying(ctx, func(ctx context.Context) (err error) {
			playing, err = c.mixer.Meters(ctx, xr18.InputMeters, c.length)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	board, err := c.mixer.Board(ctx)
	if err != nil {
		return nil, err
	}
	return arrivals(board, before, playing)
}

func arrivals(b *xr18.Board, before, playing *xr18.Meters) ([]string, error) {
	// Microphones hear the synth through the speakers too, but far lower once their gain is taken off.
	const noise, nearDB = -80, 10
	levels, loudest := map[xr18.Strip]float64{}, math.Inf(-1)
	for _, s := range xr18.Strips(xr18.Channel, xr18.AuxIn) {
		in := b.Input(s)
		if peak := playing.Peak(in.Meters...); in.Gain != "" && peak > max(before.Peak(in.Meters...)+riseDB, noise) {
			levels[s] = float64(peak) - b.Number(in.Gain)
			loudest = max(loudest, levels[s])
		}
	}
	found := slices.DeleteFunc(xr18.Strips(), func(s xr18.Strip) bool {
		level, rose := levels[s]
		return !rose || level < loudest-nearDB
	})
	ids := make([]string, len(found))
	for i, s := range found {
		ids[i] = s.String()
	}
	switch {
	case len(found) == 0:
		return nil, errors.New("no input of the mixer got louder while the OP-1 played; check its volume, the cable from its output, and its MIDI channel")
	case len(found) == 1, len(found) == 2 && found[1] == xr18.Strip{Kind: xr18.Channel, Number: found[0].Number + 1}:
		return ids, nil
	}
	return nil, fmt.Errorf("%s all got louder; ask the band for quiet, and try again", strings.Join(ids, ", "))
}

// change makes one undo step, and prints what the mixer showed afterwards.
func (c *check) change(ctx context.Context, heading string, edits ...xr18.Edit) error {
	fmt.Fprintln(c.out, heading)
	plan, err := c.mixer.Plan(ctx, edits...)
	if err != nil {
		return err
	}
	if len(plan.Changes()) == 0 {
		fmt.Fprintln(c.out, "  nothing to change")
		return nil
	}
	plan.Summary = heading
	if !c.agrees(plan) {
		fmt.Fprintln(c.out, "  left as it was")
		return nil
	}
	plan.Confirm()
	result, err := c.mixer.Apply(ctx, plan)
	if err != nil {
		return err
	}
	for _, change := range result.Changes {
		fmt.Fprintln(c.out, " ", change)
	}
	return nil
}

func (c *check) agrees(plan *xr18.Plan) bool {
	if c.Yes || len(plan.Risks()) == 0 {
		return true
	}
	for _, risk := range plan.Risks() {
		fmt.Fprintln(c.out, " ", risk.Reason)
	}
	fmt.Fprint(c.out, "  Do it? [y/N] ")
	return c.answers.Scan() && slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(c.answers.Text())))
}
