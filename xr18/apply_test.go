package xr18_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/param"
	"github.com/backline/backline/xr18/xr18test"
)

const bassFader = "/ch/06/mix/fader"

func TestALostWriteIsSentAgain(t *testing.T) {
	withBand(t, func(r rig) {
		r.lose(bassFader, 3)
		result := r.do(xr18.SetFader("bass", -9))
		assert.Equal(r, new(true), result.Changes[0].Landed)
		assert.True(r, result.Simulated)
		assert.Equal(r, "-9 dB", r.shows(bassFader))
	})
}

func TestCutsLandBeforeRaisesAndUnmutesComeLast(t *testing.T) {
	withBand(t, func(r rig) {
		r.set("/ch/07/mix/on", "0", "/ch/02/mix/01/tap", "POST")
		r.do(xr18.Unmute("guitar"), xr18.RaiseFader("guitar", 2), sendTap("snare", "bus1", "PRE"), xr18.Set("kick", "pan", 10),
			sendTap("kick", "bus1", "POST"), xr18.RaiseFader("bass", -3), xr18.Set("guitar", "comp.on", true))
		assert.Equal(r, []string{
			"/ch/01/mix/01/tap", bassFader, "/ch/07/dyn/on", "/ch/01/mix/pan", "/ch/02/mix/01/tap", "/ch/07/mix/fader", "/ch/07/mix/on",
		}, r.written())
	})
}

func TestPhantomPowerIsSwitchedOnlyOnceAMuteHasLanded(t *testing.T) {
	withBand(t, func(r rig) {
		r.lose("/ch/03/mix/on", 2)
		r.force(xr18.Set("hi-hat", "phantom", false), xr18.Mute("hi-hat"))
		assert.Equal(r, []string{"/ch/03/mix/on", "/headamp/03/phantom"}, r.written())
	})
}

func TestIfACutDoesNotLandTheRaisesAreNotSent(t *testing.T) {
	withBand(t, func(r rig) {
		r.lose(bassFader, 100)
		result, err := r.client.Apply(r.Context(), r.plan(xr18.RaiseFader("guitar", 3), xr18.RaiseFader("bass", -3)))
		require.ErrorIs(r, err, xr18.ErrNotLanded)
		assert.Equal(r, new(false), result.Changes[0].Landed)
		assert.Contains(r, result.Changes[0].Note, "old value")
		assert.Equal(r, new(false), result.Changes[1].Landed)
		assert.Contains(r, result.Changes[1].Note, "not sent, because ch6")
		assert.Empty(r, r.written())
		_, err = r.client.PlanUndo(r.Context(), 1)
		assert.ErrorIs(r, err, xr18.ErrNothingToUndo)
	})
}

func TestSomebodyElsesValueIsNotOverwrittenByAResend(t *testing.T) {
	withBand(t, func(r rig) {
		plan := r.plan(xr18.SetFader("bass", -9))
		r.sim.SetFaults(xr18test.Faults{Drop: func(m xr18test.Message) bool {
			if m.Address == bassFader {
				go func() { _ = r.sim.Set(bassFader, "-20") }()
			}
			return m.Address == bassFader
		}})
		result, err := r.client.Apply(r.Context(), plan)
		require.ErrorIs(r, err, xr18.ErrNotLanded)
		assert.Contains(r, result.Changes[0].Note, "-20 dB, which is somebody else's")
	})
}

func TestWithNoReadBackLandedIsNilAndTheChangeCanBeUndone(t *testing.T) {
	withBand(t, func(r rig) {
		plan, deaf := r.plan(xr18.SetFader("keys", -12)), false
		r.sim.SetFaults(xr18test.Faults{Drop: func(m xr18test.Message) bool {
			defer func() { deaf = deaf || len(m.Values) > 0 }()
			return deaf
		}})
		result, err := r.client.Apply(r.Context(), plan)
		require.ErrorIs(r, err, xr18.ErrUnreachable)
		require.Len(r, result.Changes, 2)
		assert.Nil(r, result.Changes[0].Landed)
		assert.Nil(r, result.Changes[1].Landed)

		r.sim.SetFaults(xr18test.Faults{})
		assert.Equal(r, "-12 dB", r.shows("/ch/10/mix/fader"))
		r.undo(1)
		assert.Equal(r, "-9 dB", r.shows("/ch/10/mix/fader"))
	})
}

func TestPlansStartFromFreshValuesWhenNotificationsAreLost(t *testing.T) {
	withBand(t, func(r rig) {
		plan := r.plan(xr18.RaiseFader("bass", 1))
		r.sim.SetFaults(xr18test.Faults{Loss: 1})
		r.set(bassFader, "-20")
		r.sim.SetFaults(xr18test.Faults{})
		r.apply(plan)
		assert.Equal(r, "-19 dB", r.shows(bassFader))
	})
}

func TestASendBetweenLinkedPairsIsOneWriteAndFourChanges(t *testing.T) {
	withBand(t, func(r rig) {
		r.set("/config/buslink/1-2", "1")
		result := r.do(xr18.RaiseSend("ch9", "bus1", 2), xr18.RaiseSend("ch10", "bus2", 2))
		assert.Len(r, result.Changes, 4)
		assert.Len(r, r.written(), 1)
		assert.Equal(r, "-18 dB", r.shows("/ch/10/mix/01/level"))
	})
}

