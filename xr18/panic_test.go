package xr18_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

func (r rig) panic() *xr18.Result {
	r.Helper()
	result, err := r.client.Panic(r.Context())
	require.NoError(r, err)
	return result
}

func (r rig) planRestore() *xr18.Plan {
	r.Helper()
	plan, err := r.client.PlanRestore(r.Context())
	require.NoError(r, err)
	return plan
}

// loudestOutput leaves out the USB sends.
func (r rig) loudestOutput() float64 {
	levels := r.sim.Levels(xr18.OutputMeters, 0)
	return slices.Max(slices.Concat(levels[:24], levels[42:]))
}

func TestPanicSilencesEveryOutputAndRestoreOpensExactlyWhatWasOpen(t *testing.T) {
	onEveryDesk(t, func(r rig) {
		r.sim.Plug(xr18test.USB(1), xr18test.Noise(-3))
		r.set("/lr/mix/fader", "0", benOn, "0", "/bus/3/mix/on", "0", "/-stat/solosw/06", "1",
			"/routing/aux/04/src", "Ch06", "/routing/aux/04/pos", "AIN", "/routing/aux/02/pos", "PRE", "/routing/p16/03/src", "U01")
		before := r.sim.Board()
		r.panic()
		assert.Equal(r, math.Inf(-1), r.loudestOutput())
		assert.Greater(r, r.sim.Levels(xr18.OutputMeters, 0)[24], -20.0, "the recording goes on")
		r.panic()
		time.Sleep(time.Hour / 30)

		r.apply(r.planRestore())
		r.requireBoard(before)
		_, err := r.client.PlanRestore(r.Context())
		assert.ErrorIs(r, err, xr18.ErrNoPanic)
	})
}

func TestRestoreKeepsTheCutsMadeSinceAndAsksAboutTheRaises(t *testing.T) {
	withBand(t, func(r rig) {
		r.panic()
		r.do(xr18.RaiseSend("vox anna", "bus1", -6))
		assert.Empty(r, reasons(r.planRestore()))
		r.set("/lr/mix/fader", "5")
		assert.Contains(r, reasons(r.planRestore()), mainLouder)
		r.apply(confirmed(r.planRestore()))
		assert.Equal(r, "-14 dB", r.shows("/ch/11/mix/01/level"))
	})
}

func TestPanicWaitsForNoLockAndEndsAFade(t *testing.T) {
	opts := &xr18.Options{Dir: t.TempDir()}
	withRig(t, nil, opts, func(r rig) {
		other := r.another(opts)
		other.force(xr18.Mute("bus1"), xr18.SetFader("bus1", -60))
		time.AfterFunc(time.Second, func() {
			defer holdLock(r, opts.Dir)()
			start := time.Now()
			r.panic()
			assert.Less(r, time.Since(start), 100*time.Millisecond)
		})
		r.plan()
		_, err := other.client.Fade(r.Context(), other.plan(xr18.SetFader("bass", -12), xr18.Unmute("bus1")), 3*time.Second)
		assert.ErrorContains(r, err, "panic")
		assert.Equal(r, math.Inf(-1), r.loudestOutput())
	})
}

func TestRestoreLeavesWhatWasMutedMeanwhile(t *testing.T) {
	onEveryDesk(t, func(r rig) {
		r.panic()
		r.do(xr18.Mute("vox ben"))
		r.do(xr18.MuteGroup("mute1", true))
		r.apply(r.planRestore())
		assert.Equal(r, [2]bool{false, false}, r.vocalsHeard())
		r.do(xr18.MuteGroup("mute1", false))
		assert.Equal(r, [2]bool{true, false}, r.vocalsHeard())
	})
}
