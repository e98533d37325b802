package sound

import (
	"errors"
	"fmt"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score/arrange"
)

// A Profile says what a slot can play, as far as its file tells.
type Profile struct {
	Slot op1.Slot
	// Preset is the slot's file as it was last seen, or nil if it never was.
	// The unit may have been changed since.
	Preset *preset.Preset
	// Backup is the name of the backup that the file is in.
	Backup string
	// Range holds the notes that play well, and those that suit it best.
	Range arrange.Range
}

// NewProfile returns the profile of a preset in a slot. With a nil preset it is
// that of any sound of the slot's kind.
func NewProfile(slot op1.Slot, p *preset.Preset) Profile {
	profile := Profile{Slot: slot, Preset: p}
	switch {
	case slot.Kind == op1.Drum:
		profile.Range = arrange.KitRange()
	case p == nil:
		profile.Range = arrange.EngineRange(0)
	case p.Type == preset.TypeSampler && p.BaseFreq > 0:
		profile.Range = arrange.SamplerRange(p.Root())
	default:
		profile.Range = arrange.EngineRange(p.Octave)
	}
	return profile
}

// LoadProfile returns a slot's profile from its newest copy in a store. It is no
// error if there is none.
func LoadProfile(store *disk.Store, slot op1.Slot) (Profile, error) {
	latest, err := store.Latest(slot)
	if err != nil && !errors.Is(err, disk.ErrNoBackup) {
		return Profile{}, err
	}
	profile := NewProfile(slot, latest.Preset)
	profile.Backup = latest.Backup.Name
	return profile, nil
}

// Source says in a sentence where the profile comes from.
func (p Profile) Source() string {
	switch {
	case p.Preset == nil:
		return "assumed, since no preset of this slot is in a backup"
	case p.Backup == "":
		return "a preset file"
	}
	return fmt.Sprintf("backup %s; changes made since, by hand or over MIDI, are not in it", p.Backup)
}

// BackupOf names the backup that would take back edits to a slot's knobs, or
// returns "" if there is none. For the zero Slot, when nobody knows which is
// active, there is one only if every slot has one.
func BackupOf(store *disk.Store, slot op1.Slot) (backup string, err error) {
	if slot != (op1.Slot{}) {
		profile, err := LoadProfile(store, slot)
		return profile.Backup, err
	}
	copies, err := store.Slots(nil)
	if err != nil || len(copies) < 2*op1.SlotsPerKind {
		return "", err
	}
	for _, c := range copies {
		if c.Backup.Kind == disk.WholeDisk {
			return c.Backup.Name, nil
		}
	}
	return copies[0].Backup.Name, nil
}
