package arrange_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/arrange"
)

const padAndBeat = `{"tempo": 92,
 "nodes": {
   "verse": {"type": "section", "bars": 4},
   "lift":  {"type": "section", "bars": 2},
   "pad":   {"type": "part", "sound": {"kind": "synth", "slot": 4}, "track": 1, "feel": {"humanize_ms": 5},
             "clips": {"verse": {"chords": [{"notes": ["G3", "Bb3", "D4"]},
                                            {"notes": ["F3", "A3", "C4"], "rhythm": "X..x"}]},
                       "lift": {"as": "verse", "transpose": 5}}},
   "beat":  {"type": "part", "sound": {"kind": "drum", "slot": 2}, "track": 2,
             "clips": {"verse": {"pattern": {"patterns": {"P": {"BD": [1, 11], "SN": [5, 13]}}}},
                       "lift": {"rest": true}}},
   "open":  {"type": "automation", "part": "pad", "param": "engine3", "sections": {"lift": [[0, 30], [8, 120]]}}},
 "order": ["verse", "lift", "verse"]}`

func compile(t *testing.T, doc string) *arrange.Piece {
	t.Helper()
	a, err := arrange.Parse([]byte(doc))
	require.NoError(t, err)
	piece, err := a.Compile()
	require.NoError(t, err)
	return piece
}

// song has a section a of one bar, a section b of two, and a part p. More nodes,
// and then more keys for the top level, may follow.
func song(clips string, more ...string) string {
	more = append(more, "", "")
	return fmt.Sprintf(`{"nodes": {"a": {"type": "section", "bars": 1}, "b": {"type": "section", "bars": 2},
		"p": {"type": "part", "clips": {%s}} %s} %s}`, clips, more[0], more[1])
}

func notesOf(t *testing.T, clips string) []score.Note {
	t.Helper()
	return compile(t, song(clips)).Parts[0].Score.Notes
}

func starts(notes []score.Note) (beats []float64) {
	for _, n := range notes {
		beats = append(beats, n.Start)
	}
	return beats
}

func TestEveryPartIsOneScoreAsLongAsThePiece(t *testing.T) {
	piece := compile(t, padAndBeat)
	assert.Equal(t, []arrange.Span{{"verse", 1, 0, 4}, {"lift", 5, 16, 2}, {"verse", 7, 24, 4}}, piece.Timeline)
	assert.Equal(t, 10, piece.Bars)
	assert.InDelta(t, 40*60/92.0, piece.Length.Seconds(), 1e-6)

	pad, err := piece.Part("Pad")
	require.NoError(t, err)
	notes := pad.Score.Notes
	require.Len(t, notes, 5*9)
	assert.Equal(t, score.Note{Start: 0, Duration: 3.95, Pitch: 55, Velocity: 84}, notes[0])
	assert.Equal(t, score.Note{Start: 4, Duration: 0.9, Pitch: 53, Velocity: 100}, notes[3])
	assert.Equal(t, score.Note{Start: 7, Duration: 0.9, Pitch: 53, Velocity: 84}, notes[6])
	assert.Equal(t, score.Note{Start: 16, Duration: 3.95, Pitch: 60, Velocity: 84}, notes[18])
	assert.Equal(t, arrange.CompiledPart{Name: "pad", Sound: arrange.Sound{Kind: "synth", Slot: 4}, Track: 1, Sections: []string{"verse", "lift", "verse"}, Score: &score.Score{
		Tempo: 92, BeatsPerBar: 4, HumanizeMS: 5, LengthBeats: 40, SendClock: new(true), Notes: notes,
		CC: []score.Lane{{Param: "engine3", Points: []score.Point{{Beat: 16, Value: 30}, {Beat: 24, Value: 120}}}},
	}}, pad)

	beat := piece.Parts[1].Score
	require.Len(t, beat.Notes, 8*4)
	assert.Equal(t, []float64{14.5, 15, 24, 25}, starts(beat.Notes[14:18]))
	assert.True(t, beat.Drums)
	assert.InDelta(t, 40, beat.Beats(), 0)

	_, err = piece.Part("bead")
	assert.ErrorContains(t, err, `did you mean "beat"?`)
}

