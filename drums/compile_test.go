package drums_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
)

const twoPatterns = `{"tempo": 88, "swing": 0.4, "velocities": {"ghost": 40},
 "patterns": {
   "V": {"kick": "x..x..x.|..x.....", "snare": "....X..o|....X..r", "hh": [1, 3, "5^", 7, "9o", 11, "15r"]},
   "T": {"bars": 2, "rows": {"BD": [1, 17], "OH": ["31^"]}}},
 "arrangement": "V*3 T", "choke": {"OH": "CH_CHOKE"}}`

func compile(t *testing.T, doc string) *drums.Compiled {
	t.Helper()
	g, err := drums.Parse([]byte(doc))
	require.NoError(t, err)
	c, err := g.Compile()
	require.NoError(t, err)
	return c
}

// bar makes a grid of one pattern on four steps of a beat each.
func bar(rows string, settings ...string) string {
	return fmt.Sprintf(`{%s"steps_per_bar": 4, "patterns": {"A": {%s}}}`, strings.Join(append(settings, ""), ", "), rows)
}

func notesOn(c *drums.Compiled, key score.Pitch, before float64) (notes []score.Note) {
	for _, n := range c.Score.Notes {
		if n.Pitch == key && n.Start < before {
			notes = append(notes, n)
		}
	}
	return notes
}

func starts(c *drums.Compiled) (beats []float64) {
	for _, n := range c.Score.Notes {
		beats = append(beats, n.Start)
	}
	return beats
}

func TestTwoPatternsMakeFiveSwungBars(t *testing.T) {
	c := compile(t, twoPatterns)
	assert.Equal(t, 5, c.Bars)
	assert.Equal(t, []drums.Section{{Pattern: "V", Bar: 1, Times: 3}, {Pattern: "T", Bar: 4, Times: 1}}, c.Sections)
	assert.Equal(t, []score.Note{
		{Start: 1, Duration: 0.125, Pitch: 55, Velocity: 120},
		{Start: 1.8, Duration: 0.125, Pitch: 55, Velocity: 40},
		{Start: 3, Duration: 0.125, Pitch: 55, Velocity: 120},
		{Start: 3.8, Duration: 0.1, Pitch: 55, Velocity: 100},
		{Start: 3.9, Duration: 0.1, Pitch: 55, Velocity: 100},
	}, notesOn(c, 55, 4))
	assert.Equal(t, []score.Note{{Start: 19.5, Duration: 0.125, Pitch: 63, Velocity: 120}}, notesOn(c, 63, 20))
	assert.Len(t, c.Score.Notes, 3*(4+5+8)+3)
	assert.IsNonDecreasing(t, starts(c))
	assert.Equal(t, []score.Pitch{53, 60}, []score.Pitch{c.Score.Notes[0].Pitch, c.Score.Notes[1].Pitch})

	c.Score.Notes = nil
	assert.Equal(t, &score.Score{Tempo: 88, BeatsPerBar: 4, LengthBeats: 20, SendClock: new(true), Drums: true}, c.Score)
}

func TestEverySpellingOfARowGivesTheSameNotes(t *testing.T) {
	want := compile(t, bar(`"BD": "xXorR..."`)).Score
	var velocities []int
	for _, n := range want.Notes {
		velocities = append(velocities, n.Velocity)
	}
	require.Equal(t, []int{100, 120, 60, 100, 100, 120, 120}, velocities)
	for _, rows := range []string{
		`"BD": "x ^ o\tr |\r\nR - - -"`,
		`"BD": ["xX", "or|", "R..."]`,
		`"BD": [1, "2^", "3o", "4r", "5R"]`,
		`"BD": ["5^r", "1x", "2X", "3o", "4r"]`,
		`"BD": "[\"1\", \"2^\", \"3o\", \"4r\", \"5R\"]"`,
		`"Bars": "2", "comment": "x", "Rows": {"BD": [1.0, "2^", "3o", "4r", "5R"], "SN": null}`,
	} {
		assert.Equal(t, want, compile(t, bar(rows)).Score, rows)
	}
}

func TestAPatternIsAsLongAsItsCellsItsBarsOrItsHighestStep(t *testing.T) {
	for rows, bars := range map[string]int{
		`"BD": [1], "SN": "x... ...."`: 2, `"bars": 3, "rows": {"BD": [1]}`: 3,
		`"BD": [4]`: 1, `"BD": [5]`: 2, `"BD": []`: 1, ``: 1,
	} {
		assert.Equal(t, bars, compile(t, bar(rows)).Bars, rows)
	}
}

