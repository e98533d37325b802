package mcp

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/backline/backline/mcp/internal/confirm"
)

// A Policy says whose word confirms a guarded move.
type Policy string

// The policies.
const (
	// Ask puts the question to the person where the client can, and elsewhere
	// takes the model's confirm=true for the plan that was last shown. With none
	// shown, that counts only for what the call itself names. It is the default.
	Ask Policy = "ask"
	// Model never asks, and takes confirm=true in advance for anything.
	Model Policy = "model"
	// Person never takes the model's word. Where the client cannot ask, the
	// call is kept as a [Pending].
	Person Policy = "person"
)

// A Question is a guarded move, as it is put to whoever may confirm it. Its
// Reasons say why it is risky, and its Changes what would happen, one line each.
// A yes covers that plan with those risks, and no other.
type Question = confirm.Question

// A Pending is a guarded call that waits, in the home, for a person to confirm
// it from outside the client. It has an ID, a Tool, a Caller and a [Question].
type Pending = confirm.Pending

// PendingLifetime is how long a guarded call waits for the person.
const PendingLifetime = confirm.PendingLifetime

// Confirm returns nil if the move has been confirmed, and otherwise an error
// for the tool to return as it is. The tool must be [Tool.Guarded], and must
// change nothing before it calls Confirm, because it may be run twice.
//
// A question with a Plan and no reasons passes, unless the caller is confirming
// another plan.
func Confirm(ctx context.Context, q Question) error {
	c := callOf(ctx)
	if c == nil {
		return errors.New("mcp: Confirm was called outside a tool")
	}
	return c.Check(q)
}

// Measured returns the field Measured of the question that the call in ctx
// confirms, or nil. A tool that plans from a measurement uses it in place of a
// new one, which would give another plan.
func Measured(ctx context.Context) json.RawMessage {
	c := callOf(ctx)
	if c != nil && c.Accepted() != nil {
		return c.Accepted().Measured
	}
	return nil
}

// Unfinished says that the call in ctx did not make its move, although it has a
// result. Its confirmation is then not used up.
func Unfinished(ctx context.Context) {
	c := callOf(ctx)
	if c != nil {
		c.Unfinished = true
	}
}

// Pending lists the calls that wait for a person.
func (s *Server) Pending() []Pending { return s.rules.Pending() }

// Approve makes a pending call, once, on the person's word. If the call fails, it
// stays pending. If its plan is no longer the one in p, nothing changes and the
// result has a new id.
func (s *Server) Approve(ctx context.Context, p Pending) Result {
	t, err := s.find(p.Tool)
	if err != nil {
		return s.present(&boundTool{}, nil, err)
	}
	value, err := s.rules.Approve(ctx, p, func(approved *confirm.Call) (any, error) {
		c := &call{Call: approved, server: s, tool: t, blocking: true}
		return c.run(ctx)
	})
	return s.present(t, value, err)
}
