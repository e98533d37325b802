package session

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/op1"
)

// maxSlotNote is the longest description of a slot, in characters.
const maxSlotNote = 400

// simPalette holds what was said of the simulator's sounds, which must not be
// taken for the real unit's. An empty description hides the real one.
type simPalette struct {
	Palette map[string]SlotNote `json:"palette"`
}

func (h *Home) simPalettePath() string { return h.DevicePath("palette.json") }

// Palette returns the descriptions of the OP-1's slots. In a simulated home,
// those given there take the place of the real unit's.
func (h *Home) Palette() (map[op1.Slot]SlotNote, error) {
	config, err := h.Config()
	var sim simPalette
	if err == nil && h.simulated {
		err = store.IgnoreMissing(store.ReadJSON(h.simPalettePath(), &sim))
	}
	palette := map[op1.Slot]SlotNote{}
	for _, notes := range []map[string]SlotNote{config.Palette, sim.Palette} {
		for name, note := range notes {
			slot, err := op1.ParseSlot(name)
			if err == nil {
				palette[slot] = note
			}
		}
	}
	maps.DeleteFunc(palette, func(_ op1.Slot, note SlotNote) bool { return note.Description == "" })
	return palette, err
}

// DescribeSlot keeps a description of a slot's sound. An empty one removes it.
func (h *Home) DescribeSlot(ctx context.Context, slot op1.Slot, description string) error {
	description = strings.TrimSpace(description)
	if err := slot.Check(); err != nil {
		return err
	}
	n := utf8.RuneCountInString(description)
	if n > maxSlotNote {
		return fmt.Errorf("session: the description has %d characters, and the limit is %d", n, maxSlotNote)
	}
	put := func(notes map[string]SlotNote) map[string]SlotNote {
		changed := map[string]SlotNote{slot.String(): {description, time.Now().Format("2006-01-02 15:04")}}
		for name, note := range notes {
			other, _ := op1.ParseSlot(name)
			if other != slot { // a name that is no slot is kept
				changed[name] = note
			}
		}
		return changed
	}
	if h.simulated {
		var sim simPalette
		return store.UpdateJSON(ctx, h.simPalettePath(), &sim, func() error { sim.Palette = put(sim.Palette); return nil })
	}
	_, err := h.UpdateConfig(ctx, func(c *Config) error { c.Palette = put(c.Palette); return nil })
	return err
}
