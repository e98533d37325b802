package take_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/taketest"
)

func TestChannelsInOppositePhaseAreHeardAsIfTheyAgreed(t *testing.T) {
	// One brief note in a long silence, which a few probes would miss.
	song := &score.Score{Tempo: 60, TailSeconds: new(19.0), Notes: []score.Note{{Start: 1.03, Duration: 0.1, Pitch: 69}}}
	timeline, err := song.Compile()
	require.NoError(t, err)
	left, err := taketest.Render(timeline, nil).Mono().Samples()
	require.NoError(t, err)
	type findings struct {
		onsets  []time.Duration
		heard   int
		picture []byte
	}
	find := func(gain float32) (f findings) {
		right := make([]float32, len(left))
		for i, v := range left {
			right[i] = gain * v
		}
		audio, err := take.New(taketest.Rate, left, right)
		require.NoError(t, err)
		f.onsets, err = audio.Onsets(t.Context())
		require.NoError(t, err)
		report, err := take.Verify(t.Context(), audio, timeline, &take.VerifyOptions{Beat0: new(time.Duration)})
		require.NoError(t, err)
		var picture bytes.Buffer
		require.NoError(t, take.Spectrogram(t.Context(), &picture, audio, nil))
		f.heard, f.picture = report.NotesHeard, picture.Bytes()
		return f
	}
	agreeing, opposed := find(1), find(-1)
	assert.Equal(t, 1, opposed.heard)
	assert.NotEmpty(t, opposed.onsets)
	assert.Equal(t, agreeing.onsets, opposed.onsets)
	assert.True(t, bytes.Equal(agreeing.picture, opposed.picture))
}
