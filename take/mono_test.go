package take

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADownmixAveragesChannelsUnlessTheyCancel(t *testing.T) {
	left := []float32{0.25, -0.25, 0.25, -0.25}
	for name, c := range map[string]struct {
		right, want []float32
		warnings    int
	}{
		"in phase":     {[]float32{0.75, -0.75, 0.75, -0.75}, []float32{0.5, -0.5, 0.5, -0.5}, 0},
		"unrelated":    {[]float32{0.25, 0.25, -0.25, -0.25}, []float32{0.25, 0, 0, -0.25}, 0},
		"on one side":  {make([]float32, 4), []float32{0.125, -0.125, 0.125, -0.125}, 0},
		"out of phase": {[]float32{-0.5, 0.5, -0.5, 0.5}, []float32{-0.5, 0.5, -0.5, 0.5}, 1},
	} {
		pair, err := New(8000, left, c.right)
		require.NoError(t, err)
		mono, err := pair.Downmix(t.Context())
		require.NoError(t, err)
		assert.Equal(t, c.want, samplesOf(t, mono), name)
		assert.Len(t, mono.Warnings(), c.warnings, name)
	}
}
