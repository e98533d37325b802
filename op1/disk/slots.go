package disk

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
)

// ErrNoBackup means that no backup holds a slot.
var ErrNoBackup = errors.New("disk: there is no backup")

// A Copy is a slot's file as it was last seen.
type Copy struct {
	File
	// Backup is where it was found, or the zero Backup for the mounted disk.
	Backup Backup
	// Rejected says that the unit seems to have refused the file that was
	// last installed in the slot, and made a sampler of it.
	Rejected bool
}

// Latest returns what a slot held when it was last backed up or installed. Edits
// made since, by hand or over MIDI, are not in it.
func (s *Store) Latest(slot op1.Slot) (Copy, error) {
	backups, err := s.Backups()
	if err != nil {
		return Copy{}, err
	}
	return s.latestIn(backups, slot)
}

func (s *Store) latestIn(backups []Backup, slot op1.Slot) (Copy, error) {
	if err := slot.Check(); err != nil {
		return Copy{}, err
	}
	for i, b := range backups {
		f, err := s.fileIn(b, slot)
		if !isMissing(err) {
			return Copy{f, b, b.Kind != Installed && s.looksRejected(f, backups[i+1:])}, err
		}
	}
	return Copy{}, fmt.Errorf("%w of %s; enter disk mode and back up the disk", ErrNoBackup, slot)
}

// Slots returns the file of each slot that has one: from the volume or, if that
// is nil, as [Store.Latest] does.
func (s *Store) Slots(v *Volume) ([]Copy, error) {
	backups, err := s.Backups()
	if err != nil {
		return nil, err
	}
	var copies []Copy
	for _, slot := range allSlots() {
		var c Copy
		if v == nil {
			c, err = s.latestIn(backups, slot)
		} else {
			c.File, err = s.readFile(slot, filepath.Join(v.Dir, slotFile(slot)))
			c.Rejected = s.looksRejected(c.File, backups)
		}
		switch {
		case err == nil:
			copies = append(copies, c)
		case !isMissing(err) && !errors.Is(err, ErrNoBackup):
			return nil, err
		}
	}
	return copies, nil
}

// looksRejected knows the sampler that a unit makes of the last install by its
// name, which is the file's, or by its audio.
func (s *Store) looksRejected(f File, earlier []Backup) bool {
	if f.Preset == nil || f.Preset.Type != preset.TypeSampler {
		return false
	}
	for _, b := range earlier {
		if b.Kind != Installed {
			continue
		}
		sent, err := s.fileIn(b, f.Slot)
		if err != nil {
			continue
		}
		if sent.Preset == nil {
			return false // plain audio is meant to become a sampler
		}
		renamed := f.Preset.Name == strconv.Itoa(f.Slot.Number) && sent.Preset.Name != f.Preset.Name
		return renamed || sent.Preset.Type != preset.TypeSampler && sent.Preset.Frames() == f.Preset.Frames()
	}
	return false
}
