package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
)

// ErrNotFound reports an id that names nothing in any session.
var ErrNotFound = errors.New("not found")

// A Shelf is one kind of thing that sessions hold, such as "takes", "seeds" or
// "samples". Each thing is a few files whose names start with its id.
type Shelf struct {
	home *Home
	name string
}

// Shelf returns the shelf with that folder name.
func (h *Home) Shelf(name string) Shelf { return Shelf{h, name} }

// dirs lists the shelf's folder in every session, the current one first.
func (s Shelf) dirs() ([]string, error) {
	names, current, err := s.home.Sessions()
	dirs := []string{s.home.Path("sessions", current, s.name)}
	for _, name := range names {
		if name != current {
			dirs = append(dirs, s.home.Path("sessions", name, s.name))
		}
	}
	return dirs, err
}

// Dir returns the shelf's folder in the current session. It may not exist yet.
func (s Shelf) Dir() (string, error) {
	dirs, err := s.dirs()
	return dirs[0], err
}

const idTime = "20060102-150405"

// Add chooses an id, "<name>-YYYYMMDD-HHMMSS", that nothing on the shelf has
// in any session, and calls write with it and with the path to add an
// extension to. write must make base+".json" or base+".wav".
func (s Shelf) Add(name string, write func(id, base string) error) error {
	dirs, err := s.dirs()
	if err != nil {
		return err
	}
	stem := store.Slug(name, strings.TrimSuffix(s.name, "s")) + "-" + time.Now().Format(idTime)
	// Ids are reserved in one folder for all sessions.
	id, release, err := store.Reserve(s.home.Path("sessions"), stem, func(id string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool {
			return store.Exists(filepath.Join(dir, id+".json")) || store.Exists(filepath.Join(dir, id+".wav"))
		})
	})
	if err != nil {
		return err
	}
	defer release()
	if err := store.MakeDir(dirs[0]); err != nil {
		return err
	}
	return write(id, filepath.Join(dirs[0], id))
}

// Find returns the path of the file with that id and extension, in whichever
// session has it. Otherwise the error matches [ErrNotFound].
func (s Shelf) Find(id, ext string) (string, error) {
	dirs, err := s.dirs()
	if err != nil {
		return "", err
	}
	id = strings.TrimSpace(id)
	if store.IsPlainName(id) {
		for _, dir := range dirs {
			for _, spelling := range []string{id, text.Fold(id)} {
				path := filepath.Join(dir, spelling+ext)
				if store.Exists(path) {
					return path, nil
				}
			}
		}
	}
	const mostSuggested = 5
	ids, _ := s.ids(ext) // only for the hint
	return "", fmt.Errorf("session: %q was %w among the %s; %s", text.Clip(id, 80), ErrNotFound, s.name, text.Suggest(id, ids[:min(len(ids), mostSuggested)]))
}

// ids lists the ids of the current session's files with any of those
// extensions, the newest first. It opens none of them.
func (s Shelf) ids(exts ...string) ([]string, error) {
	dir, err := s.Dir()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	var found []datedID
	seen := map[string]bool{}
	for _, ext := range exts {
		for _, e := range entries {
			id, ok := strings.CutSuffix(e.Name(), ext)
			if ok && !seen[id] && store.IsPlainName(id) {
				found, seen[id] = append(found, dateID(id, e)), true
			}
		}
	}
	slices.SortFunc(found, newestFirst)
	ids := make([]string, len(found))
	for i, f := range found {
		ids[i] = f.id
	}
	return ids, store.IgnoreMissing(err)
}

// A datedID is ordered by the time in the id, which survives copying, and
// within one second by the time of its file.
type datedID struct {
	id, stamp string
	modified  time.Time
}

var idStamp = regexp.MustCompile(`(\d{8}-\d{6})(-\d+)?$`)

func dateID(id string, e os.DirEntry) datedID {
	d := datedID{id: id}
	info, err := e.Info()
	if err == nil {
		d.modified = info.ModTime()
	}
	d.stamp = d.modified.Format(idTime)
	m := idStamp.FindStringSubmatch(id)
	if m != nil {
		d.stamp = m[1]
	}
	return d
}

func newestFirst(a, b datedID) int {
	return cmp.Or(cmp.Compare(b.stamp, a.stamp), b.modified.Compare(a.modified), cmp.Compare(b.id, a.id))
}

// StemDir returns the folder that holds the tape's stems. A simulator's are kept
// apart from the session's.
func (h *Home) StemDir() (string, error) {
	if h.simulated {
		return h.DevicePath("backups"), nil
	}
	return h.Shelf("backups").Dir()
}
