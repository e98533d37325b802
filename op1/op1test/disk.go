package op1test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test/internal/slotfile"
)

// Disk is how far into disk mode the unit is. In any but DiskOff it has no MIDI
// and no audio.
type Disk string

// The stages of disk mode.
const (
	DiskOff     Disk = ""
	DiskMounted Disk = "mounted" // the slots are files in a folder: see [Sim.Mounts]
	DiskEjected Disk = "ejected" // they are loaded, and the unit waits for exit_disk_mode
)

// untouched is the time given to the slots' files when the disk appears. A file
// with any other has been replaced, even if by the same bytes, which is how
// live edits are cleared.
var untouched = time.Date(2022, time.May, 12, 0, 0, 0, 0, time.UTC)

// Mounts returns the folder that stands for the unit's disk, while it is in disk
// mode (the hand step disk_mode). With Eject it makes the Sim a disk.Drive.
//
// The folder is "disk" in Options.Dir, or else a temporary one that lasts until
// disk mode ends. A slot that was installed shows the very bytes it was given,
// without its live edits; any other shows the sound as it is now.
func (s *Sim) Mounts(ctx context.Context) (dirs []string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = s.work(func(u *unit) error {
		if u.Disk == DiskMounted && !u.Unplugged {
			dirs = []string{s.volume}
		}
		return nil
	})
	return dirs, err
}

// Eject loads every slot whose file was replaced, and brings the unit back
// unless [Faults.StayInDiskMode] is set. As on a real unit, a file that is not
// acceptable gives no error: the slot becomes a sampler that plays its audio.
func (s *Sim) Eject(ctx context.Context, dir string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.edit(func(state *State) error {
		if state.Disk != DiskMounted || state.Unplugged || dir != s.volume {
			return fmt.Errorf("op1test: %s is not the simulated unit's mounted disk", dir)
		}
		state.Disk = DiskOff
		if s.faults.StayInDiskMode {
			state.Disk = DiskEjected
		}
		return nil
	})
}

// turnDisk does the work of entering or leaving disk mode, if state does either.
func (s *Sim) turnDisk(was Disk, state *State) (err error) {
	switch {
	case was != DiskMounted && state.Disk == DiskMounted:
		state.Held, state.Tape.Playing, state.Tape.Recording, state.Tape.Armed = nil, false, false, false
		err = s.mount(state)
	case was == DiskMounted && state.Disk != DiskMounted:
		err = s.unmount(state)
	}
	if err != nil {
		return fmt.Errorf("op1test: the simulated disk: %w", err)
	}
	return nil
}

func (s *Sim) mount(state *State) (err error) {
	if s.opts.Dir == "" {
		s.volume, err = os.MkdirTemp("", "op1-disk-")
		if err != nil {
			return err
		}
	}
	return s.eachSlot(func(slot op1.Slot, path string) error {
		data, err := s.slotBytes(state, slot)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		// Renamed into place, so that a kill leaves no half-written slot. It is not
		// synced, since every mount writes it anew.
		part := filepath.Join(s.volume, ".mounting")
		if err == nil {
			err = os.WriteFile(part, data, 0o644)
		}
		if err == nil {
			err = os.Chtimes(part, untouched, untouched)
		}
		if err == nil {
			err = os.Rename(part, path)
		}
		return err
	})
}

func (s *Sim) slotBytes(state *State, slot op1.Slot) ([]byte, error) {
	sound := state.Sound(slot)
	if sound.File == "" {
		return fileOf(*sound, slot.Kind).Bytes(), nil
	}
	entry, err := s.shelf.get(sound.File)
	if err != nil {
		return nil, err
	}
	return entry.data, nil
}

// unmount drops what was copied if the cable is out, as a unit does that leaves
// disk mode with no eject.
func (s *Sim) unmount(state *State) error {
	err := s.eachSlot(func(slot op1.Slot, path string) error {
		info, err := os.Stat(path)
		if err != nil || state.Unplugged || info.ModTime().Equal(untouched) {
			return store.IgnoreMissing(err)
		}
		return s.loadSlot(state, slot, path)
	})
	if err != nil {
		return err
	}
	if s.opts.Dir == "" {
		err = os.RemoveAll(s.volume)
	}
	return errors.Join(err, s.shelf.keepOnly(slices.Concat(state.Synths[:], state.Drums[:])))
}

func (s *Sim) loadSlot(state *State, slot op1.Slot, path string) error {
	data, err := store.ReadFile(path, maxSlotFile)
	if err != nil && !errors.Is(err, store.ErrTooLarge) {
		return err
	}
	f, err := slotfile.Read(data)
	if errors.Is(err, slotfile.ErrUnreadable) {
		return nil // there is nothing to make a sampler of, so the old sound stays
	}
	if !f.Accept(slot.Kind) {
		f = f.AsSampler(strconv.Itoa(slot.Number))
		data = f.Bytes()
	}
	sound := soundOf(f, slot.Kind)
	sound.File, err = s.shelf.put(data)
	*state.Sound(slot) = sound
	return err
}

func (s *Sim) eachSlot(do func(slot op1.Slot, path string) error) error {
	for _, kind := range []op1.Kind{op1.Synth, op1.Drum} {
		for n := 1; n <= op1.SlotsPerKind; n++ {
			if err := do(op1.Slot{Kind: kind, Number: n}, filepath.Join(s.volume, string(kind), "user", strconv.Itoa(n)+".aif")); err != nil {
				return err
			}
		}
	}
	return nil
}
