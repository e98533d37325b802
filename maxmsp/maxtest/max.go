package maxtest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/maxmsp/patch"
	"github.com/backline/backline/maxmsp/ref"
)

// Options adjust a [Max].
type Options struct {
	// Max8 runs the script as js in Max 8 does, with no box text.
	Max8 bool
	// StateFile keeps the patch and the harness's queue between runs. Several
	// processes may share it.
	StateFile string
}

// A Button is one of the harness's.
type Button string

// The buttons.
const (
	Apply    Button = "apply"
	Reject   Button = "reject"
	Undo     Button = "undo"
	SelfTest Button = "selftest"
)

// A Max is a simulated Max with one open patch, which holds the harness. It is
// safe for concurrent use.
type Max struct {
	opts Options
	turn chan struct{} // held while the script runs, or the state file is read or written

	state
	file   *patch.File
	engine *engine // nil until first needed
	stored []byte  // the state file as last seen

	// mangle stands for a Max that does not take scripted text as expected.
	mangle func(text string) string
	// bridge takes what the script says after a click to another relay than ours.
	bridge func([]message, error) error
}

// state is what is kept besides the patch and the script's own ledger.
type state struct {
	Name    string        `json:"name"`
	Path    string        `json:"path"`
	Dirty   bool          `json:"dirty"`
	Clock   time.Duration `json:"clock_ns"`
	Classes []string      `json:"classes"` // those of an opened patch, which count as installed
	Panel   Panel         `json:"panel"`
	Log     []Entry       `json:"log"`
}

// A Panel is what the harness shows the person.
type Panel struct {
	Notice string   `json:"notice"`
	Review []string `json:"review,omitempty"`
}

// An Entry is one message that the script sent to a patcher or a box.
type Entry struct {
	At      time.Duration `json:"at_ns"` // on the simulator's clock, which only clicks advance
	To      string        `json:"to"`    // a box's name or class, or "patcher"
	Message string        `json:"message"`
}

// keptLog is how many of the latest entries a [Snapshot] has.
const keptLog = 200

// New returns a simulated Max with an empty patch.
func New(opts *Options) *Max {
	m := &Max{turn: make(chan struct{}, 1)}
	if opts != nil {
		m.opts = *opts
	}
	m.reset(patch.New(), "Untitled", "")
	return m
}

func (m *Max) reset(f *patch.File, name, path string) {
	m.file, m.engine = f, nil
	m.state = state{Name: name, Path: path, Panel: Panel{Notice: "Nothing is waiting."}}
	for _, p := range f.Patcher.Levels() {
		for _, b := range p.Boxes {
			if _, known := ref.Lookup(p.Namespace(), b.Class()); !known && !slices.Contains(m.Classes, b.Class()) {
				m.Classes = append(m.Classes, b.Class())
			}
		}
	}
}

// Open closes the patch, and opens a file in its place with a new harness in it.
// The file is never written.
func (m *Max) Open(ctx context.Context, path string) error {
	f, err := patch.Open(path)
	if err != nil {
		return err
	}
	return m.change(ctx, func() error {
		m.reset(f, store.BaseName(path), path)
		return nil
	})
}

// Edit changes the patch as the person would by hand.
func (m *Max) Edit(ctx context.Context, ops ...patch.Op) error {
	return m.change(ctx, func() error {
		_, err := m.file.Apply(ops)
		m.Dirty = m.Dirty || err == nil
		return err
	})
}

// readingTime is how long the person takes before a click.
const readingTime = 2 * time.Second

// Click presses a button, and returns what the harness then shows.
func (m *Max) Click(ctx context.Context, b Button) (Panel, error) {
	return m.click(ctx, b, readingTime)
}

func (m *Max) click(ctx context.Context, b Button, after time.Duration) (shown Panel, err error) {
	if !slices.Contains([]Button{Apply, Reject, Undo, SelfTest}, b) {
		return Panel{}, fmt.Errorf("maxtest: the harness has no button %q; it has apply, reject, undo and selftest", b)
	}
	err = m.change(ctx, func() error {
		m.Clock += after
		_, err := m.exchange(buttonInlet, []message{{string(b)}})
		shown = Panel{m.Panel.Notice, slices.Clone(m.Panel.Review)}
		return err
	})
	return shown, err
}

// A Snapshot is the simulator at one moment.
type Snapshot struct {
	Patcher *patch.Patcher // the user's patch, without the harness
	Dirty   bool           // Max would ask to save it
	Panel   Panel
	Log     []Entry // the latest messages from the script
}

// Snapshot returns a copy of the simulator's state.
func (m *Max) Snapshot(ctx context.Context) (s Snapshot, err error) {
	err = m.look(ctx, func() error {
		s = Snapshot{m.file.Patcher.Clone(), m.Dirty, Panel{m.Panel.Notice, slices.Clone(m.Panel.Review)}, slices.Clone(m.Log)}
		return nil
	})
	return s, err
}

func (m *Max) log(to, message string) {
	m.Log = append(m.Log[max(0, len(m.Log)-keptLog+1):], Entry{m.Clock, to, message})
}
