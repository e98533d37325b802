package disk

import (
	"bytes"
	"context"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/internal/kitmap"
	"github.com/backline/backline/op1/preset"
)

// saveKitMap replaces the map of a slot that has a new kit, since drum grids find
// their keys through it. A kit that was in the slot before gets its labels back.
func (in *install) saveKitMap(ctx context.Context, f Staged) (err error) {
	if f.Slot.Kind != op1.Drum || f.Preset == nil {
		return nil
	}
	dir := in.store.KitDir()
	if current, err := drums.LoadKit(dir, f.Slot.Number); err == nil {
		if f.Kit == nil && bytes.Equal(in.held[f.Slot], f.data) {
			return nil
		}
		// A map made by ear did not know its kit's name, which is how it will be found again.
		if old, err := preset.Parse(in.held[f.Slot]); err == nil && current.Name == kitmap.Unnamed {
			current.Name = old.Name
			if _, err := kitmap.Save(ctx, dir, current, kitmap.SameName); err != nil {
				return err
			}
		}
	}
	kit := f.Kit
	switch {
	case kit != nil:
	case f.Preset.Type != preset.TypeKit:
		kit = &drums.Kit{Name: f.Preset.Name, Source: "not mapped yet"}
	default:
		kit, err = f.Preset.MapKit(ctx)
		if err != nil {
			return err
		}
	}
	kit.Slot = f.Slot.Number
	_, err = kitmap.Save(ctx, dir, kit, kitmap.SameName)
	return err
}
