package disk

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
)

// ErrInvalid marks a preset that the unit may turn into a sampler. The error
// also holds [preset.Problems].
var ErrInvalid = errors.New("disk: the unit may reject this preset")

// Staged is a file that waits to be installed.
type Staged struct {
	File
	// Problems are the reasons why the unit may reject it. They stop an install
	// unless the file is Forced or Restored.
	Problems preset.Problems
	// Forced says that it was staged in spite of its problems.
	Forced bool
	// Restored names the backup that it came from, if any.
	Restored string
	// Kit is the map that was staged with a kit, or nil.
	Kit *drums.Kit
	// Displaced is where [Store.Stage] or [Store.Restore] put the file that was
	// staged for the slot before, if there was one.
	Displaced string
}

// Ready reports whether the file will be installed.
func (s Staged) Ready() bool { return len(s.Problems) == 0 || s.Forced || s.Restored != "" }

// StageOptions adjust [Store.Stage].
type StageOptions struct {
	// Force stages a preset that has problems, or is for the other kind of slot.
	Force bool
	// Kit says what is on each key. It becomes the slot's map when the kit is
	// installed. Without it a map is worked out from the kit's audio.
	Kit *drums.Kit
}

// A ticket lies beside a staged file and says what is known of it. It holds the
// file's digest, so that it vouches for no other file put in its place.
type ticket struct {
	SHA256   string     `json:"sha256"`
	Forced   bool       `json:"forced,omitempty"`
	Restored string     `json:"restored,omitempty"`
	Kit      *drums.Kit `json:"kit,omitempty"`
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (s *Store) stagedPath(slot op1.Slot) string {
	return filepath.Join(s.stagingDir(), flatFile(slot))
}
func ticketPath(staged string) string { return strings.TrimSuffix(staged, ".aif") + ".json" }

// Stage checks a preset and keeps it for the next install. An unchanged preset is
// staged byte for byte as it was read.
func (s *Store) Stage(ctx context.Context, slot op1.Slot, p *preset.Preset, opts *StageOptions) (Staged, error) {
	if opts == nil {
		opts = &StageOptions{}
	}
	if err := slot.Check(); err != nil {
		return Staged{}, err
	}
	data, err := p.MarshalBinary()
	if err != nil {
		return Staged{}, err
	}
	problems := problemsOf(File{Slot: slot, Preset: p})
	if len(problems) > 0 && !opts.Force {
		return Staged{}, fmt.Errorf("%w, and turn %s into a sampler: %w", ErrInvalid, slot, problems)
	}
	return s.put(ctx, slot, data, ticket{Forced: len(problems) > 0, Kit: opts.Kit})
}

func problemsOf(f File) preset.Problems {
	if f.Preset == nil {
		return preset.Problems{{Path: "file", Message: strings.TrimPrefix(f.Err.Error(), "preset: ")}}
	}
	problems := f.Preset.Problems()
	kind := f.Preset.Kind()
	if kind != f.Slot.Kind {
		problems = append(problems, preset.Problem{Path: "type", Message: fmt.Sprintf("%q belongs in a %s slot, not in %s", text.Clip(f.Preset.Type, 40), kind, f.Slot)})
	}
	return problems
}

// Restore stages a backup's copy of a slot, byte for byte and whatever is in it.
// With no name it takes the newest copy that came from the unit, and so takes
// back whatever has happened since: an install, or edits over MIDI. The sampler
// that the unit made of a rejected install does not count as such a copy.
func (s *Store) Restore(ctx context.Context, slot op1.Slot, backup string) (Staged, error) {
	backups, err := s.Backups()
	if err != nil {
		return Staged{}, err
	}
	if backup != "" {
		backups, err = named(backups, backup)
		if err != nil {
			return Staged{}, err
		}
	}
	c, err := s.restorable(backups, slot)
	if backup != "" && errors.Is(err, ErrNoBackup) {
		return Staged{}, fmt.Errorf("%w of %s in %s; name another, or none for the newest", ErrNoBackup, slot, backups[0].Name)
	}
	if err != nil {
		return Staged{}, err
	}
	return s.put(ctx, slot, c.data, ticket{Restored: c.Backup.Name})
}

// restorable falls back on a record of an install, or on what the unit made of
// one that it rejected, only if there is nothing else.
func (s *Store) restorable(backups []Backup, slot op1.Slot) (Copy, error) {
	if err := slot.Check(); err != nil {
		return Copy{}, err
	}
	for i, b := range backups {
		if b.Kind == Installed {
			continue
		}
		f, err := s.fileIn(b, slot)
		if !isMissing(err) && (b.Kind == Replaced || !s.looksRejected(f, backups[i+1:])) {
			return Copy{File: f, Backup: b}, err
		}
	}
	return s.latestIn(backups, slot)
}

// named looks a backup up among those that exist, so that a name is never a path.
func named(backups []Backup, name string) ([]Backup, error) {
	var names []string
	for _, b := range backups {
		if text.Fold(b.Name) == text.Fold(name) || b.Dir == name {
			return []Backup{b}, nil
		}
		names = append(names, b.Name)
	}
	const shown = 8
	if len(names) == 0 {
		return nil, fmt.Errorf("%w yet; enter disk mode and back up the disk", ErrNoBackup)
	}
	return nil, fmt.Errorf("%w named %q; the newest are %s", ErrNoBackup, text.Clip(name, 60), strings.Join(names[:min(len(names), shown)], ", "))
}

func (s *Store) put(ctx context.Context, slot op1.Slot, data []byte, t ticket) (Staged, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return Staged{}, err
	}
	defer unlock()
	path, displaced := s.stagedPath(slot), ""
	if old, err := s.files.ReadFile(path); err == nil && !bytes.Equal(old, data) {
		displaced, err = s.setAside(slot, old)
		if err != nil {
			return Staged{}, err
		}
	} else if err != nil && !isMissing(err) {
		return Staged{}, fmt.Errorf("disk: %w", err)
	}
	t.SHA256 = digest(data)
	if err := store.WriteJSON(ticketPath(path), t); err != nil {
		return Staged{}, fmt.Errorf("disk: %w", err)
	}
	if err := store.WriteFile(path, data); err != nil {
		return Staged{}, fmt.Errorf("disk: %w", err)
	}
	staged, err := s.readStaged(slot)
	staged.Displaced = displaced
	return staged, err
}

