package disk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
)

// ErrNothingStaged means that there is nothing to install.
var ErrNothingStaged = errors.New("disk: nothing is staged; author, stage or restore a preset first")

// InstallOptions adjust [Store.Install].
type InstallOptions struct {
	// Device, if set, is the unit that the volume belongs to. Its constraints
	// apply, and once it is back each new slot is selected and listened to.
	Device *op1.Device
	// ReturnTimeout is how long to wait for it to come back; 0 means a minute.
	ReturnTimeout time.Duration
	// Progress, if set, is told of each step in a few words.
	Progress func(step string)
}

// A Report says how far an install got.
type Report struct {
	// Slots are those whose new file was read back from the disk, whole.
	Slots []Outcome
	// Backup holds the files that were in the slots. It is the zero Backup if
	// the slots were empty or already held the same.
	Backup Backup
	// Ejected says that the disk was ejected, and Returned that the unit
	// answered afterwards.
	Ejected, Returned bool
	// Hands is what a person still has to do.
	Hands    []op1.Step
	Warnings []string
}

// An Outcome is one slot of an install.
type Outcome struct {
	File
	// Hearing is what the slot sounded like afterwards, and Reason why.
	Hearing Hearing
	Reason  string
}

// Check returns what an install would copy, or the error that would stop it
// before it began. dev, whose constraints apply, may be nil. Call it before
// asking anybody for disk mode.
func (s *Store) Check(dev *op1.Device) ([]Staged, error) {
	staged, err := s.Staged()
	if err != nil {
		return nil, err
	}
	if dev != nil {
		slots := make([]op1.Slot, len(staged))
		for i, f := range staged {
			slots[i] = f.Slot
		}
		if err := dev.CheckDesign(slots...); err != nil {
			return nil, err
		}
	}
	var problems preset.Problems
	for _, f := range staged {
		for _, p := range f.Problems {
			if !f.Ready() {
				problems = append(problems, preset.Problem{Path: f.Slot.String() + ": " + p.Path, Message: p.Message})
			}
		}
	}
	switch {
	case len(staged) == 0:
		return nil, ErrNothingStaged
	case len(problems) > 0:
		return nil, fmt.Errorf("%w, so nothing was copied; discard it or stage it again: %w", ErrInvalid, problems)
	}
	return staged, nil
}

// Install puts every staged file into its slot. If one is invalid, none is
// copied. It backs up what the slots hold, writes the new files beside them and
// reads those back, renames them into place, records what is there now, and
// ejects. Only then does it empty the staging folder.
//
// After an error the disk stays mounted and the files stay staged, so the same
// call can be made again. The Report is never nil.
func (s *Store) Install(ctx context.Context, v *Volume, opts *InstallOptions) (*Report, error) {
	in := &install{store: s, files: s.files, volume: v, held: map[op1.Slot][]byte{}}
	if opts != nil {
		in.opts = *opts
	}
	if err := in.copy(ctx); err != nil {
		return &in.report, err
	}
	return &in.report, in.listen(ctx)
}

type install struct {
	store  *Store
	files  fileSystem
	volume *Volume
	opts   InstallOptions
	staged []Staged
	held   map[op1.Slot][]byte // before the install
	stamp  string
	report Report
}

func (in *install) progress(step string) {
	if in.opts.Progress != nil {
		in.opts.Progress(step)
	}
}

func (in *install) warn(format string, args ...any) {
	in.report.Warnings = append(in.report.Warnings, fmt.Sprintf(format, args...))
}

func (in *install) target(f Staged) string { return filepath.Join(in.volume.Dir, slotFile(f.Slot)) }
func (in *install) part(f Staged) string   { return in.target(f) + ".part" }

func (in *install) copy(ctx context.Context) error {
	unlock, err := in.store.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	in.staged, err = in.store.Check(in.opts.Device)
	if err != nil {
		return err
	}
	if err := in.checkModel(); err != nil {
		return err
	}
	steps := []struct {
		name string
		do   func(context.Context) error
	}{
		{"backing up the slots", in.backUp},
		{"writing to the disk", in.writeParts},
		{"replacing the slots", in.replace},
		{"recording what the slots hold", in.record},
		{"tidying the disk", func(context.Context) error { return in.removeLeftovers() }},
	}
	for _, step := range steps {
		in.progress(step.name)
		if err := step.do(ctx); err != nil {
			_ = in.removeLeftovers() // the disk may be gone; the next install tidies first
			return fmt.Errorf("disk: the install stopped while %s, with %d of %d slots replaced: %w. "+
				"The presets are still staged: keep the unit in disk mode, mend the cause, and install again",
				step.name, len(in.report.Slots), len(in.staged), err)
		}
	}
	in.eject(ctx)
	return nil
}

