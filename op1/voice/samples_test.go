package voice_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1/voice"
	"github.com/backline/backline/take"
)

func TestALineThatIsOutOfPhaseAndCutShortIsHeardWithAWarning(t *testing.T) {
	left, right := make([]float32, 8000), make([]float32, 8000)
	for i := range left {
		left[i] = float32(math.Sin(float64(i)/5) / 2)
		right[i] = -left[i]
	}
	pair, err := take.New(8000, left, right)
	require.NoError(t, err)
	var file bytes.Buffer
	require.NoError(t, pair.EncodeWAV(&file, take.PCM16))
	half, err := take.Decode(bytes.NewReader(file.Bytes()), int64(file.Len()/2))
	require.NoError(t, err)

	vocal, err := voice.Song{Lines: []voice.Line{{Audio: half}}}.Render(t.Context())
	require.NoError(t, err)
	levels, err := vocal.Speech.Levels()
	require.NoError(t, err)
	assert.Greater(t, levels.Peak, take.DB(-12))
	require.Len(t, vocal.Warnings, 1)
	assert.Contains(t, vocal.Warnings[0], "lines[0]: the file is cut short")
}