func TestOnlySixteenthsAndEighthsSwing(t *testing.T) {
	grid := func(steps int) *drums.Compiled {
		return compile(t, fmt.Sprintf(`{"swing": 0.6666666666666666, "steps_per_bar": %d, "patterns": {"A": {"CH": [1, 2, 3]}}}`, steps))
	}
	assert.InDeltaSlice(t, []float64{0, 1. / 3, 0.5}, starts(grid(16)), 1e-9)
	assert.InDeltaSlice(t, []float64{0, 2. / 3, 1}, starts(grid(8)), 1e-9)
	assert.InDeltaSlice(t, []float64{0, 0.125, 0.25}, starts(grid(32)), 1e-9)
	assert.Empty(t, grid(16).Warnings)
	assert.Equal(t, "swing", grid(12).Warnings[0].Path)
}

func TestAHitNeverCrossesIntoTheNextStep(t *testing.T) {
	for settings, want := range map[string][]float64{
		`"hit_length_steps": 64, "swing": 1`:       {0.25, 0.0625, 0.0625},
		`"hit_length_steps": 0.01`:                 {0.01, 0.01, 0.01},
		`"hit_length_steps": 1, "ratchet_hits": 4`: {0.25, 0.0625, 0.0625, 0.0625, 0.0625},
	} {
		var lengths []float64
		for _, n := range compile(t, `{`+settings+`, "patterns": {"A": {"BD": [1, "2r"]}}}`).Score.Notes {
			lengths = append(lengths, n.Duration)
		}
		assert.Equal(t, want, lengths, settings)
	}
}

func TestArrangementsAreReadInEveryForm(t *testing.T) {
	letters, words := `"V": {}, "T": {}`, `"verse": {}, "fill 1": {}, "versex2": {}`
	for _, c := range []struct{ patterns, arrangement, want string }{
		{letters, `null`, "V T"},
		{letters, `"VVT"`, "V V T"},
		{letters, `"V*3T"`, "V*3 T"},
		{letters, `"TVx2"`, "T V*2"},
		{letters, `"T, v * 2,V"`, "T V*2 V"},
		{letters, `["Vx12", "T"]`, "V*12 T"},
		{words, `"verse"`, "verse"},
		{words, `"versex2 versex3"`, "versex2 verse*3"},
		{words, `["fill 1*2", "Verse"]`, "fill 1*2 verse"},
	} {
		printed := compile(t, `{"patterns": {`+c.patterns+`}, "arrangement": `+c.arrangement+`}`).String()
		_, order, _ := strings.Cut(printed, "order: ")
		assert.Equal(t, c.want, order, c.arrangement)
	}
}

func TestRowsResolveByNameThenCaseThenRoleThenPitch(t *testing.T) {
	const kitMap = `"kit_map": {"bass drum": 70, "Kick": {"note": "B4"}, "KICK": 72, "F3": 65}`
	for row, key := range map[string]score.Pitch{"KICK": 72, "kick": 71, "BD": 70, "F3": 65, "G3": 55, "82": 82} {
		assert.Equal(t, key, compile(t, bar(`"`+row+`": [1]`, kitMap)).Score.Notes[0].Pitch, row)
	}
	for row, key := range map[string]score.Pitch{
		"F3": 53, "kick": 53, "Kick 2": 54, "sd": 55, "snare2": 56, "floor tom": 57, "TOM_MID": 58, "hi-tom": 59, "hats": 60,
		"pedal hat": 61, "CH2": 62, "open-hat": 63, "ch3": 64, "clap": 65, "rim": 66, "cowbell": 67, "tamb": 68, "crash": 69,
		"ride": 70, "perc1": 71, "PC6": 76,
	} {
		assert.Equal(t, key, compile(t, bar(`"`+row+`": [1]`)).Score.Notes[0].Pitch, row)
	}
}

func TestAChokeOnTheSameStepWarnsAndChangesNothing(t *testing.T) {
	const rows = `"open hat": "x.x.", "pedal hat": ".xx."`
	c := compile(t, bar(rows, `"choke": {"OH": "CH_CHOKE"}`))
	assert.Equal(t, []score.Problem{{Path: "patterns.A", Message: "OH and CH_CHOKE, which chokes it, share step 3"}}, c.Warnings)
	assert.Equal(t, compile(t, bar(rows)).Score, c.Score)
}

