package xr18_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

const bassOn = "/ch/06/mix/on"

// holdLock is a program that was stopped while it wrote.
func holdLock(r rig, dir string) (unlock func()) {
	unlock, err := store.Lock(r.Context(), journalIn(r, dir)+".lock")
	require.NoError(r, err)
	return unlock
}

func TestAMuteOrACutGoesThroughWhenNothingCanBeStored(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(blocked, nil, 0o600))
	withRig(t, nil, &xr18.Options{Dir: filepath.Join(blocked, "xr18")}, func(r rig) {
		for _, edit := range (edits{xr18.Mute("bass"), xr18.RaiseFader("guitar", -3), xr18.MuteSend("kick", "bus1"), xr18.Set("kick", "eq.1.gain", -6), xr18.Set("snare", "gain", 10)}) {
			result := r.do(edit)
			assert.Equal(r, new(true), result.Changes[0].Landed)
			assert.Contains(r, fmt.Sprint(result.Warnings), "cannot write the journal")
		}
		r.do(xr18.Set("bus1", "eq.3.freq", 2500), xr18.Set("bus1", "eq.3.q", 8), xr18.Set("bus1", "eq.3.gain", -12))
		_, err := r.client.Fade(r.Context(), r.plan(xr18.SetFader("main", -40)), time.Second)
		require.NoError(r, err)
		assert.Equal(r, "-40 dB", r.shows("/lr/mix/fader"))

		_, err = r.client.Plan(r.Context(), xr18.Unmute("bass"))
		assert.ErrorContains(r, err, "journal")
	})
}

func TestAMuteWaitsOneSecondForALockAndTheUnmuteBeforeItNeverLands(t *testing.T) {
	opts := &xr18.Options{Dir: t.TempDir()}
	withRig(t, nil, opts, func(r rig) {
		r.do(xr18.Mute("bass"))
		unlock := holdLock(r, opts.Dir)
		var unmuting sync.WaitGroup
		plan := r.plan(xr18.Unmute("bass"))
		unmuting.Go(func() {
			result, err := r.client.Apply(r.Context(), plan)
			require.ErrorIs(r, err, xr18.ErrNotLanded)
			assert.Contains(r, result.Changes[0].Note, "overtook it")
		})
		time.Sleep(100 * time.Millisecond)

		start := time.Now()
		result := r.do(xr18.Mute("bass"), xr18.Mute("kick"))
		assert.Less(r, time.Since(start), 1100*time.Millisecond)
		assert.NotEmpty(r, result.Warnings)
		assert.Equal(r, "OFF", r.shows("/ch/01/mix/on"))
		unlock()
		unmuting.Wait()
		assert.Equal(r, "OFF", r.shows(bassOn))
	})
}

func TestAnyOtherPlanNamesWhoHoldsTheLock(t *testing.T) {
	opts := &xr18.Options{Dir: t.TempDir(), Timeout: time.Minute}
	withRig(t, nil, opts, func(r rig) {
		stuck := r.another(opts)
		plans := []*xr18.Plan{r.plan(xr18.RaiseFader("bass", 1)), stuck.plan(xr18.RaiseFader("kick", 1))}
		r.sim.SetFaults(xr18test.Faults{Drop: func(m xr18test.Message) bool { return m.Address == "/ch/01/mix" }})
		ctx, cancel := context.WithCancel(xr18.WithCaller(r.Context(), "Ben's phone"))
		var holding sync.WaitGroup
		holding.Go(func() { _, _ = stuck.client.Apply(ctx, plans[1]) })
		time.Sleep(time.Second)

		_, err := r.client.Apply(r.Context(), plans[0])
		assert.ErrorIs(r, err, xr18.ErrLocked)
		assert.ErrorContains(r, err, fmt.Sprintf(`process %d, for "Ben's phone"`, os.Getpid()))
		cancel()
		holding.Wait()
	})
}

func TestAMuteWaitsBehindNoMeterRead(t *testing.T) {
	withBand(t, func(r rig) {
		mute := r.plan(xr18.Mute("kick"))
		var others sync.WaitGroup
		others.Go(func() { _, _ = r.client.RTA(r.Context(), xr18.Strips()[0], true, 5*time.Second) })
		others.Go(func() { // so soon after connecting, this plan has to listen
			ctx, release := r.client.Reserve(r.Context())
			defer release()
			_, _ = r.client.Plan(ctx, xr18.SetSend("bass", "bus5", -11))
		})
		time.Sleep(200 * time.Millisecond)
		start := time.Now()
		assert.Empty(r, r.apply(mute).Warnings)
		assert.Less(r, time.Since(start), 50*time.Millisecond)
		others.Wait()
	})
}

func TestReservedPlansLandInTheOrderOfTheirPlaces(t *testing.T) {
	withRig(t, &xr18test.Options{RoundTrip: time.Millisecond, Seed: 3}, nil, func(r rig) {
		r.sim.SetFaults(xr18test.Faults{Jitter: 5 * time.Millisecond})
		var calls sync.WaitGroup
		// The second is wrong, and the last is a mute, only in this order.
		all := edits{xr18.SetFader("ch15", -30), xr18.RaiseFader("ch15", 2), xr18.Mute("ch15"), xr18.Unmute("ch15"), xr18.Mute("ch15")}
		for i, edit := range all {
			ctx, release := r.client.Reserve(r.Context())
			calls.Go(func() {
				defer release()
				time.Sleep(time.Duration(len(all)-i) * 20 * time.Millisecond)
				plan, err := r.client.Plan(ctx, edit)
				require.NoError(r, err)
				_, err = r.client.Apply(ctx, plan)
				require.NoError(r, err)
			})
		}
		calls.Wait()
		assert.Equal(r, []string{"-28 dB", "OFF"}, []string{r.shows("/ch/15/mix/fader"), r.shows("/ch/15/mix/on")})
	})
}

func TestACutDoesNotGiveWayToARaiseThatCannotLand(t *testing.T) {
	opts := &xr18.Options{Dir: t.TempDir()}
	withRig(t, nil, opts, func(r rig) {
		r.do(xr18.Mute("kick"))
		cut, raise := r.plan(xr18.SetFader("main", -60)), r.plan(xr18.SetFader("main", -5))
		defer holdLock(r, opts.Dir)()
		var cutting sync.WaitGroup
		cutting.Go(func() { r.apply(cut) })
		time.Sleep(time.Millisecond)
		_, err := r.client.Apply(r.Context(), raise)
		cutting.Wait()
		assert.ErrorIs(r, err, xr18.ErrLocked)
		assert.Equal(r, "-60 dB", r.shows("/lr/mix/fader"))
	})
}
