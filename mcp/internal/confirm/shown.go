package confirm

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

func (c *Call) shownDir() string { return filepath.Join(c.rules.Dir, "shown") }

// shownPath is the same for two calls that differ only in how they are written,
// and in the arguments that the server itself takes.
func (c *Call) shownPath() string {
	var args map[string]any
	if json.Unmarshal(text.Decode(c.Args), &args) != nil {
		args = map[string]any{"": string(c.Args)}
	}
	for _, name := range ServerArguments {
		delete(args, name)
	}
	canonical, _ := json.Marshal(args) // it has just been JSON
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", c.Caller, c.tool, canonical))
	return filepath.Join(c.shownDir(), fmt.Sprintf("%x.json", sum[:16]))
}

// lastShown returns the question that this call was last refused with, or nil.
func (c *Call) lastShown() *Question {
	var p Pending
	if store.ReadJSON(c.shownPath(), &p) != nil || time.Now().After(p.Expires) {
		return nil
	}
	return &p.Question
}

// noteShown keeps a question for [PendingLifetime]. If it cannot, the next
// confirm=true finds none shown, and counts for less.
func (c *Call) noteShown(q Question) {
	entries, _ := os.ReadDir(c.shownDir()) // missing until the first
	for _, e := range entries {
		info, err := e.Info()
		if err == nil && time.Since(info.ModTime()) > PendingLifetime {
			_ = os.Remove(filepath.Join(c.shownDir(), e.Name()))
		}
	}
	if store.WriteJSON(c.shownPath(), Pending{Tool: c.tool, Expires: time.Now().Add(PendingLifetime), Question: q}) != nil {
		c.forgetShown()
	}
}

func (c *Call) forgetShown() { _ = os.Remove(c.shownPath()) }

// UsingUpShown forgets what was shown once the call has done its work.
func (c *Call) UsingUpShown(run func(context.Context) (any, error)) func(context.Context) (any, error) {
	return func(ctx context.Context) (any, error) {
		value, err := run(ctx)
		if err == nil && !c.Unfinished {
			c.forgetShown()
		}
		return value, err
	}
}
