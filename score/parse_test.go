package score_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/score"
)

const everyField = `{"tempo": 84, "swing": 0.3, "seed": 7, "humanize_ms": 4,
 "notes": [{"start": 0, "duration": 2, "pitch": "Eb3"},
           {"start": 2.5, "duration": 0.5, "pitch": 70, "velocity": 64}],
 "cc": [{"param": "fx2", "points": [[0, 10], [4, 100]]},
        {"param": "mixer_pan", "channel": 3, "step": true, "points": [[0, 30], [2, 98]]}],
 "bends": [{"points": [[2.5, -2000], [3, 0]]}],
 "sustain": [{"start": 0, "end": 3}], "length_beats": 4}`

func parse(t *testing.T, doc string) *score.Score {
	t.Helper()
	s, err := score.Parse([]byte(doc))
	require.NoError(t, err)
	return s
}

func marshal(t require.TestingT, s *score.Score) []byte {
	data, err := json.Marshal(s)
	require.NoError(t, err)
	return data
}

func problemPaths(t *testing.T, err error) []string {
	t.Helper()
	problems, ok := errors.AsType[score.Problems](err)
	require.True(t, ok, "%v", err)
	assert.True(t, strings.HasPrefix(err.Error(), "score: "), "%v", err)
	var paths []string
	for _, p := range problems {
		paths = append(paths, p.Path)
	}
	return paths
}

func TestParseReadsEveryField(t *testing.T) {
	assert.Equal(t, &score.Score{
		Tempo: 84, Swing: 0.3, Seed: new(int64(7)), HumanizeMS: 4, LengthBeats: 4,
		Notes: []score.Note{{Start: 0, Duration: 2, Pitch: 51}, {Start: 2.5, Duration: 0.5, Pitch: 70, Velocity: 64}},
		CC: []score.Lane{
			{Param: "fx2", Points: []score.Point{{0, 10}, {4, 100}}},
			{Param: "mixer_pan", Channel: 3, Step: true, Points: []score.Point{{0, 30}, {2, 98}}},
		},
		Bends:   []score.Bend{{Points: []score.Point{{2.5, -2000}, {3, 0}}}},
		Sustain: []score.Pedal{{Start: 0, End: 3}},
	}, parse(t, everyField))
}

func TestScoresAsPeopleTypeThemEqualTheCleanOne(t *testing.T) {
	quoted, err := json.Marshal(everyField)
	require.NoError(t, err)
	for name, doc := range map[string]string{
		"BOM and CRLF":       "\ufeff" + strings.ReplaceAll(everyField, "\n", "\r\n"),
		"capitals":           strings.NewReplacer("tempo", "Tempo", "notes", "NOTES", "Eb3", "EB3").Replace(everyField),
		"numbers as strings": strings.NewReplacer("84", `"84"`, "2.5", `"2,5"`, "70", `"70"`, "true", `"true"`).Replace(everyField),
		"a flat sign":        strings.Replace(everyField, "Eb3", "e♭3", 1),
		"inside a string":    string(quoted),
		"nulls and extras":   strings.Replace(everyField, "{", `{"title": "x", "tail_seconds": null, "format": 1,`, 1),
	} {
		assert.Equal(t, parse(t, everyField), parse(t, doc), name)
	}
}

func TestParseReportsEveryProblemOnceWithItsPlace(t *testing.T) {
	_, err := score.Parse([]byte(`{"tempo": 0, "swing": 2, "notes": [
		{"start": 0, "duration": 1, "pitch": "H4"}, {"start": -1, "duration": 0, "pitch": 60, "velocity": 0}, {"pitch": 60}, 7],
		"cc": [{"param": "fx22", "channel": 17, "points": [[0, 128], [1]]}],
		"bends": [{"points": [[0, 8192]]}], "sustain": [{"start": 2, "end": 1}]}`))
	assert.ElementsMatch(t, []string{
		"tempo", "swing", "notes[0].pitch", "notes[1].start", "notes[1].duration", "notes[1].velocity",
		"notes[2].start", "notes[2].duration", "notes[3]", "cc[0].param", "cc[0].channel", "cc[0].points[0][1]",
		"cc[0].points[1]", "bends[0].points[0][1]", "sustain[0].end",
	}, problemPaths(t, err))
	assert.ErrorContains(t, err, `notes[0].pitch: "H4" is not a pitch`)
	assert.ErrorContains(t, err, `did you mean "fx2"?`)
}

