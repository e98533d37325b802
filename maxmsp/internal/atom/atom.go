// Package atom reads and writes the text of Max boxes, which is a list of ints,
// floats, symbols and separators.
package atom

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of an atom.
type Kind int

// The kinds of atom. A separator is a bare comma or semicolon, which ends a
// message.
const (
	Symbol Kind = iota
	Int
	Float
	Separator
)

// An Atom is one word of box text.
type Atom struct {
	Kind   Kind
	Text   string  // without quotes and backslashes
	Raw    string  // as it was written
	Number float64 // of an Int or a Float
}

// IsNumber reports whether a is an Int or a Float.
func (a Atom) IsNumber() bool { return a.Kind == Int || a.Kind == Float }

// IsAttribute reports whether a names an attribute, as "@size" does.
func (a Atom) IsAttribute() bool { return len(a.Raw) > 1 && a.Raw[0] == '@' }

// Whether Max reads "1e3" as a number is not known, so it counts as a symbol.
var decimal = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)

const (
	spaces     = " \t\r\n"
	separators = ",;"
)

// Parse splits text into atoms. Like Max it accepts anything: an open quote
// runs to the end.
func Parse(text string) []Atom {
	var atoms []Atom
	text = strings.TrimLeft(text, spaces)
	for ; text != ""; text = strings.TrimLeft(text, spaces) {
		a := first(text)
		atoms = append(atoms, a)
		text = text[len(a.Raw):]
	}
	return atoms
}

// first reads the atom that text starts with.
func first(text string) Atom {
	if strings.IndexByte(separators, text[0]) >= 0 {
		return Atom{Kind: Separator, Text: text[:1], Raw: text[:1]}
	}
	var word []byte
	quoted, end := false, 0
	for ; end < len(text); end++ {
		c := text[end]
		if !quoted && strings.IndexByte(spaces+separators, c) >= 0 {
			break
		}
		switch {
		case c == '\\' && end+1 < len(text):
			end++
			word = append(word, text[end])
		case c == '"':
			quoted = !quoted
		default:
			word = append(word, c)
		}
	}
	a := Atom{Text: string(word), Raw: text[:end]}
	if decimal.MatchString(a.Raw) {
		if n, err := strconv.ParseFloat(a.Raw, 64); err == nil {
			a.Kind, a.Number = Int, n
			if strings.Contains(a.Raw, ".") {
				a.Kind = Float
			}
		}
	}
	return a
}

// Join writes atoms back as they were written.
func Join(atoms []Atom) string {
	var b strings.Builder
	for i, a := range atoms {
		if i > 0 && a.Kind != Separator {
			b.WriteByte(' ')
		}
		b.WriteString(a.Raw)
	}
	return b.String()
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Quote returns the text that Parse reads as the one symbol s.
func Quote(s string) string {
	if s != "" && !strings.ContainsAny(s, spaces+separators+`"\`) && !decimal.MatchString(s) {
		return s
	}
	return `"` + escaper.Replace(s) + `"`
}

// FormatFloat writes n as Max does: always with a point, and at most six decimals.
func FormatFloat(n float64) string {
	return strings.TrimRight(strconv.FormatFloat(n, 'f', 6, 64), "0")
}

// HasSeparator reports whether atoms make more than one message.
func HasSeparator(atoms []Atom) bool {
	return slices.ContainsFunc(atoms, func(a Atom) bool { return a.Kind == Separator })
}

// An Attribute is an "@name value..." group.
type Attribute struct {
	Name   string
	Values []Atom
}

// Split returns the atoms before the first attribute, and the attributes.
func Split(atoms []Atom) (positional []Atom, attrs []Attribute) {
	for _, a := range atoms {
		switch {
		case a.IsAttribute():
			attrs = append(attrs, Attribute{Name: a.Text[1:]})
		case attrs == nil:
			positional = append(positional, a)
		default:
			last := &attrs[len(attrs)-1]
			last.Values = append(last.Values, a)
		}
	}
	return positional, attrs
}

// An Object is the text of an object box, taken apart.
type Object struct {
	Class string
	Args  []Atom
	Attrs []Attribute
}

// ParseObject takes the text of an object box apart. A box that holds only a
// number is an int or a float object, and one that holds a list is a pack.
func ParseObject(text string) Object {
	words, attrs := Split(Parse(text))
	switch {
	case len(words) == 0:
		return Object{Attrs: attrs}
	case words[0].IsNumber() && len(words) > 1:
		return Object{"pack", words, attrs}
	case words[0].Kind == Int:
		return Object{"int", words, attrs}
	case words[0].Kind == Float:
		return Object{"float", words, attrs}
	}
	return Object{words[0].Text, words[1:], attrs}
}

// Attr returns the values of the named attribute, or nil.
func (o Object) Attr(name string) []Atom {
	for _, a := range o.Attrs {
		if a.Name == name {
			return a.Values
		}
	}
	return nil
}

// Arg returns the text of the i-th argument, from 0, or "".
func (o Object) Arg(i int) string {
	if i < len(o.Args) {
		return o.Args[i].Text
	}
	return ""
}
