package drums

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/score"
)

// shortestHit is in beats.
const shortestHit = 0.01

// A Compiled is a grid as a score, with what is worth knowing about it.
type Compiled struct {
	// Score has its notes in order of start and then of key, with the grid's
	// swing written into them.
	Score    *score.Score
	Bars     int
	Sections []Section
	// Sounds lists the rows that play, by key, under the names that they were written with.
	Sounds []Sound
	// Warnings are things that compile but may not sound as meant.
	Warnings []score.Problem

	grid     *Grid
	patterns []*pattern
}

// A Section is a pattern's place in the arrangement.
type Section struct {
	Pattern string `json:"pattern"`
	Bar     int    `json:"bar"` // where it starts, from 1
	Times   int    `json:"times"`
}

type compiler struct {
	grid     *Grid
	kit      *layout
	sounds   *soundIndex
	patterns []*pattern
	runs     []run
	chokes   [][2]Sound // the sound that is cut, and the one that cuts it
	problems lenient.Problems
}

// Compile checks the grid and turns it into a score. The error holds
// [score.Problems], each with its pattern, row and step.
func (g *Grid) Compile() (*Compiled, error) {
	c := g.check()
	if err := lenient.Refusal("drums", c.problems); err != nil {
		return nil, err
	}
	out := &Compiled{Score: c.grid.emptyScore(), Warnings: c.warnings(), grid: c.grid, patterns: c.patterns}
	for _, r := range c.runs {
		out.Sections = append(out.Sections, Section{Pattern: r.pattern.name, Bar: out.Bars + 1, Times: r.times})
		for range r.times {
			out.play(r.pattern)
		}
	}
	out.Score.LengthBeats = float64(out.Bars * c.grid.BeatsPerBar)
	slices.SortStableFunc(out.Score.Notes, func(a, b score.Note) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Pitch, b.Pitch))
	})
	slices.SortStableFunc(out.Sounds, func(a, b Sound) int { return cmp.Compare(a.Key, b.Key) })
	return out, nil
}

// check reads the whole grid without making a note.
func (g *Grid) check() *compiler {
	c := &compiler{grid: g.withDefaults()}
	if tooMany(&c.problems, "patterns", len(g.Patterns)) || tooMany(&c.problems, "kit_map", len(g.KitMap)) || tooMany(&c.problems, "choke", len(g.Choke)) {
		return c
	}
	c.problems, c.kit = c.grid.settingProblems(), g.Kit.layout()
	c.sounds = indexSounds(g.KitMap)
	if len(g.KitMap) == 0 {
		c.sounds = indexSounds(c.kit.sounds())
	}
	if c.grid.StepsPerBar < 1 {
		return c
	}
	c.readPatterns()
	if len(c.patterns) > 0 {
		c.readOrder()
	}
	c.readChokes()
	return c
}

func (c *compiler) readPatterns() {
	if len(c.grid.Patterns) == 0 {
		c.problems.Add("patterns", `give at least one, such as {"A": {"kick": "x...x...x...x..."}}`)
	}
	cells, named := 0, map[string]bool{}
	for _, written := range c.grid.Patterns {
		if named[written.Name] {
			c.problems.Add(lenient.Place("patterns", written.Name), "two patterns have this name")
		}
		named[written.Name] = true
		p := c.readPattern(written)
		cells += p.bars * c.grid.StepsPerBar * len(p.rows)
		if cells > MaxCells {
			c.problems.Add("patterns", "%v", errTooManyCells)
			c.patterns = nil
			return
		}
		c.patterns = append(c.patterns, p)
	}
}

func (c *compiler) readOrder() {
	o := newOrder(c.patterns)
	for _, entry := range c.grid.Arrangement {
		for _, err := range o.addEntry(entry) {
			c.problems.Nest("arrangement", err)
		}
		if len(c.problems) > lenient.MaxProblems {
			return
		}
	}
	c.runs = o.runs
	if len(c.runs) == 0 {
		for _, p := range c.patterns {
			c.runs = append(c.runs, run{p, 1})
		}
	}
	bars, notes := 0, 0
	for _, r := range c.runs {
		bars, notes = bars+r.times*r.pattern.bars, notes+r.times*r.pattern.notes
		if bars > maxBars || notes > score.MaxNotes {
			c.problems.Add("arrangement", "it is over the limit of %d bars or %d notes; use fewer repeats", maxBars, score.MaxNotes)
			return
		}
	}
}

