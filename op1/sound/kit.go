package sound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/internal/kitmap"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// EstimateKit is [Estimate] for [MapKit].
func EstimateKit(dev *op1.Device, slot int) (time.Duration, error) {
	return Estimate(dev, kitProbes(slot)...)
}

func kitProbes(slot int) []Probe {
	var probes []Probe
	for key := drums.LowKey; key <= drums.HighKey; key++ {
		probes = append(probes, Probe{Slot: op1.Slot{Kind: op1.Drum, Number: slot}, Pitches: []score.Pitch{key}, Hold: 400 * time.Millisecond, Velocity: 110})
	}
	return probes
}

// MapKit plays the 24 keys of a drum slot, each until it has died away, and
// guesses what they are. [SaveKit] keeps the map.
func MapKit(ctx context.Context, dev *op1.Device, slot int) (*drums.Kit, error) {
	probes := kitProbes(slot)
	if _, err := Estimate(dev, probes...); err != nil {
		return nil, err
	}
	kit := &drums.Kit{Slot: slot, Source: "audition", Keys: map[score.Pitch]drums.Key{}}
	heard, hint := false, ""
	for _, p := range probes {
		rec, err := p.play(ctx, dev)
		if err != nil {
			return nil, err
		}
		hit, err := take.ClassifyHit(ctx, rec.Live().Slice(rec.Beat0, rec.Live().Duration()))
		if err := errors.Join(err, rec.Close()); err != nil {
			return nil, err
		}
		kit.Keys[p.Pitches[0]] = kitmap.HeardAt(hit, p.Pitches[0])
		heard, hint = heard || hit.Label != take.SilentDrum, rec.Hint
	}
	if !heard {
		return nil, fmt.Errorf("%w from any key of drum %d: %s", ErrSilent, slot, hint)
	}
	kitmap.AssignRoles(kit)
	return kit, nil
}

// SaveKit makes kit the map of its slot, and returns the file's path. What a person
// said of the slot's keys before is carried over into it, and so is the earlier
// name if it has none.
func SaveKit(ctx context.Context, store *disk.Store, kit *drums.Kit) (string, error) {
	if kit.Name == "" {
		profile, err := LoadProfile(store, op1.Slot{Kind: op1.Drum, Number: kit.Slot})
		if err != nil {
			return "", err
		}
		if old, err := drums.LoadKit(store.KitDir(), kit.Slot); err == nil {
			kit.Name = old.Name
		} else if profile.Preset != nil {
			kit.Name = profile.Preset.Name
		}
	}
	kit.Name = cmp.Or(kit.Name, kitmap.Unnamed)
	path, err := kitmap.Save(ctx, store.KitDir(), kit, kitmap.Current)
	if err != nil {
		return "", fmt.Errorf("sound: %w", err)
	}
	return path, nil
}

// A KeyNote is what somebody says of one key. Empty fields change nothing.
type KeyNote struct {
	Label, Description string
	// Role is a name by which drum grids reach the key, such as "SH".
	Role string
	// ByHuman marks a person's word, which no later guess replaces.
	ByHuman bool
}

// DescribeKey adds a note to the map of a drum slot, starting one if there is
// none, and returns the map and its path.
func DescribeKey(ctx context.Context, store *disk.Store, slot int, pitch score.Pitch, note KeyNote) (*drums.Kit, string, error) {
	note.Label, note.Role = strings.TrimSpace(note.Label), strings.ToUpper(text.Fold(note.Role))
	switch {
	case pitch < drums.LowKey || pitch > drums.HighKey:
		return nil, "", fmt.Errorf("sound: %d is not a key of a kit; use %d to %d, which the screen calls %s to %s",
			pitch, drums.LowKey, drums.HighKey, drums.ScreenName(drums.LowKey), drums.ScreenName(drums.HighKey))
	case note.Label+note.Description+note.Role == "":
		return nil, "", errors.New("sound: give a label, a description or a role")
	case max(len(note.Label), len(note.Description), len(note.Role)) > maxText:
		return nil, "", fmt.Errorf("sound: a key's label, description and role have at most %d bytes each", maxText)
	}
	unlock, err := kitmap.Lock(ctx, store.KitDir())
	if err != nil {
		return nil, "", err
	}
	defer unlock()
	kit, err := drums.LoadKit(store.KitDir(), slot)
	if errors.Is(err, fs.ErrNotExist) {
		kit, err = &drums.Kit{Name: kitmap.Unnamed, Slot: slot, Keys: map[score.Pitch]drums.Key{}, Roles: map[string]score.Pitch{}}, nil
	}
	if err == nil {
		err = note.apply(kit, pitch)
	}
	if err != nil {
		return nil, "", err
	}
	path, err := kit.Save(store.KitDir())
	return kit, path, err
}

func (n KeyNote) apply(kit *drums.Kit, pitch score.Pitch) error {
	key := kit.Keys[pitch]
	if n.Label != "" && n.Label != key.Label {
		if key.ByHuman() && !n.ByHuman {
			return fmt.Errorf("sound: a person labelled key %d %q, and only a person's word replaces that; add a description instead", pitch, text.Clip(key.Label, 40))
		}
		key.Label, key.Source, key.Confidence, key.Reason = n.Label, kitmap.Model, nil, ""
		kitmap.Release(kit, pitch)
	}
	if n.ByHuman && n.Label+n.Role != "" {
		key.Source, key.Confidence = kitmap.Human, new(1.0)
	}
	key.Notes = cmp.Or(n.Description, key.Notes)
	kit.Keys[pitch] = key
	if n.Role != "" {
		kitmap.Bind(kit, n.Role, pitch)
	}
	kitmap.AssignRoles(kit)
	return nil
}
