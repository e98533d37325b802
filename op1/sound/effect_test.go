package sound_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/sound"
)

func TestTheFazersRateIsGivenInHertz(t *testing.T) {
	// The measured points, and one halfway between two of them on a log scale.
	for hz, want := range map[float64]int{0.15: 0, 0.18: 42, 0.65: 64, 2: 85, 7.8: 106, 20: 117, 69: 127, 37.15: 122} {
		turn, err := sound.TurnEffect("Fazer", map[string]float64{"rate_hz": hz, "mix": 100})
		require.NoError(t, err)
		assert.Equal(t, map[string]int{"fx3": want, "fx4": 100}, turn.Controls())
		assert.Equal(t, map[string]int{"speed": want, "depth": 100}, turn.Named())
		assert.InEpsilon(t, hz, turn.Rate(), 0.001)
	}
}

func TestEveryBadKnobIsReported(t *testing.T) {
	_, err := sound.TurnEffect("delay", map[string]float64{"rate_hz": 2, "feedback": 128, "time": 1, "range": 2, "speed": 0.5})
	for _, want := range []string{`no knob "rate_hz"`, "feedback is 128", "given twice", "speed is 0.5"} {
		assert.ErrorContains(t, err, want)
	}
	_, err = sound.TurnEffect("fazer", map[string]float64{"rate_hz": 100})
	assert.ErrorContains(t, err, "0.15 to 69 Hz")
	_, err = sound.TurnEffect("", map[string]float64{"mix": 1})
	assert.ErrorContains(t, err, "name the effect")
	turn, err := sound.TurnEffect("", map[string]float64{"2": 9})
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"fx2": 9}, turn.Controls())
}

func TestASweepSaysWhatAKnobDoesAndPutsItBack(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	sim, dev := newUnit(t, nil)
	require.NoError(t, dev.Select(t.Context(), synth(1)))
	require.NoError(t, dev.Set(t.Context(), map[string]int{"fx4": 17, "engine3": 94}))
	sweep := func(control string) string {
		r, err := sound.Sweep{Control: control, Values: []int{0, 127}, Probe: sound.Probe{Hold: 300 * time.Millisecond}}.Run(t.Context(), dev)
		require.NoError(t, err)
		return strings.Join(r.Changes, "; ")
	}
	assert.Empty(t, sweep("fx4"), "the delay is off")
	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "toggle_effect"}))
	assert.Contains(t, sweep("fx4"), "tail rises")
	assert.Equal(t, 17, sim.State().Synths[0].Effect.Knobs[3])
	assert.Contains(t, sweep("engine3"), "brightness rises")

	_, err := sound.Sweep{Control: "randomize"}.Run(t.Context(), dev)
	assert.ErrorContains(t, err, "not a knob")
}

func TestASweepThatCouldNotPutItsKnobBackIsRefused(t *testing.T) {
	sim, dev := newUnit(t, nil)
	sweep := sound.Sweep{Control: "fx4", Values: []int{0}, Probe: sound.Probe{Slot: synth(1), Hold: 50 * time.Millisecond}}
	_, err := sweep.Run(t.Context(), dev)
	require.ErrorIs(t, err, sound.ErrKnobUnknown)
	assert.Empty(t, sim.Log())

	sweep.OneWay = true
	r, err := sweep.Run(t.Context(), dev)
	require.NoError(t, err)
	assert.Equal(t, r.LeftAt, sim.State().Synths[0].Effect.Knobs[3])
}

func TestASweepPutsAKnobOfAnyPageBackAsItsBackupHasIt(t *testing.T) {
	sim, dev := newUnit(t, nil)
	store := disk.NewStore(t.TempDir())
	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "disk_mode"}))
	volume, err := disk.Find(t.Context(), sim)
	require.NoError(t, err)
	_, err = store.BackUp(t.Context(), volume, nil)
	require.NoError(t, err)
	require.NoError(t, volume.Eject(t.Context()))
	profile, err := sound.LoadProfile(store, synth(5))
	require.NoError(t, err)

	before := sim.State().Synths[4]
	for _, control := range []string{"engine1", "engine4", "decay", "sustain", "fx2", "lfo1"} {
		sweep := sound.Sweep{Control: control, Values: []int{127}, Preset: profile.Preset, Probe: sound.Probe{Slot: synth(5), Hold: 50 * time.Millisecond}}
		_, err := sweep.Run(t.Context(), dev)
		require.NoError(t, err)
		assert.Equal(t, before, sim.State().Synths[4], control)
	}
}

func TestAPanickedSweepSaysWhereTheKnobBelongs(t *testing.T) {
	sim, _ := newUnit(t, nil)
	ctx, panicNow := context.WithCancelCause(t.Context())
	defer panicNow(nil)
	dev := op1.New(sim, &op1.Options{Progress: func(time.Duration, time.Duration) { panicNow(op1.ErrPanicked) }})
	r, err := sound.Sweep{Control: "fx4", Probe: sound.Probe{Knobs: map[string]int{"fx4": 17}}}.Run(ctx, dev)
	require.ErrorContains(t, err, "left at 0; set it to 17")
	assert.Equal(t, r.LeftAt, sim.State().Synths[0].Effect.Knobs[3])
}

func TestASweepDoesNotTakeTheGapBeforeASlowEchoForTheEnd(t *testing.T) {
	sim, dev := newUnit(t, nil)
	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "toggle_effect"}))
	// The delay's range at its top and its speed in the middle give an echo a second later.
	probe := sound.Probe{Hold: 200 * time.Millisecond, Knobs: map[string]int{"fx1": 70, "fx2": 64, "fx3": 0, "fx4": 100}}
	r, err := sound.Sweep{Control: "fx1", Values: []int{127}, Probe: probe}.Run(t.Context(), dev)
	require.NoError(t, err)
	assert.InDelta(t, 1000, r.Points[0].TailMS, 150)
}
