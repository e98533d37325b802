package drums

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backline/backline/internal/lenient"
)

var errTooManyCells = fmt.Errorf("the rows are over the limit of %d cells; repeat patterns with an arrangement", MaxCells)

// A stepList is a row written as a list: its cells by step, from 1.
type stepList map[int]cell

func (r *reader) patterns(raw []byte) []Pattern {
	var patterns []Pattern
	for _, m := range r.members("patterns", raw) {
		path := lenient.Place("patterns", m.Key)
		p := Pattern{Name: m.Key, Rows: Rows{}}
		lists := map[string]stepList{}
		for _, row := range r.rowsOf(path, m.Value, &p.Bars) {
			r.row(lenient.Place(path, row.Key), row, p.Rows, lists)
		}
		r.spellOut(path, &p, lists)
		patterns = append(patterns, p)
	}
	return patterns
}

// rowsOf returns a pattern's rows, whether or not they are under "rows".
func (r *reader) rowsOf(path string, raw []byte, bars *int) (rows []lenient.Member) {
	for _, m := range r.members(path, raw) {
		switch key := lenient.Key(m.Key); {
		case string(m.Value) == "null" || slices.Contains(lenient.Remarks, key):
		case key == "rows":
			rows = append(rows, r.members(lenient.Place(path, key), m.Value)...)
		case key == "bars":
			err := lenient.Decode(m.Value, bars, nil)
			r.problems.Nest(lenient.Place(path, key), err)
			if err != nil || !r.problems.Within(lenient.Place(path, key), float64(*bars), 1, maxBars) {
				*bars = 0
			}
		default:
			rows = append(rows, m)
		}
	}
	return rows
}

// row files a row under rows if it is written in cells, and under lists if in steps.
func (r *reader) row(path string, m lenient.Member, rows Rows, lists map[string]stepList) {
	if _, twice := rows[m.Key]; twice || lists[m.Key] != nil {
		r.problems.Add(path, "is given twice; join them in one row")
		return
	}
	var cells string
	if json.Unmarshal(m.Value, &cells) == nil && !strings.HasPrefix(cells, "[") {
		if string(m.Value) != "null" {
			rows[m.Key] = cells
		}
		return
	}
	var tokens []string
	if err := lenient.Decode(m.Value, &tokens, nil); err != nil {
		r.problems.Add(path, `a row is a string of cells such as "x..o", or a list of steps such as [1, "5^"]`)
		return
	}
	if joined := strings.Join(tokens, ""); joined != "" && !strings.ContainsAny(joined, "0123456789") {
		rows[m.Key] = joined
		return
	}
	lists[m.Key] = r.steps(path, tokens)
}

func (r *reader) steps(path string, tokens []string) stepList {
	list := stepList{}
	for _, token := range tokens {
		step, c, err := readStep(token)
		switch _, twice := list[step]; {
		case err != nil:
			r.problems.Nest(path, err)
		case twice:
			r.problems.Add(path, "step %d is given twice", step)
		case step > maxBars*r.stepsPerBar:
			r.problems.Add(path, "step %d is past the limit of %d bars", step, maxBars)
		default:
			list[step] = c
		}
	}
	return list
}

// spellOut adds the lists to a pattern as rows of cells.
func (r *reader) spellOut(path string, p *Pattern, lists map[string]stepList) {
	length := r.length(p, lists)
	r.cells += length * len(lists)
	if r.cells > MaxCells {
		r.problems.Merge(lenient.Problems{{Path: "patterns", Message: errTooManyCells.Error()}})
		return
	}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		cells := bytes.Repeat([]cell{rest}, length)
		for _, step := range slices.Sorted(maps.Keys(lists[name])) {
			if step > length {
				r.problems.Add(lenient.Place(path, name), "step %d is past the pattern's end, which is step %d", step, length)
				break
			}
			cells[step-1] = lists[name][step]
		}
		p.Rows[name] = string(cells)
	}
}

// length returns a pattern's steps: by its "bars", else by its rows of cells,
// else by its highest step, always in whole bars.
func (r *reader) length(p *Pattern, lists map[string]stepList) int {
	var written, highest int
	for _, row := range p.Rows {
		cells, _ := readCells(row)
		written = max(written, len(cells))
	}
	for _, list := range lists {
		for step := range list {
			highest = max(highest, step)
		}
	}
	bars := (cmp.Or(written, highest, 1) + r.stepsPerBar - 1) / r.stepsPerBar
	return cmp.Or(p.Bars, bars) * r.stepsPerBar
}