func (in *install) checkModel() error {
	var problems preset.Problems
	for _, f := range in.staged {
		if in.volume.Original && !f.Forced && f.Restored == "" && f.Preset.NeedsField() != "" {
			problems = append(problems, preset.Problem{Path: f.Slot.String(), Message: "uses " + f.Preset.NeedsField() + ", which an original OP-1 lacks"})
		}
	}
	if len(problems) > 0 {
		return fmt.Errorf("%w, so nothing was copied: %w", ErrInvalid, problems)
	}
	return nil
}

// backUp leaves out a slot that already holds its new file. After an install
// that stopped halfway, its newest backup must still be the old sound.
func (in *install) backUp(context.Context) (err error) {
	if !isVolume(in.volume.Dir) {
		return fmt.Errorf("%s is no longer mounted", in.volume.Dir)
	}
	var old []File
	for _, f := range in.staged {
		data, err := in.files.ReadFile(in.target(f))
		if err != nil && !isMissing(err) {
			return err
		}
		in.held[f.Slot] = data
		if err == nil && !bytes.Equal(data, f.data) {
			old = append(old, File{Slot: f.Slot, data: data})
		}
	}
	in.stamp, err = in.store.nextStamp()
	if err != nil || len(old) == 0 {
		return err
	}
	in.report.Backup, err = in.store.writeBackup(in.stamp, Replaced, putAll(old, flatFile))
	return err
}

func putAll(files []File, place func(op1.Slot) string) func(func(string, []byte) error) error {
	return func(put func(string, []byte) error) error {
		for _, f := range files {
			if err := put(place(f.Slot), f.data); err != nil {
				return err
			}
		}
		return nil
	}
}

// writeParts writes every file before any slot is touched, which is also the
// check for free space: a full disk changes no slot.
func (in *install) writeParts(ctx context.Context) error {
	if err := in.removeLeftovers(); err != nil {
		return err
	}
	for _, f := range in.staged {
		if ctx.Err() != nil {
			break
		}
		// Not MkdirAll: once the disk is pulled, that would build it anew on the computer's own.
		if err := in.files.Mkdir(filepath.Dir(in.part(f))); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := writeChecked(in.files, in.part(f), f.data); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// replace is quick, and is not cancelled halfway.
func (in *install) replace(context.Context) error {
	for _, f := range in.staged {
		if err := in.files.Rename(in.part(f), in.target(f)); err != nil {
			return err
		}
		if err := compare(in.files, in.target(f), f.data); err != nil {
			return err
		}
		installed := f.File
		installed.Path = in.target(f)
		in.report.Slots = append(in.report.Slots, Outcome{installed, Unchecked, "it was not played"})
	}
	return nil
}

func (in *install) record(ctx context.Context) error {
	files := make([]File, len(in.staged))
	for i, f := range in.staged {
		files[i] = f.File
	}
	if _, err := in.store.writeBackup(in.stamp, Installed, putAll(files, slotFile)); err != nil {
		return err
	}
	for _, f := range in.staged {
		if err := in.saveKitMap(context.WithoutCancel(ctx), f); err != nil {
			in.warn("the map of %s was not saved, so the old one still stands; map the kit again: %v", f.Slot, err)
		}
	}
	return nil
}

// removeLeftovers removes half-written files and the "._" files of macOS from the folders
// that the install writes to, since the unit would try to load them.
func (in *install) removeLeftovers() error {
	var dirs []string
	for _, f := range in.staged {
		dirs = append(dirs, filepath.Dir(in.target(f)))
	}
	for _, dir := range slices.Compact(dirs) {
		entries, err := in.files.ReadDir(dir)
		if isMissing(err) && isVolume(in.volume.Dir) {
			continue
		}
		for _, e := range entries {
			name := strings.ToLower(e.Name())
			if err == nil && e.Type().IsRegular() && (strings.HasPrefix(name, "._") || strings.HasSuffix(name, ".aif.part")) {
				err = in.files.RemoveAll(filepath.Join(dir, e.Name()))
			}
		}
		if err == nil {
			err = in.files.SyncDir(dir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eject keeps the files staged if it fails, since a unit that leaves disk mode
// with no eject may drop what was copied.
func (in *install) eject(ctx context.Context) {
	in.progress("ejecting")
	err := in.volume.Eject(ctx)
	in.report.Ejected = err == nil
	if err != nil {
		in.report.Hands = needHands("", "exit_disk_mode").Steps
		in.warn("the files are copied, but the disk was not ejected (%v); eject it by hand before leaving disk mode", err)
	}
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		in.warn("the presets stay staged; discard them once the unit has them")
		return
	}
	for _, f := range in.staged {
		if err := in.store.unstage(f.Slot); err != nil {
			in.warn("%s is installed but still staged: %v", f.Slot, err)
		}
	}
}
