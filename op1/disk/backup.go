package disk

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/backline/backline/op1"
)

// A BackupKind says why a backup was made. It ends the folder's name.
type BackupKind string

// The kinds of backup.
const (
	WholeDisk BackupKind = "disk"      // all that is on the disk, or in a folder taken from the unit
	Replaced  BackupKind = "replaced"  // what slots held before an install
	Installed BackupKind = "installed" // what they held after it
)

const (
	stampLayout = "2006-01-02-150405"
	// A backup is built under this name and renamed when done, so that one
	// with a proper name never holds part of a file.
	unfinished = ".unfinished"
	// maxDepth stops a walk that has gone astray; a unit's folders go two deep.
	maxDepth = 8
)

// A Backup is a folder of files copied from or to the unit.
type Backup struct {
	Name string
	Dir  string
	Kind BackupKind
	Time time.Time
}

// Backups lists the backups, newest first.
func (s *Store) Backups() ([]Backup, error) {
	entries, err := s.files.ReadDir(s.backupDir())
	if err != nil && !isMissing(err) {
		return nil, fmt.Errorf("disk: %w", err)
	}
	var backups []Backup
	for _, e := range entries {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			backups = append(backups, s.backupNamed(e.Name()))
		}
	}
	// Within one second, what was installed came after what it replaced.
	order := []BackupKind{WholeDisk, Replaced, Installed}
	slices.SortStableFunc(backups, func(a, b Backup) int {
		return cmp.Or(b.Time.Compare(a.Time), slices.Index(order, b.Kind)-slices.Index(order, a.Kind))
	})
	return backups, nil
}

// backupNamed takes a folder that somebody named by hand for a copy of the disk.
func (s *Store) backupNamed(name string) Backup {
	b := Backup{Name: name, Dir: filepath.Join(s.backupDir(), name), Kind: WholeDisk}
	for _, kind := range []BackupKind{Replaced, Installed} {
		if strings.HasSuffix(name, "-"+string(kind)) {
			b.Kind = kind
		}
	}
	digits := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	var err error
	b.Time, err = time.ParseInLocation("20060102150405", digits, time.Local)
	if err != nil {
		if info, err := os.Stat(b.Dir); err == nil {
			b.Time = info.ModTime()
		}
	}
	return b
}

// nextStamp returns a name that sorts after every backup, even one made in the
// same second or before the clocks went back.
func (s *Store) nextStamp() (string, error) {
	backups, err := s.Backups()
	now := time.Now()
	if len(backups) > 0 {
		return max(now.Format(stampLayout), backups[0].Time.Add(time.Second).Format(stampLayout)), err
	}
	return now.Format(stampLayout), err
}

// writeBackup makes a backup of whatever fill puts into it.
func (s *Store) writeBackup(stamp string, kind BackupKind, fill func(put func(name string, data []byte) error) error) (Backup, error) {
	return s.buildBackup(stamp, kind, func(place func(name string) (string, error)) error {
		return fill(func(name string, data []byte) error {
			path, err := place(name)
			if err != nil {
				return err
			}
			return writeChecked(s.files, path, data)
		})
	})
}

// buildBackup makes a backup of the files that fill writes, at the paths that place gives for their names.
func (s *Store) buildBackup(stamp string, kind BackupKind, fill func(place func(name string) (string, error)) error) (Backup, error) {
	b, work := s.backupNamed(stamp+"-"+string(kind)), filepath.Join(s.backupDir(), unfinished)
	folders := map[string]bool{work: true}
	place := func(name string) (string, error) {
		path := filepath.Join(work, name)
		if err := s.files.MkdirAll(filepath.Dir(path)); err != nil {
			return "", err
		}
		folders[filepath.Dir(path)] = true
		return path, nil
	}
	if err := s.files.RemoveAll(work); err != nil {
		return Backup{}, err
	}
	if err := s.files.MkdirAll(work); err != nil {
		return Backup{}, err
	}
	err := fill(place)
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		if err == nil {
			err = s.files.SyncDir(dir)
		}
	}
	if err == nil {
		err = s.files.Rename(work, b.Dir)
	}
	if err != nil {
		_ = s.files.RemoveAll(work) // if this fails too, the next backup clears it
		return Backup{}, err
	}
	return b, s.files.SyncDir(s.backupDir())
}

// canonical spells a slot's file in lower case, which FAT may not.
func canonical(name string) string {
	for _, slot := range allSlots() {
		if strings.EqualFold(name, slotFile(slot)) {
			return slotFile(slot)
		}
	}
	return name
}

// walk visits the files in the synth and drum folders of a backup.
// It passes over links and the hidden files that macOS leaves.
func (s *Store) walk(ctx context.Context, root string, visit func(name string, data []byte) error) error {
	var descend func(dir string, depth int) error
	descend = func(dir string, depth int) error {
		entries, err := s.files.ReadDir(filepath.Join(root, dir))
		for _, e := range entries {
			name := filepath.Join(dir, e.Name())
			switch {
			case err != nil || ctx.Err() != nil:
				return cmp.Or(err, context.Cause(ctx))
			case strings.HasPrefix(e.Name(), "."):
			case e.IsDir() && depth == maxDepth:
				err = fmt.Errorf("%s is more than %d folders deep", name, maxDepth)
			case e.IsDir():
				err = descend(name, depth+1)
			case e.Type().IsRegular():
				var data []byte
				data, err = s.files.ReadFile(filepath.Join(root, name))
				if err == nil {
					err = visit(name, data)
				}
			}
		}
		return err
	}
	if err := descend(string(op1.Synth), 1); err != nil {
		return err
	}
	return descend(string(op1.Drum), 1)
}

// fileIn returns a backup's copy of a slot. The error matches fs.ErrNotExist if
// it has none.
func (s *Store) fileIn(b Backup, slot op1.Slot) (File, error) {
	f, err := s.readFile(slot, filepath.Join(b.Dir, slotFile(slot)))
	if isMissing(err) {
		return s.readFile(slot, filepath.Join(b.Dir, flatFile(slot)))
	}
	return f, err
}
