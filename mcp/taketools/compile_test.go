package taketools_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/mcp/taketools"
	"github.com/backline/backline/mcp/tooltest"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
)

const twoParts = `{"tempo": 120, "order": ["a", "a"], "nodes": {"a": {"type": "section", "bars": 1},
	"low": {"type": "part", "sound": "synth 2", "clips": {"a": {"chords": [{"notes": [%s]}]}}},
	"beat": {"type": "part", "sound": "drum 1", "clips": {"a": {"pattern": {"patterns": {"P": {"kick": [1, 9]}}}}}}}}`

func TestCompileDrumPatternUsesASlotsKitMapAndGivesAValidScore(t *testing.T) {
	home := tooltest.Home(t)
	c := tooltest.New(t, home, taketools.Toolsets(home), nil)
	_, err := (&drums.Kit{Slot: 2, Roles: map[string]score.Pitch{"CL": 58}}).Save(home.DevicePath("kits"))
	require.NoError(t, err)

	const claps = `{"pattern": {"patterns": {"A": {"clap": [5, 13]}}, "arrangement": "A*%d"} %s}`
	assert.EqualValues(t, 65, c.Call("compile_drum_pattern", claps, 1, "").Get("score.notes.0.pitch"))
	mapped := c.Call("compile_drum_pattern", claps, 1, `, "kit_slot": 2`)
	assert.EqualValues(t, 58, mapped.Get("score.notes.0.pitch"))
	assert.Contains(t, mapped.Get("grid"), "|....x.......x...|")
	assert.Empty(t, mapped.Get("problems"))
	assert.Empty(t, mapped.Get("warnings"))

	long := c.Call("compile_drum_pattern", claps, 300, "")
	assert.Nil(t, long.Get("score"))
	assert.Contains(t, long.Get("problems.0"), "600 s")
	assert.EqualValues(t, 600, c.Call("compile_drum_pattern", claps, 300, `, "all_notes": true`).Get("score.notes.#"))
	assert.Contains(t, c.Fail("compile_drum_pattern", claps, 0, "").Get("problems.0"), "arrangement:")
}

func TestCompileArrangementChecksEachPartAsItWouldPlay(t *testing.T) {
	home := tooltest.Home(t)
	c := tooltest.New(t, home, taketools.Toolsets(home), nil)
	r := c.Call("compile_arrangement", `{"part": "low", "arrangement": `+twoParts+`}`, "20")
	assert.Equal(t, []any{"a", "a"}, r.Get("order"))
	assert.EqualValues(t, 4, r.Get("seconds"))
	assert.EqualValues(t, 4, r.Get("parts.beat.notes"))
	assert.EqualValues(t, 12, r.Get("parts.low.guard.transposed_semitones"))
	assert.Empty(t, r.Get("parts.low.problems"))
	assert.EqualValues(t, 20, r.Get("score.notes.1.pitch"))

	thick := c.Call("compile_arrangement", `{"arrangement": `+twoParts+`}`, "60, 61, 62, 63, 64, 65, 66, 67, 68")
	assert.Contains(t, thick.Get("parts.low.problems.0"), "9 notes sound at once")
}

func TestAnArrangementExportsWithATrackForEachPart(t *testing.T) {
	home := tooltest.Home(t)
	c := tooltest.New(t, home, taketools.Toolsets(home), nil)
	song := fmt.Sprintf(twoParts, "40")
	piece, err := midifile.ReadFile(c.Call("export_midi", `{"arrangement": `+song+`}`).Get("path").(string), nil)
	require.NoError(t, err)
	assert.Equal(t, []midifile.Part{
		{Track: 2, Channel: 1, Name: "low", Notes: 2, Low: 40, High: 40},
		{Track: 3, Channel: 10, Name: "beat", Drums: true, Notes: 4, Low: 36, High: 36},
	}, piece.Parts)
	assert.Contains(t, c.Fail("export_midi", `{}`).Text, "either score or arrangement")
}

func TestEveryToolThatReadsMusicNamesAnUnknownField(t *testing.T) {
	home := tooltest.Home(t)
	c := tooltest.New(t, home, taketools.Toolsets(home), nil)
	const song = `{"score": {"bpm": 140, "notes": [{"start": 0, "duration": 1, "pitch": 60}]}}`
	piece := `{"arrangement": ` + strings.Replace(fmt.Sprintf(twoParts, "40"), `"tempo"`, `"bpm"`, 1) + `}`
	for _, call := range [][2]string{
		{"validate_score", song}, {"export_midi", song}, {"compile_arrangement", piece}, {"export_midi", piece},
		{"compile_drum_pattern", `{"pattern": {"bpm": 140, "patterns": {"A": {"kick": [1]}}}}`},
	} {
		r := c.Call(call[0], call[1])
		assert.Equal(t, `bpm: is not known and has no effect; did you mean "tempo"?`, r.Get("warnings.0"), call[0])
		assert.Empty(t, r.Get("problems"), call[0])
	}
	const misspelt = `{"score": {"notes": [{"start": 0, "length": 1, "pitch": 60}]}}`
	assert.Contains(t, c.Call("validate_score", misspelt).Get("warnings.0"), `did you mean "duration"?`)
	assert.Contains(t, c.Fail("export_midi", misspelt).Get("warnings.0"), `did you mean "duration"?`)
}

func TestImportMIDIFollowsTheKitAndWarnsWithoutProblems(t *testing.T) {
	home := tooltest.Home(t)
	c := tooltest.New(t, home, taketools.Toolsets(home), nil)
	_, err := (&drums.Kit{Slot: 2, Roles: map[string]score.Pitch{"SH": 75, "CY": 68}}).Save(home.DevicePath("kits"))
	require.NoError(t, err)
	path := c.Call("export_midi", `{"score": {"drums": true, "meter": "7/8", "notes": [{"start": 4, "duration": 1, "pitch": 68}]}}`).Get("path")

	// With no map the slot is taken for a factory kit, whose key 68 is a cymbal.
	for slot, want := range map[int]score.Pitch{2: 75, 3: 64} {
		r := c.Call("import_midi", `{"path": %q, "kit_slot": %d}`, path, slot)
		song, err := home.Score(r.Get("score_id").(string))
		require.NoError(t, err)
		assert.Equal(t, want, song.Notes[0].Pitch)
		assert.Equal(t, []any{"7/8", 2.0}, []any{r.Get("meter"), r.Get("bars")})
		assert.NotEmpty(t, r.Get("warnings"))
		assert.Empty(t, r.Get("problems"))
	}
}

func TestStatusNamesAnUnknownKeyOfTheConfiguration(t *testing.T) {
	home := tooltest.Home(t)
	require.NoError(t, os.WriteFile(home.Path("config.json"), []byte(`{"midi_chanel": 3, "judge": "auto"}`), 0o600))
	c := tooltest.New(t, home, taketools.Toolsets(home), nil)
	assert.Equal(t, []any{`config.json: midi_chanel: is not known and has no effect; did you mean "midi_channel"?`}, c.Call("get_status", "").Get("notices"))
}
