package lenient

import (
	"errors"
	"fmt"
	"strings"

	"github.com/backline/backline/internal/text"
)

// MaxProblems is the number of problems after which decoding gives up.
const MaxProblems = 100

// A Problem is one fault in a document, with its place, such as notes[12].pitch.
type Problem struct {
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Path == "" {
		return p.Message
	}
	return p.Path + ": " + p.Message
}

// Problems is every fault found in a document. When an UnmarshalJSON method
// returns it, [Decode] reports each one below the place of that value.
type Problems []Problem

func (ps Problems) Error() string { return strings.Join(Lines(ps), "\n") }

// Lines puts problems or warnings into words.
func Lines(problems []Problem) (lines []string) {
	for _, p := range problems {
		lines = append(lines, p.String())
	}
	return lines
}

// Add notes a problem, up to [MaxProblems].
func (ps *Problems) Add(path, format string, args ...any) {
	switch {
	case len(*ps) < MaxProblems:
		*ps = append(*ps, Problem{path, fmt.Sprintf(format, args...)})
	case len(*ps) == MaxProblems:
		*ps = append(*ps, Problem{Message: "there are more problems; mend these first"})
	}
}

// Err returns ps as an error, or nil when it is empty.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// Refusal returns a package's error for some problems, and nil for none.
func Refusal(pkg string, ps Problems) error {
	if len(ps) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %w", pkg, ps)
}

// Join returns the place of child, a key or "[3]", inside parent.
func Join(parent, child string) string {
	if parent == "" || child == "" || child[0] == '[' {
		return parent + child
	}
	return parent + "." + child
}

// Merge adds the problems that checking a half-decoded value found. It leaves
// out those at or below a place that already has one, since a value that failed
// to decode is zero and would be reported twice.
func (ps *Problems) Merge(more Problems) {
	known := *ps
	for _, p := range more {
		if !known.cover(p.Path) {
			ps.Add(p.Path, "%s", p.Message)
		}
	}
}

func (ps Problems) cover(path string) bool {
	for _, p := range ps {
		n := len(p.Path)
		if n == 0 || len(path) >= n && path[:n] == p.Path && (len(path) == n || path[n] == '.' || path[n] == '[') {
			return true
		}
	}
	return false
}

// Of returns the problems in an error, or the error itself as one.
func Of(err error) Problems {
	problems, ok := errors.AsType[Problems](err)
	if err != nil && !ok {
		return Problems{{Message: err.Error()}}
	}
	return problems
}

// Nest adds the problems in an error, each below path.
func (ps *Problems) Nest(path string, err error) {
	for _, p := range Of(err) {
		ps.Add(Join(path, p.Path), "%s", p.Message)
	}
}

// Within reports whether x is in range, and notes a problem if not. NaN never is.
func (ps *Problems) Within(path string, x, low, high float64) bool {
	ok := x >= low && x <= high
	if !ok {
		ps.Add(path, "%g is out of range; use %g to %g", x, low, high)
	}
	return ok
}

// Place joins keys into a path, shortening any that is too long to quote.
func Place(parent string, keys ...string) string {
	for _, key := range keys {
		parent = Join(parent, text.Clip(key, longestQuote))
	}
	return parent
}
