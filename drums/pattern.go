package drums

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/backline/backline/internal/lenient"
)

// A pattern is a [Pattern] with its sounds found and its cells read.
type pattern struct {
	name  string
	bars  int
	rows  []row // by key
	notes int
}

type row struct {
	name  string
	sound Sound
	cells []cell
	notes int
	// lacking is the row's role, if the kit has no such drum and another plays it.
	lacking *role
}

func (c *compiler) readPattern(written Pattern) *pattern {
	path := lenient.Place("patterns", written.Name)
	p := &pattern{name: written.Name}
	if tooMany(&c.problems, path, len(written.Rows)) {
		return p
	}
	taken := map[Sound]string{}
	for _, name := range slices.Sorted(maps.Keys(written.Rows)) {
		if len(c.problems) > lenient.MaxProblems {
			break
		}
		r := c.readRow(lenient.Place(path, name), name, written.Rows[name])
		if other, twice := taken[r.sound]; twice && r.sound != (Sound{}) {
			c.problems.Add(lenient.Place(path, name), "this row and %q are both the sound %s; join them in one row", other, r.sound.Name)
		}
		taken[r.sound] = name
		p.rows = append(p.rows, r)
		p.notes += r.notes
	}
	slices.SortStableFunc(p.rows, func(a, b row) int { return cmp.Compare(a.sound.Key, b.sound.Key) })
	p.bars = c.measure(path, p.rows, written.Bars)
	return p
}

func (c *compiler) readRow(path, name, written string) row {
	sound, err := c.sounds.find(name)
	c.problems.Nest(path, err)
	cells, problems := readCells(written)
	for _, err := range problems {
		c.problems.Nest(path, err)
	}
	r := row{name: name, sound: sound, cells: cells, notes: c.countNotes(cells)}
	wanted, isRole := findRole(sound.Name)
	if isRole && len(c.grid.KitMap) == 0 && c.kit.own[wanted.name] == 0 && c.kit.holds[sound.Key] != silent {
		r.lacking = &wanted
	}
	return r
}

func (c *compiler) countNotes(cells []cell) (notes int) {
	for _, cell := range cells {
		hits, _ := c.grid.stroke(cell)
		notes += hits
	}
	return notes
}

// measure returns a pattern's length in bars, and notes every row that disagrees.
func (c *compiler) measure(path string, rows []row, bars int) int {
	perBar := c.grid.StepsPerBar
	why := fmt.Sprintf(`"bars" is %d`, bars)
	for _, r := range rows {
		switch steps := len(r.cells); {
		case steps == 0 || steps%perBar != 0:
			c.problems.Add(lenient.Place(path, r.name), "has %d steps; a row is whole bars of %d steps", steps, perBar)
		case bars == 0:
			bars, why = steps/perBar, fmt.Sprintf("%q has %d", r.name, steps)
		case steps != bars*perBar:
			c.problems.Add(lenient.Place(path, r.name), "has %d steps, but %s; every row of a pattern is the same length", steps, why)
		}
	}
	bars = cmp.Or(bars, 1)
	if !c.problems.Within(lenient.Place(path, "bars"), float64(bars), 1, maxBars) {
		return 1
	}
	return bars
}

// cellsOf returns the row that plays a key, or nil.
func (p *pattern) cellsOf(key Sound) []cell {
	for _, r := range p.rows {
		if r.sound.Key == key.Key {
			return r.cells
		}
	}
	return nil
}
