package xr18_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

func (r rig) fallSilent(d time.Duration) {
	r.sim.SetFaults(xr18test.Faults{Loss: 1})
	time.AfterFunc(d, func() { r.sim.SetFaults(xr18test.Faults{}) })
}

func TestAMixerThatHasAnsweredMayFallSilentForSeconds(t *testing.T) {
	opts := &xr18.Options{Dir: t.TempDir()}
	withRig(t, nil, opts, func(r rig) {
		r.fallSilent(3 * time.Second)
		_, err := r.client.Board(r.Context())
		require.ErrorIs(r, err, xr18.ErrUnreachable, "it never has")
		time.Sleep(2 * time.Second)
		r.plan()

		r.fallSilent(6 * time.Second)
		r.do(xr18.Mute("bass"))
		r.fallSilent(3 * time.Second)
		r.another(opts).do(xr18.Mute("kick"))

		r.fallSilent(9 * time.Second)
		start := time.Now()
		_, err = r.client.Plan(r.Context(), xr18.Mute("snare"))
		require.ErrorIs(r, err, xr18.ErrUnreachable)
		assert.InDelta(r, 8, time.Since(start).Seconds(), 0.2)
		time.Sleep(time.Second)
	})
}

func TestALagThatSetsInIsLearntFromOrdinaryReads(t *testing.T) {
	const lag = 350 * time.Millisecond
	withBand(t, func(r rig) {
		r.plan()
		r.sim.SetFaults(xr18test.Faults{Delay: lag / 2})
		time.Sleep(5 * time.Second)
		start, sent := time.Now(), len(r.sim.Log())
		r.do(xr18.Mute("bass"))
		r.Log("a mute takes", time.Since(start))
		assert.Less(r, time.Since(start), 10*lag)
		names := slices.DeleteFunc(r.sim.Log()[sent:], func(m xr18test.Message) bool { return m.Address != "/dca/4/config" })
		assert.Len(r, names, 1, "no request is repeated before its answer is due")
	})
}

func TestANodeThatIsNeverAnsweredIsLeftOutAndNamed(t *testing.T) {
	withBand(t, func(r rig) {
		absent := []string{"/ch/01/automix", "/ch/07/mix"}
		r.sim.SetFaults(xr18test.Faults{Drop: func(m xr18test.Message) bool { return slices.Contains(absent, m.Address) }})
		board, err := r.client.Board(r.Context())
		require.NoError(r, err)
		assert.Equal(r, absent, r.client.Unanswered())
		assert.Equal(r, "Bass", board.Text("/ch/06/config/name"))
		assert.Contains(r, fmt.Sprint(r.do(xr18.RaiseFader("bass", 2)).Warnings), "/ch/01/automix")
		assert.Contains(r, reasons(r.plan(xr18.Set("bass", "gain", 28))), mainLouder)
		_, err = r.client.Plan(r.Context(), xr18.Mute("guitar"))
		assert.ErrorContains(r, err, "does not answer for it")
		r.panic()

		r.sim.SetFaults(xr18test.Faults{})
		time.Sleep(3 * time.Second)
		assert.Empty(r, r.client.Unanswered())
		r.do(xr18.Mute("guitar"))
	})
}

func TestAGroupMutesSoonOnAMixerThatHidesItsPreferences(t *testing.T) {
	withBand(t, func(r rig) {
		r.set("/ch/11/grp/mute", "1")
		r.sim.SetFaults(xr18test.Faults{Drop: func(m xr18test.Message) bool { return m.Address == "/-prefs/hardmute" }})
		r.plan()
		start := time.Now()
		r.do(xr18.MuteGroup("mute1", true))
		assert.Less(r, time.Since(start), 3*time.Second)
	})
}
