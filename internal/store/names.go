package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backline/backline/internal/text"
)

// Names gives each name in a folder a file of its own, for things that are
// saved again under the same name. A file's name cannot hold every name, so a
// hidden index says which one each stands for. File names that it chooses differ
// by more than letter case.
type Names struct {
	Dir string
	// Ext ends the names of the files, with its dot. It is "" for folders.
	Ext string
	// Inside, if set, returns the name that a file holds, or "". It is asked
	// about files that the index lacks: the first release's and other programs'.
	Inside func(path string) string
}

// An Entry is a file or a folder among [Names].
type Entry struct {
	Path string
	// Stem is the file's name without its extension.
	Stem string
	// Name is what it was saved as, or "" if that is not known.
	Name string
}

type nameIndex struct {
	Names map[string]string `json:"names"` // by file name
}

func (n Names) indexPath() string { return filepath.Join(n.Dir, ".names.json") }

// Entries lists what the folder holds.
func (n Names) Entries() ([]Entry, error) {
	var index nameIndex
	if err := IgnoreMissing(ReadJSON(n.indexPath(), &index)); err != nil {
		return nil, err
	}
	return n.entries(index)
}

func (n Names) entries(index nameIndex) ([]Entry, error) {
	files, err := os.ReadDir(n.Dir)
	var entries []Entry
	for _, f := range files {
		ofKind := !f.IsDir() && strings.EqualFold(filepath.Ext(f.Name()), n.Ext)
		if n.Ext == "" {
			ofKind = !f.Type().IsRegular()
		}
		if !ofKind || !IsPlainName(f.Name()) {
			continue
		}
		e := Entry{Path: filepath.Join(n.Dir, f.Name()), Stem: f.Name()[:len(f.Name())-len(n.Ext)], Name: index.Names[f.Name()]}
		if e.Name == "" && n.Inside != nil {
			// A file that was renamed by hand goes by its new name.
			inside := n.Inside(e.Path)
			if Slug(inside, "") == Slug(e.Stem, "") {
				e.Name = inside
			}
		}
		entries = append(entries, e)
	}
	return entries, IgnoreMissing(err)
}

// Claim returns the path that belongs to exactly that name, choosing one if the
// name is new. The caller makes the file.
func (n Names) Claim(name string) (path string, err error) {
	err = n.update(func(index nameIndex) error {
		entries, err := n.entries(index)
		path = n.pathFor(name, index, entries)
		index.Names[filepath.Base(path)] = name
		return err
	})
	return path, err
}

// Label records the name of an entry that had none.
func (n Names) Label(e Entry, name string) error {
	return n.update(func(index nameIndex) error {
		index.Names[filepath.Base(e.Path)] = name
		return nil
	})
}

func (n Names) update(change func(nameIndex) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var index nameIndex
	return UpdateJSON(ctx, n.indexPath(), &index, func() error {
		if index.Names == nil {
			index.Names = map[string]string{}
		}
		return change(index)
	})
}

func (n Names) pathFor(name string, index nameIndex, entries []Entry) string {
	taken := map[string]bool{}
	for file, holder := range index.Names {
		if sameName(holder, name) && IsPlainName(file) && strings.HasSuffix(strings.ToLower(file), n.Ext) {
			return filepath.Join(n.Dir, file)
		}
		taken[text.Fold(file)] = true
	}
	for _, e := range entries {
		if sameName(e.Name, name) || e.Name == "" && looseName(e.Stem) == looseName(name) {
			return e.Path
		}
		taken[text.Fold(filepath.Base(e.Path))] = true
	}
	first := Stem(name)
	stem := first
	for count := 2; taken[stem+n.Ext] || Exists(filepath.Join(n.Dir, stem+n.Ext)); count++ {
		stem = fmt.Sprintf("%s~%d", first, count)
	}
	return filepath.Join(n.Dir, stem+n.Ext)
}

// Stem is the first choice of a file name for a name. It is like [Slug], but
// keeps the signs that tell names apart to a musician, such as ♭ and #.
func Stem(name string) string {
	return slug(name, "unnamed", func(r rune) bool {
		return r == '#' || r == '+' || r > unicode.MaxASCII && (unicode.IsSymbol(r) || unicode.IsMark(r))
	})
}

// Match returns the entries that a name may mean. Those saved under exactly
// that name come before one with that file name, those before names that differ
// in letter case, and those before files whose name is not known. Only the best
// kind is returned.
func Match(name string, entries []Entry) []Entry {
	for _, matches := range []func(Entry) bool{
		func(e Entry) bool { return sameName(e.Name, name) },
		func(e Entry) bool { return sameName(e.Stem, name) },
		func(e Entry) bool { return e.Name != "" && looseName(e.Name) == looseName(name) },
		func(e Entry) bool { return e.Name == "" && looseName(e.Stem) == looseName(name) },
		func(e Entry) bool { return e.Name == "" && Slug(name, "") != "" && Slug(e.Stem, "") == Slug(name, "") },
	} {
		found := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !matches(e) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// sameName overlooks only what cannot be seen: spare spaces, and how accents are encoded.
func sameName(a, b string) bool {
	return a != "" && slices.Equal(strings.Fields(norm.NFC.String(a)), strings.Fields(norm.NFC.String(b)))
}

// looseName also overlooks letter case, hyphens for spaces, and a start like a path's.
func looseName(name string) string {
	return strings.ReplaceAll(text.Fold(strings.TrimLeft(name, `./\`)), "-", " ")
}
