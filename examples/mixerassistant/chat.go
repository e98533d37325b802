package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/backline/backline/xr18"
)

const (
	// maxRequest is the longest request, in characters.
	maxRequest = 1000
	// rememberedTurns is how many earlier requests the model sees, so that it fits a context of 4,096 tokens.
	rememberedTurns = 4
	// keptExchanges is how many a page shows.
	keptExchanges = 100
	// proposalLifetime is how long a guarded move waits for the person.
	proposalLifetime = 5 * time.Minute

	nothingChanged = "Nothing was changed."
)

// A chat is one conversation, in the terminal or on a page.
type chat struct {
	mixer *xr18.Client
	model *model
	seat  seat
	about string // names the mixer

	mu        sync.Mutex // held for a whole request, so that two tabs take turns
	memory    [][]message
	exchanges []exchange
	proposals int
	waiting   *xr18.Plan // the last proposal, until anything else happens
	expires   time.Time
}

// An exchange is a request and what came of it.
type exchange struct {
	Said string `json:"said,omitempty"`
	// Words are the model's, or a question about a name. They prove nothing.
	Words   string `json:"words,omitempty"`
	Problem string `json:"problem,omitempty"`
	// Changes are what the mixer showed afterwards.
	Changes  []change  `json:"changes,omitempty"`
	Proposal *proposal `json:"proposal,omitempty"`
	Note     string    `json:"note,omitempty"`
}

type change struct {
	Label string `json:"label"`
	From  string `json:"from"`
	To    string `json:"to"`
	// Trouble is empty if the read-back showed the change.
	Trouble string `json:"trouble,omitempty"`
}

// A proposal is a guarded move, which only the person can confirm.
type proposal struct {
	ID      int      `json:"id"`
	Risks   []string `json:"risks"`
	Changes []change `json:"changes"`
}

// A view is a chat as its page shows it.
type view struct {
	Title     string     `json:"title"`
	Mixer     string     `json:"mixer"`
	Example   string     `json:"example"`
	Exchanges []exchange `json:"exchanges"`
	// Awaiting is the id of the proposal that can be answered, or 0.
	Awaiting int `json:"awaiting"`
}

func (c *chat) view() view {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := view{Title: "Mixer", Mixer: c.about, Example: "more guitar in monitor 2", Exchanges: append([]exchange{}, c.exchanges...)}
	if c.seat.musician != "" {
		v.Title, v.Example = c.seat.musician+"’s mix", "more guitar in my mix"
	}
	if c.waiting != nil {
		v.Awaiting = c.proposals
	}
	return v
}

// do runs one action of the person's. Any action ends the wait of an earlier proposal.
func (c *chat) do(ctx context.Context, said string, act func(ctx context.Context, waiting *xr18.Plan) exchange) exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiting := c.waiting
	c.waiting = nil
	e := act(xr18.WithCaller(ctx, c.seat.caller()), waiting)
	e.Said = said
	if len(e.Changes) == 0 && e.Proposal == nil {
		e.Note = nothingChanged
	}
	c.exchanges = append(c.exchanges[max(len(c.exchanges)+1-keptExchanges, 0):], e)
	return e
}

// say passes a request to the model, and makes what it asks for as one undo step.
func (c *chat) say(ctx context.Context, said string) exchange {
	said = strings.TrimSpace(said)
	if n := utf8.RuneCountInString(said); n == 0 || n > maxRequest {
		return c.do(ctx, "", func(context.Context, *xr18.Plan) exchange {
			return failure(fmt.Errorf("a request has 1 to %d characters", maxRequest))
		})
	}
	return c.do(ctx, said, func(ctx context.Context, _ *xr18.Plan) exchange {
		if err := c.model.checkTools(ctx); err != nil {
			return failure(err)
		}
		t := &turn{chat: c}
		words, err := t.run(ctx, said)
		if name, ok := errors.AsType[*xr18.NameError](err); ok {
			question := c.question(ctx, name)
			c.remember(t.messages[:1], question)
			return exchange{Words: question}
		}
		if err != nil {
			return failure(err) // and not remembered: llama.cpp refuses a history with broken calls
		}
		c.remember(t.messages, words)
		e := exchange{Words: words}
		if len(t.edits) > 0 {
			// The read-back says what happened, and the model's account of it is left out.
			plan, err := c.mixer.Plan(ctx, t.edits...)
			if err != nil {
				return failure(err)
			}
			plan.Summary = said
			e = c.apply(ctx, plan)
		}
		if len(t.refused) > 0 {
			e.Words, e.Problem = "", strings.TrimSpace(e.Problem+"\n"+failure(errors.Join(t.refused...)).Problem)
		}
		return e
	})
}

