package xr18

import (
	"context"
	"fmt"
	"time"

	"github.com/backline/backline/xr18/internal/wire"
	"github.com/backline/backline/xr18/param"
)

const (
	snapshotLoad   = "/-snap/load"
	snapshotSave   = "/-snap/save"
	snapshotDelete = "/-snap/delete"
	snapshotName   = "/-snap/name"
	initialise     = "/-action/initall"

	// Nothing marks the end of a snapshot command, which takes over half a second.
	commandTakes  = time.Second
	commandAtMost = 4 * time.Second
	commandPoll   = 100 * time.Millisecond
)

// action is a write that cannot be read back: a trigger or a network setting. It
// is sent once, and judged by its effects if it has any that can be seen.
type action struct {
	param *param.Param
	value *param.Value // a pointer, so that printing a Plan shows no password
	name  string       // to save a snapshot under
	held  string       // the name of the snapshot in the slot

	landed *bool
	note   string
}

func (a action) admin() bool {
	return isNetworkSetting(a.param) || a.param.Address == initialise || a.param.Address == "/-action/updnet"
}

func (a action) journalled() bool { return a.param.Scope != param.Prefs }

func (a action) replacesBoard() bool {
	return a.param.Address == snapshotLoad || a.param.Address == initialise
}

func (a action) slotNode() string { return snapshotNode(int(a.value.Raw())) }

func (a action) change() Change {
	c := Change{
		Address: a.param.Address, Label: a.param.Description, Landed: a.landed, Note: a.note,
		From: Reading{Param: a.param}, To: Reading{a.param, *a.value},
	}
	if a.param.Secret() {
		c.To.Value = param.String("(hidden)")
	}
	return c
}

// act adds an action to the draft, with its risk.
func (d *draft) act(a action) error {
	if a.param.Scope == param.Snapshot {
		a.held = d.Text(a.slotNode() + "/name")
	}
	kind, reason, slot := RiskSetup, "", a.value.String()
	switch address := a.param.Address; {
	case address == snapshotLoad && a.held == "":
		return fmt.Errorf("xr18: snapshot %s is empty, or has no name; list the snapshots to find one", slot)
	case address == snapshotLoad:
		reason = fmt.Sprintf("loading snapshot %s %q can change any level and switch phantom power, and what it holds cannot be read first; it can be undone", slot, a.held)
	case address == snapshotSave && a.held != "":
		kind, reason = RiskOverwrite, fmt.Sprintf("saving over snapshot %s %q cannot be undone", slot, a.held)
	case address == snapshotSave && a.name == "":
		kind, reason = RiskOverwrite, fmt.Sprintf("saving over whatever snapshot %s holds cannot be undone", slot)
	case address == snapshotSave:
	case address == snapshotDelete:
		kind, reason = RiskOverwrite, fmt.Sprintf("deleting snapshot %s %q cannot be undone", slot, a.held)
	case address == initialise:
		reason = "initialising resets the whole console; the board is saved first"
	case a.admin():
		reason = fmt.Sprintf("%s: a wrong network setting cuts the mixer off until it is reset by hand, and cannot be undone", a.change())
	default:
		reason = fmt.Sprintf("%s is a command that cannot be checked or undone", a.change().Label)
	}
	if reason != "" {
		exact := Change{Address: a.param.Address, From: Reading{Value: param.String(a.held + "\n" + a.name)}, To: Reading{Value: *a.value}}
		d.risks = append(d.risks, newRisk(kind, "action", []Change{exact}, "%s", reason).named(true))
	}
	d.actions = append(d.actions, a)
	return nil
}

// anyOutcome is what is journalled before a load: that any value may change.
func anyOutcome(board *Board) []*write {
	var writes []*write
	for p, v := range board.All() {
		writes = append(writes, &write{Change: Change{Address: p.Address, From: Reading{p, v}, To: Reading{Param: p}}})
	}
	return writes
}