func TestThePathIsTheOrderElseTheEdgesElseAsWritten(t *testing.T) {
	for top, want := range map[string]string{
		``: "ab",
		`, "order": ["b", "B"], "edges": [["a", "b"]]`:                "bb",
		`, "order": [], "edges": [["b", "a"]]`:                        "ba",
		`, "edges": [["a", "b"], ["b", "a"]], "start": "b"`:           "bab",
		`, "edges": [["a", "a"], ["a", "a"], ["a", "b"], ["b", "a"]]`: "aaba",
		`, "edges": [["a", "b"], ["a", "a"]]`:                         "ab",
	} {
		var got string
		for _, span := range compile(t, song("", "", top)).Timeline {
			got += span.Section
		}
		assert.Equal(t, want, got, top)
	}
}

func TestAShortClipRepeatsWholeTimes(t *testing.T) {
	const three = `"chords": [{"notes": [60], "beats": 3}]`
	piece := compile(t, song(`"b": {`+three+`}`))
	assert.Equal(t, []float64{4, 7}, starts(piece.Parts[0].Score.Notes))
	assert.Equal(t, []score.Problem{{Path: "nodes.p.clips.b", Message: "is 3 beats long, so the last 2 of its section's 8 stay empty"}}, piece.Parts[0].Warnings)

	assert.Equal(t, []float64{4}, starts(notesOf(t, `"b": {"loop": false, `+three+`}`)))
	assert.Equal(t, []float64{0, 4}, starts(notesOf(t, `"a": {"loop": false, `+three+`}, "b": {"as": "a", "loop": true}`)), "as takes its source's loop")
	assert.Len(t, notesOf(t, `"a": {"chords": [{"notes": [60], "beats": 0.3333333333}]}`), 12)
}

func TestAScoreClipIsAsLongAsItSaysOrAsItsLastEvent(t *testing.T) {
	const note = `"tempo": 200, "notes": [{"start": 0, "duration": 1, "pitch": 60}]`
	assert.Equal(t, []float64{0, 1, 2, 3}, starts(notesOf(t, `"a": {"score": {`+note+`}}`)))
	assert.Equal(t, []float64{0, 2}, starts(notesOf(t, `"a": {"score": {"length_beats": 2, `+note+`}}`)))
}

func TestAClipTakesItsFirstForm(t *testing.T) {
	const chords, grid = `"chords": [{"notes": [70]}]`, `"pattern": {"patterns": {"P": {"BD": [1]}}}`
	assert.Empty(t, notesOf(t, `"a": {`+chords+`, "rest": true}`))
	assert.Equal(t, score.Pitch(53), notesOf(t, `"a": {`+chords+`, `+grid+`}`)[0].Pitch)
	assert.Equal(t, score.Pitch(70), notesOf(t, `"a": {"score": 1, `+chords+`}`)[0].Pitch)
	assert.Equal(t, score.Pitch(70), notesOf(t, `"a": {"as": "b", `+grid+`}, "b": {`+chords+`}`)[0].Pitch)
}

func chain(links int) string {
	clips := `"a": {"as": "1", "transpose": 1}`
	for i := 1; i < links; i++ {
		clips += fmt.Sprintf(`, "%d": {"as": "%d", "transpose": 1}`, i, i+1)
	}
	return clips + fmt.Sprintf(`, "%d": {"chords": [{"notes": [60]}]}`, links)
}

func TestTranspositionsAddUpAlongAChain(t *testing.T) {
	assert.Equal(t, score.Pitch(65), notesOf(t, chain(5))[0].Pitch)
}

func TestChordsAreSymbolsOrPitches(t *testing.T) {
	want := notesOf(t, `"a": {"chords": [{"notes": ["G3", "B3", "D4", "F4"]}]}`)
	for _, chord := range []string{`{"chord": "G7"}`, `"G7"`, `{"chord": [55, 59, 62, 65]}`, `{"chord": "G3 B3 D4 F4"}`, `{"notes": "G3, B3, D4, F4"}`} {
		assert.Equal(t, want, notesOf(t, `"a": {"chords": [`+chord+`]}`), chord)
	}
	assert.Equal(t, []score.Note{
		{Start: 3.75, Duration: 0.1, Pitch: 60, Velocity: 127}, {Start: 3.875, Duration: 0.1, Pitch: 60, Velocity: 120},
	}, notesOf(t, `"a": {"chords": [{"notes": [], "beats": 3.75}, {"notes": [60], "beats": 0.25, "velocity": 120, "rhythm": "X. | x."}]}`))
}

