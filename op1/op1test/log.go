package op1test

import (
	"fmt"
	"slices"
	"time"
)

// maxLog is the number of messages that the log keeps: the latest.
const maxLog = 100_000

// A Message is one MIDI message that reached the unit, whether or not the unit acted on it.
type Message struct {
	// Conn numbers the connection that it came by, from 1.
	Conn int
	// At is the time on that connection's clock.
	At   time.Duration
	Data []byte
}

func (m Message) String() string {
	return fmt.Sprintf("%d at %v: % X", m.Conn, m.At.Round(10*time.Microsecond), m.Data)
}

// Log returns what this Sim has received, in order. It is not kept in the folder.
func (s *Sim) Log() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// ClearLog forgets what has been received so far.
func (s *Sim) ClearLog() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = nil
}

func (s *Sim) note(m Message) {
	s.log = append(s.log[max(0, len(s.log)-maxLog+1):], m)
}
