package midifile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
)

const range12 = "00 B06500 00 B06400 00 B0060C"

// wheel returns the bends that a score sends.
func wheel(t *testing.T, s *score.Score) (values []int) {
	t.Helper()
	timeline, err := s.Compile()
	require.NoError(t, err)
	for _, e := range timeline.Events {
		if e.Kind == score.PitchBend {
			values = append(values, e.Value)
		}
	}
	return values
}

func TestABendKeepsItsIntervalWhateverTheFilesRange(t *testing.T) {
	const sixteenth = "00 903C64 30 E00044 30 803C00" // of the wheel's travel, which is 512
	for setUp, want := range map[string]int{
		"":                              512,
		range12:                         6 * 512,
		"00 B06500 00 B06400 00 B00601": 256,
		"00 B06500 00 B06400 00 B00602 00 B02632":           640, // 2.5 semitones
		"00 B06500 00 B06401 00 B0060C":                     512, // fine tuning
		"00 B06500 00 B06400 00 B06301 00 B06208 00 B0060C": 512, // a parameter of the maker's
	} {
		s := load(t, smfOf(setUp+sixteenth), nil).Score
		assert.Equal(t, []int{want}, wheel(t, s), setUp)
		assert.Zero(t, s.BendRange, setUp)
	}
}

func TestABendWiderThanTheSoundsStopsThereButIsNotLost(t *testing.T) {
	data := smfOf(range12 + "00 903C64 30 E00044 18 E00000 18 803C00") // up 0.75, and down 12
	piece := load(t, data, nil)
	assert.Equal(t, []int{3072, -8192}, wheel(t, piece.Score))
	assert.Contains(t, warnings(piece), "reach 12 semitones")
	for _, file := range [][]byte{data, export(t, midifile.Track{Score: stored(t, piece.Score)})} {
		whole := load(t, file, &midifile.Options{BendRange: 12})
		assert.Equal(t, []int{512, -8192}, wheel(t, whole.Score))
		assert.Empty(t, whole.Warnings)
	}
}

func TestOnePartsBendDoesNotDetuneTheOthers(t *testing.T) {
	const bent = "00 903C64 30 E00060 18 E00040 18 803C00"
	data := smfOf(bent+bent, "00 914064 60 814000") // the second part plays under the first note only
	piece := load(t, data, nil)
	assert.Equal(t, []score.Bend{{Points: []score.Point{{Beat: 1.5, Value: 4096}}}, {Points: []score.Point{{Beat: 1.75}}}}, piece.Score.Bends)
	assert.Contains(t, warnings(piece), "bend the other parts")
	assert.Len(t, load(t, data, &midifile.Options{Tracks: []int{1}}).Score.Bends, 4)
}

func TestAResetCentresTheWheelAndLiftsThePedal(t *testing.T) {
	s := load(t, smfOf("00 B0407F 00 E00060"+oneNote+"00 B07900"+oneNote), nil).Score
	assert.Equal(t, []int{4096, 0}, wheel(t, s))
	assert.Equal(t, []score.Pedal{{Start: 0, End: 1}}, s.Sustain)
}