func TestAClipKeepsItsLanesBendsPedalAndSwing(t *testing.T) {
	s := compile(t, song(`"b": {"score": {"swing": 0.4, "length_beats": 4, "notes": [{"start": 0.5, "duration": 0.5, "pitch": 60}],
		"cc": [{"param": "fx1", "points": [[1, 9]]}], "bends": [{"points": [[0, 0], [1, 900]]}], "sustain": [{"start": 0, "end": 2}]}}`)).Parts[0].Score
	assert.Equal(t, []float64{4.6, 8.6}, starts(s.Notes))
	assert.Equal(t, []score.Pedal{{Start: 4, End: 6}, {Start: 8, End: 10}}, s.Sustain)
	assert.Equal(t, []score.Point{{Beat: 9, Value: 9}}, s.CC[1].Points)
	assert.Equal(t, []score.Bend{
		{Points: []score.Point{{Beat: 4}, {Beat: 5, Value: 900}}}, {Points: []score.Point{{Beat: 8}}},
		{Points: []score.Point{{Beat: 8}, {Beat: 9, Value: 900}}}, {Points: []score.Point{{Beat: 12}}},
	}, s.Bends, "the wheel is centred after each pass")
}

func TestAHumanizedClipVariesEachPassAndStillSwingsWithItsPart(t *testing.T) {
	a := arrange.Arrangement{Sections: []arrange.Section{{Name: "a", Bars: 64}}, Parts: []arrange.Part{{
		Feel:  arrange.Feel{Swing: 1, Seed: new(int64(3))},
		Clips: map[string]arrange.Clip{"a": {Score: &score.Score{HumanizeMS: 6, Notes: []score.Note{{Start: 0.5, Duration: 0.5, Pitch: 60}}}}},
	}}}
	piece, err := a.Compile()
	require.NoError(t, err)
	timeline, err := piece.Parts[0].Score.Compile()
	require.NoError(t, err)
	var sumSquares float64
	for i, n := range timeline.Notes {
		off := (n.Start - timeline.Time(float64(i)+0.75)).Seconds() * 1000
		sumSquares += off * off
	}
	assert.InDelta(t, 6*6, sumSquares/256, 12)
	again, err := a.Compile()
	require.NoError(t, err)
	assert.Equal(t, piece, again)
}

func TestAGridTakesTheArrangementsMeterAndItsSlotsKit(t *testing.T) {
	a := arrange.Arrangement{Kits: map[int]*drums.Kit{2: {Keys: map[score.Pitch]drums.Key{71: {Label: "vinyl pop"}}}}}
	require.NoError(t, a.UnmarshalJSON([]byte(`{"beats_per_bar": 3, "nodes": {"a": {"type": "section", "bars": 2}, "p": {"type": "part",
		"sound": "Drum 2", "clips": {"a": {"pattern": {"steps_per_bar": 6, "swing": 1, "patterns": {"P": {"vinyl pop": [2]}}}}}}}}`)))
	piece, err := a.Compile()
	require.NoError(t, err)
	assert.Equal(t, []float64{0.75, 3.75}, starts(piece.Parts[0].Score.Notes))
	assert.Equal(t, score.Pitch(71), piece.Parts[0].Score.Notes[0].Pitch)
}

func TestAutomationIsOneLaneThroughEveryPlayingOfItsSections(t *testing.T) {
	piece := compile(t, song(`"a": {"chords": ["C"]}, "c": {"rest": true}`,
		`, "m": {"type": "automation", "part": "p", "param": "fx1", "sections": {"a": [[1, 5]], "z": []}}`, `, "order": ["a", "b", "a"]`))
	assert.Equal(t, []score.Lane{{Param: "fx1", Points: []score.Point{{Beat: 1, Value: 5}, {Beat: 13, Value: 5}}}}, piece.Parts[0].Score.CC)
	require.Len(t, piece.Parts[0].Warnings, 2, "a misspelt section is not passed over in silence")
	assert.Equal(t, []string{"nodes.p.clips.c", "nodes.m.sections.z"}, []string{piece.Parts[0].Warnings[0].Path, piece.Parts[0].Warnings[1].Path})
}

