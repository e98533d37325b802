package studio

import (
	"cmp"
	"context"
	"errors"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/preset"
)

// Author stages the preset or kit that build makes, for the next [Install]. build
// is given what has been learnt from the unit's own files, and is not called
// unless the constraints allow a new sound in the slot.
func (s *Studio) Author(ctx context.Context, slot op1.Slot, build func(*preset.Catalog) (*preset.Draft, error)) (disk.Staged, error) {
	if err := s.checkDesign(slot); err != nil {
		return disk.Staged{}, err
	}
	catalog, catalogErr := s.Store().Catalog() // few presets need it, so a damaged one stops only those
	draft, err := build(catalog)
	if err != nil {
		return disk.Staged{}, errors.Join(err, catalogErr)
	}
	return s.Store().Stage(ctx, slot, draft.Preset, &disk.StageOptions{Kit: draft.Kit})
}

// StagePreset is [disk.Store.Stage] within the constraints. A slot with only a
// number takes its kind from the preset.
func (s *Studio) StagePreset(ctx context.Context, slot op1.Slot, p *preset.Preset, opts *disk.StageOptions) (disk.Staged, error) {
	slot.Kind = cmp.Or(slot.Kind, p.Kind())
	if err := s.checkDesign(slot); err != nil {
		return disk.Staged{}, err
	}
	return s.Store().Stage(ctx, slot, p, opts)
}

// Restore is [disk.Store.Restore] within the constraints.
func (s *Studio) Restore(ctx context.Context, slot op1.Slot, backup string) (disk.Staged, error) {
	if err := s.checkDesign(slot); err != nil {
		return disk.Staged{}, err
	}
	return s.Store().Restore(ctx, slot, backup)
}

func (s *Studio) checkDesign(slot op1.Slot) error {
	dev, err := s.Peek()
	if err != nil {
		return err
	}
	return dev.CheckDesign(slot)
}
