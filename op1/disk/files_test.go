package disk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1"
)

// A fault is one way for a file operation to go wrong.
type fault string

const (
	failsOnce  fault = "fails once"
	failsAfter fault = "is done but reports failure"
	fills      fault = "finds the disk full from then on"
	pulled     fault = "finds the unit's disk gone from then on"
	killed     fault = "is the last thing that the process does"
	corrupts   fault = "silently writes wrong bytes"
)

var errInjected = errors.New("injected fault")

// faultyFiles lets a number of operations through, and then misbehaves. It is the
// drive too, so that the eject is one of them.
type faultyFiles struct {
	osFiles
	fault  fault
	left   int
	volume string
	struck string // the operation, once it has come
}

// exposes reports whether the fault can befall an operation at all.
func (f *faultyFiles) exposes(name, path string) bool {
	switch f.fault {
	case pulled:
		return strings.HasPrefix(path, f.volume)
	case fills, corrupts:
		return name == "write" || name == "create" && f.fault == fills
	case failsAfter:
		return name == "rename" || name == "remove" || name == "create" || name == "eject"
	}
	return true
}

// do runs an operation, or what the fault leaves of it.
func (f *faultyFiles) do(name, path string, op func() error) error {
	if !f.exposes(name, path) {
		return op()
	}
	now := f.left == 0
	f.left--
	if now {
		f.struck = name + " " + path
	}
	since := f.left < 0
	switch {
	case now && f.fault == failsAfter:
		return errors.Join(op(), errInjected)
	case now && f.fault == failsOnce, since && (f.fault == killed || f.fault == fills):
		return errInjected
	case since && f.fault == pulled:
		return &fs.PathError{Op: name, Path: path, Err: fs.ErrNotExist}
	}
	return op()
}

func (f *faultyFiles) ReadFile(path string) (data []byte, err error) {
	err = f.do("read", path, func() (err error) { data, err = f.osFiles.ReadFile(path); return err })
	return data, err
}

func (f *faultyFiles) Open(path string) (r io.ReadCloser, err error) {
	err = f.do("open", path, func() (err error) { r, err = f.osFiles.Open(path); return err })
	return r, err
}

func (f *faultyFiles) ReadDir(path string) (entries []fs.DirEntry, err error) {
	err = f.do("list", path, func() (err error) { entries, err = f.osFiles.ReadDir(path); return err })
	return entries, err
}

func (f *faultyFiles) Mkdir(path string) error {
	return f.do("mkdir", path, func() error { return f.osFiles.Mkdir(path) })
}

func (f *faultyFiles) MkdirAll(path string) error {
	return f.do("mkdir", path, func() error { return f.osFiles.MkdirAll(path) })
}

func (f *faultyFiles) Rename(from, to string) error {
	return f.do("rename", to, func() error { return f.osFiles.Rename(from, to) })
}

func (f *faultyFiles) RemoveAll(path string) error {
	return f.do("remove", path, func() error { return f.osFiles.RemoveAll(path) })
}

func nothing() error { return nil }

func (f *faultyFiles) SyncDir(path string) error                 { return f.do("sync", path, nothing) }
func (f *faultyFiles) Mounts(context.Context) ([]string, error)  { return []string{f.volume}, nil }
func (f *faultyFiles) Eject(_ context.Context, dir string) error { return f.do("eject", dir, nothing) }

func (f *faultyFiles) Create(path string) (file, error) {
	out := &faultyFile{files: f, path: path}
	err := f.do("create", path, func() (err error) { out.file, err = f.osFiles.Create(path); return err })
	if err != nil && out.file != nil {
		_ = out.file.Close()
	}
	return out, err
}

type faultyFile struct {
	file
	files *faultyFiles
	path  string
}

// Write always gets half of its data out, as a real one that fails may.
func (f *faultyFile) Write(data []byte) (int, error) {
	half := len(data) / 2
	_, _ = f.file.Write(data[:half])
	rest := data[half:]
	if f.files.left == 0 && f.files.fault == corrupts {
		rest = append([]byte{^rest[0]}, rest[1:]...)
	}
	return len(data), f.files.do("write", f.path, func() error { _, err := f.file.Write(rest); return err })
}

func (f *faultyFile) Sync() error { return f.files.do("sync", f.path, nothing) }

func (f *faultyFile) Close() error {
	return errors.Join(f.file.Close(), f.files.do("close", f.path, nothing))
}

