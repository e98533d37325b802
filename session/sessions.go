package session

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
)

// Sessions lists the sessions by name, and says which one new takes go to.
func (h *Home) Sessions() (names []string, current string, err error) {
	// Not the whole Config: a faulty constraint is no reason to hide the takes.
	var config struct {
		Session string `json:"current_session" default:"default"`
	}
	if _, err := h.decodeConfig(&config); err != nil {
		return nil, "", err
	}
	entries, err := os.ReadDir(h.Path("sessions"))
	if store.IgnoreMissing(err) != nil {
		return nil, "", err
	}
	for _, e := range entries {
		if !e.Type().IsRegular() && store.IsPlainName(e.Name()) {
			names = append(names, e.Name())
		}
	}
	if current = sessionFolder(config.Session, names); !slices.Contains(names, current) {
		names = append(names, current)
		slices.Sort(names)
	}
	return names, current, nil
}

// sessionFolder returns the existing folder that name means, or a safe new one.
func sessionFolder(name string, existing []string) string {
	if slices.Contains(existing, name) {
		return name
	}
	for _, folder := range existing {
		if text.Fold(folder) == text.Fold(name) {
			return folder
		}
	}
	// op-bridge's folders keep their capitals: its session "My Band" is in My-Band.
	slug := store.Slug(name, "default")
	if i := slices.IndexFunc(existing, func(folder string) bool { return store.Slug(folder, "") == slug }); i >= 0 {
		return existing[i]
	}
	return slug
}

// UseSession makes a session the current one, creating it if need be. It
// returns the name as it is stored, which is made safe for a folder.
func (h *Home) UseSession(ctx context.Context, name string) (string, error) {
	if store.Slug(name, "") == "" {
		return "", fmt.Errorf("session: %q cannot name a session; use letters or digits", text.Clip(name, 40))
	}
	existing, _, err := h.Sessions()
	if err != nil {
		return "", err
	}
	h.recoverRecordings() // into the session that they were made in
	folder := sessionFolder(name, existing)
	if err := os.MkdirAll(h.Path("sessions", folder), 0o755); err != nil {
		return "", err
	}
	_, err = h.UpdateConfig(ctx, func(c *Config) error {
		c.Session = folder
		return nil
	})
	return folder, err
}
