package scene

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/param"
)

// maxSize is the largest scene file, in bytes. A whole board takes about 110 KB
// as JSON and 22 KB as text.
const maxSize = 4 << 20

// Format is a kind of scene file.
type Format string

// The formats, named by their extensions.
const (
	JSON Format = "json"
	SCN  Format = "scn"
)

// Scene is some or all of a board's values.
type Scene struct {
	Name, Notes string
	SavedAt     time.Time
	// Mixer is where the scene was taken, as far as that is known.
	Mixer xr18.Info
	Board *xr18.Board
	// fromText is true for a scene that was read from text, whose values are rounded.
	fromText bool
}

var (
	// ErrX32 reports a scene of the X32 family, whose files look alike.
	ErrX32 = errors.New("scene: this is an X32 or M32 scene, which an X AIR mixer cannot load")
	// ErrNotAScene reports a file of another kind.
	ErrNotAScene = errors.New("scene: this is neither an X AIR scene nor a JSON preset")
)

// Problem is one fault in a scene. Its Path is its line, such as "line 7", and is
// empty in a JSON preset. Its Message says what is wrong.
type Problem = lenient.Problem

// DamageError reports a damaged scene, with every fault in it.
type DamageError struct{ Problems []Problem }

func (e *DamageError) Error() string {
	const shown = 20
	ps := e.Problems
	lines := []string{"scene: the file is damaged, so none of it is used:"}
	for _, p := range ps[:min(len(ps), shown)] {
		lines = append(lines, p.String())
	}
	if len(ps) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-shown))
	}
	return strings.Join(lines, "\n")
}

func (e *DamageError) add(line int, format string, args ...any) {
	p := Problem{Message: strings.TrimPrefix(fmt.Sprintf(format, args...), "param: ")}
	if line > 0 {
		p.Path = fmt.Sprint("line ", line)
	}
	e.Problems = append(e.Problems, p)
}

// Parse reads a scene in either format. A scene may be partial, and where it
// gives a value twice the last one counts. Its error is [ErrX32], [ErrNotAScene]
// or a [DamageError].
func Parse(data []byte) (*Scene, error) {
	if len(data) > maxSize {
		return nil, fmt.Errorf("%w: it is larger than %d bytes", ErrNotAScene, maxSize)
	}
	decoded := data // a file as we write it may hold a name that ends inside a character
	if !bytes.HasPrefix(data, []byte("/")) {
		decoded = text.Decode(data)
	}
	var s *Scene
	var err error
	if bytes.HasPrefix(bytes.TrimSpace(decoded), []byte("{")) {
		s, err = parseJSON(decoded)
	} else {
		s, err = parseSCN(string(decoded))
	}
	if errors.Is(err, ErrNotAScene) || errors.Is(err, ErrX32) {
		return nil, err
	}
	misread := checkEncoding(data, decoded)
	if misread != nil {
		return nil, misread
	}
	return s, err
}

// checkEncoding refuses bytes that are not UTF-8, since the mixer would be given
// a spoilt name. Those in comments do no harm.
func checkEncoding(data, decoded []byte) error {
	if utf8.Valid(data) {
		return nil
	}
	var damage DamageError
	for i, line := range strings.Split(lineEnds.Replace(string(decoded)), "\n") {
		if strings.ContainsRune(line, utf8.RuneError) && !isSkipped(strings.TrimSpace(line)) && !hasCutName(line) {
			damage.add(i+1, "it is not in UTF-8, but perhaps in Latin-1 or Windows-1252; open the file in a text editor and save it as UTF-8")
		}
	}
	if damage.Problems == nil {
		return nil
	}
	return &damage
}

// hasCutName reports whether all that is wrong with a line is that its name was
// cut inside its last character, by the mixer or another client.
func hasCutName(line string) bool {
	const mixersLimit, x32ClientsLimit = 16, 12 // bytes
	open, end := strings.IndexByte(line, '"'), strings.LastIndexByte(line, '"')
	if open == end {
		return false
	}
	name := line[open+1 : end]
	whole := strings.TrimRightFunc(name, func(r rune) bool { return r == utf8.RuneError })
	tail := name[len(whole):]
	if tail == "" || utf8.FullRuneInString(tail) || !utf8.ValidString(line[:open]+whole+line[end:]) {
		return false
	}
	// One byte after plain ASCII could also be a letter of Latin-1, as in "Café".
	// It is taken as a cut at a limit, and as Ã, which begins UTF-8's accented letters.
	surelyUTF8 := len(tail) > 1 || utf8.RuneCountInString(whole) < len(whole)
	endsAWord := strings.ContainsRune("àáèéêëìíòóô", rune(tail[0]))
	return surelyUTF8 || tail == "\xc3" || len(name) == mixersLimit || len(name) == x32ClientsLimit && !endsAWord
}

// ReadFile reads a scene, and names it after the file if it has no name.
func ReadFile(path string) (*Scene, error) {
	data, err := store.ReadFile(path, maxSize)
	if err != nil {
		return nil, fmt.Errorf("scene: %w", err)
	}
	s, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%w\nin %s", err, path)
	}
	s.Name = cmp.Or(s.Name, store.BaseName(path))
	return s, nil
}

// Encode returns the scene as a file.
func (s *Scene) Encode(format Format) ([]byte, error) {
	switch format {
	case JSON:
		return s.encodeJSON()
	case SCN:
		return s.encodeSCN(), nil
	}
	return nil, fmt.Errorf("scene: %q is not a format; use json or scn", format)
}

// Diff lists what differs from one scene to another, among the values that both hold.
func Diff(from, to *Scene) []xr18.Change {
	return slices.DeleteFunc(from.Board.Diff(to.Board), func(c xr18.Change) bool {
		return (from.fromText || to.fromText) && printAlike(c.From, c.To)
	})
}

func printAlike(a, b xr18.Reading) bool {
	alike := func(d param.Dialect) bool {
		return asUTF8(a.Param.Format(a.Value, d)) == asUTF8(b.Param.Format(b.Value, d))
	}
	return a.Param == b.Param && (alike(param.File) || alike(param.Firmware))
}