func TestAFaultyGridIsRefusedWithItsPlace(t *testing.T) {
	for doc, want := range map[string]string{
		`{}`:                                               "patterns: give at least one",
		bar(`"BD": "x.y."`):                                "patterns.A.BD: step 3: 'y' is not a cell",
		bar(`"BD": "x...."`):                               "patterns.A.BD: has 5 steps",
		bar(`"BD": ""`):                                    "patterns.A.BD: has 0 steps",
		bar(`"BD": "x...", "SN": "x... x..."`):             `patterns.A.SN: has 8 steps, but "BD" has 4`,
		bar(`"bars": 2, "rows": {"BD": "x..."}`):           `patterns.A.BD: has 4 steps, but "bars" is 2`,
		bar(`"BD": [1, "1^"]`):                             "patterns.A.BD: step 1 is given twice",
		bar(`"BD": [0]`):                                   "patterns.A.BD: step 0 is before",
		bar(`"BD": [1.5]`):                                 `patterns.A.BD: "1.5" is not a step`,
		bar(`"BD": [5], "SN": "x..."`):                     "patterns.A.BD: step 5 is past",
		bar(`"BD": ["2o^"]`):                               "patterns.A.BD: step 2: a ghost cannot",
		bar(`"BD": ["2or"]`):                               "patterns.A.BD: step 2: a ghost cannot",
		bar(`"BD": [1], "kick": [2]`):                      `patterns.A.kick: this row and "BD" are both`,
		bar(`"BD": [1], "BD": [2]`):                        "patterns.A.BD: is given twice",
		bar(`"BD": {}`):                                    "patterns.A.BD: a row is",
		bar(`"snair": [1]`):                                `did you mean "snare"?`,
		bar(`"36": [1]`):                                   "patterns.A.36: key 36 is silent",
		bar(`"SN": [1]`, `"kit_map": {"BD": 53}`):          `"SN" is not a sound of the kit map; use one of BD`,
		bar(``, `"kit_map": {}`):                           "kit_map: is empty",
		bar(``, `"kit_map": {"BD": 83}`):                   "kit_map.BD: key 83 is silent",
		bar(``, `"swing": 1.5`):                            "swing: 1.5 is out of range",
		bar(``, `"ratchet_hits": 1`):                       "ratchet_hits: 1 is out of range",
		bar(``, `"velocities": {"hit": 120}`):              "velocities: ghost 60, hit 120 and accent 120 must rise",
		bar(``, `"choke": {"OH": "zither"}`):               "choke.OH:",
		bar(``, `"arrangement": "A B"`):                    `arrangement: there is no pattern "B"`,
		bar(``, `"arrangement": "A*0"`):                    `arrangement: "A" cannot play 0 times`,
		bar(``, `"arrangement": "A*99999999999999999999"`): `arrangement: "A" cannot play`,
		bar(``, `"arrangement": "A*4000 A*4000"`):          "arrangement: it is over the limit",
		bar(`"BD": [1000000000000]`):                       "past the limit",
		bar(`"bars": 1e9`):                                 "patterns.A.bars:",
		bar(`"BD": "rrrr"`, `"ratchet_hits": 16, "arrangement": "A*4000"`): "arrangement: it is over the limit",
	} {
		_, err := drums.Parse([]byte(doc))
		assert.ErrorContains(t, err, want, doc)
		problems, _ := errors.AsType[score.Problems](err)
		assert.Len(t, problems, 1, doc)
	}
}

func TestTooManyNamesAreRefusedAtOnce(t *testing.T) {
	var names strings.Builder
	for i := range 512 {
		fmt.Fprintf(&names, `"n%d": 53, `, i)
	}
	many := names.String() + `"last": 53`
	for _, doc := range []string{bar(many), bar(``, `"kit_map": {`+many+`}`), bar(``, `"choke": {`+many+`}`), `{"patterns": {` + many + `}}`} {
		_, err := drums.Parse([]byte(doc))
		assert.ErrorContains(t, err, "513 entries are over the limit")
	}
}

func TestEveryFaultIsReportedAtOnce(t *testing.T) {
	_, err := drums.Parse([]byte(bar(`"BD": "x.?.", "gong": [1], "SN": [9]`, `"tempo": 5`, `"arrangement": "Z"`)))
	problems, _ := errors.AsType[score.Problems](err)
	assert.Len(t, problems, 5)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(twoPatterns))
	f.Add([]byte(bar(`"F3": ["x.", "R-"]`, `"kit_map": {"a": {"note": 60}}`, `"arrangement": "A*2Ax3"`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := drums.Parse(data)
		if err != nil {
			return
		}
		c, err := g.Compile()
		require.NoError(t, err, "what parses compiles")
		require.NotEmpty(t, c.String())
		saved, err := json.Marshal(g)
		require.NoError(t, err)
		require.Equal(t, c.Score, compile(t, string(saved)).Score)
	})
}
