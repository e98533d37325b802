package drums_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
)

// authored returns the map of a kit made from a few files, with its other keys empty.
func authored(keys map[score.Pitch]drums.Key) *drums.Kit {
	kit := &drums.Kit{Keys: keys}
	for key := drums.LowKey; key <= drums.HighKey; key++ {
		if keys[key].Label == "" {
			keys[key] = drums.Key{Label: "silent"}
		}
	}
	return kit
}

var dusty = authored(map[score.Pitch]drums.Key{
	53: {Label: "kick"}, 55: {Label: "snare"}, 58: {Label: "clap"}, 60: {Label: "closed hat"}, 68: {Label: "cymbal"},
	66: {Label: "perc", Notes: "Shaker_02.wav"}, 67: {Label: "perc", Notes: "808 rim.wav"},
})

func TestGeneralMIDIDrumsLandOnWhatTheKitHas(t *testing.T) {
	const kick2, sideStick, clap, lowTom, midTom, openHat, crash, ride, tambourine, maracas, shaker = 35, 37, 39, 45, 47, 46, 49, 51, 54, 70, 82
	for name, tc := range map[string]struct {
		kit     *drums.Kit
		keys    map[score.Pitch]score.Pitch
		warning string
	}{
		"its own drums": {dusty, map[score.Pitch]score.Pitch{clap: 58, crash: 68, maracas: 66, tambourine: 66, shaker: 66, sideStick: 67}, ""},
		"the next best": {dusty, map[score.Pitch]score.Pitch{kick2: 53, ride: 68, openHat: 60}, "the ride plays the cymbal on key 68"},
		"a factory kit": {drums.FactoryKit(), map[score.Pitch]score.Pitch{clap: 58, crash: 68, maracas: 64, midTom: 57, lowTom: 57}, "the shaker plays the closed hat"},
		"nothing like it": {
			authored(map[score.Pitch]drums.Key{68: {Label: "cymbal"}}), map[score.Pitch]score.Pitch{maracas: 67}, "the shaker is not heard",
		},
		"no kit": {nil, map[score.Pitch]score.Pitch{clap: 65, maracas: 68}, ""},
	} {
		s := &score.Score{Drums: true}
		for drum := range tc.keys {
			s.Notes = append(s.Notes, score.Note{Duration: 1, GMDrum: drum})
		}
		placed, warnings := tc.kit.Place(s)
		for _, n := range placed.Notes {
			assert.Equal(t, tc.keys[n.GMDrum], n.Pitch, "%s: drum %d", name, n.GMDrum)
		}
		assert.Equal(t, tc.warning == "", len(warnings) == 0, name)
		assert.Contains(t, fmt.Sprint(warnings), tc.warning, name)
		assert.Zero(t, s.Notes[0].Pitch, "the original is left alone")
	}
}

func TestAKitsKeysAreExportedAsTheDrumsOnThem(t *testing.T) {
	notes := dusty.GeneralMIDI()
	assert.Equal(t, []score.Pitch{39, 49, 70, 37}, []score.Pitch{notes[58], notes[68], notes[66], notes[67]})
}

func compileOn(t *testing.T, kit *drums.Kit, doc string) *drums.Compiled {
	t.Helper()
	g := drums.Grid{Kit: kit}
	require.NoError(t, json.Unmarshal([]byte(doc), &g))
	c, err := g.Compile()
	require.NoError(t, err)
	return c
}

func TestARowThatTheKitCannotPlayIsWarnedOf(t *testing.T) {
	c := compileOn(t, dusty, bar(`"kick": [1], "shaker": [2], "open hat": [3], "75": [4], "ride": "....", "mid tom": [1]`))
	assert.ElementsMatch(t, []score.Problem{
		{Path: "patterns.A.open hat", Message: "will be silent, since the kit leaves key 63 empty"},
		{Path: "patterns.A.75", Message: "will be silent, since the kit leaves key 75 empty"},
		{Path: "patterns.A.mid tom", Message: "the kit's map has no mid tom, so this row plays the kick on key 53"},
	}, c.Warnings)

	own := compileOn(t, dusty, bar(`"boom": [1]`, `"kit_map": {"boom": 54}`))
	assert.Contains(t, fmt.Sprint(own.Warnings), "key 54 empty")
}

func TestUnknownFieldsOfAGridAndItsKitAreNamed(t *testing.T) {
	var kit drums.Kit
	require.NoError(t, json.Unmarshal([]byte(`{"role": {"BD": 54}, "clips_dir": "x", "roles": {"SN": 38},
		"keys": {"53": {"lable": "kick", "field_name": "F2"}}}`), &kit))
	c := compileOn(t, &kit, bar(`"kick": [1]`, `"bpm": 90, "title": "x", "velocities": {"acent": 127}`))
	var lines []string
	for _, w := range c.Warnings {
		lines = append(lines, w.String())
	}
	assert.Equal(t, []string{
		`bpm: is not known and has no effect; did you mean "tempo"?`,
		`velocities.acent: is not known and has no effect; did you mean "accent"?`,
		`kit.role: is not known and has no effect; did you mean "roles"?`,
		`kit.keys[53].lable: is not known and has no effect; did you mean "label"?`,
		`kit.roles.SN: has no effect: key 38 is silent on a kit; use 53 to 82 (General MIDI drum numbers do not apply)`,
	}, lines)
}
