package arrange_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/score"
	"github.com/backline/backline/score/arrange"
)

func pieceOf(t *testing.T, doc string) *arrange.Piece {
	t.Helper()
	a, err := arrange.Parse([]byte(doc))
	require.NoError(t, err)
	piece, err := a.Compile()
	require.NoError(t, err)
	return piece
}

func TestWhateverAnArrangementSaysInVainIsWarnedOf(t *testing.T) {
	piece := pieceOf(t, `{"bpm": 140, "title": "x", "order": ["a", "b", "c"], "edges": [["a", "b"]], "nodes": {
		"a": {"type": "section", "length": 8}, "b": {"type": "section", "comment": "x"}, "c": {"type": "section"},
		"keys": {"type": "part", "track": 2, "sound": {"kind": "synth", "slt": 2}, "feel": {"swng": 0.3}, "clips": {
			"a": {"chords": [{"chord": "C", "duration": 2, "rhythm": "x-x-"}], "transpos": 2},
			"b": {"score": {"tempo": 60, "notes": [{"start": 0, "duration": 4, "pitch": 60, "vel": 3}]}},
			"c": {"as": "a", "chords": ["G"]}}},
		"beat": {"type": "part", "track": 2, "clips": {"a": {"pattern": {"swng": 1, "patterns": {"P": {"kick": [1]}}}}}},
		"lead": {"type": "part", "track": 5, "clips": {"a": {"chords": ["C"]}}},
		"open": {"type": "automation", "part": "keys", "param": "fx1", "section": {}}}}`)
	warned := map[string]string{}
	for _, list := range [][]score.Problem{piece.Warnings, piece.Parts[0].Warnings, piece.Parts[1].Warnings, piece.Parts[2].Warnings} {
		for _, w := range list {
			warned[w.Path] = w.Message
		}
	}
	want := map[string]string{
		"bpm": `"tempo"?`, "edges": `"order"`, "nodes.a.length": `"bars"?`, "nodes.open.section": `"sections"?`,
		"nodes.keys.sound.slt": `"slot"?`, "nodes.keys.feel.swng": `"swing"?`, "nodes.keys.clips.a.transpos": `"transpose"?`,
		"nodes.keys.clips.a.chords[0].duration": `"beats"?`, "nodes.keys.clips.a.chords[0].rhythm": "takes no time",
		"nodes.keys.clips.b.score.notes[0].vel": `"velocity"?`, "nodes.keys.clips.b.score.tempo": "100 BPM",
		"nodes.keys.clips.c.chords": `"as"`, "nodes.beat.clips.a.pattern.swng": `"swing"?`,
		"nodes.beat.track": `"keys" and "beat" are both on track 2`, "nodes.lead.track": "no track 5",
	}
	assert.Len(t, warned, len(want))
	for path, words := range want {
		assert.Contains(t, warned[path], words, path)
	}
}

func TestAClipOfNoStatedLengthLoopsInStepWithTheBar(t *testing.T) {
	for lastEnd, period := range map[float64]float64{0.5: 0.5, 0.9: 1, 1.75: 2, 3: 4, 3.5: 4, 4: 4, 6.5: 8} {
		piece := pieceOf(t, fmt.Sprintf(`{"nodes": {"a": {"type": "section"},
			"bass": {"type": "part", "clips": {"a": {"score": {"notes": [{"start": 0, "duration": %g, "pitch": 40}]}}}}}}`, lastEnd))
		assert.InDelta(t, period, piece.Parts[0].Score.Notes[1].Start, 0, "ending at %g", lastEnd)
		assert.Empty(t, piece.Parts[0].Warnings)
	}
}

func TestDrumsAreNeverMovedByOctaves(t *testing.T) {
	beat := &score.Score{Drums: true, Notes: []score.Note{{Duration: 1, Pitch: 68}, {Duration: 1, Pitch: 80}}}
	moved, semitones := arrange.KitRange().Move(beat)
	assert.Zero(t, semitones)
	assert.Equal(t, beat.Notes, moved.Notes)
}

func TestAClipsOwnBarLinesAreWarnedOf(t *testing.T) {
	for fields, want := range map[string][]string{
		`"meter": "3/4", "pickup_beats": 1`:                                  {"meter", "pickup_beats"},
		`"beats_per_bar": 3, "meter_changes": [{"beat": 3, "meter": "7/8"}]`: {"beats_per_bar", "meter_changes"},
		`"meter": "4/4"`: nil,
	} {
		piece := pieceOf(t, fmt.Sprintf(`{"nodes": {"a": {"type": "section"},
			"b": {"type": "part", "clips": {"a": {"score": {%s, "notes": [{"start": 0, "duration": 4, "pitch": 40}]}}}}}}`, fields))
		require.Len(t, piece.Parts[0].Warnings, len(want), fields)
		for i, field := range want {
			assert.Equal(t, "nodes.b.clips.a.score."+field, piece.Parts[0].Warnings[i].Path)
		}
	}
}