func TestLinkingByNameIsUndoneExactly(t *testing.T) {
	withBand(t, func(r rig) {
		r.set("/ch/12/mix/fader", "-20", "/ch/12/eq/2/g", "-4")
		before := r.sim.Board()
		r.force(xr18.Link("vox", true), xr18.Set("vox anna", "pan", -50))
		for address, want := range map[string]string{
			"/ch/12/mix/fader": "-3 dB", "/ch/12/eq/2/g": "0 dB", "/headamp/12/gain": "+36 dB",
			"/ch/11/mix/pan": "-50 %", "/ch/12/mix/pan": "100 %", "/ch/12/config/name": "Vox Ben",
		} {
			assert.Equal(r, want, r.shows(address), address)
		}
		r.undo(1)
		r.requireBoard(before)

		r.do(xr18.Set("keys r", "pan", 30))
		before = r.sim.Board()
		r.force(xr18.Link("keys", false))
		r.undo(1)
		r.requireBoard(before)
	})
}

func TestUndoRestoresTheSidesOfALinkThatDiffered(t *testing.T) {
	withBand(t, func(r rig) {
		r.set("/config/linkcfg/fdrmute", "0", "/ch/10/mix/fader", "-12", "/config/linkcfg/fdrmute", "1")
		before := r.sim.Board()
		for _, db := range []float64{-15, -12} {
			r.do(xr18.SetFader("ch9", db))
			r.undo(1)
			r.requireBoard(before)
		}
	})
}

func TestACancelledApplyWritesNothing(t *testing.T) {
	withBand(t, func(r rig) {
		plan := r.plan(xr18.Mute("bass"))
		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		_, err := r.client.Apply(ctx, plan)
		require.ErrorIs(r, err, context.Canceled)
		assert.Empty(r, r.written())
	})
}

// slowMixer is the link that the speed targets are stated for.
var slowMixer = &xr18test.Options{RoundTrip: 1500 * time.Microsecond, Rate: 1800}

// dragFader makes 200 moves in a second, and returns how long after the last of
// them was asked for it reached the mixer.
func dragFader(tb testing.TB, sim *xr18test.Mixer, client *xr18.Client, born time.Time) time.Duration {
	const moves = 200
	var group sync.WaitGroup
	var last time.Time
	start := time.Now()
	for i := range moves {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / moves)))
		last = time.Now()
		group.Go(func() {
			plan, err := client.Plan(tb.Context(), xr18.SetFader("bass", -30+float64(i)/20))
			if assert.NoError(tb, err) {
				_, err = client.Apply(tb.Context(), plan)
				assert.NoError(tb, err)
			}
		})
	}
	group.Wait()
	want, _ := param.Lookup(bassFader).Nearest(-30 + float64(moves-1)/20)
	for _, m := range slices.Backward(sim.Log()) {
		if m.Address == bassFader && m.Values[0] == want {
			return born.Add(m.At).Sub(last)
		}
	}
	tb.Fatal("the last move never arrived")
	return 0
}

func TestTheLastOfAStreamOfMovesIsOnTheMixerAtOnce(t *testing.T) {
	// The drag may end anywhere between two frames of the meters.
	for phase := time.Duration(0); phase < xr18.MeterInterval; phase += 10 * time.Millisecond {
		withRig(t, slowMixer, nil, func(r rig) {
			born := time.Now()
			r.set(bassFader, "-30")
			r.plan()
			time.Sleep(phase)
			lag := dragFader(r, r.sim, r.client, born)
			r.Logf("after %s", lag)
			assert.Less(r, lag, 50*time.Millisecond)
			assert.InDelta(r, -20.05, r.sim.Get(bassFader).Number(), 0.04)
			assert.LessOrEqual(r, r.sim.MostInFlight(), 16)
		})
	}
}

func TestAMoveThatIsOvertakenSaysSo(t *testing.T) {
	withBand(t, func(r rig) {
		plans := []*xr18.Plan{r.plan(xr18.Mute("kick")), r.plan(xr18.SetFader("bass", -10)), r.plan(xr18.SetFader("bass", -11))}
		results := make([]*xr18.Result, len(plans))
		var group sync.WaitGroup
		for i, plan := range plans {
			group.Go(func() { results[i] = r.apply(plan) })
			time.Sleep(time.Microsecond)
		}
		group.Wait()
		assert.True(r, results[1].Overtaken)
		assert.Equal(r, new(false), results[1].Changes[0].Landed)
		assert.Equal(r, "-11 dB", r.shows(bassFader))
	})
}

func BenchmarkLastOf200Moves(b *testing.B) {
	born, sim := time.Now(), xr18test.New(slowMixer)
	defer sim.Close()
	client, err := sim.Client(&xr18.Options{Dir: b.TempDir()})
	require.NoError(b, err)
	defer client.Close()
	var worst time.Duration
	for b.Loop() {
		require.NoError(b, sim.Set(bassFader, "-30"))
		_, err = client.Board(b.Context())
		require.NoError(b, err)
		worst = max(worst, dragFader(b, sim, client, born))
	}
	b.ReportMetric(float64(worst)/float64(time.Millisecond), "worst-ms")
}
