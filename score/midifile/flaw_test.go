package midifile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/score"
)

const threeNotes = oneNote + " 00 904064 60 804000 00 904364 60 804300"

// spans returns the start and length of each middle C.
func spans(s *score.Score) (list [][2]float64) {
	for _, n := range s.Notes {
		if n.Pitch == 60 {
			list = append(list, [2]float64{n.Start, n.Duration})
		}
	}
	return list
}

func TestAFlawedFileIsReadAsAPlayerPlaysItWithAWarning(t *testing.T) {
	whole := smfOf(threeNotes)
	miscounted := slices.Clone(whole)
	miscounted[11] = 3
	for name, tc := range map[string]struct {
		data []byte
		want string
	}{
		"a controller's value of 128": {smfOf("00 B00780" + threeNotes), "over 127"},
		"a velocity of 200":           {smfOf(strings.Replace(threeNotes, "3C64", "3CC8", 1)), "over 127"},
		"a key of 128":                {smfOf("00 908064" + threeNotes), "over 127"},
		"a clock":                     {smfOf("00 F8 00 FE" + threeNotes), "system message"},
		"a song position":             {smfOf("00 F20102 00 F305" + threeNotes), "(2 times)"},
		"too many tracks counted":     {miscounted, "counts 3 tracks"},
		"the last byte missing":       {whole[:len(whole)-1], "cut short"},
		"the end marker missing":      {whole[:len(whole)-4], "cut short"},
		"a tempo of 0":                {smfOf("00 FF5103000000" + threeNotes), "tempo is 0"},
		"a meter of 0/4":              {smfOf("00 FF580400021808" + threeNotes), "time signature"},
		"another track damaged":       {smfOf("00 3C64", threeNotes), "track 1, byte 24"},
	} {
		piece := load(t, tc.data, nil)
		require.Len(t, piece.Score.Notes, 3, name)
		assert.InDelta(t, 3, piece.Score.Beats(), 0, name)
		assert.Contains(t, warnings(piece), tc.want, name)
		assert.NoError(t, piece.Score.Validate(), name)
	}
}

func TestAFileCutAnywhereKeepsTheNotesBeforeTheCut(t *testing.T) {
	const firstEvent, bytesPerNote = 22, 8
	whole := smfOf(threeNotes)
	for size := firstEvent + 4; size < len(whole); size++ {
		piece := load(t, whole[:size], nil)
		assert.Len(t, piece.Score.Notes, min(3, (size-firstEvent+4)/bytesPerNote), size)
		assert.Contains(t, warnings(piece), "cut short", size)
	}
}

func TestALengthThatSwallowsTheNextTrackLosesNoNotes(t *testing.T) {
	data := smfOf(oneNote, "00 904064 60 804000")
	data[21] += 20
	assert.Len(t, load(t, data, nil).Score.Notes, 2)
}

func TestAnUnmatchedNoteChangesNoLaterOne(t *testing.T) {
	const on, off = " 903C64 ", " 803C00 "
	const later = on + "60" + off + "8220" + on + "60" + off // a beat, three of rest, and a beat
	const legato = on + "60" + on + "0C" + off + "54" + on + "0C" + off + "54" + off
	for name, tc := range map[string]struct {
		track string
		want  [][2]float64
	}{
		"off before on":        {"00" + off + "00" + on + "8300" + later, [][2]float64{{0, 1.0 / 64}, {4, 1}, {8, 1}}},
		"one off for two":      {"00" + on + "30" + on + "30" + off + "8220" + later, [][2]float64{{0, 0.5}, {0.5, 0.5}, {4, 1}, {8, 1}}},
		"no off":               {"00" + on + "8300" + later, [][2]float64{{0, 4}, {4, 1}, {8, 1}}},
		"its off at the end":   {"00" + on + "8300" + later + "8300" + off, [][2]float64{{0, 4}, {4, 1}, {8, 1}}},
		"two offs for one":     {"00" + on + "60" + off + "60" + off + "8140" + later, [][2]float64{{0, 1}, {4, 1}, {8, 1}}},
		"an off to be safe":    {"00" + off + "00" + on + "60" + off + "8220" + later, [][2]float64{{0, 1}, {4, 1}, {8, 1}}},
		"all notes off":        {"00" + on + "60 B07B00 8220" + later, [][2]float64{{0, 1}, {4, 1}, {8, 1}}},
		"all sound off":        {"00" + on + "60 B07800 8220" + later, [][2]float64{{0, 1}, {4, 1}, {8, 1}}},
		"on another channel":   {"00" + on + "30 B17B00 30" + off, [][2]float64{{0, 1}}},
		"on sorted before off": {"00" + on + "60" + on + "00" + off + "60" + off, [][2]float64{{0, 1}, {1, 1}}},
		"a plain overlap":      {"00" + on + "60" + on + "60" + off + "60" + off, [][2]float64{{0, 2}, {1, 2}}},
		"legato":               {"00" + legato, [][2]float64{{0, 1.125}, {1, 1.125}, {2, 1}}},
		"legato after no off":  {"00" + on + "8300" + legato, [][2]float64{{0, 4}, {4, 1.125}, {5, 1.125}, {6, 1}}},
	} {
		assert.Equal(t, tc.want, spans(load(t, smfOf(tc.track), nil).Score), name)
	}
}

func TestDrumsAreFoundOnWhicheverChannelTheFileGivesThem(t *testing.T) {
	const gsReset, xgReset = "00 F00A4110421240007F0041F7", "00 F00843104C00007E00F7"
	for name, tc := range map[string]struct {
		setUp, channel string
		drums          bool
	}{
		"GS part 11":             {"00 F00A41104212401A15020FF7", "A", true},
		"GS part 3":              {"00 F00A4110421240131501 17F7", "2", true},
		"GS part 10 made melody": {"00 F00A4110421240101500 1BF7", "9", false},
		"XG drum bank":           {xgReset + "00 B8007F 00 C800", "8", true},
		"XG bank with no reset":  {"00 B8007F 00 C800", "8", true},
		"XG part mode":           {"00 F00843104C08010702F7", "1", true},
		"GM2 rhythm bank":        {"00 BA0078 00 CA00", "A", true},
		"GS's bank 127":          {gsReset + "00 B8007F 00 C800", "8", false},
		"bank 0 on channel 10":   {"00 B90000 00 C900", "9", true},
	} {
		piece := load(t, smfOf(tc.setUp, "00 9"+tc.channel+"2464 60 2400"), nil)
		assert.Equal(t, tc.drums, piece.Parts[0].Drums, name)
		assert.Equal(t, map[bool]score.Pitch{true: 53, false: 36}[tc.drums], piece.Score.Notes[0].Pitch, name)
	}
}

func TestANameReadsTheSameInLatin1AndUTF8(t *testing.T) {
	old := load(t, smfOf("00 FF0304 436166E9"+oneNote), nil)
	assert.Equal(t, "Café", old.Parts[0].Name)
	assert.Contains(t, warnings(old), "Windows-1252")
	modern := load(t, smfOf("00 FF0305 436166C3A9"+oneNote), nil)
	assert.Equal(t, "Café", modern.Parts[0].Name)
	assert.Empty(t, modern.Warnings)
}
