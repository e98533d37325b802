package midifile_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gitlab.com/gomidi/midi/v2/smf"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
)

func export(t *testing.T, tracks ...midifile.Track) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, midifile.Export(&file, tracks...))
	return file.Bytes()
}

func TestExportWritesWhatWouldBePlayed(t *testing.T) {
	data := export(t, midifile.Track{Name: "lead", Score: &score.Score{
		Tempo: 90, Swing: 1, LengthBeats: 4,
		Notes:   []score.Note{{Start: 0.5, Duration: 0.5, Pitch: 60}},
		CC:      []score.Lane{{Param: "mixer_pan", Channel: 3, Points: []score.Point{{Beat: 0, Value: 30}}}},
		Bends:   []score.Bend{{Points: []score.Point{{Beat: 2, Value: -8192}}}},
		Sustain: []score.Pedal{{Start: 0, End: 3}},
	}})
	file, err := smf.ReadFrom(bytes.NewReader(data))
	require.NoError(t, err)
	var got []string
	tick := 0
	for _, e := range file.Tracks[1] {
		tick += int(e.Delta)
		got = append(got, fmt.Sprintf("%d %X", tick, e.Message.Bytes()))
	}
	assert.Equal(t, []string{
		"0 FF03046C656164", "0 B20A1E", "0 B0407F", "720 903C60", "960 803C00", "1920 E00000", "2880 B04000", "3840 FF2F00",
	}, got)
	assert.InDelta(t, 90, file.TempoChanges()[0].BPM, 0.001)
}

func TestEveryKeyOfAKitComesBackFromAFile(t *testing.T) {
	beat := &score.Score{Tempo: 97.5, BeatsPerBar: 7, Drums: true}
	for key := drums.LowKey; key <= drums.HighKey; key++ {
		beat.Notes = append(beat.Notes, score.Note{Start: float64(key), Duration: 0.125, Pitch: key, Velocity: int(key)})
	}
	piece := load(t, export(t, midifile.Track{Score: beat}), nil)
	for i := range piece.Score.Notes {
		piece.Score.Notes[i].GMDrum = 0
	}
	assert.Equal(t, beat, piece.Score)
	assert.Equal(t, score.Pitch(35), piece.Parts[0].Low, "in the file they are General MIDI drums")
}

func TestABandComesBackWithItsDrumsApart(t *testing.T) {
	first := load(t, band, nil)
	assert.Equal(t, first.Score.Notes, load(t, export(t, midifile.Track{Score: first.Score}), nil).Score.Notes)
}

func TestPitchedTracksAvoidTheDrumChannelAndKeepTheirOwnTempo(t *testing.T) {
	tracks := make([]midifile.Track, 11)
	for i := range tracks {
		tracks[i].Score = &score.Score{Tempo: float64(60 + 6*i), Notes: []score.Note{{Duration: 1, Pitch: score.Pitch(60 + i)}}}
	}
	piece := load(t, export(t, tracks...), nil)
	assert.Equal(t, []int{9, 11}, []int{piece.Parts[8].Channel, piece.Parts[9].Channel})
	assert.InDelta(t, 0.5, piece.Score.Notes[10].Duration, 0)
}

func TestAFaultyScoreExportsNothing(t *testing.T) {
	var file bytes.Buffer
	require.ErrorContains(t, midifile.Export(&file, midifile.Track{Score: &score.Score{Tempo: -1}}), "tempo")
	require.Error(t, midifile.Export(&file))
	assert.Zero(t, file.Len())
}

func TestANumberedControllerRampsWhateverItIsOnTheOP1(t *testing.T) {
	values := func(param string, from, to float64) (sent []uint8) {
		lane := score.Lane{Param: param, Points: []score.Point{{Beat: 0, Value: from}, {Beat: 4, Value: to}}}
		file, err := smf.ReadFrom(bytes.NewReader(export(t, midifile.Track{Score: &score.Score{CC: []score.Lane{lane}}})))
		require.NoError(t, err)
		for _, e := range file.Tracks[1] {
			var value uint8
			if e.Message.GetControlChange(nil, nil, &value) {
				sent = append(sent, value)
			}
		}
		return sent
	}
	for _, param := range []string{"9", "62", "63", "64", "79", "82", "88", "93", "CC 93", "102", "105", "fx2"} {
		assert.Equal(t, []uint8{10, 11, 12, 13, 14}, values(param, 10, 14), param)
	}
	for _, param := range []string{"randomize", "mode", "123"} {
		assert.Equal(t, []uint8{10, 14}, values(param, 10, 14), param)
	}
	assert.Equal(t, []uint8{127, 127}, values("83", 127, 127), "a trigger fires at each point, and only there")
}

func TestImportedDrumsAreExportedAsTheyCame(t *testing.T) {
	// A tambourine and a floor tom, on a kit that has neither.
	piece := load(t, smfOf("00 993664 00 2964"), &midifile.Options{Kit: drums.FactoryKit()})
	again := load(t, export(t, midifile.Track{Score: stored(t, piece.Score)}), nil).Parts[0]
	assert.Equal(t, []score.Pitch{41, 54}, []score.Pitch{again.Low, again.High})
}

func TestANameIsExportedTheSameHoweverItWasTyped(t *testing.T) {
	named := func(name string) []byte { return export(t, midifile.Track{Score: &score.Score{Name: name}}) }
	assert.Equal(t, named("Zo\u00eb vox"), named(" Zoe\u0308\u00a0vox\x00\n"))
}
