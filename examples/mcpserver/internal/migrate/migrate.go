// Package migrate copies into a home what the servers that backline replaces
// left in their own folders. It changes nothing there, and overwrites nothing.
package migrate

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/backline/backline/internal/store"
)

// A Source is one older server's folder.
type Source struct {
	Name, Dir string
	into      string   // the folder of the home that it becomes
	entries   []string // what is copied
}

// IsHome reports whether the source is laid out like a home, with settings and secrets.
func (s Source) IsHome() bool { return s.into == "" }

// Sources lists the older servers' default folders that exist and are not the
// home itself.
func Sources(home string) []Source {
	user, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	mixer := filepath.Join(user, "XR18-MCP")
	if runtime.GOOS == "windows" {
		mixer = filepath.Join(user, "Documents", "XR18-MCP")
	}
	all := []Source{
		{"op-bridge", filepath.Join(user, "Music", "op-bridge"), "", []string{
			"config.json", "device-state.json", "secrets.env", "engine-catalog.json", "sessions", "staging", "field-backup", "kits", "sounds",
		}},
		{"xr18-mcp", mixer, "xr18", []string{"presets", "logs"}},
	}
	return slices.DeleteFunc(all, func(s Source) bool {
		from, err := os.Stat(s.Dir)
		to, _ := os.Stat(filepath.Join(home, s.into))
		return err != nil || to != nil && os.SameFile(from, to) ||
			!slices.ContainsFunc(s.entries, func(name string) bool { return store.Exists(filepath.Join(s.Dir, name)) })
	})
}

type record struct {
	Imported []string `json:"imported"`
}

func recordPath(home string) string { return filepath.Join(home, "imported.json") }

// Waiting lists the sources that have not been copied yet.
func Waiting(home string) []Source {
	var r record
	_ = store.ReadJSON(recordPath(home), &r) // without it, nothing has been
	return slices.DeleteFunc(Sources(home), func(s Source) bool { return slices.Contains(r.Imported, s.Name) })
}

// A Report says what became of a source's files.
type Report struct {
	Copied, Same int
	// Beside lists copies that got another name, because the home had a
	// different file under theirs.
	Beside []string
}

// Copy copies the source into the home. It goes on after a file that fails,
// and may be run again.
func (s Source) Copy(home string) (Report, error) {
	var report Report
	var failed []error
	for _, entry := range s.entries {
		failed = append(failed, fs.WalkDir(os.DirFS(s.Dir), entry, func(name string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() && d.Name()[0] != '.' {
				err = s.copyFile(filepath.Join(s.Dir, name), filepath.Join(home, s.into, name), &report)
			}
			failed = append(failed, store.IgnoreMissing(err))
			return nil
		}))
	}
	if err := errors.Join(failed...); err != nil {
		return report, err
	}
	var r record
	err := store.IgnoreMissing(store.ReadJSON(recordPath(home), &r))
	if err != nil || slices.Contains(r.Imported, s.Name) {
		return report, err
	}
	return report, store.WriteJSON(recordPath(home), record{append(r.Imported, s.Name)})
}

func (s Source) copyFile(from, to string, report *Report) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file; copy it by hand", from)
	}
	wanted, ext := to, filepath.Ext(to)
	for store.Exists(to) {
		same, err := sameContent(from, to)
		if err != nil || same {
			report.Same++
			return err
		}
		to = to[:len(to)-len(ext)] + "-" + s.Name + ext
	}
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := store.WriteFrom(to, f); err != nil {
		return err
	}
	report.Copied++
	if to != wanted {
		report.Beside = append(report.Beside, to)
	}
	// Which kit map or backup is the newest is told by this time.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func sameContent(a, b string) (bool, error) {
	sum := func(path string) ([]byte, error) {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		hash := sha256.New()
		_, err = io.Copy(hash, f)
		return hash.Sum(nil), err
	}
	first, errA := sum(a)
	second, errB := sum(b)
	return bytes.Equal(first, second), errors.Join(errA, errB)
}
