package ref

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Library is an index of the reference pages under some folders.
type Library struct {
	pages []summary
	byKey map[key]summary
}

// A summary is what the index keeps of a page.
type summary struct{ name, digest, path string }

// OpenLibrary indexes every .maxref.xml file under roots, such as those that
// [Installed] returns. Where two pages describe one class, the earlier root
// wins. Missing folders and unreadable pages are passed over.
func OpenLibrary(ctx context.Context, roots ...string) (*Library, error) {
	l := &Library{byKey: map[key]summary{}}
	for _, root := range roots {
		// The trailing separator follows a root that is a link, as packages under development are.
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(strings.ToLower(path), ".maxref.xml") {
				l.add(path, strings.TrimPrefix(path, filepath.Dir(filepath.Dir(root))))
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, fmt.Errorf("ref: %w", err)
		}
	}
	return l, nil
}

// add indexes one page. Its place, the path from its package's folder down, tells
// Gen's and RNBO's pages from Max's own pages of the same name.
func (l *Library) add(path, place string) {
	page, err := readPage(path)
	folders := strings.Split(strings.ToLower(filepath.ToSlash(place)), "/")
	if err != nil || slices.Contains(folders, "rnbo") && !strings.HasPrefix(page.Name, "rnbo") {
		return
	}
	k := key{Max, page.Name}
	if slices.Contains(folders, "gen") && slices.ContainsFunc(folders, func(f string) bool { return f == "common" || f == "dsp" || f == "jit" }) {
		k.namespace = Gen
		for _, prefix := range []string{"gen_common_", "gen_dsp_", "gen_jit_"} {
			k.name = strings.TrimPrefix(k.name, prefix)
		}
	}
	if _, seen := l.byKey[k]; !seen {
		s := summary{k.name, page.Digest, path}
		l.byKey[k] = s
		l.pages = append(l.pages, s)
	}
}

// Page reads the page of a class, or of the class it is an alias of. The error
// matches fs.ErrNotExist when there is none.
func (l *Library) Page(ns Namespace, name string) (*Page, error) {
	s, ok := l.byKey[key{ns, name}]
	if o, known := Lookup(ns, name); !ok && known {
		s, ok = l.byKey[key{ns, o.AliasOf}]
	}
	if !ok {
		return nil, fmt.Errorf("ref: no reference page for %q: %w", name, fs.ErrNotExist)
	}
	return readPage(s.path)
}

// Search returns the pages that match the words of query, best first, each with
// only its name, digest and path.
func (l *Library) Search(query string) []Page {
	var found []Page
	for _, s := range rank(l.pages, query, func(s summary) (string, string, float64) { return s.name, s.digest, 0 }) {
		found = append(found, Page{Name: s.name, Digest: s.digest, Path: s.path})
	}
	return found
}

// Installed returns the folders of reference pages on this computer: those of
// Max, of the Max inside Ableton Live, and of the packages installed for them.
func Installed() []string {
	home, _ := os.UserHomeDir() // without one, only the shared folders are found
	return installed(runtime.GOOS, "", home)
}

// installed looks below top, which is "" outside tests.
func installed(goos, top, home string) []string {
	resources := []string{
		"/Applications/Max*.app/Contents/Resources/C74",
		"/Applications/Ableton Live *.app/Contents/App-Resources/Max/Max.app/Contents/Resources/C74",
	}
	shared := "/Users/Shared"
	if goos == "windows" {
		resources = []string{
			"C:/Program Files/Cycling '74/Max */resources",
			"C:/ProgramData/Ableton/Live */Resources/Max/resources",
			"C:/ProgramData/Ableton/Resources/Max/resources",
			"C:/Program Files/Ableton/Live */Resources/Max/resources",
		}
		shared = "C:/ProgramData"
	}
	var patterns, roots []string
	for _, r := range resources {
		patterns = append(patterns, top+r+"/docs/refpages", top+r+"/packages/*/docs")
	}
	for _, parent := range []string{home + "/Documents", home + "/OneDrive/Documents", top + shared} {
		patterns = append(patterns, parent+"/Max */Packages/*/docs")
	}
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.FromSlash(pattern)) // the patterns are well formed
		slices.Reverse(matches)                                  // Max 9 before Max 8
		roots = append(roots, matches...)
	}
	return roots
}