// setAside keeps a staged file that will not be installed after all.
func (s *Store) setAside(slot op1.Slot, data []byte) (string, error) {
	stem := fmt.Sprintf("%s-%s-%d", time.Now().Format(stampLayout), slot.Kind, slot.Number)
	path, err := store.WriteNew(filepath.Join(s.stagingDir(), "discarded"), stem, ".aif", data)
	if err != nil {
		return "", fmt.Errorf("disk: %w", err)
	}
	return path, nil
}

// Staged lists what waits to be installed, synth slots first.
func (s *Store) Staged() ([]Staged, error) {
	var all []Staged
	for _, slot := range allSlots() {
		staged, err := s.readStaged(slot)
		switch {
		case err == nil:
			all = append(all, staged)
		case !isMissing(err):
			return nil, err
		}
	}
	return all, nil
}

func (s *Store) readStaged(slot op1.Slot) (Staged, error) {
	f, err := s.readFile(slot, s.stagedPath(slot))
	if err != nil {
		return Staged{}, err
	}
	staged := Staged{File: f, Problems: problemsOf(f)}
	t, err := s.readTicket(ticketPath(f.Path))
	if t.SHA256 == digest(f.data) {
		staged.Forced, staged.Restored, staged.Kit = t.Forced, t.Restored, t.Kit
	}
	if !staged.Ready() && err == nil {
		staged.Restored, err = s.backupWith(f)
	}
	return staged, err
}

// readTicket returns the zero ticket for one that is missing or damaged: the
// file is then checked like any other.
func (s *Store) readTicket(path string) (t ticket, err error) {
	data, err := s.files.ReadFile(path)
	if err != nil {
		return t, store.IgnoreMissing(err)
	}
	err = store.CheckFormat(data)
	if errors.Is(err, store.ErrNewerFormat) {
		return t, fmt.Errorf("disk: %s: %w", path, err)
	}
	if json.Unmarshal(text.Decode(data), &t) != nil {
		return ticket{}, nil
	}
	return t, nil
}

// backupWith names a backup from the unit that holds this very file in this
// slot. It knows a restore that op-bridge staged, which has no ticket.
func (s *Store) backupWith(f File) (string, error) {
	backups, err := s.Backups()
	for _, b := range backups {
		if old, err := s.fileIn(b, f.Slot); err == nil && b.Kind != Installed && bytes.Equal(old.data, f.data) {
			return b.Name, nil
		}
	}
	return "", err
}

// Discard takes the files of some slots out of staging and returns them, each
// with the Path that it is kept at from now on. It passes over a slot for which
// nothing is staged.
func (s *Store) Discard(ctx context.Context, slots ...op1.Slot) ([]File, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var discarded []File
	for _, slot := range slots {
		if err := slot.Check(); err != nil {
			return discarded, err
		}
		f, err := s.readFile(slot, s.stagedPath(slot))
		if isMissing(err) {
			continue
		}
		if err == nil {
			f.Path, err = s.setAside(slot, f.data)
		}
		if err == nil {
			err = s.unstage(slot)
		}
		if err != nil {
			return discarded, err
		}
		discarded = append(discarded, f)
	}
	return discarded, nil
}

func (s *Store) unstage(slot op1.Slot) error {
	if err := s.files.RemoveAll(s.stagedPath(slot)); err != nil {
		return err
	}
	return s.files.RemoveAll(ticketPath(s.stagedPath(slot)))
}