func (j *job) act(ctx context.Context, a action) (err error) {
	defer func() { j.plan.actions[0] = a }()
	before := j.client.live.copy()
	a.landed, a.note = new(false), "not sent"
	intent := j.writes
	j.writes = nil
	if err := j.prepare(ctx, a); err != nil {
		return err
	}
	if err := j.transport.send(ctx, wire.Encode(a.param.Address, *a.value)); err != nil {
		return err
	}
	a.landed, a.note = nil, "sent once; it cannot be read back"
	if a.param.Scope != param.Snapshot && !a.replacesBoard() {
		return nil
	}
	// The command runs whether or not the caller waits, so its outcome is journalled.
	ctx = context.WithoutCancel(ctx)
	a.landed, err = j.awaitEffect(ctx, a)
	if err == nil && a.replacesBoard() {
		err = j.difference(ctx, before)
	}
	switch {
	case err != nil:
		j.writes = intent
		return err
	case len(j.writes) > 0, a.landed != nil && *a.landed:
		a.landed, a.note = new(true), ""
	case a.landed != nil:
		a.note = "sent once, and nothing happened; it is safe to ask again"
		return fmt.Errorf("%w: %s (%s)", ErrNotLanded, a.change(), a.note)
	}
	return nil
}

// prepare sets the mixer's working name: to the one to save under or, before a
// load, to none, so that the load shows by setting it.
func (j *job) prepare(ctx context.Context, a action) error {
	if a.param.Address != snapshotLoad && a.name == "" {
		return nil
	}
	p := param.Lookup(snapshotName)
	if err := j.read(ctx, []*param.Node{p.Node}, j.now()); err != nil {
		return err
	}
	w := &write{Change: Change{Address: p.Address, To: Reading{p, param.String(a.name)}}, expect: j.client.live.value(p), nodes: []*param.Node{p.Node}}
	if err := j.send(ctx, []*write{w}); err != nil || w.landed() {
		return err
	}
	return fmt.Errorf("%w: the snapshot's name (%s)", ErrNotLanded, w.Note)
}

// awaitEffect waits for a command to show. It returns nil if the mixer would look
// the same either way, as when a snapshot is saved again under its name.
func (j *job) awaitEffect(ctx context.Context, a action) (*bool, error) {
	if a.param.Scope != param.Snapshot {
		return nil, sleep(ctx, commandTakes)
	}
	nodes := []*param.Node{param.LookupNode("/-snap"), param.LookupNode(a.slotNode())}
	shown := func(b *Board) bool {
		held, current := b.Text(a.slotNode()+"/name"), b.Number("/-snap/index") == a.value.Raw()
		if a.param.Address == snapshotDelete {
			return held == ""
		}
		return current && held == b.Text(snapshotName)
	}
	start, shownBefore := time.Now(), shown(j.client.live.copy())
	for time.Since(start) < commandAtMost {
		_ = sleep(ctx, commandPoll) // ctx does not end
		if err := j.read(ctx, nodes, j.now()); err != nil {
			return nil, err
		}
		waited := time.Since(start) >= commandTakes
		switch {
		case shownBefore && waited:
			return nil, nil
		case !shownBefore && shown(j.client.live.copy()) && (waited || !a.replacesBoard()):
			return new(true), nil
		}
	}
	return new(false), nil
}

// difference reads the board until it stands still, and makes what has changed
// the job's writes.
func (j *job) difference(ctx context.Context, before *Board) error {
	const maxPasses = 4
	now := before
	for range maxPasses {
		last := now
		if err := j.read(ctx, boardNodes(), j.now()); err != nil {
			return err
		}
		now = j.client.live.copy()
		if len(last.Diff(now)) == 0 {
			break
		}
	}
	for _, c := range before.Diff(now) {
		c.Landed = new(true)
		j.writes = append(j.writes, &write{Change: c})
	}
	// An effect that is put back to its algorithm needs all its parameters.
	for _, w := range j.writes {
		if !isEffectType(w.To.Param) {
			continue
		}
		for _, p := range param.EffectParams(w.To.Param.Slot(), w.From.String()) {
			if to := now.reading(p); to.Param.Law == param.Effect {
				j.writes = append(j.writes, &write{Change: Change{Address: p.Address, From: before.reading(p), To: to}})
			}
		}
	}
	j.writes = append(j.writes, unchangedTwins(j.writes, before)...)
	return nil
}
