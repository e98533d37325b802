package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// A Question is a guarded move, as it is put to whoever may confirm it. A yes
// covers that plan with those risks, and no other.
type Question struct {
	Reasons []string `json:"reasons"`
	// Changes lists what would happen, one line each.
	Changes []string `json:"changes"`
	// Plan and Risks identify the changes and the reasons, where the words for
	// them may differ from one time to the next. They are optional.
	Plan  string   `json:"plan,omitempty"`
	Risks []string `json:"risks,omitempty"`
	// Unforeseen says that the call does not itself name all the reasons, so that
	// nobody can have agreed to them before seeing this.
	Unforeseen bool `json:"-"`
	// Measured is what the tool observed in order to make the plan: see [Measured].
	Measured json.RawMessage `json:"measured,omitempty"`
	// Fields, if set, is a struct that a refusal reports in place of Changes.
	Fields any `json:"-"`
	// Secret says that the call's arguments hold a password, so that it is never
	// kept as a [Pending].
	Secret bool `json:"-"`
}

func (q Question) String() string {
	const mostLines = 40
	changes := q.Changes
	if len(changes) > mostLines {
		changes = append(changes[:mostLines:mostLines], fmt.Sprintf("and %d more", len(changes)-mostLines))
	}
	return "This needs your confirmation:\n- " + strings.Join(q.Reasons, "\n- ") + "\n\nIt would change:\n- " + strings.Join(changes, "\n- ")
}

// covers reports whether a yes to q, which may be nil, is a yes to other.
func (q *Question) covers(other Question) bool {
	switch {
	case q == nil:
		return false
	case other.Plan == "":
		return slices.Equal(q.Changes, other.Changes) && slices.Equal(q.Reasons, other.Reasons)
	}
	return q.Plan == other.Plan && !slices.ContainsFunc(other.Risks, func(risk string) bool { return !slices.Contains(q.Risks, risk) })
}

// refuse reports a move that was not made, with what it would have been.
func (q Question) refuse(next, pendingID string) error {
	fields := struct {
		Needs   bool     `json:"needs_confirmation"`
		ID      string   `json:"confirmation_id,omitempty"`
		Reasons []string `json:"reasons"`
	}{true, pendingID, q.Reasons}
	details := q.Fields
	if details == nil {
		details = struct {
			Changes []string `json:"planned"`
		}{q.Changes}
	}
	return Refuse(Refuse(fmt.Errorf("nothing was changed: %s. %s", strings.Join(q.Reasons, "; "), next), details), fields)
}

// mustAsk unwinds a tool, so that the question is asked with no lock held. The
// tool then runs again.
type mustAsk struct{ Question }

func (mustAsk) Error() string { return "this needs the person's confirmation; call again" }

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
	accepted := c.accepted()
	switch {
	case accepted.covers(q), len(q.Reasons) == 0 && (accepted == nil || len(q.Changes) == 0):
		return nil
	case accepted != nil && q.Plan != "":
		q.Reasons = append(slices.Clone(q.Reasons), "this is no longer the plan that was shown")
	}
	policy := c.server.opts.Confirm
	switch {
	case c.canAsk && policy != Model:
		return mustAsk{q}
	case !c.takesModelsWord() && q.Secret:
		return q.refuse("Only the person can confirm this, and a password is never stored to wait for them. Ask them to set it themselves.", "")
	case !c.takesModelsWord():
		return c.keepPending(q)
	case c.confirmed && accepted == nil && (!q.Unforeseen || policy == Model || c.scripted):
		return nil
	}
	if !q.Secret {
		c.noteShown(q)
	}
	if c.confirmed {
		return q.refuse("confirm=true counts only for a plan that has been shown. Tell the person of this one, and if they agree, call again with confirm=true.", "")
	}
	return q.refuse("Tell the person, and if they agree, call again with confirm=true.", "")
}

func (c *call) takesModelsWord() bool {
	policy := c.server.opts.Confirm
	return !c.personOnly && (policy == Model || policy == Ask && !c.canAsk)
}

// accepted returns the question that this call says yes to, or nil.
func (c *call) accepted() *Question { return cmp.Or(c.approved, c.shown) }

// Measured returns [Question.Measured] of the question that the call in ctx
// confirms, or nil. A tool that plans from a measurement uses it in place of a
// new one, which would give another plan.
func Measured(ctx context.Context) json.RawMessage {
	if c := callOf(ctx); c != nil && c.accepted() != nil {
		return c.accepted().Measured
	}
	return nil
}

// Unfinished says that the call in ctx did not make its move, although it has a
// result. Its confirmation is then not used up.
func Unfinished(ctx context.Context) {
	if c := callOf(ctx); c != nil {
		c.unfinished = true
	}
}
