package midifile_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
)

const (
	end     = " 00 FF2F00"
	oneNote = "00 903C64 60 803C00" // middle C for a beat, at 96 ticks a beat
)

func unhex(s string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

func chunk(name, body string) []byte {
	data := unhex(body)
	return append(binary.BigEndian.AppendUint32([]byte(name), uint32(len(data))), data...)
}

// smfOf makes a format 1 file of 96 ticks a beat from tracks in hexadecimal.
func smfOf(tracks ...string) []byte {
	data := chunk("MThd", "0001 00"+hex.EncodeToString([]byte{byte(len(tracks))})+" 0060")
	for _, t := range tracks {
		data = append(data, chunk("MTrk", t+end)...)
	}
	return data
}

func load(t *testing.T, data []byte, opts *midifile.Options) *midifile.Piece {
	t.Helper()
	piece, err := midifile.Import(data, opts)
	require.NoError(t, err)
	return piece
}

func warnings(p *midifile.Piece) string { return strings.Join(p.Warnings, "\n") }

func TestEveryLegalShapeOfFileGivesTheSameNote(t *testing.T) {
	header := chunk("MThd", "0001 0001 0060")
	for name, data := range map[string][]byte{
		"plain":                     smfOf(oneNote),
		"running status past meta":  smfOf("00 903C64 00 FF0100 60 3C00"),
		"system exclusive":          smfOf("00 F0037E09F7 " + oneNote),
		"no end marker":             slices.Concat(header, chunk("MTrk", oneNote)),
		"an unknown chunk":          slices.Concat(header, chunk("XFIH", "0102"), chunk("MTrk", oneNote+end)),
		"padding inside and around": slices.Concat(smfOf(""), []byte{0, 0, 0}, chunk("MTrk", oneNote+end+"0000"), []byte{0x1A}),
		"a length past the end":     slices.Concat(header, []byte("MTrk"), unhex("FFFFFFFF"+oneNote+end)),
		"wrapped as rmi":            slices.Concat([]byte("RIFF\x00\x00\x00\x00RMIDdata\x00\x00\x00\x00"), smfOf(oneNote)),
		"wrapped in MacBinary":      slices.Concat(make([]byte, 128), smfOf(oneNote)),
		"a length too short":        slices.Concat(header, []byte("MTrk"), unhex("00000005"+oneNote+end)),
		"SMPTE, 24 frames of 8":     slices.Concat(chunk("MThd", "0000 0001 E808"), chunk("MTrk", oneNote+end)),
	} {
		piece := load(t, data, nil)
		assert.Equal(t, &score.Score{Tempo: 120, Notes: []score.Note{{Duration: 1, Pitch: 60, Velocity: 100}}}, piece.Score, name)
		assert.Equal(t, 500*time.Millisecond, piece.End, name)
		assert.Empty(t, piece.Warnings, name)
	}
}

func TestTempoChangesAreWrittenIntoTheTimes(t *testing.T) {
	// A beat at 120 BPM, then two at 60.
	piece := load(t, smfOf("00 FF5804 03021808 60 FF5103 0F4240", oneNote+oneNote+oneNote), nil)
	assert.Equal(t, &score.Score{Tempo: 60, BeatsPerBar: 3, SendClock: new(false), TempoRatios: []score.Point{{Beat: 0, Value: 2}, {Beat: 0.5, Value: 1}}, Notes: []score.Note{
		{Start: 0, Duration: 0.5, Pitch: 60, Velocity: 100},
		{Start: 0.5, Duration: 1, Pitch: 60, Velocity: 100},
		{Start: 1.5, Duration: 1, Pitch: 60, Velocity: 100},
	}}, piece.Score)
	assert.Equal(t, 2500*time.Millisecond, piece.End)
	assert.Contains(t, warnings(piece), "2 tempos")
}

func TestATempoComesBackRoundAndInRange(t *testing.T) {
	for micros, want := range map[string][2]float64{"0A2C2B": {90, 1}, "0186A0": {300, 0.5}, "5B8D80": {20, 2}} {
		s := load(t, smfOf("00 FF5103"+micros+oneNote), nil).Score
		assert.Equal(t, want, [2]float64{s.Tempo, s.Notes[0].Duration}, micros)
	}
}

func TestPedalAndBendsAreKeptAndOtherControllersListed(t *testing.T) {
	controls := "00 B00764 00 B0407F 30 E00060 00 B04070 18 E00040 18 B04000 00 B1407F"
	piece := load(t, smfOf(controls, oneNote, "00 914064 60 814000"), &midifile.Options{Channels: []int{1}})
	assert.Equal(t, []score.Pedal{{Start: 0, End: 1}}, piece.Score.Sustain)
	assert.Empty(t, piece.Score.CC)
	assert.Contains(t, warnings(piece), "CC 7 volume (1)")

	timeline, err := piece.Score.Compile()
	require.NoError(t, err)
	var bends [][2]int
	for _, e := range timeline.Events {
		if e.Kind == score.PitchBend {
			bends = append(bends, [2]int{int(e.At.Milliseconds()), e.Value})
		}
	}
	assert.Equal(t, [][2]int{{250, 4096}, {375, 0}}, bends, "the wheel jumps, as in the file")
}

func TestUnisonsAreCountedAndThenMerged(t *testing.T) {
	piece := load(t, smfOf(oneNote, "00 913C7F 30 813C00"), nil)
	assert.Equal(t, 2, piece.Notes)
	assert.Equal(t, []score.Note{{Duration: 1, Pitch: 60, Velocity: 127}}, piece.Score.Notes)
}

func TestNotesWithoutLengthOrNoteOffSurvive(t *testing.T) {
	piece := load(t, smfOf("00 903C64 00 3C00 00 3E64 60 FF0100"), nil)
	assert.Positive(t, piece.Score.Notes[0].Duration)
	assert.InDelta(t, 1, piece.Score.Notes[1].Duration, 0)
	assert.Contains(t, warnings(piece), "no note-off")
}

func TestFormat2PlaysItsTracksInTurn(t *testing.T) {
	data := smfOf(oneNote, oneNote)
	data[9] = 2
	assert.Equal(t, time.Second, load(t, data, nil).End)
	assert.Equal(t, time.Second/2, load(t, data, &midifile.Options{Tracks: []int{2}}).End)
}

// band has a kick and a closed hat on channel 10, and a C4 on a track named Bass.
var band = smfOf("00 992464 00 2A50 18 2400 00 2A00", "00 FF0304 42617373 00 C021"+oneNote)

func TestGeneralMIDIDrumsBecomeKitKeys(t *testing.T) {
	kit := &drums.Kit{Roles: map[string]score.Pitch{"CH": 62}}
	for want, kit := range map[score.Pitch]*drums.Kit{60: nil, 62: kit} {
		s := load(t, band, &midifile.Options{Tracks: []int{1}, Kit: kit}).Score
		assert.True(t, s.Drums)
		assert.Equal(t, []score.Note{{Duration: 0.25, Pitch: 53, Velocity: 100, GMDrum: 36}, {Duration: 0.25, Pitch: want, Velocity: 80, GMDrum: 42}}, s.Notes)
	}
}

func TestABandKeepsBothKindsUntilItIsFitted(t *testing.T) {
	piece := load(t, band, nil)
	assert.Equal(t, []midifile.Part{
		{Track: 1, Channel: 10, Drums: true, Notes: 2, Low: 36, High: 42},
		{Track: 2, Channel: 1, Name: "Bass", Program: 34, Notes: 1, Low: 60, High: 60},
	}, piece.Parts)
	assert.Len(t, piece.Score.Notes, 3, "a hat on key 60 is no unison with middle C")
	assert.Contains(t, warnings(piece), "2 of the notes are drum hits")
	for onKit, want := range map[bool]int{false: 1, true: 2} {
		fitted, _, err := piece.Score.Fit(&score.FitOptions{Drums: onKit})
		require.NoError(t, err)
		assert.Len(t, fitted.Notes, want)
	}
}

func TestChoosingNoPartNamesThoseThereAre(t *testing.T) {
	_, err := midifile.Import(band, &midifile.Options{Tracks: []int{0}})
	require.ErrorIs(t, err, midifile.ErrNoNotes)
	assert.ErrorContains(t, err, `track 2 on channel 1 "Bass"`)
	assert.Contains(t, warnings(load(t, band, &midifile.Options{Channels: []int{1, 5}})), "channel 5")
}

func TestAFileWithNothingToPlayIsRefusedWithThePlace(t *testing.T) {
	whole := smfOf(oneNote, oneNote)
	for want, data := range map[string][]byte{
		"not a MIDI file":                          []byte("secret=hunter2, and more of it"),
		"counts 2 tracks, but the file holds 0":    whole[:14],
		"track 1, byte 29: the track is cut short": smfOf("00 FF01 FFFFFF7F"),
		"a tempo is 0":                             smfOf("00 FF5103 000000"),
		"no status byte":                           smfOf("00 3C64"),
		"time division is 0":                       slices.Concat(chunk("MThd", "0000 0001 0000"), chunk("MTrk", oneNote)),
		"hours":                                    smfOf("FFFFFF7F 903C64"),
		"1024 tracks":                              slices.Concat(whole, bytes.Repeat(chunk("MTrk", end), 1024)),
		"over the limit":                           make([]byte, midifile.MaxBytes+1),
	} {
		_, err := midifile.Import(data, nil)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := midifile.Import(smfOf("00 3C64", "", "00 F4"), nil)
	problems, _ := errors.AsType[score.Problems](err)
	assert.Len(t, problems, 2, "one for each damaged track")
}

func FuzzImport(f *testing.F) {
	f.Add(band)
	f.Add(smfOf("00 FF5804 03021808 60 FF5103 0F4240", "00 B0407F 30 E00060"+oneNote))
	f.Fuzz(func(t *testing.T, data []byte) {
		if piece, err := midifile.Import(data, nil); err == nil {
			require.NoError(t, midifile.Export(new(bytes.Buffer), midifile.Track{Score: piece.Score}), "what imports compiles")
		}
	})
}
