package drums

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
)

const kitSlots = 8

// LoadKit reads the newest map of a drum slot from a folder. When there is
// none, the error matches [fs.ErrNotExist].
func LoadKit(dir string, slot int) (*Kit, error) {
	newest, err := newestKit(dir, slot)
	if err != nil {
		return nil, fmt.Errorf("drums: %w", err)
	}
	if newest == nil {
		return nil, fmt.Errorf("drums: no kit map for drum %d: %w", slot, fs.ErrNotExist)
	}
	path := filepath.Join(dir, newest.Name())
	data, err := store.ReadFile(path, store.MaxDocument)
	if err != nil {
		return nil, fmt.Errorf("drums: %w", err)
	}
	// The kit's own reader says more about any other fault.
	if err := store.CheckFormat(text.Decode(data)); errors.Is(err, store.ErrNewerFormat) {
		return nil, fmt.Errorf("drums: %s: %w", path, err)
	}
	k := new(Kit)
	if err := k.UnmarshalJSON(data); err != nil {
		return nil, fmt.Errorf("%w (in %s)", err, path)
	}
	k.Slot = slot
	return k, nil
}

// KitIn returns the map to play a drum slot by: its newest in a folder, or else
// [FactoryKit].
func KitIn(dir string, slot int) (*Kit, error) {
	kit, err := LoadKit(dir, slot)
	if errors.Is(err, fs.ErrNotExist) {
		return FactoryKit(), nil
	}
	return kit, err
}

// Save stores the map in a folder as drum-slot-<slot>-<name>.json, and returns
// the path. It becomes the slot's newest; maps under other names stay.
func (k *Kit) Save(dir string) (string, error) {
	if k.Slot < 1 || k.Slot > kitSlots {
		return "", fmt.Errorf("drums: there is no drum slot %d; set the kit's Slot to 1 to %d", k.Slot, kitSlots)
	}
	previous, err := newestKit(dir, k.Slot)
	if err != nil {
		return "", fmt.Errorf("drums: %w", err)
	}
	path, err := k.Path(dir)
	if err != nil {
		return "", err
	}
	if err := store.WriteJSON(path, k); err != nil {
		return "", fmt.Errorf("drums: %w", err)
	}
	// File times are coarse, and a copied file's may be in the future.
	if previous != nil && previous.Name() != filepath.Base(path) && time.Since(previous.ModTime()) < fileTimeGrain {
		if err := os.Chtimes(path, time.Time{}, previous.ModTime().Add(fileTimeGrain)); err != nil {
			return "", fmt.Errorf("drums: %w", err)
		}
	}
	return path, nil
}

// Path returns the file in a folder that belongs to the kit's slot and name, and to no other.
func (k *Kit) Path(dir string) (string, error) {
	name := func(kit string) string { return kitPrefix(k.Slot) + cmp.Or(kit, "kit") }
	names := store.Names{Dir: dir, Ext: ".json", Inside: func(path string) string {
		var stored struct {
			Name string `json:"kit_name"`
		}
		_ = store.ReadJSON(path, &stored) // a damaged map goes by its file's name
		return name(stored.Name)
	}}
	path, err := names.Claim(name(k.Name))
	if err != nil {
		return "", fmt.Errorf("drums: %w", err)
	}
	return path, nil
}

// fileTimeGrain is the resolution of the coarsest common file system, FAT.
const fileTimeGrain = 2 * time.Second

func kitPrefix(slot int) string { return fmt.Sprintf("drum-slot-%d-", slot) }

// newestKit returns nil when a slot has no map.
func newestKit(dir string, slot int) (newest fs.FileInfo, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if !strings.HasPrefix(name, kitPrefix(slot)) || !strings.HasSuffix(name, ".json") {
			continue
		}
		if info, err := entry.Info(); err == nil && (newest == nil || !info.ModTime().Before(newest.ModTime())) {
			newest = info
		}
	}
	return newest, store.IgnoreMissing(err)
}
