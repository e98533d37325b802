package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/backline/backline/internal/store"
)

var errGuidedHomeGone = errors.New("was in guided mode, and its settings have gone")

// guidedMark returns the file that says that this home's path is in guided mode,
// or "" if the user has no folder for it. It lies outside the home, since a home
// that was renamed leaves nothing else to tell its old path from a new one.
func (h *Home) guidedMark() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "backline", "guided", fmt.Sprintf("%.16x", sha256.Sum256([]byte(h.dir))))
}

// markMode makes or removes the mark. A failure does not keep the mode from being set.
func (h *Home) markMode(mode Mode) {
	mark := h.guidedMark()
	marked := store.Exists(mark)
	switch {
	case mode == Guided && !marked && mark != "":
		_ = store.WriteFile(mark, []byte(h.dir+"\n"))
	case mode != Guided && marked:
		_ = store.Remove(mark)
	}
}

// missingConfig returns why the defaults cannot stand in for config.json, or nil for a new home.
func (h *Home) missingConfig() error {
	switch {
	case store.Exists(h.guidedMark()):
		return fmt.Errorf("session: the home %s %w; if it was moved or renamed, put it back or give its new path. "+
			`To start afresh here, run "mcpserver mode guided" or "mcpserver mode freeform" with this home`, h.dir, errGuidedHomeGone)
	case h.hadConfig.Load():
		return fmt.Errorf("session: %s has gone; if the home was moved or renamed, "+
			"put it back or restart with its new path, and otherwise just restart", h.configPath())
	}
	return nil
}
