package confirm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
)

// PendingLifetime is how long a guarded call waits for the person.
const PendingLifetime = 15 * time.Minute

// A Pending is a guarded call that waits, in the home, for a person to confirm
// it from outside the client.
type Pending struct {
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Caller    string          `json:"caller"`
	Expires   time.Time       `json:"expires"`
	// Remote says that the call's file arguments are confined.
	Remote bool `json:"remote,omitempty"`
	// Settings are those of the server that was called.
	Settings json.RawMessage `json:"settings,omitempty"`
	Question
}

func (c *Call) keepPending(q Question) error {
	c.rules.Pending() // forgets those that have expired
	p := Pending{
		ID: strings.ToLower(rand.Text()[:6]), Tool: c.tool, Arguments: text.Decode(c.Args), Caller: c.Caller,
		Expires: time.Now().Add(PendingLifetime), Remote: c.Remote, Settings: c.rules.Settings, Question: q,
	}
	if err := store.WriteJSON(filepath.Join(c.rules.Dir, p.ID+".json"), p); err != nil {
		return err
	}
	c.replaced = true
	return q.refuse(fmt.Sprintf("Only the person can confirm this, and confirm=true does not count. Ask them to run, within %g minutes: %s %s",
		PendingLifetime.Minutes(), cmp.Or(c.rules.Command, "confirm"), p.ID), p.ID)
}

// Pending lists the calls that wait for a person.
func (r Rules) Pending() []Pending {
	entries, _ := os.ReadDir(r.Dir) // missing until the first
	var waiting []Pending
	for _, e := range entries {
		var p Pending
		path := filepath.Join(r.Dir, e.Name())
		err := store.ReadJSON(path, &p)
		switch {
		case err != nil || e.Name() != p.ID+".json":
		case time.Now().After(p.Expires):
			_ = os.Remove(path)
		default:
			waiting = append(waiting, p)
		}
	}
	return waiting
}

var errUsed = errors.New("mcp: that confirmation has been used or has expired")

// Approve has run make a pending call, once, on the person's word.
func (r Rules) Approve(ctx context.Context, p Pending, run func(*Call) (any, error)) (any, error) {
	if !store.IsPlainName(p.ID) {
		return nil, errUsed
	}
	path := filepath.Join(r.Dir, p.ID+".json")
	unlock, err := store.Lock(ctx, path+".lock")
	if err != nil {
		return nil, err
	}
	defer os.Remove(path + ".lock")
	defer unlock()
	if !store.Exists(path) || time.Now().After(p.Expires) {
		return nil, errUsed
	}
	c := &Call{Args: p.Arguments, Caller: p.Caller, Remote: p.Remote, personOnly: true, Approved: &p.Question}
	value, err := run(c)
	if c.replaced || err == nil && !c.Unfinished {
		err = errors.Join(err, os.Remove(path))
	}
	return value, err
}
