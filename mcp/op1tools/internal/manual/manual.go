// Package manual searches a person's own copy of an instrument's manual.
package manual

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
)

const (
	// MaxBytes is the size of the largest text file that is searched.
	MaxBytes = 16 << 20
	// passageWords is enough for a procedure, and five fit a small result.
	passageWords = 110
)

// A Passage is a stretch of the manual. Page counts form feeds, from 1.
type Passage struct {
	Page int    `json:"page"`
	Text string `json:"text"`
}

// Read returns the text of a text file, or of a PDF by way of pdftotext. The
// path must be absolute, so that it cannot be taken for an option.
func Read(ctx context.Context, path string) (string, error) {
	if !strings.EqualFold(filepath.Ext(path), ".pdf") {
		data, err := store.ReadFile(path, MaxBytes)
		return string(text.Decode(data)), err
	}
	out, err := exec.CommandContext(ctx, "pdftotext", "-enc", "UTF-8", path, "-").Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("reading a PDF needs pdftotext; install poppler (brew install poppler, apt install poppler-utils), or save the manual as text")
	case err != nil:
		return "", fmt.Errorf("pdftotext could not read %s: %w", path, err)
	case len(words(string(out))) == 0:
		return "", fmt.Errorf("%s holds no text; it may be a scan", path)
	}
	return string(out), nil
}

// Search returns up to limit passages that hold words of the query, the best
// first. Rare words count for more, as in BM25, and the whole phrase for most.
func Search(manual, query string, limit int) []Passage {
	terms := words(query)
	phrase := " " + strings.Join(terms, " ") + " "
	slices.Sort(terms)
	terms = slices.Compact(terms)

	type candidate struct {
		Passage
		counts map[string]float64
		score  float64
	}
	var found []candidate
	holding, passages := map[string]float64{}, split(manual)
	for _, p := range passages {
		c, own := candidate{Passage: p, counts: map[string]float64{}}, words(p.Text)
		for _, w := range own {
			if _, wanted := slices.BinarySearch(terms, w); wanted {
				c.counts[w]++
				if c.counts[w] == 1 {
					holding[w]++
				}
			}
		}
		if strings.Contains(" "+strings.Join(own, " ")+" ", phrase) {
			c.score = float64(len(terms))
		}
		if len(c.counts) > 0 {
			found = append(found, c)
		}
	}
	for i, c := range found {
		for _, term := range terms {
			if n := c.counts[term]; n > 0 {
				found[i].score += math.Log(1+float64(len(passages))/holding[term]) * 2 * n / (n + 1)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	var best []Passage
	for _, c := range found[:min(len(found), limit)] {
		best = append(best, c.Passage)
	}
	return best
}

// split cuts each page into passages, at a blank line where there is one.
func split(manual string) []Passage {
	var passages []Passage
	for i, page := range strings.Split(manual, "\f") {
		var held []string
		flush := func() {
			if len(held) > 0 {
				passages, held = append(passages, Passage{i + 1, strings.Join(held, " ")}), nil
			}
		}
		for line := range strings.Lines(page) {
			fields := strings.Fields(line)
			if len(fields) == 0 && len(held) > passageWords/2 {
				flush()
			}
			for _, field := range fields {
				held = append(held, text.Clip(field, 60))
				if len(held) == passageWords {
					flush()
				}
			}
		}
		flush()
	}
	return passages
}

// words folds case, ligatures and common endings, so that "arming" finds "arm".
func words(s string) []string {
	all := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(s)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, w := range all {
		for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
			if stem, ok := strings.CutSuffix(w, ending); ok && len(stem) >= 3 {
				all[i] = stem
				break
			}
		}
	}
	return all
}
