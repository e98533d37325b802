package midifile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gitlab.com/gomidi/midi/v2/smf"

	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
)

// stored returns a score as it comes back from its JSON.
func stored(t *testing.T, s *score.Score) *score.Score {
	t.Helper()
	data, err := json.Marshal(s)
	require.NoError(t, err)
	s, err = score.Parse(data)
	require.NoError(t, err)
	require.Empty(t, s.Warnings)
	return s
}

// notation lists the meters, tempos and note-ons of a file with their beats, as
// another reader finds them.
func notation(t *testing.T, data []byte) (meters, tempos []string, notes []float64) {
	t.Helper()
	file, err := smf.ReadFrom(bytes.NewReader(data))
	require.NoError(t, err)
	for _, track := range file.Tracks {
		var ticks float64
		for _, e := range track {
			ticks += float64(e.Delta)
			beat := ticks / float64(file.TimeFormat.(smf.MetricTicks))
			var count, unit uint8
			var bpm float64
			switch {
			case e.Message.GetMetaMeter(&count, &unit):
				meters = append(meters, fmt.Sprintf("%g: %d/%d", beat, count, unit))
			case e.Message.GetMetaTempo(&bpm):
				tempos = append(tempos, fmt.Sprintf("%g: %.2f", beat, bpm))
			case e.Message.GetNoteStart(nil, nil, nil):
				notes = append(notes, beat)
			}
		}
	}
	return meters, tempos, notes
}

func TestMetersAndPickUpsLastFromImportThroughBarsToExport(t *testing.T) {
	const beats = 9
	for name, tc := range map[string]struct {
		conductor string
		barStarts []float64
		meters    []string
	}{
		"three-eight":    {"00 FF580403031808", []float64{0, 1.5, 3, 4.5, 6, 7.5}, []string{"0: 3/8"}},
		"seven-eight":    {"00 FF580407031808", []float64{0, 3.5, 7}, []string{"0: 7/8"}},
		"six-eight":      {"00 FF580406031808", []float64{0, 3, 6}, []string{"0: 6/8"}},
		"cut time":       {"00 FF580402011808", []float64{0, 4, 8}, []string{"0: 2/2"}},
		"a pick-up":      {"00 FF580401021808 60 FF580404021808", []float64{1, 5}, []string{"0: 1/4", "1: 4/4"}},
		"an eighth's":    {"00 FF580403021808 30 FF580403021808", []float64{0.5, 3.5, 6.5}, []string{"0: 1/8", "0.5: 3/4"}},
		"a change":       {"00 FF580404021808 8300 FF580405031808", []float64{0, 4, 6.5}, []string{"0: 4/4", "4: 5/8"}},
		"a late first":   {"8300 FF580403021808", []float64{0, 4, 7}, []string{"0: 4/4", "4: 3/4"}},
		"one said twice": {"00 FF580403021808 8220 FF580403021808", []float64{0, 3, 6}, []string{"0: 3/4"}},
		// The first bar is at 120 BPM and the rest at 60, so it takes two of the score's beats.
		"a tempo change": {"00 FF580404021808 8300 FF51030F4240 00 FF580403021808", []float64{0, 2, 5}, []string{"0: 4/4", "4: 3/4"}},
	} {
		s := stored(t, load(t, smfOf(tc.conductor, strings.Repeat(oneNote, beats)), nil).Score)
		var starts []float64
		for bar := range s.Ruler().Bars(s.Beats()) {
			starts = append(starts, s.Ruler().BarStart(bar+1))
		}
		assert.Equal(t, tc.barStarts, starts, name)
		meters, _, notes := notation(t, export(t, midifile.Track{Score: s}))
		assert.Equal(t, tc.meters, meters, name)
		assert.Equal(t, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8}, notes, name)
	}
}

func TestTempoChangesComeBackOnExport(t *testing.T) {
	s := load(t, smfOf("60 FF5103 0F4240 8140 FF5103 0A2C2B", strings.Repeat(oneNote, 4)), nil).Score
	_, tempos, _ := notation(t, export(t, midifile.Track{Score: stored(t, s)}))
	assert.Equal(t, []string{"0: 120.00", "1: 60.00", "3: 90.00"}, tempos)
}

func TestNamesAndTheProgramLastFromImportToExport(t *testing.T) {
	// The program is in a track of its own.
	piece := load(t, smfOf("00 C049", "00 FF0304 4C656164 00 FF0405 466C757465"+oneNote), nil)
	want := midifile.Part{Track: 2, Channel: 1, Name: "Lead", Instrument: "Flute", Program: 74, Notes: 1, Low: 60, High: 60}
	assert.Equal(t, []midifile.Part{want}, piece.Parts)
	assert.Empty(t, piece.Warnings)
	assert.Equal(t, []midifile.Part{want}, load(t, export(t, midifile.Track{Score: stored(t, piece.Score)}), nil).Parts)
}

func TestEachChannelOfOneTrackHasItsOwnInstrument(t *testing.T) {
	piece := load(t, smfOf("00 FF200100 00 FF040141 00 FF200101 00 FF040142"+oneNote+"00 914064 60 4000"), nil)
	assert.Equal(t, []string{"A", "B"}, []string{piece.Parts[0].Instrument, piece.Parts[1].Instrument})
	assert.Equal(t, "A, B", piece.Score.Instrument)
}