func (c *compiler) readChokes() {
	for _, name := range slices.Sorted(maps.Keys(c.grid.Choke)) {
		if len(c.problems) > lenient.MaxProblems {
			return
		}
		cut, errCut := c.sounds.find(name)
		by, errBy := c.sounds.find(c.grid.Choke[name])
		c.problems.Nest(lenient.Place("choke", name), cmp.Or(errCut, errBy))
		c.chokes = append(c.chokes, [2]Sound{cut, by})
	}
}

func (c *compiler) warnings() []score.Problem {
	var warnings lenient.Problems
	if c.grid.Swing > 0 && !c.grid.swings() {
		warnings.Add("swing", "has no effect, since only grids of sixteenths or eighths swing")
	}
	warned := map[Sound]bool{}
	for _, p := range c.patterns {
		for _, r := range p.rows {
			if why := c.unmatched(r); why != "" && !warned[r.sound] {
				warned[r.sound] = true
				warnings.Add(lenient.Place("patterns", p.name, r.name), "%s", why)
			}
		}
		for _, choke := range c.chokes {
			if steps := sharedSteps(p.cellsOf(choke[0]), p.cellsOf(choke[1])); steps != "" {
				warnings.Add(lenient.Place("patterns", p.name), "%s and %s, which chokes it, share %s", choke[0].Name, choke[1].Name, steps)
			}
		}
	}
	return slices.Concat(c.grid.Warnings, c.grid.Kit.Warnings(), warnings)
}

// unmatched says why a row will not sound as its name promises, or returns "".
func (c *compiler) unmatched(r row) string {
	switch {
	case r.notes == 0:
		return ""
	case c.kit.holds[r.sound.Key] == silent:
		return fmt.Sprintf("will be silent, since the kit leaves key %d empty", r.sound.Key)
	case r.lacking != nil:
		return fmt.Sprintf("the kit's map has no %s, so this row plays %s", r.lacking.drum, c.kit.describe(r.sound.Key))
	}
	return ""
}

// sharedSteps says where two rows both play, or returns "".
func sharedSteps(a, b []cell) string {
	first, count := 0, 0
	for i := range min(len(a), len(b)) {
		if a[i] != rest && b[i] != rest {
			first, count = cmp.Or(first, i+1), count+1
		}
	}
	switch count {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("step %d", first)
	}
	return fmt.Sprintf("step %d and %d more", first, count-1)
}

// play appends a pattern's notes at the end.
func (out *Compiled) play(p *pattern) {
	first := out.Bars * out.grid.StepsPerBar
	for _, r := range p.rows {
		if r.notes == 0 {
			continue
		}
		drum := score.Note{Pitch: r.sound.Key}
		if r.lacking != nil {
			drum.GMDrum = r.lacking.gm[0] // so that an export has the drum that was meant
		}
		for i, c := range r.cells {
			out.Score.Notes = out.grid.appendHits(out.Score.Notes, first+i, drum, c)
		}
		if s := (Sound{r.name, r.sound.Key}); !slices.Contains(out.Sounds, s) {
			out.Sounds = append(out.Sounds, s)
		}
	}
	out.Bars += p.bars
}

func (g *Grid) appendHits(notes []score.Note, step int, drum score.Note, c cell) []score.Note {
	hits, velocity := g.stroke(c)
	size := float64(g.BeatsPerBar) / float64(g.StepsPerBar)
	var late float64
	if step%2 == 1 && g.swings() {
		late = g.Swing * size / 2
	}
	for i := range hits {
		share := (size - late) / float64(hits)
		notes = append(notes, score.Note{
			Start:    tidy(float64(step)*size + late + float64(i)*share),
			Duration: tidy(min(max(g.HitLengthSteps*size, shortestHit), share)),
			Pitch:    drum.Pitch, GMDrum: drum.GMDrum, Velocity: velocity,
		})
	}
	return notes
}

func (g *Grid) swings() bool {
	return g.StepsPerBar == 4*g.BeatsPerBar || g.StepsPerBar == 2*g.BeatsPerBar
}

// stroke returns how many hits a cell makes, and how hard.
func (g *Grid) stroke(c cell) (hits, velocity int) {
	switch c {
	case hit:
		return 1, g.Velocities.Hit
	case accent:
		return 1, g.Velocities.Accent
	case ghost:
		return 1, g.Velocities.Ghost
	case ratchet:
		return g.RatchetHits, g.Velocities.Hit
	case accentRatchet:
		return g.RatchetHits, g.Velocities.Accent
	}
	return 0, 0
}

// tidy rounds away the noise of float arithmetic, so that 3.9 is written 3.9.
func tidy(beats float64) float64 { return dsp.Round(beats, 10) }
