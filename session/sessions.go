package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
)

func (h *Home) sessionNames() store.Names { return store.Names{Dir: h.Path("sessions")} }

// Sessions lists the sessions by their folders' names, and says which one new takes go to.
func (h *Home) Sessions() (names []string, current string, err error) {
	// Not the whole Config: a faulty constraint is no reason to hide the takes.
	var config struct {
		Session string `json:"current_session" default:"default"`
	}
	if _, err := h.decodeConfig(&config); err != nil {
		return nil, "", err
	}
	entries, err := h.sessionNames().Entries()
	if err != nil {
		return nil, "", fmt.Errorf("session: %w", err)
	}
	for _, e := range entries {
		names = append(names, e.Stem)
	}
	if slices.Contains(names, config.Session) {
		return names, config.Session, nil
	}
	// op-bridge stores the name as it was given: its session "My Band" is in My-Band.
	found := store.Match(config.Session, entries)
	if len(found) > 0 {
		return names, found[0].Stem, nil
	}
	current = "default"
	if store.Slug(config.Session, "") != "" {
		current = store.Stem(config.Session)
	}
	names = append(names, current)
	slices.Sort(names)
	return slices.Compact(names), current, nil
}

// UseSession makes a session the current one, creating it if need be. It
// returns the name of its folder, which names the session too. Letter case does
// not tell sessions apart; everything else does.
func (h *Home) UseSession(ctx context.Context, name string) (string, error) {
	if store.Slug(name, "") == "" {
		return "", fmt.Errorf("session: %q cannot name a session; use letters or digits", text.Clip(name, 40))
	}
	if _, err := h.Config(); err != nil {
		return "", err
	}
	h.recoverRecordings() // into the session that they were made in
	folder, err := h.sessionFolder(name)
	if err != nil {
		return "", fmt.Errorf("session: %w", err)
	}
	_, err = h.UpdateConfig(ctx, func(c *Config) error {
		c.Session = folder
		return nil
	})
	return folder, err
}

// sessionFolder returns the existing folder that name means, or makes a new one.
func (h *Home) sessionFolder(name string) (string, error) {
	names := h.sessionNames()
	entries, err := names.Entries()
	if err != nil {
		return "", err
	}
	found := store.Match(name, entries)
	if len(found) == 0 {
		dir, err := names.Claim(name)
		if err != nil {
			return "", err
		}
		return filepath.Base(dir), store.MakeDir(dir)
	}
	// A folder whose name is not known belongs to the first name that is used for it.
	if found[0].Name == "" && found[0].Stem != name {
		err = names.Label(found[0], name)
	}
	return found[0].Stem, err
}