func TestAnotherKindOfDocumentIsNamed(t *testing.T) {
	for doc, want := range map[string]string{
		`{"patterns": {"A": {}}}`:      "drum grid",
		`{"nodes": {}}`:                "arrangement",
		`{"score": {"notes": []}}`:     "wrapped",
		`{"format": 2, "notes": []}`:   "newer",
		`[1, 2]`:                       "expected an object",
		`{"notes": [{"start": 0,}]}`:   "line 1",
		strings.Repeat(",", 3_000_000): "over the limit",
	} {
		_, err := score.Parse([]byte(doc))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyField))
	f.Add([]byte(`{"notes":{"start":"1,5","duration":1e-9,"pitch":"c-1"},"cc":{"param":62,"points":[[0,0],[1e3,127]]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := score.Parse(data)
		if err != nil {
			require.NotEmpty(t, problemPaths(t, err))
			return
		}
		s = s.WithDefaults()
		want, wantErr := s.Compile()
		got, gotErr := parse(t, string(marshal(t, s))).Compile()
		require.Equal(t, wantErr, gotErr)
		require.Equal(t, want, got, "a saved score plays the same")
	})
}

func TestAnUnknownFieldIsNamedWithWhatWasMeant(t *testing.T) {
	note := `{"start": 0, "duration": 1, "pitch": 60, "vel": 80}`
	s := parse(t, `{"bpm": 140, "title": "x", "patterns": {}, "notes": [`+strings.Repeat(note+",", 499)+note+`],
		"cc": [{"param": "fx1", "points": [], "stepp": true}]}`)
	require.Len(t, s.Warnings, 4)
	assert.Equal(t, `bpm: is not known and has no effect; did you mean "tempo"?`, s.Warnings[0].String())
	assert.Equal(t, "patterns", s.Warnings[1].Path)
	assert.Equal(t, `notes[0].vel: is not known and has no effect, here or in 499 more; did you mean "velocity"?`, s.Warnings[2].String())
	assert.Equal(t, `cc[0].stepp: is not known and has no effect; did you mean "step"?`, s.Warnings[3].String())
	assert.Empty(t, parse(t, everyField).Warnings)
}

func TestAFloodOfUnknownFieldsIsCounted(t *testing.T) {
	var doc strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&doc, `"field %d": 1,`, i)
	}
	warnings := parse(t, "{"+doc.String()+`"notes": []}`).Warnings
	require.Len(t, warnings, 21)
	assert.Contains(t, warnings[20].Message, "980 more")
}

func TestFaultyBarsAreRefused(t *testing.T) {
	for doc, want := range map[string]string{
		`{"meter": "7/9"}`:                     "meter",
		`{"meter": "6/8", "beats_per_bar": 6}`: "beats_per_bar",
		`{"pickup_beats": -1}`:                 "pickup_beats",
		`{"meter_changes": [{"beat": 8, "meter": "3/4"}, {"beat": 4, "meter": "2/4"}]}`: "meter_changes[1].beat",
		`{"tempo_ratios": [[0, 0]]}`: "tempo_ratios[0][1]",
	} {
		_, err := score.Parse([]byte(doc))
		assert.Equal(t, []string{want}, problemPaths(t, err), doc)
	}
}

func TestWhatIsNotJSONIsRefusedWithItsCause(t *testing.T) {
	for doc, want := range map[string]string{
		"```json\n{}\n```":        "code fence",
		"// mine\n{}":             "comment",
		`{"notes": [],  }`:        "comma before",
		`{"tempo": NaN}`:          "NaN",
		`{"tempo": -Infinity}`:    "Infinity",
		`{“tempo”: 90}`:           "straight double quotes",
		`{'tempo': 90}`:           "straight double quotes",
		`{"drums": True}`:         "lower case",
		`{"notes": [`:             "ends too soon",
		`{"tempo": 9 "swing": 0}`: "missing",
	} {
		_, err := score.Parse([]byte(doc))
		assert.ErrorContains(t, err, want, doc)
	}
}

func TestLettersLostToAnOldEncodingAreWarnedOf(t *testing.T) {
	assert.Contains(t, fmt.Sprint(parse(t, "{\"name\": \"Zo\xeb\"}").Warnings), "Latin-1")
	assert.Empty(t, parse(t, "\xff\xfe{\x00}\x00").Warnings, "UTF-16 loses nothing")
}
