package xr18

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/backline/backline/xr18/param"
)

// raiseWindow is how far back raises add up, whichever process made them.
const raiseWindow = 30 * time.Second

// past is what the journal says of how a board came about.
type past struct {
	board   *Board
	journal *journal
	now     time.Time
}

func (s *session) past(b *Board) past { return past{b, s.journal, time.Now()} }

// pastBoard is a board as it would be without the latest changes.
type pastBoard struct {
	*Board
	until   time.Time // when the first of those was made; zero if there are none
	rewound []*entry
}

// A rewinder takes one entry back on a board, and returns what it took back.
type rewinder func(e *entry, old *Board, settled map[string]bool) []Change

// ownChanges takes back our changes. A value goes no further back than where
// somebody else set it, or a person confirmed that it gets loud.
func ownChanges(e *entry, old *Board, settled map[string]bool) []Change {
	if e.Kind == EntryOutside {
		return nil
	}
	return takeBack(e, old, settled, func(Change) bool { return e.Confirmed })
}

// allButCuts takes back whatever may have made the board louder, so that it gives
// levels that were really heard. Only somebody else's cut stays: that is not ours
// to return from.
func allButCuts(e *entry, old *Board, settled map[string]bool) []Change {
	undone := takeBack(e, old, settled, func(c Change) bool { return e.Kind == EntryOutside && isQuieter(c) })
	if e.Kind == EntryOutside || e.Board == nil {
		return undone
	}
	// What was raised behind a mute may not have been seen, but shows against this.
	if open, err := unpack(old.Model, e.Board); err == nil {
		for _, p := range packedParams() {
			if !settled[p.Address] {
				old.put(p, open.peek(p))
			}
		}
	}
	return undone
}

func takeBack(e *entry, old *Board, settled map[string]bool, stays func(Change) bool) (undone []Change) {
	for _, w := range e.writes {
		now := Reading{w.To.Param, old.peek(w.To.Param)}
		switch {
		case settled[w.Address], w.failed(), w.To.Param.Slot() > 0, now.same(w.From):
		case stays(w.Change), !now.same(w.To) && e.Done:
			settled[w.Address] = true
		default:
			old.put(w.To.Param, w.From.Value)
			undone = append(undone, w.Change)
		}
	}
	return undone
}

// rewind takes the entries since a time back, newest first, on one copy of the
// board, and yields it after each.
func (p past) rewind(since time.Time, back rewinder) iter.Seq2[pastBoard, []Change] {
	return func(yield func(pastBoard, []Change) bool) {
		entries := p.journal.newest(3*MaxUndo, func(e *entry) bool { return e.Time.After(since) })
		if len(entries) == 0 {
			return
		}
		old, settled := pastBoard{Board: p.board.unwatched().Clone()}, map[string]bool{}
		for _, e := range entries {
			undone := back(e, old.Board, settled)
			if len(undone) == 0 {
				continue
			}
			old.until, old.rewound = e.Time, append(old.rewound, e)
			if !yield(old, undone) {
				return
			}
		}
	}
}

func (p past) windowStart() time.Time { return p.now.Add(-raiseWindow) }

// start returns the board at the start of the window, and the changes made since.
func (p past) start() (pastBoard, []Change) {
	start := pastBoard{Board: p.board}
	var changes []Change
	for old, undone := range p.rewind(p.windowStart(), ownChanges) {
		start, changes = old, append(changes, undone...)
	}
	return start, changes
}

// boards returns the boards that ended between two times, newest first. Of a long
// run, as when a fader is ridden, it returns the newest and a sample of the rest.
func (p past) boards(from, to time.Time, back rewinder) []pastBoard {
	const newest, sampled = 16, 32
	count := 0
	for range p.rewind(from, back) {
		count++
	}
	var boards []pastBoard
	for old := range p.rewind(from, back) {
		count--
		stride := 1 + (count+len(old.rewound))/sampled
		if !old.until.After(to) && (len(boards) < newest || count%stride == 0) {
			old.Board = old.Clone()
			boards = append(boards, old)
		}
	}
	return boards
}

// way names one voice at one output, in the journal.
func way(v voice, o output) string { return v.String() + ">" + o.id }

// switchedWays returns the ways that are open on one board and closed on the
// other, under any reading of the mutes.
func switchedWays(before, after *Board, changes []Change) (closing, opening []string) {
	if !slices.ContainsFunc(changes, maySwitch) {
		return nil, nil
	}
	before, after = before.unwatched(), after.unwatched()
	only := func(these, those []signal) (ways []string) {
		for i, o := range outputs {
			for v := range these[i] {
				if those[i][v] == nil {
					ways = append(ways, way(v, o))
				}
			}
		}
		return ways
	}
	for _, reading := range (before.doubts() | after.doubts()).readings() {
		was, now := before.heard(reading, steady()), after.heard(reading, steady())
		closing, opening = append(closing, only(was, now)...), append(opening, only(now, was)...)
	}
	slices.Sort(closing)
	slices.Sort(opening)
	return slices.Compact(closing), slices.Compact(opening)
}

func maySwitch(c Change) bool {
	p := c.To.Param
	switch {
	case isCosmetic(c.Address):
		return false
	case p.Law == param.Fader:
		return c.From.Number() == closed || c.To.Number() == closed
	}
	return !p.Continuous() || placeOf(c.Address).leaf == "pan" || placeOf(c.Address).leaf == "mix/pan"
}

// closings returns the entries that closed a way, newest first.
func (p past) closings(way string) []*entry {
	const readings = 8 // under one reading a way may have been closed already
	return p.journal.newest(readings, func(e *entry) bool { return slices.Contains(e.Closes, way) })
}

// packed returns the steps of the parameters that a level depends on, in the
// order of [param.All]: each plus one, or zero if unknown, as a varint, deflated.
func (b *Board) packed() []byte {
	var steps []byte
	for _, p := range packedParams() {
		steps = binary.AppendUvarint(steps, uint64(max(p.Step(b.peek(p))+1, 0)))
	}
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.BestSpeed) // the level is valid, and memory takes every write
	_, _ = w.Write(steps)
	_ = w.Close()
	return out.Bytes()
}

func packedParams() []*param.Param {
	var params []*param.Param
	for _, node := range levelNodes() {
		params = append(params, node.Params...)
	}
	return params
}

// unpack reverses [Board.packed].
func unpack(model string, packed []byte) (*Board, error) {
	params := packedParams()
	steps, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), int64(len(params)*binary.MaxVarintLen16)))
	if err != nil {
		return nil, err
	}
	b, r := &Board{Model: model}, bytes.NewReader(steps)
	for _, p := range params {
		step, err := binary.ReadUvarint(r)
		if err != nil || step > uint64(p.Steps) {
			return nil, errors.New("xr18: a board in the journal is damaged")
		}
		if step > 0 {
			b.put(p, p.At(int(step)-1))
		}
	}
	return b, nil
}
