package mcp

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
	// Settings are [Options.Settings] of the server that was called.
	Settings json.RawMessage `json:"settings,omitempty"`
	Question
}

func (s *Server) pendingDir() string { return s.home.DevicePath("confirm") }

func (c *call) keepPending(q Question) error {
	s := c.server
	s.Pending() // forgets those that have expired
	p := Pending{
		ID: strings.ToLower(rand.Text()[:6]), Tool: c.tool.Tool.name, Arguments: text.Decode(c.args), Caller: c.caller,
		Expires: time.Now().Add(PendingLifetime), Remote: c.confined, Settings: s.opts.Settings, Question: q,
	}
	if err := store.WriteJSON(filepath.Join(s.pendingDir(), p.ID+".json"), p); err != nil {
		return err
	}
	c.replaced = true
	return q.refuse(fmt.Sprintf("Only the person can confirm this, and confirm=true does not count. Ask them to run, within %g minutes: %s %s",
		PendingLifetime.Minutes(), cmp.Or(s.opts.ConfirmCommand, "confirm"), p.ID), p.ID)
}

// Pending lists the calls that wait for a person.
func (s *Server) Pending() []Pending {
	entries, _ := os.ReadDir(s.pendingDir()) // missing until the first
	var waiting []Pending
	for _, e := range entries {
		var p Pending
		path := filepath.Join(s.pendingDir(), e.Name())
		switch err := store.ReadJSON(path, &p); {
		case err != nil || e.Name() != p.ID+".json":
		case time.Now().After(p.Expires):
			_ = os.Remove(path)
		default:
			waiting = append(waiting, p)
		}
	}
	return waiting
}

// Approve makes a pending call, once, on the person's word. If the call fails, it
// stays pending. If its plan is no longer the one in p, nothing changes and the
// result has a new id.
func (s *Server) Approve(ctx context.Context, p Pending) Result {
	t, err := s.find(p.Tool)
	if err != nil {
		return s.present(&boundTool{}, nil, err)
	}
	value, err := s.approve(ctx, t, p)
	return s.present(t, value, err)
}

var errUsed = errors.New("mcp: that confirmation has been used or has expired")

func (s *Server) approve(ctx context.Context, t *boundTool, p Pending) (any, error) {
	if !store.IsPlainName(p.ID) {
		return nil, errUsed
	}
	path := filepath.Join(s.pendingDir(), p.ID+".json")
	unlock, err := store.Lock(ctx, path+".lock")
	if err != nil {
		return nil, err
	}
	defer os.Remove(path + ".lock")
	defer unlock()
	if !store.Exists(path) || time.Now().After(p.Expires) {
		return nil, errUsed
	}
	c := &call{
		server: s, tool: t, args: p.Arguments, caller: p.Caller, blocking: true, confined: p.Remote,
		personOnly: true, approved: &p.Question,
	}
	value, err := c.run(ctx)
	if c.replaced || err == nil && !c.unfinished {
		err = errors.Join(err, os.Remove(path))
	}
	return value, err
}
