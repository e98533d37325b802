package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/session"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

// onStage cables the synth into some sockets, on a virtual clock, while the band plays on.
func onStage(t *testing.T, answers string, sockets []int, test func(*testing.T, *check, *xr18test.Mixer)) {
	if testing.Short() {
		t.Skip("many frames of meters")
	}
	synctest.Test(t, func(t *testing.T) {
		home, err := session.Open(t.TempDir(), &session.Options{Simulated: true})
		require.NoError(t, err)
		sim := xr18test.New(nil)
		defer sim.Close()
		mixer, err := sim.Client(nil)
		require.NoError(t, err)
		defer mixer.Close()
		synth := home.OP1(plug(op1test.New(&op1test.Options{Speed: 1}), sim, sockets...))
		defer synth.Close()
		test(t, &check{
			options: options{Name: "Synth", Tempo: 120, Note: "1/8."},
			synth:   synth, mixer: mixer, answers: bufio.NewScanner(strings.NewReader(answers)), out: io.Discard,
		}, sim)
	})
}

func TestTheSynthIsFoundNamedLevelledAndGivenItsDelay(t *testing.T) {
	onStage(t, "y\nyes\n", []int{14}, func(t *testing.T, c *check, sim *xr18test.Mixer) {
		require.NoError(t, sim.Set("/ch/16/config/insrc", "In14"))
		require.NoError(t, sim.Set("/ch/14/config/insrc", "In16"))
		require.NoError(t, sim.Set("/headamp/14/gain", "-12"))
		require.NoError(t, c.run(t.Context()))
		assert.Equal(t, "Synth", sim.Get("/ch/16/config/name").String())
		assert.InDelta(t, 375, sim.Get("/fx/3/par/01").Number(), 0.01)

		time.Sleep(5 * time.Second)
		var again *xr18.Meters
		require.NoError(t, c.whilePlaying(t.Context(), func(ctx context.Context) (err error) {
			again, err = c.mixer.Meters(ctx, xr18.InputMeters, c.length)
			return err
		}))
		assert.InDelta(t, -12, float64(again.Peak(13)), 3)
	})
}

func TestASoundCheckAsksNothing(t *testing.T) {
	onStage(t, "", []int{15, 16}, func(t *testing.T, c *check, sim *xr18test.Mixer) {
		require.NoError(t, sim.Set("/headamp/15/gain", "-12"))
		require.NoError(t, c.run(t.Context()))
		assert.Equal(t, "Synth R", sim.Get("/ch/16/config/name").String())
		assert.Equal(t, "375 ms", sim.Get("/fx/3/par/01").String())
		assert.Positive(t, sim.Get("/headamp/15/gain").Number())
	})
}

func TestOnlyAYesMakesAGuardedMove(t *testing.T) {
	onStage(t, "n\nyes\n", nil, func(t *testing.T, c *check, sim *xr18test.Mixer) {
		for _, want := range []string{"OFF", "ON"} {
			require.NoError(t, c.change(t.Context(), "", xr18.Set("ch15", "phantom", true)))
			assert.Equal(t, want, sim.Get("/headamp/15/phantom").String())
		}
	})
}

func TestNothingChangesWhenTheSynthIsNotFoundForSure(t *testing.T) {
	for want, sockets := range map[string][]int{"check its volume": nil, "ch14, ch16 all got louder": {14, 16}} {
		onStage(t, "", sockets, func(t *testing.T, c *check, sim *xr18test.Mixer) {
			require.NoError(t, sim.Set("/headamp/14/gain", "6"))
			before := sim.Board()
			assert.ErrorContains(t, c.run(t.Context()), want)
			assert.Empty(t, before.Diff(sim.Board()))
		})
	}
}

func TestTheCommandRunsOnTheSimulators(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := options{Sim: true, Name: "OP-1", Tempo: 96, Note: "1/8.", Home: t.TempDir()}
		var out strings.Builder
		require.NoError(t, run(t.Context(), opts, nil, &out))
		assert.Contains(t, out.String(), "It arrives on ch15 and ch16")
		assert.Contains(t, out.String(), "-> 469 ms")

		opts.Note = "crotchet"
		assert.ErrorContains(t, run(t.Context(), opts, nil, io.Discard), "not a note value")
	})
}