func TestAFaultyGraphIsRefusedWithItsNode(t *testing.T) {
	var sections, edges strings.Builder
	for i := range 256 {
		fmt.Fprintf(&sections, `, "s%d": {"type": "section"}`, i)
		fmt.Fprintf(&edges, `["s%d", "s%d"], `, i, (i+1)%256)
	}
	const automation = `, "m": {"type": "automation", `
	for doc, want := range map[string]string{
		`{}`:                                     "nodes: is required",
		`{"nodes": {"a": {"type": "section"}}}`:  "nodes: there are 0 parts",
		`{"nodes": {"p": {"type": "part"}}}`:     "nodes: there is no section",
		song("", `, "x": {"type": "sektion"}`):   `nodes.x.type: "sektion" is not a choice; did you mean "section"?`,
		song("", `, "a": {"type": "section"}`):   "nodes.a: two nodes have this name",
		song("", "", `, "tempo": 1`):             "tempo: 1 is out of range",
		song("", "", `, "order": ["a", "p"]`):    `order[1]: there is no section "p"`,
		song("", "", `, "edges": [["a", "zz"]]`): `edges: there is no section "zz"`,
		song("", sections.String(), `, "edges": [`+edges.String()+`["a", "b"]]`):           "edges: they lead through more than 256",
		song("", `, "c": {"type": "section", "bars": 1e9}`):                                "nodes.c.bars:",
		song("", `, "c": {"type": "section", "bars": 4096}`):                               "order: the piece is over the limit",
		song("", `, "q": {"type": "part", "sound": {"slot": 9}}`):                          "nodes.q.sound.slot: 9 is out of range",
		song("", `, "q": {"type": "part", "feel": {"swing": 2}}`):                          "nodes.q.feel.swing: 2 is out of range",
		song("", automation+`"part": "q", "param": "fx1"}`):                                `nodes.m.part: there is no part "q"`,
		song("", automation+`"part": "p", "param": "wah"}`):                                "nodes.m.param:",
		song("", automation+`"part": "p", "param": "fx1", "sections": {"a": [[0, 200]]}}`): "nodes.m.sections.a[0][1]: 200 is out of range",
		song(`"a": {}`):                                                "nodes.p.clips.a: is empty",
		song(`"a": {"chords": ["C", "F"]}`):                            "nodes.p.clips.a: is 8 beats long, and its section only 4",
		song(`"a": {"as": "b"}`):                                       `nodes.p.clips.a.as: there is no clip "b"`,
		song(`"a": {"as": "a"}`):                                       "nodes.p.clips.a.as: the chain a > a",
		song(chain(6)):                                                 "within 5 steps",
		song(`"a": {"chords": ["Hm"]}`):                                `nodes.p.clips.a.chords[0].chord: "Hm" is not a chord symbol`,
		song(`"a": {"chords": [{"notes": ["H3"]}]}`):                   "nodes.p.clips.a.chords[0].notes[0]:",
		song(`"a": {"chords": [{"beats": 0}]}`):                        "nodes.p.clips.a.chords[0].beats:",
		song(`"a": {"chords": ["C"], "transpose": 90}`):                "nodes.p.clips.a.transpose: moves C3 to 138",
		song(`"a": {"pattern": {"patterns": {"P": {"BD": [0]}}}}`):     "nodes.p.clips.a.pattern.patterns.P.BD: step 0",
		song(`"a": {"score": {"notes": [{"start": 0, "pitch": 60}]}}`): "nodes.p.clips.a.score.notes[0].duration: is required",
		song(`"a": {"chords": [{"chord": "C", "beats": 1e-300}]}`):     "over the limit of 250000 notes",
	} {
		_, err := arrange.Parse([]byte(doc))
		assert.ErrorContains(t, err, want)
		problems, _ := errors.AsType[score.Problems](err)
		assert.Len(t, problems, 1, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(padAndBeat))
	f.Add([]byte(song(chain(2)+`, "b": {"score": {"swing": 1, "bends": [{"points": [[1, 5]]}]}}`, "", `, "edges": [["a", "b"], ["b", "a"]]`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := arrange.Parse(data); err != nil {
			return
		}
		for _, part := range compile(t, string(data)).Parts {
			require.NoError(t, part.Score.Validate())
		}
	})
}
