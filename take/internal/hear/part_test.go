package hear

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/score"
)

func TestThePedalHoldsNotesUntilItLiftsOrTheyAreStruckAgain(t *testing.T) {
	s := score.Score{Tempo: 60, Sustain: []score.Pedal{{Start: 1, End: 4}}, Notes: []score.Note{
		{Start: 3, Duration: 2, Pitch: 62},
		{Start: 0, Duration: 0.5, Pitch: 60},
		{Start: 0.5, Duration: 1, Pitch: 62},
		{Start: 2, Duration: 0.5, Pitch: 64},
		{Start: 2, Duration: 0.5, Pitch: 64},
	}}
	timeline, err := s.Compile()
	require.NoError(t, err)
	part := NewPart(timeline)
	assert.Equal(t, []Note{{60, 96, 0, 0.5}, {62, 96, 0.5, 3}, {64, 96, 2, 4}, {62, 96, 3, 5}}, part.Notes)
	assert.Equal(t, []int{3, 0, 1, 2, 2}, part.Stroke)
}
