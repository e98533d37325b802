package listen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/take"
)

func TestSilenceIsNotSent(t *testing.T) {
	m := newMock(t, replying(200, "{}"))
	d, err := m.listener(t, Gemini).Describe(t.Context(), tone(t, 2, 1e-5), nil)
	require.NoError(t, err)
	assert.False(t, d.Sent)
	assert.False(t, d.Usable)
	assert.InDelta(t, -100, float64(d.Levels.Peak), 0.01)
	assert.Empty(t, m.received())
}

func TestEveryLimitIsReportedAtOnceAndNothingIsSent(t *testing.T) {
	m := newMock(t, replying(200, "{}"))
	_, err := m.listener(t, Local).Describe(t.Context(), tone(t, 31, 0.5), &Request{strings.Repeat("é", 1501), 10})
	for _, problem := range []string{"lasts 31s", "1501 characters", "10 tokens"} {
		assert.ErrorContains(t, err, problem)
	}
	assert.Empty(t, m.received())
	assert.NoError(t, Check(tone(t, 30, 0.5), &Request{Question: strings.Repeat("é", 1500)}))
}

func TestATakeOverFullScaleIsNotDistortedOnTheWay(t *testing.T) {
	m := newMock(t, replying(200, "{}"))
	_, err := m.listener(t, Local).Describe(t.Context(), tone(t, 1, 4), nil)
	require.NoError(t, err)
	_, sent := splitAudio(t, m.received()[0].body)
	levels, err := sent.Levels()
	require.NoError(t, err)
	assert.InDelta(t, 3.01, float64(levels.Peak-levels.RMS), 0.05, "a sine's crest factor")
}

func TestChannelsInOppositePhaseAreNotTakenForSilence(t *testing.T) {
	left, err := tone(t, 1, 0.5).Mono().Samples()
	require.NoError(t, err)
	right := make([]float32, len(left))
	for i, v := range left {
		right[i] = -v
	}
	audio, err := take.New(len(left), left, right)
	require.NoError(t, err)
	d, err := newMock(t, replying(200, "{}")).listener(t, Local).Describe(t.Context(), audio, nil)
	require.NoError(t, err)
	assert.True(t, d.Sent)
}
