package session_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/progress"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/score"
	"github.com/backline/backline/session"
)

func selectSynth2(ctx context.Context, dev *op1.Device) error {
	return dev.Select(ctx, op1.Slot{Kind: op1.Synth, Number: 2})
}

// holdANote holds a note in real time, as a job would, and waits until it sounds.
func holdANote(t *testing.T, unit *session.OP1, jobID string) (ended <-chan error) {
	t.Helper()
	sounding, result := make(chan struct{}), make(chan error, 1)
	sounds := sync.OnceFunc(func() { close(sounding) })
	ctx := session.WithProgress(progress.WithJob(t.Context(), jobID), func(string, float64) { sounds() })
	go func() {
		result <- unit.Use(ctx, "op1_play", func(ctx context.Context, dev *op1.Device) error {
			_, err := dev.Play(ctx, &score.Score{Notes: []score.Note{{Duration: 500, Pitch: 60}}}, &op1.PlayOptions{NoRecording: true})
			return err
		})
	}()
	<-sounding
	return result
}

func TestASecondCallerIsToldWhoHoldsTheDeviceAndPanicFreesIt(t *testing.T) {
	t.Parallel()
	dir, sim := t.TempDir(), op1test.New(&op1test.Options{Speed: 1})
	first, second := openHome(t, dir), openHome(t, dir).OP1(sim)
	ended := holdANote(t, first.OP1(sim), "job-1")

	var busy *session.BusyError
	require.ErrorAs(t, second.Use(t.Context(), "other", selectSynth2), &busy)
	assert.Equal(t, "job-1", busy.JobID)
	assert.Equal(t, "op1_play", second.Holder(t.Context()).Holder)

	_, err := second.Panic(t.Context())
	require.NoError(t, err)
	require.ErrorIs(t, <-ended, context.Canceled)
	assert.Empty(t, sim.State().Held)
	assert.Nil(t, second.Holder(t.Context()))
	require.NoError(t, second.Use(t.Context(), "other", selectSynth2))
}

func TestAChangeOfModeElsewhereIsSeenOnTheNextCall(t *testing.T) {
	dir := t.TempDir()
	unit := openHome(t, dir).OP1(op1test.New(nil))
	for _, mode := range []session.Mode{session.Freeform, session.Guided, session.Freeform} {
		_, err := openHome(t, dir).UpdateConfig(t.Context(), func(c *session.Config) error {
			c.Mode, c.Constraints.NoSoundSelect = mode, true
			return nil
		})
		require.NoError(t, err)
		assert.Equal(t, mode == session.Guided, unit.Use(t.Context(), "select", selectSynth2) != nil, mode)
	}
	dev, err := openHome(t, dir).OP1(nil).Peek()
	require.NoError(t, err)
	assert.Equal(t, "synth 2", dev.Beliefs().Slot().String())
	assert.NoFileExists(t, openHome(t, dir).Path("device-state.json"), "a simulator's state is kept apart")
}

func TestOnlyTheProcessThatStartedTheTapeStopsItOnClosing(t *testing.T) {
	home, sim := openHome(t, t.TempDir()), op1test.New(nil)
	starter, other := home.OP1(sim), home.OP1(sim)
	require.NoError(t, starter.Use(t.Context(), "tape", func(ctx context.Context, dev *op1.Device) error { return dev.Tape(ctx, op1.TapePlay) }))
	require.NoError(t, other.Use(t.Context(), "select", selectSynth2))
	require.NoError(t, other.Close())
	assert.True(t, sim.State().Tape.Playing)
	require.NoError(t, starter.Close())
	assert.False(t, sim.State().Tape.Playing)
}

func TestPanicWorksInADamagedHome(t *testing.T) {
	home, sim := openHome(t, t.TempDir()), op1test.New(nil)
	put(t, home.Path("config.json"), "{")
	put(t, home.DevicePath("device-state.json"), "{")
	_, err := home.OP1(sim).Panic(t.Context())
	require.NoError(t, err)
	assert.NotEmpty(t, sim.Log())
}
