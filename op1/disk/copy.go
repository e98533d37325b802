package disk

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/store"
)

// readRate is how fast FieldTapeKit measured a unit's files to be read, in bytes a second.
const readRate = 20e6

// BackUpOptions adjust [Store.BackUp].
type BackUpOptions struct {
	// Allow, if set, is asked about each file and folder. Its error keeps that one out.
	Allow func(path string) error
	// Progress, if set, is told the share of the bytes that is done.
	Progress func(fraction float64)
}

// A Copied is a backup of a volume, and what it lacks.
type Copied struct {
	Backup
	Files int
	Bytes int64
	// Missed lists what is on the volume and not in the backup.
	Missed []Miss
	// Absent says what a unit holds that the volume does not show, and how to reach it.
	Absent []string
}

// Summary says in a line what was copied, and what was not.
func (c *Copied) Summary() string {
	parts := []string{fmt.Sprintf("%d file(s) were copied", c.Files)}
	if len(c.Missed) > 0 {
		parts = append(parts, fmt.Sprintf("%d file(s) or folder(s) could not be", len(c.Missed)))
	}
	for _, absent := range c.Absent {
		what, _, _ := strings.Cut(absent, ";")
		parts = append(parts, what)
	}
	return strings.Join(parts, "; ")
}

// A Miss is a file or a folder that could not be copied, by its path on the volume.
type Miss struct {
	Name string
	Err  error
}

// BackUp copies everything on a volume to a new backup, and reads each copy back.
// It leaves out only what computers put on any disk. A file that cannot be
// copied does not stop the rest: look at [Copied.Missed]. opts may be nil.
func (s *Store) BackUp(ctx context.Context, v *Volume, opts *BackUpOptions) (*Copied, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	stamp, err := s.nextStamp()
	if err != nil {
		return nil, err
	}
	list := s.list(ctx, v, opts)
	c := &Copied{Missed: list.missed, Absent: v.absent()}
	c.Backup, err = s.buildBackup(stamp, WholeDisk, func(place func(string) (string, error)) error {
		for _, f := range list.files {
			list.progress(c.Bytes)
			size, err := s.copyFile(ctx, filepath.Join(v.Dir, f), canonical(f), place)
			switch {
			case ctx.Err() != nil:
				return context.Cause(ctx)
			case errors.Is(err, errSpoilt):
				return err
			case err != nil:
				c.Missed = append(c.Missed, Miss{f, err})
			default:
				c.Files, c.Bytes = c.Files+1, c.Bytes+size
			}
		}
		if c.Files == 0 && len(c.Missed) > 0 {
			return c.Missed[0].Err
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return nil, fmt.Errorf("disk: no backup was made: %w", err)
	}
	return c, nil
}

// EstimateBackUp returns about how long [Store.BackUp] would take from a unit.
func (s *Store) EstimateBackUp(ctx context.Context, v *Volume) time.Duration {
	return time.Duration(float64(s.list(ctx, v, nil).bytes) / readRate * float64(time.Second))
}

// absent lists the kinds of things that a whole unit has and the volume lacks.
func (v *Volume) absent() (absent []string) {
	const overMTP = "; a field shows them only in MTP mode (hand step mtp_mode), so copy its folders to the computer and back that folder up"
	has := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			found, _ := fs.Glob(os.DirFS(v.Dir), pattern) // the patterns are ours
			return len(found) > 0
		})
	}
	if !hasPresets(v.Dir) {
		absent = append(absent, "the presets are not in this folder; the unit shows them in disk mode (hand step disk_mode)")
	}
	if !v.Original && !has("tapes/*", "track_?.*", "*/tape.json") {
		absent = append(absent, "the tapes are not here"+overMTP)
	}
	if !v.Original && !has("mixdown/*", "side_?.*") {
		absent = append(absent, "the mixdowns are not here"+overMTP)
	}
	return absent
}

// A listing is the files on a volume.
type listing struct {
	BackUpOptions
	files  []string
	bytes  int64
	missed []Miss
}

