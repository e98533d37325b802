// Package confirm decides whether a guarded move has been agreed to, and keeps
// the questions that wait for an answer.
package confirm

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Rules are a server's: whose word counts, and where questions are kept.
type Rules struct {
	// ModelOnly never asks, and PersonOnly never takes the model's word.
	ModelOnly, PersonOnly bool
	Dir                   string
	// Command is what a person types, before an id, to confirm a [Pending] call.
	Command  string
	Settings json.RawMessage
}

// ServerArguments are no tool's own. Gemini CLI adds the last to every call.
var ServerArguments = []string{"wait", "confirm", "wait_for_previous"}

// A Call is one call of a tool, with what has been agreed to in it.
type Call struct {
	Args   []byte
	Caller string
	// Remote keeps file arguments inside the home and the allowed folders.
	Remote bool
	// CanAsk says that the client can put a question to the person.
	CanAsk bool
	// Scripted says that confirm=true is the word of the person who wrote the call.
	Scripted bool
	// Approved is the person's word.
	Approved *Question
	// Unfinished says that the confirmed move is still to be made.
	Unfinished bool

	rules Rules
	tool  string
	// confirmed is the model's word, and shown what it was last refused with.
	confirmed bool
	shown     *Question
	// replaced says that the call has left a new Pending.
	replaced bool
	// personOnly refuses the model's word, whatever the rules are.
	personOnly bool
}

// Begin comes before each run of the tool. confirmed is the argument "confirm".
func (c *Call) Begin(rules Rules, tool string, confirmed bool) {
	c.rules, c.tool, c.confirmed = rules, tool, confirmed
	if c.confirmed && c.takesModelsWord() {
		c.shown = c.lastShown()
	}
}

// Check returns nil if the move has been confirmed, and otherwise a [*Refusal] or [MustAsk].
func (c *Call) Check(q Question) error {
	accepted := c.Accepted()
	switch {
	case accepted.covers(q), len(q.Reasons) == 0 && (accepted == nil || len(q.Changes) == 0):
		return nil
	case accepted != nil && q.Plan != "":
		q.Reasons = append(slices.Clone(q.Reasons), "this is no longer the plan that was shown")
	}
	switch {
	case c.CanAsk && !c.rules.ModelOnly:
		return MustAsk{q}
	case !c.takesModelsWord() && q.Secret:
		return q.refuse("Only the person can confirm this, and a password is never stored to wait for them. Ask them to set it themselves.", "")
	case !c.takesModelsWord():
		return c.keepPending(q)
	case c.confirmed && accepted == nil && (!q.Unforeseen || c.rules.ModelOnly || c.Scripted):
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

func (c *Call) takesModelsWord() bool {
	return !c.personOnly && (c.rules.ModelOnly || !c.rules.PersonOnly && !c.CanAsk)
}

// Accepted returns the question that this call says yes to, or nil.
func (c *Call) Accepted() *Question { return cmp.Or(c.Approved, c.shown) }
