package drums

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/backline/backline/internal/text"
)

// A run is one pattern, played some times in a row.
type run struct {
	pattern *pattern
	times   int
}

var (
	repeatSuffix = regexp.MustCompile(`^(.*?)\s*[*xX×]\s*(-?\d+)$`)
	repeatPrefix = regexp.MustCompile(`^[*x×](\d+)`)
	spacedStar   = regexp.MustCompile(`\s*[*×]\s*`)
)

// An order reads the entries of a grid's arrangement.
type order struct {
	names   []string
	exact   map[string]*pattern
	folded  map[string]*pattern // nil where two names differ only in case
	letters bool                // every name is one character
	runs    []run
}

func newOrder(patterns []*pattern) *order {
	o := &order{exact: map[string]*pattern{}, folded: map[string]*pattern{}, letters: true}
	for _, p := range patterns {
		o.names, o.exact[p.name] = append(o.names, p.name), p
		o.letters = o.letters && utf8.RuneCountInString(p.name) == 1
		folded := text.Fold(p.name)
		if _, taken := o.folded[folded]; taken {
			p = nil
		}
		o.folded[folded] = p
	}
	return o
}

func (o *order) find(name string) *pattern {
	if p := o.exact[name]; p != nil {
		return p
	}
	return o.folded[text.Fold(name)]
}

// addEntry reads one entry, and returns a problem for each word that it cannot.
func (o *order) addEntry(entry string) (problems []error) {
	words := []string{entry}
	if p, _ := o.repeated(entry); p == nil {
		words = strings.FieldsFunc(spacedStar.ReplaceAllString(entry, "*"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	}
	for _, word := range words {
		if err := o.addWord(word); err != nil {
			problems = append(problems, err)
		}
		if len(problems) > 10 || len(o.runs) > maxBars {
			break
		}
	}
	return problems
}

// repeated reads "name" or "name*3". A pattern with exactly that name wins.
func (o *order) repeated(word string) (p *pattern, times string) {
	if p := o.find(word); p != nil {
		return p, "1"
	}
	if m := repeatSuffix.FindStringSubmatch(word); m != nil {
		return o.find(m[1]), m[2]
	}
	return nil, ""
}

func (o *order) addWord(word string) error {
	if p, times := o.repeated(word); p != nil {
		return o.add(p, times)
	}
	if !o.letters {
		return o.errUnknown(repeatSuffix.ReplaceAllString(word, "$1"))
	}
	for word != "" && len(o.runs) <= maxBars {
		_, size := utf8.DecodeRuneInString(word)
		name, times := word[:size], "1"
		word = word[size:]
		if m := repeatPrefix.FindStringSubmatch(word); m != nil && (word[0] != 'x' || o.exact["x"] == nil) {
			times, word = m[1], word[len(m[0]):]
		}
		p := o.find(name)
		if p == nil {
			return o.errUnknown(name)
		}
		if err := o.add(p, times); err != nil {
			return err
		}
	}
	return nil
}

func (o *order) add(p *pattern, times string) error {
	n, err := strconv.Atoi(times)
	if err != nil || n < 1 || n > maxBars {
		return fmt.Errorf("%q cannot play %s times; use 1 to %d", text.Clip(p.name, longestName), text.Clip(times, longestName), maxBars)
	}
	o.runs = append(o.runs, run{p, n})
	return nil
}

func (o *order) errUnknown(name string) error {
	return fmt.Errorf("there is no pattern %q; %s", text.Clip(name, longestName), text.Suggest(name, o.names))
}