func read(path string) []byte {
	data, _ := os.ReadFile(path)
	return data
}

// copies lists the files below a pattern that hold exactly data.
func copies(t *testing.T, pattern string, data []byte) (found []string) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, path := range paths {
		if bytes.Equal(read(path), data) {
			found = append(found, path)
		}
	}
	return found
}

func TestAFaultAtAnyFileOperationLosesNothingAndTheInstallCanBeRepeated(t *testing.T) {
	slots := []op1.Slot{synth1, {Kind: op1.Synth, Number: 2}, {Kind: op1.Drum, Number: 1}}
	before, after := map[op1.Slot][]byte{slots[0]: []byte("old one"), slots[2]: []byte("old kit")}, map[op1.Slot][]byte{}
	fixture := t.TempDir()
	write(t, filepath.Join(fixture, "OP-1", "synth", "user", "._1.aif"), []byte("left by macOS"))
	for _, slot := range slots {
		if before[slot] != nil { // the other slot is empty
			write(t, filepath.Join(fixture, "OP-1", slotFile(slot)), before[slot])
		}
		// Any file will do once it is vouched for, and a small one keeps hundreds of installs quick.
		after[slot] = []byte("new " + slot.String())
		_, err := NewStore(filepath.Join(fixture, "home")).put(t.Context(), slot, after[slot], ticket{Forced: true})
		require.NoError(t, err)
	}
	faults := []fault{killed, pulled, failsOnce, failsAfter, fills, corrupts}
	if testing.Short() {
		faults = faults[:2]
	}
	for _, fault := range faults {
		n := 0
		for installWithFault(t, fixture, &faultyFiles{fault: fault, left: n}, before, after) {
			n++
		}
		t.Logf("each of %d operations %s", n, fault)
		require.Greater(t, n, 5)
	}
}

// installWithFault reports false when the install ended before the fault came.
func installWithFault(t *testing.T, fixture string, files *faultyFiles, before, after map[op1.Slot][]byte) bool {
	root := filepath.Join(filepath.Dir(fixture), "run")
	require.NoError(t, os.RemoveAll(root))
	require.NoError(t, os.CopyFS(root, os.DirFS(fixture)))
	files.volume = filepath.Join(root, "OP-1")
	s := &Store{filepath.Join(root, "home"), files}
	report, err := s.Install(t.Context(), &Volume{Dir: files.volume, drive: files}, nil)
	if files.struck == "" {
		require.NoError(t, err)
		return false
	}
	when := fmt.Sprintf("when %s %s", files.struck, files.fault)
	for slot, now := range after {
		held := read(filepath.Join(files.volume, slotFile(slot)))
		isNew := bytes.Equal(held, now)
		require.True(t, isNew || bytes.Equal(held, before[slot]), "%s is neither old nor new %s", slot, when)
		require.True(t, isNew || err != nil, "success was reported without %s %s", slot, when)
		if isNew && before[slot] != nil {
			require.NotEmpty(t, copies(t, filepath.Join(s.backupDir(), "*-replaced", flatFile(slot)), before[slot]), "%s has no backup %s", slot, when)
		}
		if !bytes.Equal(read(s.stagedPath(slot)), now) {
			require.True(t, err == nil && isNew, "the staged %s is gone %s", slot, when)
			require.NotEmpty(t, copies(t, filepath.Join(s.backupDir(), "*-installed", slotFile(slot)), now), "%s has no record %s", slot, when)
		}
	}
	for _, o := range report.Slots {
		require.Equal(t, after[o.Slot], read(o.Path), when)
	}

	healthy := &faultyFiles{left: 1 << 30, volume: files.volume}
	s.files = healthy
	_, err = s.Install(t.Context(), &Volume{Dir: files.volume, drive: healthy}, nil)
	if !errors.Is(err, ErrNothingStaged) {
		require.NoError(t, err, when)
	}
	backups, err := s.Backups()
	require.NoError(t, err)
	for slot, now := range after {
		require.Equal(t, now, read(filepath.Join(files.volume, slotFile(slot))), when)
		if before[slot] != nil {
			back, err := s.restorable(backups, slot)
			require.NoError(t, err)
			require.Equal(t, before[slot], back.data, "a restore would not bring back %s %s", slot, when)
		}
	}
	left, err := filepath.Glob(filepath.Join(files.volume, "*", "user", "*"))
	require.NoError(t, err)
	require.Len(t, left, len(after), when)
	return true
}
