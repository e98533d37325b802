package lenient

import (
	"errors"

	"github.com/backline/backline/internal/text"
)

// Convert returns ps as a public package's own list of problems.
func Convert[S ~[]P, P ~struct {
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}](ps Problems) S {
	var converted S
	for _, p := range ps {
		converted = append(converted, P(p))
	}
	return converted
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
