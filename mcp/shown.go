package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
)

// The question that a call was last refused with is kept in the home, since the
// call that confirms it may come from another process.

func (s *Server) shownDir() string { return filepath.Join(s.pendingDir(), "shown") }

// shownPath is the same for two calls that differ only in how they are written,
// and in the arguments that the server itself takes.
func (c *call) shownPath() string {
	var args map[string]any
	if json.Unmarshal(text.Decode(c.args), &args) != nil {
		args = map[string]any{"": string(c.args)}
	}
	for _, name := range serverArguments {
		delete(args, name)
	}
	canonical, _ := json.Marshal(args) // it has just been JSON
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", c.caller, c.tool.Tool.name, canonical))
	return filepath.Join(c.server.shownDir(), fmt.Sprintf("%x.json", sum[:16]))
}

// lastShown returns the question that this call was last refused with, or nil.
func (c *call) lastShown() *Question {
	var p Pending
	if store.ReadJSON(c.shownPath(), &p) != nil || time.Now().After(p.Expires) {
		return nil
	}
	return &p.Question
}

// noteShown keeps a question for [PendingLifetime]. If it cannot, the next
// confirm=true finds none shown, and counts for less.
func (c *call) noteShown(q Question) {
	entries, _ := os.ReadDir(c.server.shownDir()) // missing until the first
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > PendingLifetime {
			_ = os.Remove(filepath.Join(c.server.shownDir(), e.Name()))
		}
	}
	if store.WriteJSON(c.shownPath(), Pending{Tool: c.tool.Tool.name, Expires: time.Now().Add(PendingLifetime), Question: q}) != nil {
		c.forgetShown()
	}
}

func (c *call) forgetShown() { _ = os.Remove(c.shownPath()) }

// usingUpShown forgets what was shown once the call has done its work.
func (c *call) usingUpShown(run func(context.Context) (any, error)) func(context.Context) (any, error) {
	return func(ctx context.Context) (any, error) {
		value, err := run(ctx)
		if err == nil && !c.unfinished {
			c.forgetShown()
		}
		return value, err
	}
}
