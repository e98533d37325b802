// Package store keeps files safely: replaced atomically or created under a new
// name, locked between processes, and marked with the format they are in.
package store

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// ErrTooLarge reports a file past the limit given to [ReadFile].
var ErrTooLarge = errors.New("the file is too large")

// ReadFile reads a regular file of at most limit bytes. Pipes and devices are
// refused, since reading one may never end.
func ReadFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: %w: the limit is %g MiB", path, ErrTooLarge, float64(limit)/(1<<20))
	}
	return os.ReadFile(path)
}

// WriteFile replaces path with data, so that a reader or a crash sees either
// the old content or the new. It makes missing folders. A new file is readable
// by its owner only; an existing one keeps its mode.
func WriteFile(path string, data []byte) error {
	return WriteFrom(path, bytes.NewReader(data))
}

// WriteFrom is [WriteFile] for content too large to hold in memory.
func WriteFrom(path string, r io.Reader) error {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	return Replace(path, 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// Replace is [WriteFile] for what a function writes, in a folder that exists.
// mode is that of a new file.
func Replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	temp, err := create(filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"), os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	old, err := os.Stat(path)
	if err == nil {
		_ = temp.file.Chmod(old.Mode()) // FAT volumes have no modes
	}
	err = write(temp)
	if err == nil {
		err = temp.Sync()
	}
	err = cmp.Or(err, temp.Close())
	if err == nil {
		err = rename(temp.Name(), path)
	}
	if err != nil {
		_ = Remove(temp.Name())
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// Move renames a file, which needs no free space. Where that fails, as it does
// between disks, it copies the file and then removes it. After an error the
// file is still at from.
func Move(from, to string) error {
	// Otherwise a power cut could leave the new name without its content.
	f, err := os.OpenFile(from, os.O_WRONLY, 0)
	if err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
	if rename(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	err = Replace(to, 0o644, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
	_ = source.Close()
	if err == nil {
		_ = Remove(from) // one copy too many does no harm
	}
	return err
}

// CreateNew creates dir/stem+ext or, if that exists, stem-2, stem-3 and so on.
// It makes missing folders and never opens an existing file. A stem that comes
// from a caller must go through [Slug] first.
func CreateNew(dir, stem, ext string) (*File, error) {
	if err := MakeDir(dir); err != nil {
		return nil, err
	}
	for n, name := 2, stem; ; n++ {
		f, err := create(filepath.Join(dir, name+ext), os.O_EXCL, 0o644)
		if !errors.Is(err, fs.ErrExist) {
			return f, err
		}
		name = stem + "-" + strconv.Itoa(n)
	}
}

// Reserve picks stem or else stem-2, stem-3 and so on: the first name that is
// not taken and that no other process holds in dir. The caller writes its files
// and then calls release. A crash leaves only a hidden marker.
func Reserve(dir, stem string, taken func(name string) bool) (name string, release func(), err error) {
	if err := MakeDir(dir); err != nil {
		return "", nil, err
	}
	for n, name := 2, stem; ; n, name = n+1, stem+"-"+strconv.Itoa(n) {
		marker := filepath.Join(dir, "."+name+".new")
		f, err := create(marker, os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", nil, err
		}
		_ = f.Close() // nothing was written
		release := func() { _ = Remove(marker) }
		if !taken(name) {
			return name, release, nil
		}
		release()
	}
}

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// WriteNew stores data under a name chosen as by [CreateNew], and returns the
// path. The file appears only once it is whole.
func WriteNew(dir, stem, ext string, data []byte) (string, error) {
	name, release, err := Reserve(dir, stem, func(name string) bool { return Exists(filepath.Join(dir, name+ext)) })
	if err != nil {
		return "", err
	}
	defer release()
	path := filepath.Join(dir, name+ext)
	if err := WriteFile(path, data); err != nil {
		return "", err
	}
	return path, nil
}

// Slug turns any name into one that is safe as part of a file name on every
// system: lower-case letters, digits, "_" and single hyphens. A name with none
// of those gives fallback. Different names may give one slug, so use it only for
// a file that is new or has more in its name; otherwise see [Names].
func Slug(name, fallback string) string {
	return slug(name, fallback, func(rune) bool { return false })
}

func slug(name, fallback string, alsoKeep func(rune) bool) string {
	const longest = 48 // characters; at four bytes each, a date and an extension still fit in 255
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !alsoKeep(r)
	})
	runes := []rune(strings.Join(words, "-"))
	slug := strings.TrimSuffix(string(runes[:min(len(runes), longest)]), "-")
	switch {
	case slug == "":
		return fallback
	case isWindowsDevice(slug):
		return slug + "_"
	}
	return slug
}

func isWindowsDevice(name string) bool {
	switch name {
	case "con", "prn", "aux", "nul":
		return true
	}
	return len(name) == 4 && (name[:3] == "com" || name[:3] == "lpt") && unicode.IsDigit(rune(name[3]))
}
