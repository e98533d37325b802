package kitmap

import (
	"context"
	"path/filepath"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/score"
)

// Unnamed is the name of a map whose kit's own name is not known. No preset can
// be authored with it, since it is longer than a unit's names.
const Unnamed = "unnamed drum kit"

// Lock keeps other writers out of a folder of kit maps.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	return store.Lock(ctx, filepath.Join(dir, ".lock"))
}

// Heritage says which earlier maps of a slot a new one inherits from.
type Heritage int

const (
	// SameName is for another kit than the slot had: only a map of its own name.
	SameName Heritage = iota
	// Current is for the same kit heard again: also the slot's current map.
	Current
)

// Save makes kit the slot's current map, with what [Carry] brings over, and
// returns its path.
func Save(ctx context.Context, dir string, kit *drums.Kit, from Heritage) (string, error) {
	unlock, err := Lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	if kit.Keys == nil {
		kit.Keys = map[score.Pitch]drums.Key{}
	}
	AssignRoles(kit)
	var namesake drums.Kit
	path, err := kit.Path(dir)
	if err != nil {
		return "", err
	}
	if err := store.IgnoreMissing(store.ReadJSON(path, &namesake)); err != nil {
		return "", err
	}
	Carry(&namesake, kit)
	if from == Current {
		current, err := drums.LoadKit(dir, kit.Slot)
		if store.IgnoreMissing(err) != nil {
			return "", err
		}
		Carry(current, kit)
	}
	return kit.Save(dir)
}
