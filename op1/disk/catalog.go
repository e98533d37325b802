package disk

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/op1/preset"
)

// CatalogPath returns the file that holds the catalog.
func (s *Store) CatalogPath() string { return filepath.Join(s.dir, "engine-catalog.json") }

// Catalog returns what has been learnt from the unit's own files, which may be nothing.
func (s *Store) Catalog() (*preset.Catalog, error) {
	var c preset.Catalog
	if err := store.IgnoreMissing(store.ReadJSON(s.CatalogPath(), &c)); err != nil {
		return nil, fmt.Errorf("disk: %w", err)
	}
	return &c, nil
}

// Learn adds the presets in the newest backup of the whole disk to the catalog,
// and returns the catalog and how many it read.
func (s *Store) Learn(ctx context.Context) (c *preset.Catalog, read int, err error) {
	backups, err := s.Backups()
	if err != nil {
		return nil, 0, err
	}
	i := slices.IndexFunc(backups, func(b Backup) bool { return b.Kind == WholeDisk && hasPresets(b.Dir) })
	if i < 0 {
		return nil, 0, fmt.Errorf("%w of the whole disk to learn from; enter disk mode and back it up", ErrNoBackup)
	}
	c = new(preset.Catalog)
	err = store.UpdateJSON(ctx, s.CatalogPath(), c, func() error {
		return store.IgnoreMissing(s.walk(ctx, backups[i].Dir, func(_ string, data []byte) error {
			if p, err := preset.Parse(data); err == nil && c.Learn(p) {
				read++
			}
			return nil
		}))
	})
	if err != nil {
		return nil, 0, fmt.Errorf("disk: %w", err)
	}
	return c, read, nil
}
