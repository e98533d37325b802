package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/backline/backline/internal/store"
)

// beforeReset is the folder, in the simulators', for what resets have put aside.
const beforeReset = "before-reset"

// madeByPeople lists what stays in use through a reset.
var madeByPeople = []string{beforeReset, "staging", "backups", filepath.Join("xr18", "presets")}

// ResetSimulators makes the simulators as new, and deletes nothing. Mixer
// presets, staged presets and stems stay in use. The rest, which is the
// simulators' state and what was learnt or said of them, moves to a dated folder
// in sim/before-reset.
func (h *Home) ResetSimulators() error {
	dir := h.Path(simFolder, beforeReset)
	name, release, err := store.Reserve(dir, time.Now().Format(idTime), func(name string) bool { return store.Exists(filepath.Join(dir, name)) })
	if err == nil {
		defer release()
		err = h.putAside(".", filepath.Join(dir, name))
	}
	if err != nil {
		return fmt.Errorf("session: resetting the simulators: %w", err)
	}
	return nil
}

// putAside moves the content of one of the simulators' folders to the same place under aside.
func (h *Home) putAside(folder, aside string) error {
	entries, err := os.ReadDir(h.Path(simFolder, folder))
	if err != nil {
		return err
	}
	for _, e := range entries {
		name := filepath.Join(folder, e.Name())
		switch {
		case slices.Contains(madeByPeople, name):
		case slices.ContainsFunc(madeByPeople, func(kept string) bool { return filepath.Dir(kept) == name }):
			err = h.putAside(name, aside)
		default:
			err = store.MakeDir(filepath.Join(aside, folder))
			if err == nil {
				err = os.Rename(h.Path(simFolder, name), filepath.Join(aside, name))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
