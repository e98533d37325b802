package drums

import (
	"cmp"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/score"
)

// Limits on a grid. It must also compile to at most [score.MaxNotes] notes.
const (
	// MaxBytes is the size of the largest JSON grid that is read.
	MaxBytes = 4 << 20
	// maxBars is the most bars in a pattern, and in the whole arrangement.
	maxBars = 4096
	// maxNames is the most patterns, entries of the kit map, chokes, or rows in a pattern.
	maxNames = 512
	// MaxCells is the most cells, rests included, in all the rows together.
	MaxCells = 1 << 20
)

const longestName = 40 // quoted in a message

// A Grid is a drum part written in steps. The zero value of a field means its
// default, and only Patterns is required.
type Grid struct {
	// Tempo is in beats a minute, from 20 to 300. The default is 100.
	Tempo float64 `json:"tempo,omitempty" range:"20,300"`
	// StepsPerBar is from 1 to 64. The default is 16.
	StepsPerBar int `json:"steps_per_bar,omitempty" range:"1,64"`
	// BeatsPerBar is from 1 to 16. The default is 4.
	BeatsPerBar int `json:"beats_per_bar,omitempty" range:"1,16"`
	// Swing, from 0 to 1, delays every second step by Swing/2 steps, on a grid
	// of sixteenths or eighths. Triplet feel is 2/3.
	Swing float64 `json:"swing,omitempty"`
	// HumanizeMS, HumanizeVelocity and Seed are as in [score.Score].
	HumanizeMS       float64 `json:"humanize_ms,omitempty"`
	HumanizeVelocity int     `json:"humanize_velocity,omitempty"`
	Seed             *int64  `json:"seed,omitempty"`

	Velocities Velocities `json:"velocities,omitzero"`
	// HitLengthSteps, from 0.01 to 64, is how long a key is held, though never
	// into the next step. The default is 0.5.
	HitLengthSteps float64 `json:"hit_length_steps,omitempty" range:"0.01,64"`
	// RatchetHits, from 2 to 16, is the number of hits in a ratchet. The default is 2.
	RatchetHits int `json:"ratchet_hits,omitempty" range:"2,16"`

	// KitMap names the keys that rows may use, in place of the default roles.
	KitMap []Sound `json:"-"`
	// Kit is the map of the kit that will play. In a grid with no KitMap, rows
	// find their keys through it. It is not part of the JSON.
	Kit *Kit `json:"-"`

	Patterns []Pattern `json:"-"`
	// Arrangement is the order of the patterns, such as "verse*3", "fill". One
	// entry may name several: "verse*3 fill", or "AAB" if each name is one
	// character. The default is each pattern once.
	Arrangement []string `json:"arrangement,omitempty"`
	// Choke maps a sound to the one that cuts it off. The kit does the cutting;
	// this only earns a warning when both fall on one step.
	Choke map[string]string `json:"choke,omitempty"`

	// Warnings name the fields of its JSON that [Parse] did not know.
	// [Grid.Compile] repeats them among its own.
	Warnings []score.Problem `json:"-"`
}

// Velocities are those of the three kinds of hit, each from 1 to 127. The
// defaults are 60, 100 and 120, and they must rise in that order.
type Velocities struct {
	Ghost  int `json:"ghost,omitempty" range:"1,127"`
	Hit    int `json:"hit,omitempty" range:"1,127"`
	Accent int `json:"accent,omitempty" range:"1,127"`
}

// A Pattern is some bars of drumming.
type Pattern struct {
	Name string
	// Bars may be left out, unless the pattern is a rest of several bars.
	Bars int
	Rows Rows
}

// Rows maps a sound to its cells. Every row of a pattern has the same whole
// number of bars.
type Rows map[string]string

func (g Grid) withDefaults() *Grid {
	g.Tempo, g.StepsPerBar, g.BeatsPerBar = cmp.Or(g.Tempo, 100), cmp.Or(g.StepsPerBar, 16), cmp.Or(g.BeatsPerBar, 4)
	g.HitLengthSteps, g.RatchetHits = cmp.Or(g.HitLengthSteps, 0.5), cmp.Or(g.RatchetHits, 2)
	v := &g.Velocities
	v.Ghost, v.Hit, v.Accent = cmp.Or(v.Ghost, 60), cmp.Or(v.Hit, 100), cmp.Or(v.Accent, 120)
	return &g
}

// settingProblems checks all but the patterns and their order.
func (g *Grid) settingProblems() lenient.Problems {
	settings := g.emptyScore()
	settings.Swing = g.Swing
	problems := lenient.Of(settings.Validate())
	problems.Within("steps_per_bar", float64(g.StepsPerBar), 1, 64)
	problems.Within("hit_length_steps", g.HitLengthSteps, 0.01, 64)
	problems.Within("ratchet_hits", float64(g.RatchetHits), 2, 16)
	if v := g.Velocities; v.Ghost < 1 || v.Ghost >= v.Hit || v.Hit >= v.Accent || v.Accent > 127 {
		problems.Add("velocities", "ghost %d, hit %d and accent %d must rise in that order, from 1 to 127", v.Ghost, v.Hit, v.Accent)
	}
	for _, s := range g.KitMap {
		if !sounding(s.Key) {
			problems.Add(lenient.Place("kit_map", s.Name), "%v", errSilentKey(s.Key))
		}
	}
	return problems
}

// tooMany notes a list that is over the limit.
func tooMany(problems *lenient.Problems, path string, count int) bool {
	if count > maxNames {
		problems.Add(path, "%d entries are over the limit of %d", count, maxNames)
	}
	return count > maxNames
}

// emptyScore has no swing, since a grid swings its own steps.
func (g *Grid) emptyScore() *score.Score {
	return &score.Score{
		Tempo: g.Tempo, BeatsPerBar: g.BeatsPerBar, SendClock: new(true), Drums: true,
		HumanizeMS: g.HumanizeMS, HumanizeVelocity: g.HumanizeVelocity, Seed: g.Seed,
		Notes: []score.Note{},
	}
}
