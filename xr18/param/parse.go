package param

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backline/backline/internal/text"
)

var (
	closedWords = []string{"-inf", "-oo", "-∞", "-infinity", "off"}
	switchWords = map[string]int{"0": 0, "false": 0, "no": 0, "1": 1, "true": 1, "yes": 1}
	colors      = []string{"off", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
)

const invertedSuffix = "_inv"

// Parse reads a value as a person types it or as a scene file has it: a number
// in the parameter's unit ("-3,5", "-6 dB", "1k98", "2.5 kHz", "-inf"), a label
// in any case, a colour, or a mask such as "%0011".
func (p *Param) Parse(s string) (Value, error) {
	if p.Law == Text {
		s = norm.NFC.String(s)
		if len(s) > int(p.Max) || strings.ContainsFunc(s, unicode.IsControl) {
			return Value{}, p.refuse(s)
		}
		return String(s), nil
	}
	word := strings.ReplaceAll(text.Fold(s), "−", "-")
	if k, ok := p.parseLabel(word); ok {
		return p.At(k), nil
	}
	x, err := p.parseNumber(word)
	if err != nil || p.Labels != nil {
		return Value{}, p.refuse(s)
	}
	if v, ok := p.printedAs(word, x); ok {
		return v, nil
	}
	return p.Nearest(x)
}

// parseLabel returns the step that a word names.
func (p *Param) parseLabel(word string) (step int, ok bool) {
	if k := slices.IndexFunc(p.Labels, func(l string) bool { return strings.EqualFold(l, word) }); k >= 0 {
		return k, true
	}
	switch {
	case p.Law == Switch, slices.Equal(p.Labels, []string{"OFF", "ON"}):
		step, ok = switchWords[word]
	case p.Law == Choice: // "3" for the ratio "3.0"
		x, err := text.Number(strings.TrimSuffix(word, ":1"))
		step = slices.IndexFunc(p.Labels, func(l string) bool {
			y, notNumber := strconv.ParseFloat(l, 64)
			return notNumber == nil && x == y
		})
		ok = err == nil && step >= 0
	case p.Law == Mask && strings.HasPrefix(word, "%"):
		bits, err := strconv.ParseUint(word[1:], 2, 8)
		step, ok = int(bits), err == nil && int(bits) < p.Steps
	case p.isColor():
		name, inverted := strings.CutSuffix(word, invertedSuffix)
		step = slices.Index(colors, name)
		ok = step >= 0
		if inverted {
			step += len(colors)
		}
	}
	return step, ok
}

func (p *Param) isColor() bool { return strings.HasSuffix(p.Address, "/config/color") }

// parseNumber reads a number with or without its unit. A "k" is a decimal point
// that multiplies by 1000.
func (p *Param) parseNumber(word string) (float64, error) {
	word = strings.TrimSpace(strings.TrimSuffix(word, strings.ToLower(p.Unit)))
	if p.Law == Fader && slices.Contains(closedWords, word) {
		return math.Inf(-1), nil
	}
	whole, fraction, thousands := strings.Cut(word, "k")
	if !thousands {
		return text.Number(word)
	}
	whole = strings.TrimSpace(whole)
	if fraction != "" {
		whole += "." + fraction
	}
	x, err := text.Number(whole)
	return 1000 * x, err
}

// printedAs finds the step near x that a scene file prints as word. Files cut
// numbers short and sign their zeros, so this is not always the nearest step.
func (p *Param) printedAs(word string, x float64) (Value, bool) {
	if !p.Continuous() {
		return Value{}, false
	}
	nearest := p.Step(p.nearest(x))
	for _, k := range []int{nearest, nearest + 1, nearest - 1} {
		if k >= 0 && k < p.Steps && p.Format(p.At(k), File) == word {
			return p.At(k), true
		}
	}
	return Value{}, false
}

func quote(s string) string { return strconv.Quote(text.Clip(s, 40)) }
