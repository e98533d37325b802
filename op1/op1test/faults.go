package op1test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test/internal/signal"
	"github.com/backline/backline/take"
)

// Faults are things that go wrong between the computer and the unit. For a
// unit on the wrong channel, or deaf to a group of messages, change its [Settings].
type Faults struct {
	// DropNotes lists the notes that are lost. Notes are numbered from 0, in
	// the order in which their note-ons arrive after SetFaults.
	DropNotes []int
	// DelayNotes holds back the start and the end of the notes with those numbers.
	DelayNotes map[int]time.Duration
	// DropAudio lists stretches of each connection's capture that never arrive.
	// Every block of 256 frames that touches one is lost.
	DropAudio []take.Span
	// UnplugAt, if not 0, pulls the cable once, when a connection's clock gets there.
	UnplugAt time.Duration
	// NoAudio keeps the first block from ever coming, as on macOS until the
	// microphone prompt is answered. MIDI still works.
	NoAudio bool
	// StayInDiskMode keeps the unit from coming back by itself after an eject.
	StayInDiskMode bool
}

// SetFaults replaces the faults in force. They are not kept in the folder.
func (s *Sim) SetFaults(f Faults) {
	f.DropNotes, f.DelayNotes, f.DropAudio = slices.Clone(f.DropNotes), maps.Clone(f.DelayNotes), slices.Clone(f.DropAudio)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faultRun{Faults: f}
}

// Unplug pulls the cable. Open connections fail for good, and notes that were
// sounding go on, since nothing can end them.
func (s *Sim) Unplug() error { return s.Update(func(state *State) { state.Unplugged = true }) }

// Replug puts the cable back, for new connections.
func (s *Sim) Replug() error { return s.Update(func(state *State) { state.Unplugged = false }) }

// disconnect makes every open connection fail, as they do when the unit re-enumerates.
func (s *Sim) disconnect() {
	for _, c := range s.conns {
		c.fail(fmt.Errorf("op1test: %w", op1.ErrUnplugged))
	}
}

// A faultRun is the faults in force, and how far they have got.
type faultRun struct {
	Faults
	notes int
	late  [128]time.Duration // of the latest note at each pitch
}

// deliver passes a message on to the unit now, later or never.
func (f *faultRun) deliver(u *unit, msg []byte) {
	var late time.Duration
	switch {
	case isNoteOn(msg):
		number := f.notes
		f.notes++
		late = f.DelayNotes[number]
		f.late[msg[1]] = late
		if slices.Contains(f.DropNotes, number) {
			return
		}
	case isNoteOff(msg):
		late = f.late[msg[1]]
	}
	if late <= 0 {
		u.receive(msg)
		return
	}
	u.scheduler.add(scheduledEvent{frame: u.frame + signal.Frames(late), do: func() { u.receive(msg) }, tidies: isNoteOff(msg)})
}

// dropsAudio reports whether the block of frames from one to another is lost.
func (f *Faults) dropsAudio(from, to int64) bool {
	return slices.ContainsFunc(f.DropAudio, func(gap take.Span) bool {
		return gap.End > gap.Start && from < signal.Frames(gap.End) && to > signal.Frames(gap.Start)
	})
}