func (c *chat) remember(messages []message, lastWords string) {
	turn := append(slices.Clone(messages), message{Role: "assistant", Content: lastWords})
	c.memory = append(c.memory[max(len(c.memory)+1-rememberedTurns, 0):], turn)
}

// question asks the person, not the model, which of several strips was meant.
func (c *chat) question(ctx context.Context, name *xr18.NameError) string {
	labels := make([]string, len(name.Candidates))
	if err := c.mixer.View(ctx, func(b *xr18.Board) error {
		for i, s := range name.Candidates {
			b.Name(s) // has the name read afresh
			labels[i] = b.Label(s)
		}
		return nil
	}); err != nil {
		return name.Error()
	}
	return fmt.Sprintf("Which do you mean by “%s”: %s?", name.Word, strings.Join(labels, " or "))
}

// answer takes the person's yes or no to a proposal.
func (c *chat) answer(ctx context.Context, id int, yes bool) exchange {
	return c.do(ctx, map[bool]string{true: "Yes", false: "No"}[yes], func(ctx context.Context, plan *xr18.Plan) exchange {
		switch {
		case !yes:
			return exchange{}
		case plan == nil || id != c.proposals || time.Now().After(c.expires):
			return failure(errors.New("that question is no longer open; ask again"))
		}
		plan.Confirm()
		return c.apply(ctx, plan)
	})
}

// undo takes back this seat's last change, and nobody else's.
func (c *chat) undo(ctx context.Context) exchange {
	return c.do(ctx, "Undo", func(ctx context.Context, _ *xr18.Plan) exchange {
		plan, err := c.mixer.PlanUndoOwn(ctx, 1)
		if err != nil {
			return failure(err)
		}
		return c.apply(ctx, plan)
	})
}

// apply goes on even if a phone drops off the Wi-Fi, so that a change is never left half made.
func (c *chat) apply(ctx context.Context, plan *xr18.Plan) exchange {
	result, err := c.mixer.Apply(context.WithoutCancel(ctx), plan)
	if risky, ok := errors.AsType[*xr18.RiskError](err); ok {
		c.proposals++
		c.waiting, c.expires = risky.Plan, time.Now().Add(proposalLifetime)
		p := &proposal{ID: c.proposals, Changes: describe(risky.Plan.Changes())}
		for _, risk := range risky.Plan.Risks() {
			p.Risks = append(p.Risks, risk.Reason)
		}
		return exchange{Proposal: p, Note: "Not done yet: this needs your yes."}
	}
	var e exchange
	if err != nil {
		e = failure(err)
	}
	if result != nil {
		e.Changes = describe(result.Changes)
		for i, made := range result.Changes {
			if made.Landed == nil {
				e.Changes[i].Trouble = "not confirmed by the mixer"
			} else if !*made.Landed {
				e.Changes[i].Trouble = "did not happen"
			}
		}
	}
	return e
}

func describe(changes []xr18.Change) []change {
	all := make([]change, len(changes))
	for i, c := range changes {
		all[i] = change{Label: c.Label, From: c.From.String(), To: c.To.String()}
		if strip, ok := strings.CutSuffix(c.Label, " on"); ok {
			states := map[string]string{"ON": "open", "OFF": "muted"}
			all[i] = change{Label: strip, From: states[all[i].From], To: states[all[i].To]}
		}
	}
	return all
}

var errorPrefix = regexp.MustCompile(`(?m)^(change \d+: )?xr18: `)

func failure(err error) exchange {
	return exchange{Problem: errorPrefix.ReplaceAllString(err.Error(), "")}
}
