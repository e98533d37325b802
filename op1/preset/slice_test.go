package preset_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1/preset"
)

// worstSlice returns the largest distance, in ms, of a slice's start from its onset.
func worstSlice(t *testing.T, draft *preset.Draft, onsets []float64) (worst float64) {
	for i, at := range onsets[:min(len(onsets), 24)] {
		first, _ := draft.Slice(i)
		worst = max(worst, 1000*math.Abs(float64(first)/44100-at))
	}
	assert.Equal(t, len(onsets) > 24, strings.Contains(strings.Join(draft.Notes, ""), "left over"))
	return worst
}

func TestALoopIsSlicedAtItsOnsetsWithAWordOnThoseLeftOver(t *testing.T) {
	var onsets []float64
	for i := range 27 {
		onsets = append(onsets, 0.1+0.15*float64(i)+0.02*float64(i%3))
	}
	loop := render(4.5, 48000, func(t float64) (x float64) {
		i, _ := slices.BinarySearch(onsets, t)
		if i > 0 {
			t -= onsets[i-1]
			x = math.Exp(-60*t) * math.Sin(2*math.Pi*float64(300+50*i)*t) / 2
		}
		return x
	})
	draft, err := preset.SliceKit(t.Context(), "x", loop, nil)
	require.NoError(t, err)
	assert.Less(t, worstSlice(t, draft, onsets), 10.0)
	assert.Contains(t, draft.Notes[0], "the 3 left over")
	_, last := draft.Slice(23)
	assert.InDelta(t, onsets[24], float64(last)/44100, 0.01, "the last slice ends before the first onset left over")
}
