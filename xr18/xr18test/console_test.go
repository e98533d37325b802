package xr18test_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

// A tone at -40 dBFS meets 20 dB of gain, a fader at -5, sends at -10, and the main mix at -3.
func TestMetersFollowTheSignalThroughTheBoard(t *testing.T) {
	const base = "/headamp/01/gain=20 /ch/01/mix/fader=-5 /ch/01/mix/01/level=-10 /ch/01/mix/07/level=-10 /rtn/1/mix/on=0 /lr/mix/fader=-3 "
	silent := math.Inf(-1)
	for _, c := range []struct {
		settings string
		bank     xr18.Bank
		meter    string
		want     float64
	}{
		{"", xr18.InputMeters, "input 1", -20},
		{"", xr18.InputMeters, "input 2", -96},
		{"", xr18.ChannelMeters, "lr L", -28},
		{"", xr18.ChannelMeters, "fxsend1", -35},
		{"", xr18.EffectMeters, "fx1 out L", -41},
		{"/fx/1/insert=1", xr18.EffectMeters, "fx1 out L", silent},
		{"/bus/1/mix/fader=-2", xr18.OutputMeters, "aux out 1", -32},
		{"/ch/01/mix/01/tap=POST", xr18.ChannelMeters, "bus1", -35},
		{"/ch/01/mix/01/tap=GRP", xr18.ChannelMeters, "bus1", silent},
		{"/ch/01/mix/01/tap=GRP /ch/01/mix/01/grpon=1", xr18.ChannelMeters, "bus1", -25},
		{"/config/buslink/1-2=1 /ch/01/mix/01/pan=-50", xr18.ChannelMeters, "bus2", -36},
		{"/ch/01/mix/pan=100", xr18.OutputMeters, "main out L", silent},
		{"/ch/01/mix/on=0", xr18.ChannelMeters, "bus1", silent},
		{"/ch/01/mix/on=0", xr18.ChannelMeters, "ch1", -20},
		{"/ch/01/mix/on=0", xr18.OutputMeters, "USB send 1", -20},
		{"/ch/01/mix/on=0", xr18.OutputMeters, "Ultranet 1", silent},
		{"/ch/01/grp/mute=2 /config/mute/2=1", xr18.ChannelMeters, "lr L", silent},
		{"/ch/01/grp/dca=4 /dca/3/fader=-6", xr18.DCAMeters, "dca3", -31},
		{"/ch/01/grp/dca=4 /dca/3/on=0 /-prefs/dcamute=1", xr18.ChannelMeters, "lr L", silent},
		{"/ch/01/grp/dca=4 /dca/3/on=0", xr18.ChannelMeters, "lr L", -28},
		{"/ch/01/grp/mute=1 /ch/01/mix/on=0 /config/mute/1=1 /config/mute/1=0", xr18.ChannelMeters, "lr L", -28},
		{"/-prefs/hardmute=1 /ch/01/grp/mute=1 /ch/01/mix/on=0 /config/mute/1=1 /config/mute/1=0", xr18.ChannelMeters, "lr L", silent},
		{"/ch/01/grp/mute=3 /config/mute/1=1 /config/mute/2=1 /config/mute/1=0", xr18.ChannelMeters, "lr L", silent},
		{"/ch/01/eq/2/f=1250 /ch/01/eq/2/g=6", xr18.ChannelMeters, "ch1", -14},
		{"/ch/01/eq/1/type=LShv /ch/01/eq/1/f=20k /ch/01/eq/1/g=-6", xr18.ChannelMeters, "ch1", -26},
		{"/ch/01/eq/1/type=HCut /ch/01/eq/1/f=1250", xr18.ChannelMeters, "ch1", -23},
		{"/bus/1/eq/mode=GEQ /bus/1/geq/1k25=-6", xr18.ChannelMeters, "bus1", -36},
		{"/ch/01/gate/on=1 /ch/01/gate/thr=-10", xr18.ReductionMeters, "ch1 gate", -60},
		{"/ch/01/gate/on=1 /ch/01/gate/thr=-10 /ch/01/gate/mode=EXP3", xr18.ChannelMeters, "ch1", -40},
		{"/ch/01/gate/on=1 /ch/01/gate/mode=DUCK /ch/01/gate/keysrc=Ch02", xr18.ChannelMeters, "ch1", -20},
		{"/ch/01/dyn/on=1 /ch/01/dyn/thr=-32 /ch/01/dyn/mgain=3", xr18.ChannelMeters, "ch1", -25},
		{"/ch/01/dyn/on=1 /ch/01/dyn/thr=-15 /ch/01/dyn/mode=EXP", xr18.StripMeters, "compressor reduction", -10},
		{"/ch/01/config/insrc=OFF", xr18.ChannelMeters, "ch1", silent},
		{"/ch/02/config/insrc=In01", xr18.ChannelMeters, "ch2", -20},
		{"/ch/01/preamp/rtnsw=1 /ch/01/config/rtnsrc=U18 /ch/01/preamp/rtntrim=4", xr18.ChannelMeters, "ch1", -46},
		{"/rtn/aux/preamp/rtnsw=1", xr18.ChannelMeters, "rtn/aux R", -50},
		{"/routing/aux/02/src=U18", xr18.OutputMeters, "aux out 2", -50},
		{"/routing/main/01/src=U1718", xr18.OutputMeters, "main out R", -50},
		{"/-stat/solosw/40=1", xr18.OutputMeters, "phones L", -30},
		{"/config/solo/mute=1", xr18.OutputMeters, "phones L", silent},
		{"", xr18.InputMeters, "input 3", -96},
		{"/headamp/03/phantom=1", xr18.InputMeters, "input 3", -30},
	} {
		sim := xr18test.New(&xr18test.Options{Board: &xr18.Board{}})
		sim.Plug(xr18test.Socket(1), xr18test.Tone(1250, -40))
		sim.Plug(xr18test.USB(18), xr18test.Noise(-50))
		sim.Plug(xr18test.Socket(3), func(time.Duration) xr18test.Sound { return xr18test.Sound{Level: -30, NeedsPhantom: true} })
		for _, setting := range strings.Fields(base + c.settings) {
			address, value, _ := strings.Cut(setting, "=")
			require.NoError(t, sim.Set(address, value))
		}
		got := sim.Levels(c.bank, 0)[slices.Index(c.bank.Labels(), c.meter)]
		assert.InDelta(t, max(c.want, -200), max(got, -200), 0.3, "%s with %s", c.meter, c.settings)
		require.NoError(t, sim.Close())
	}
}

func TestTheBandPlaysAtPlausibleLevels(t *testing.T) {
	sim := xr18test.New(nil)
	defer sim.Close()
	inputs := sim.Levels(xr18.InputMeters, 0)
	assert.InDeltaSlice(t, []float64{-12, -3, -31}, []float64{inputs[0], inputs[5], inputs[11]}, 0.1)
	assert.Less(t, slices.Max(sim.Levels(xr18.OutputMeters, 0)[:8]), -6.0)
}