func (l *listing) progress(done int64) {
	if l.Progress != nil {
		l.Progress(float64(done) / float64(max(l.bytes, 1)))
	}
}

func (s *Store) list(ctx context.Context, v *Volume, opts *BackUpOptions) *listing {
	l := &listing{BackUpOptions: *cmp.Or(opts, new(BackUpOptions))}
	var descend func(dir string, depth int)
	descend = func(dir string, depth int) {
		entries, err := s.files.ReadDir(filepath.Join(v.Dir, dir))
		if err != nil {
			l.missed = append(l.missed, Miss{dir, err})
		}
		for _, e := range entries {
			if ctx.Err() != nil || isClutter(e.Name()) {
				continue
			}
			name := filepath.Join(dir, e.Name())
			info, err := s.admit(filepath.Join(v.Dir, name), depth, l.Allow)
			switch {
			case err != nil:
				l.missed = append(l.missed, Miss{name, err})
			case info.IsDir():
				descend(name, depth+1)
			default:
				l.files, l.bytes = append(l.files, name), l.bytes+info.Size()
			}
		}
	}
	descend(".", 0)
	return l
}

// admit returns the reason not to copy what is at a path, if there is one.
func (s *Store) admit(path string, depth int, allow func(string) error) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, errors.New("it is a link or a device, and a unit has neither")
	case info.IsDir() && depth == maxDepth:
		return nil, fmt.Errorf("it is more than %d folders deep", maxDepth)
	case info.IsDir() && (sameFolder(path, s.dir) || sameFolder(path, s.backupDir())):
		return nil, errors.New("the backups themselves are kept there")
	case allow != nil:
		return info, allow(path)
	}
	return info, nil
}

// isClutter knows what macOS, Windows and Linux leave on any disk.
func isClutter(name string) bool {
	clutter := []string{".DS_Store", ".Spotlight-V100", ".fseventsd", ".TemporaryItems", ".metadata_never_index", "System Volume Information", "$RECYCLE.BIN"}
	return slices.Contains(clutter, name) || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".Trash")
}

// errSpoilt ends a backup that would otherwise hold a faulty file.
var errSpoilt = errors.New("a faulty copy could not be removed")

// copyFile leaves a checked copy or none. A track may be 127 MB, so it is not held in memory.
func (s *Store) copyFile(ctx context.Context, from, name string, place func(string) (string, error)) (int64, error) {
	info, err := os.Stat(from)
	if err != nil {
		return 0, err
	}
	if err := store.CheckSpace(s.dir, info.Size()); err != nil {
		return 0, err
	}
	to, err := place(name)
	if err != nil {
		return 0, err
	}
	out, err := s.files.Create(to)
	if errors.Is(err, fs.ErrExist) {
		return 0, err // another file's copy, under a name that differs only in case
	}
	var size int64
	if err == nil {
		size, err = s.fill(ctx, out, from, to)
	}
	if err != nil && s.files.RemoveAll(to) != nil {
		return 0, fmt.Errorf("%w: %w", errSpoilt, err)
	}
	return size, err
}

// fill writes a new file through to the medium, closes it and reads it back.
func (s *Store) fill(ctx context.Context, out file, from, to string) (int64, error) {
	written, readBack := sha256.New(), sha256.New()
	size, err := s.readInto(ctx, io.MultiWriter(out, written), from)
	if err == nil {
		err = out.Sync()
	}
	if err := errors.Join(err, out.Close()); err != nil {
		return 0, err
	}
	if _, err := s.readInto(ctx, readBack, to); err != nil {
		return 0, err
	}
	if !bytes.Equal(written.Sum(nil), readBack.Sum(nil)) {
		return 0, errors.New("its copy reads back differently from what was written")
	}
	return size, nil
}

func (s *Store) readInto(ctx context.Context, w io.Writer, path string) (int64, error) {
	in, err := s.files.Open(path)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	defer context.AfterFunc(ctx, func() { _ = in.Close() })()
	return io.Copy(w, in)
}
