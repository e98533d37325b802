package lenient

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/backline/backline/internal/text"
)

// maxWarnings is the most unknown keys that are named for one document.
const maxWarnings = 20

// NotUTF8 is the warning for a document some of whose characters were lost.
const NotUTF8 = "it was not saved as UTF-8, but perhaps as Latin-1 or Windows-1252, so accented letters were lost; save it as UTF-8"

// Remarks are the keys that a document may carry for its readers.
var Remarks = []string{"name", "title", "comment", "description", "source", "book", "style"}

// synonyms gives, by [Key], the names that a word may stand for although it is
// spelt quite differently. The likeliest is first.
var synonyms = map[string][]string{
	"bpm":           {"tempo", "tempo_bpm"},
	"speed":         {"tempo", "tempo_bpm"},
	"length":        {"bars", "duration", "beats", "length_beats", "seconds"},
	"len":           {"bars", "duration", "beats", "length_beats"},
	"duration":      {"bars", "beats", "length_beats", "seconds"},
	"measures":      {"bars"},
	"beats":         {"duration", "length_beats", "bars"},
	"time":          {"start"},
	"beat":          {"start", "beats"},
	"at":            {"start"},
	"note":          {"pitch", "notes"},
	"midi":          {"pitch"},
	"key":           {"pitch", "keys"},
	"volume":        {"velocity", "velocities"},
	"timesignature": {"meter", "beats_per_bar"},
	"meter":         {"beats_per_bar"},
	"shuffle":       {"swing"},
	"swing":         {"feel"},
	"repeat":        {"loop", "arrangement", "order"},
	"order":         {"arrangement"},
	"sequence":      {"order", "arrangement"},
	"arrangement":   {"order"},
	"instrument":    {"sound"},
	"slot":          {"sound"},
	"pedal":         {"sustain"},
	"automation":    {"cc"},
}

// Suggest returns the end of a message about an unknown key: the name that was
// most likely meant, or else all the names.
func Suggest(key string, names []string) string {
	for _, meant := range synonyms[Key(key)] {
		if slices.Contains(names, meant) {
			return fmt.Sprintf("did you mean %q?", meant)
		}
	}
	return text.Suggest(key, names)
}

// Unknown collects the keys of a document that mean nothing to its reader. A key
// that recurs through a list is named once. The zero value is ready to use.
type Unknown struct {
	keys    []unknownKey
	unnamed int  // past maxWarnings
	misread bool // the document has bytes that are not UTF-8
}

type unknownKey struct {
	Problem
	shape   string // the path without its indexes
	repeats int
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// Add notes a key of the object at path, whose real keys are names.
func (u *Unknown) Add(path, key string, names []string) {
	path = Place(path, key)
	shape := listIndex.ReplaceAllLiteralString(path, "[]")
	i := slices.IndexFunc(u.keys, func(k unknownKey) bool { return k.shape == shape })
	switch {
	case i >= 0:
		u.keys[i].repeats++
	case len(u.keys) == maxWarnings:
		u.unnamed++
	default:
		u.keys = append(u.keys, unknownKey{Problem: Problem{Path: path, Message: Suggest(key, names)}, shape: shape})
	}
}

// Warnings returns one warning for each key, and one for a wrong encoding, or nil.
func (u *Unknown) Warnings() (warnings Problems) {
	if u.misread {
		warnings.Add("", "%s", NotUTF8)
	}
	for _, k := range u.keys {
		where := ""
		if k.repeats > 0 {
			where = fmt.Sprintf(", here or in %d more", k.repeats)
		}
		warnings.Add(k.Path, "is not known and has no effect%s; %s", where, k.Message)
	}
	if u.unnamed > 0 {
		warnings.Add("", "%d more fields are not known", u.unnamed)
	}
	return warnings
}
