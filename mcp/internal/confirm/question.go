package confirm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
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
	// Measured is what the tool observed in order to make the plan.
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
	case q.Plan == "": // stored in format 1, which has only the words
		return slices.Equal(q.Changes, other.Changes)
	}
	return q.Plan == other.Plan && !slices.ContainsFunc(other.Risks, func(risk string) bool { return !slices.Contains(q.Risks, risk) })
}

// A Refusal is the error for a move that was not made.
type Refusal struct {
	question        Question
	next, pendingID string
}

func (q Question) refuse(next, pendingID string) error { return &Refusal{q, next, pendingID} }

func (r *Refusal) Error() string {
	return fmt.Sprintf("nothing was changed: %s. %s", strings.Join(r.question.Reasons, "; "), r.next)
}

// Fields returns structs that say why, and what the move would have been.
func (r *Refusal) Fields() []any {
	why := struct {
		Needs   bool     `json:"needs_confirmation"`
		ID      string   `json:"confirmation_id,omitempty"`
		Reasons []string `json:"reasons"`
	}{true, r.pendingID, r.question.Reasons}
	details := r.question.Fields
	if details == nil {
		details = struct {
			Changes []string `json:"planned"`
		}{r.question.Changes}
	}
	return []any{why, details}
}

// Declined is the error for a question that the person did not say yes to.
func Declined(q Question) error {
	return q.refuse("The person was asked and did not agree, so do not try again unless they ask for it. If they saw no question, this client answers in their place: they can start the server with --confirm model, which never asks.", "")
}

// MustAsk unwinds a tool, so that the question is asked with no lock held. The
// tool then runs again.
type MustAsk struct{ Question }

func (MustAsk) Error() string { return "this needs the person's confirmation; call again" }
