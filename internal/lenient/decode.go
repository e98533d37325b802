// Package lenient decodes JSON as people and models really write it, and
// reports every problem with its place.
//
// Numbers and booleans may be strings, a string may be a number, keys and
// choices may be in any case, an object or list may be wrapped in a string,
// one value may stand for a list of one, and null means absent.
//
// Besides json, these struct tags are read:
//
//	required:"true"   the key must be given
//	default:"100"     the value of an absent key
//	range:"1,16"      inclusive bounds; either may be left out
//	enum:"synth,drum" the choices of a string
//	doc:"..."         a description, for schemas
package lenient

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/backline/backline/internal/text"
)

const (
	longestQuote = 60
	// maxDepth bounds nesting: each level reads its content once more.
	maxDepth = 64
)

// Options adjust [Decode].
type Options struct {
	Strict  bool     // an unknown key is a problem
	Unknown *Unknown // collects the unknown keys, when they are no problem
	Ignore  []string // keys that are never reported
	Path    string   // the place of the value in a larger document
}

// Decode fills the value that v points to. Its error is always [Problems].
// Fields that the document leaves out, and that have no default, are untouched.
func Decode(data []byte, v any, opts *Options) error {
	var d decoder
	if opts != nil {
		d.Options = *opts
	}
	wasUTF8 := utf8.Valid(data)
	data = text.Decode(data)
	if d.Unknown != nil && !wasUTF8 && bytes.ContainsRune(data, utf8.RuneError) {
		d.Unknown.misread = true
	}
	if !json.Valid(data) {
		return Problems{{Path: d.Path, Message: syntaxMessage(data)}}
	}
	d.value(d.Path, bytes.TrimSpace(data), reflect.ValueOf(v).Elem(), Field{})
	return d.problems.Err()
}

type decoder struct {
	Options
	problems Problems
	depth    int
}

func (d *decoder) value(path string, raw []byte, v reflect.Value, f Field) {
	if len(d.problems) > MaxProblems {
		return
	}
	d.depth++
	defer func() { d.depth-- }()
	if d.depth > maxDepth {
		d.problems.Add(text.Clip(path, longestQuote), "is nested too deeply")
		return
	}
	switch target := v.Addr().Interface().(type) {
	case json.Unmarshaler:
		d.report(path, target.UnmarshalJSON(raw))
		return
	case encoding.TextUnmarshaler:
		s, err := scalar(raw, "text")
		if err == nil {
			err = target.UnmarshalText([]byte(s))
		}
		d.report(path, err)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if isNull(raw) {
			return
		}
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		d.value(path, raw, v.Elem(), f)
	case reflect.Struct:
		d.object(path, raw, v)
	case reflect.Map:
		d.dictionary(path, raw, v, f)
	case reflect.Slice, reflect.Array:
		d.list(path, raw, v, f)
	case reflect.Interface:
		d.report(path, json.Unmarshal(raw, v.Addr().Interface()))
	default:
		d.report(path, setScalar(raw, v, f))
	}
}

func (d *decoder) report(path string, err error) {
	if nested, ok := errors.AsType[Problems](err); ok {
		for _, p := range nested {
			d.problems.Add(Join(path, p.Path), "%s", p.Message)
		}
	} else if err != nil {
		d.problems.Add(path, "%v", err)
	}
}

func (d *decoder) list(path string, raw []byte, v reflect.Value, f Field) {
	raw = unwrap(raw)
	items := []json.RawMessage{raw}
	if raw[0] == '[' {
		items = nil
		d.report(path, json.Unmarshal(raw, &items))
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	} else if len(items) != v.Len() {
		d.problems.Add(path, "expected a list of %d values", v.Len())
		return
	}
	for i, item := range items {
		d.value(fmt.Sprintf("%s[%d]", path, i), item, v.Index(i), f)
	}
}

// unwrap returns the object or list inside a JSON string, or else raw.
func unwrap(raw []byte) []byte {
	var s string
	if len(raw) == 0 || raw[0] != '"' || json.Unmarshal(raw, &s) != nil {
		return raw
	}
	if inner := bytes.TrimSpace([]byte(s)); json.Valid(inner) && (inner[0] == '{' || inner[0] == '[') {
		return inner
	}
	return raw
}

func isNull(raw []byte) bool { return string(raw) == "null" }

func kindOf(raw []byte) string {
	if len(raw) == 0 {
		return "nothing"
	}
	switch raw[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "text"
	case 't', 'f':
		return "true or false"
	case 'n':
		return "null"
	}
	return "a number"
}
