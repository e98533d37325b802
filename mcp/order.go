package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

// A Reserver takes a place in a device's line of changes. It must not block.
type Reserver func(context.Context) (reserved context.Context, release func())

// InOrder has reserve called for each call before the tool runs, and in the order
// in which a client sent its calls, although they run at once. The place is
// released when the tool returns.
func (t Tool) InOrder(reserve Reserver) Tool {
	t.reserve = reserve
	return t
}

// arrivals remembers the order in which calls were read from a stream, because
// the protocol library hands them to its workers without it.
type arrivals struct {
	mu      sync.Mutex
	waiting []*arrival
	last    <-chan struct{}
}

type arrival struct {
	call     string // the tool and its arguments
	at       time.Time
	previous <-chan struct{}
	placed   chan struct{}
}

// noteArrival looks at a line that is about to be passed to the protocol library.
func (s *Server) noteArrival(line []byte) {
	const forgotten = time.Minute // a call that the library refused never claims its place
	var request struct {
		Params struct {
			Name      string
			Arguments json.RawMessage
		}
	}
	if len(line) > MaxRequest/16 || json.Unmarshal(line, &request) != nil ||
		!slices.ContainsFunc(s.tools, func(t *boundTool) bool { return t.name == request.Params.Name && t.reserve != nil }) {
		return
	}
	a := &s.arrivals
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = slices.DeleteFunc(a.waiting, func(old *arrival) bool { return time.Since(old.at) > forgotten })
	next := &arrival{callID(request.Params.Name, request.Params.Arguments), time.Now(), a.last, make(chan struct{})}
	a.waiting = append(a.waiting, next)
	a.last = next.placed
}

func callID(tool string, args []byte) string { return tool + string(bytes.TrimSpace(args)) }

// claim returns the earliest arrival of a call, once, or nil.
func (a *arrivals) claim(tool string, args []byte) *arrival {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.waiting, func(w *arrival) bool { return w.call == callID(tool, args) })
	if i < 0 {
		return nil
	}
	claimed := a.waiting[i]
	a.waiting = slices.Delete(a.waiting, i, i+1)
	return claimed
}

// reserve takes the call's place, after the call that arrived before it has.
func (c *call) reserve(ctx context.Context) (context.Context, func()) {
	const patience = 500 * time.Millisecond
	if c.tool.reserve == nil {
		return ctx, func() {}
	}
	a := c.arrival
	c.arrival = nil // a call that runs again after a question goes to the end of the line
	if a == nil {
		return c.tool.reserve(ctx)
	}
	defer close(a.placed)
	if a.previous != nil {
		select {
		case <-a.previous:
		case <-time.After(patience):
		}
	}
	return c.tool.reserve(ctx)
}
