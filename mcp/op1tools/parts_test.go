package op1tools_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/score"
)

const fourHits = `{"pattern": {"tempo": 160, "patterns": {"A": {"kick": [1, 9], "snare": [5, 13]}}} %s}`

func TestPlayDrumsSwitchesToTheKitThatIsLoaded(t *testing.T) {
	c, sim, home, _ := tapeRig(t)
	require.NoError(t, sim.Update(func(s *op1test.State) { s.DrumSlot = 5 }))
	r := c.Call("op1_play_drums", fourHits, "")
	assert.Equal(t, op1.Slot{Kind: op1.Drum, Number: 5}, new(sim.State()).Slot())
	assert.EqualValues(t, 4, r.Get("analysis.hits_heard"))
	assert.Equal(t, false, r.Get("on_tape"))
	stored, err := home.Take(r.Get("take_id").(string))
	require.NoError(t, err)
	assert.Contains(t, string(stored.Pattern), "x.......x.......")

	sent := len(sim.Log())
	assert.Equal(t, false, c.Fail("op1_play_drums", `{"pattern": {"patterns": {"A": {"kick": "x.."}}}}`).Get("played"))
	assert.Len(t, sim.Log(), sent)
}

func TestDrumsGoToTapeInTheSameStepsAsAScore(t *testing.T) {
	c, _, _, arm := tapeRig(t)
	const toTape = `, "to_tape": true, "track": 3`
	assert.NotEmpty(t, c.Call("op1_play_drums", fourHits, toTape).Get("needs_hands"))
	arm(3)
	done := c.Call("op1_play_drums", fourHits, toTape)
	assert.Equal(t, []any{true, true}, []any{done.Get("recorded"), done.Get("on_tape")})
}

const lowPart = `{"part": "bass", "arrangement": {"tempo": 160, "nodes": {"a": {"type": "section", "bars": 1},
	"bass": {"type": "part", "sound": {"kind": "synth", "slot": 1}, "track": 4, "tail_seconds": 0.3, "clips": {"a": {"score":
		{"humanize_ms": 5, "length_beats": 4, "notes": [{"start": 1, "duration": 1, "pitch": 23}, {"start": 2, "duration": 1, "pitch": 35}]}}}}}} %s}`

func TestAPartIsMovedIntoRangeAndRecordedOnItsOwnTrack(t *testing.T) {
	c, _, home, arm := tapeRig(t)
	assert.Contains(t, c.Fail("op1_play_arrangement_part", lowPart, `, "auto_transpose": false`).Text, "outside the unit's range")

	assert.EqualValues(t, 4, c.Call("op1_play_arrangement_part", lowPart, `, "to_tape": true`).Get("track"))
	arm(4)
	done := c.Call("op1_play_arrangement_part", lowPart, `, "to_tape": true`)
	assert.Equal(t, true, done.Get("recorded"), "a humanized clip is the same part at the second call")
	assert.EqualValues(t, 12, done.Get("guard.transposed_semitones"))
	stored, err := home.Take(done.Get("take_id").(string))
	require.NoError(t, err)
	assert.Equal(t, "bass", stored.Part)
	assert.EqualValues(t, 35, stored.Score.Notes[0].Pitch)
}

func TestEveryToolThatPlaysMusicNamesAnUnknownField(t *testing.T) {
	c, _, _, arm := tapeRig(t)
	const song = `{"score": {"bpm": 140, "tail_seconds": 0.2, "notes": [{"start": 0, "duration": 0.5, "pitch": 60}]} %s}`
	assert.Contains(t, c.Call("op1_play", song, "").Text, "bpm: is not known")
	assert.Contains(t, c.Call("op1_play", song, `, "record": false`).Text, "bpm: is not known")
	assert.Contains(t, c.Call("op1_play_drums", strings.Replace(fourHits, "tempo", "bpm", 1), "").Text, "bpm: is not known")
	assert.Contains(t, c.Call("op1_play_arrangement_part", strings.Replace(lowPart, `"bars"`, `"length"`, 1), `, "record": false`).Text, "nodes.a.length: is not known")

	asked := c.Call("op1_record_to_tape", song, `, "track": 2`)
	require.NotEmpty(t, asked.Get("needs_hands"))
	assert.Contains(t, asked.Text, "bpm: is not known", "before the take is on the tape")
	arm(2)
	assert.Contains(t, c.Call("op1_record_to_tape", song, `, "track": 2`).Text, "bpm: is not known")
}

func TestImportedDrumsFollowTheMapOfTheKitThatPlaysThem(t *testing.T) {
	c, _, home, _ := tapeRig(t)
	_, err := (&drums.Kit{Slot: 2, Roles: map[string]score.Pitch{"SH": 71}}).Save(home.DevicePath("kits"))
	require.NoError(t, err)
	const maracas = 70
	id, err := home.SaveScore("shaker", &score.Score{Drums: true, Notes: []score.Note{{Duration: 0.25, Pitch: 68, GMDrum: maracas}}})
	require.NoError(t, err)
	for slot, want := range map[string]score.Pitch{"drum 2": 71, "drum 1": 64} {
		stored, err := home.Take(c.Call("op1_play", `{"score": %q, "slot": %q}`, id, slot).Get("take_id").(string))
		require.NoError(t, err)
		assert.Equal(t, want, stored.Score.Notes[0].Pitch, slot)
	}
}
