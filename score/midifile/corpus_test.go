package midifile_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gitlab.com/gomidi/midi/v2/smf"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
)

// realFiles has the note counts and channels that the corpus lists.
var realFiles = []struct {
	name     string
	notes    int
	channels []int
}{
	{"type0-tempo-changes.mid", 16, []int{1}},
	{"type0-running-status.mid", 17, []int{1}},
	{"type1-mozart-k525.mid", 211, []int{1, 2, 3, 4, 5}},
	{"type1-drums-running-status.mid", 390, []int{10}},
	{"type1-sitar-jam.mid", 1185, []int{1, 2, 3, 4, 5, 6, 10}},
	{"type1-mine-all-mine.mid", 1288, []int{1, 2, 3, 4, 10}},
}

func readReal(t *testing.T, name string) *midifile.Piece {
	t.Helper()
	piece, err := midifile.ReadFile(testenv.Corpus(t, "midi", name), nil)
	require.NoError(t, err)
	return piece
}

func TestRealFilesImportWithTheirNoteCounts(t *testing.T) {
	for _, file := range realFiles {
		piece := readReal(t, file.name)
		var channels []int
		for _, p := range piece.Parts {
			channels = append(channels, p.Channel)
		}
		slices.Sort(channels)
		assert.Equal(t, file.notes, piece.Notes, file.name)
		assert.Equal(t, file.channels, slices.Compact(channels), file.name)
		t.Log(file.name, piece.Score.Tempo, piece.End, piece.Parts, piece.Warnings)
	}
	assert.InDelta(t, 16.291, readReal(t, "type1-mozart-k525.mid").End.Seconds(), 0.0005)
}

func TestRealNotesStartWhenAnotherReaderSaysTheyDo(t *testing.T) {
	for _, file := range realFiles {
		timeline, err := readReal(t, file.name).Score.Compile()
		require.NoError(t, err)
		other, err := smf.ReadFile(testenv.Corpus(t, "midi", file.name))
		require.NoError(t, err)
		for _, track := range other.Tracks {
			var tick int64
			for _, e := range track {
				tick += int64(e.Delta)
				var channel, key, velocity uint8
				if !e.Message.GetNoteStart(&channel, &key, &velocity) {
					continue
				}
				at := other.TimeAt(tick)
				found := slices.ContainsFunc(timeline.Notes, func(n score.TimedNote) bool {
					// Up to 3 ms, since strokes that close on one key are sent as one.
					return (channel == 9 || n.Pitch == score.Pitch(key)) && max(n.Start.Microseconds()-at, at-n.Start.Microseconds()) < 3000
				})
				require.True(t, found, "%s: key %d at %d µs", file.name, key, at)
			}
		}
	}
}

func TestRealFilesFitSixVoicesWholeAndKeepTheirOuterVoices(t *testing.T) {
	for _, file := range realFiles {
		original := readReal(t, file.name).Score
		fitted, changes, err := original.Fit(&score.FitOptions{Voices: 6, Low: 24, High: 108})
		require.NoError(t, err)
		t.Log(file.name, changes)
		timeline, err := fitted.Compile()
		require.NoError(t, err)
		voices, _ := timeline.Polyphony()
		assert.LessOrEqual(t, voices, 6, file.name)
		assert.InDelta(t, original.Beats(), fitted.Beats(), 1e-6, file.name)

		kept := map[string]bool{}
		for _, n := range fitted.Notes {
			kept[fmt.Sprint(n.Start, n.Pitch)] = true
		}
		pitched := slices.DeleteFunc(original.Notes, func(n score.Note) bool { return n.Drum })
		for _, n := range pitched {
			near := slices.DeleteFunc(slices.Clone(pitched), func(o score.Note) bool { return o.Start > n.Start+0.15 || o.End() <= n.Start })
			byPitch := func(a, b score.Note) int { return cmp.Compare(a.Pitch, b.Pitch) }
			if len(near) == 1 || n == slices.MaxFunc(near, byPitch) && n.Pitch <= 108 || n == slices.MinFunc(near, byPitch) && n.Pitch >= 24 {
				assert.True(t, kept[fmt.Sprint(n.Start, n.Pitch)], "%s: %+v", file.name, n)
			}
		}
	}
}

func TestRealFilesComeBackOnTheirOwnBeats(t *testing.T) {
	for _, file := range realFiles {
		original, err := os.ReadFile(testenv.Corpus(t, "midi", file.name))
		require.NoError(t, err)
		_, _, want := notation(t, original)
		_, _, got := notation(t, export(t, midifile.Track{Score: stored(t, load(t, original, nil).Score)}))
		for _, beat := range got {
			require.True(t, slices.ContainsFunc(want, func(b float64) bool { return math.Abs(b-beat) < 0.001 }), "%s: beat %g", file.name, beat)
		}
	}
}

func TestTheCorpusOfFaultsIsReadRight(t *testing.T) {
	read := func(name string) *midifile.Piece {
		piece, err := midifile.ReadFile(testenv.Corpus(t, "faults", name+".mid"), nil)
		require.NoError(t, err, name)
		return piece
	}
	assert.Equal(t, [][2]float64{{4, 1}, {8, 1}}, spans(read("off-before-on").Score)[1:])
	assert.Equal(t, [][2]float64{{4, 1}}, spans(read("one-off-for-two").Score)[2:])
	assert.Equal(t, [][2]float64{{0, 1}}, spans(read("allnotesoff").Score))
	for _, name := range []string{"gs-drums-ch11", "xg-drums-ch9"} {
		parts := read(name).Parts
		assert.Equal(t, []bool{true, false}, []bool{parts[0].Drums, parts[1].Drums}, name)
	}
	for _, name := range []string{"cc-value-128", "velocity-128", "clock-byte", "track-count-high", "last-byte-missing"} {
		assert.Len(t, read(name).Score.Notes, 3, name)
		assert.NotEmpty(t, read(name).Warnings, name)
	}
	pickup := read("pickup").Score
	assert.Equal(t, []float64{4, 1}, []float64{float64(pickup.BeatsPerBar), pickup.PickupBeats})
	for name, want := range map[string]string{"three-eight": "0: 3/8", "seven-eight": "0: 7/8"} {
		meters, _, _ := notation(t, export(t, midifile.Track{Score: read(name).Score}))
		assert.Equal(t, []string{want}, meters)
	}
	assert.InDelta(t, 8192, wheel(t, read("bend-range-12").Score)[0], 5)
	assert.Equal(t, "Flûte ©", read("latin1-name").Parts[0].Name)
}
