package transport

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

// arrivals remembers the order in which calls were read from a stream, because
// the protocol library hands them to its workers without it.
type arrivals struct {
	tools []string // those whose order matters

	mu      sync.Mutex
	waiting []*Arrival
	last    <-chan struct{}
}

// An Arrival is the place of a call among those read from a stream.
type Arrival struct {
	call     string // the tool and its arguments
	at       time.Time
	previous <-chan struct{}
	placed   chan struct{}
}

// note looks at a line that is about to be passed to the protocol library.
func (a *arrivals) note(line []byte) {
	const forgotten = time.Minute // a call that the library refused never claims its place
	var request struct {
		Params struct {
			Name      string
			Arguments json.RawMessage
		}
	}
	if len(line) > MaxRequest/16 || json.Unmarshal(line, &request) != nil || !slices.Contains(a.tools, request.Params.Name) {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = slices.DeleteFunc(a.waiting, func(old *Arrival) bool { return time.Since(old.at) > forgotten })
	next := &Arrival{callID(request.Params.Name, request.Params.Arguments), time.Now(), a.last, make(chan struct{})}
	a.waiting = append(a.waiting, next)
	a.last = next.placed
}

func callID(tool string, args []byte) string { return tool + string(bytes.TrimSpace(args)) }

// claim returns the earliest arrival of a call, once, or nil.
func (a *arrivals) claim(tool string, args []byte) *Arrival {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.waiting, func(w *Arrival) bool { return w.call == callID(tool, args) })
	if i < 0 {
		return nil
	}
	claimed := a.waiting[i]
	a.waiting = slices.Delete(a.waiting, i, i+1)
	return claimed
}

// InTurn calls place once the call that arrived before this one has taken its
// place. With a nil arrival it calls it at once.
func (a *Arrival) InTurn(place func()) {
	const patience = 500 * time.Millisecond
	if a == nil {
		place()
		return
	}
	defer close(a.placed)
	if a.previous != nil {
		select {
		case <-a.previous:
		case <-time.After(patience):
		}
	}
	place()
}
