package sound_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/theory"
)

func synth(n int) op1.Slot { return op1.Slot{Kind: op1.Synth, Number: n} }
func drum(n int) op1.Slot  { return op1.Slot{Kind: op1.Drum, Number: n} }

// newUnit uses the stereo USB mode, which is the quickest to record.
func newUnit(t *testing.T, limits *op1.Constraints) (*op1test.Sim, *op1.Device) {
	sim := op1test.New(nil)
	require.NoError(t, sim.Update(func(s *op1test.State) { s.Settings.USBChannels = 2 }))
	return sim, op1.New(sim, &op1.Options{Constraints: func() (*op1.Constraints, error) { return limits, nil }})
}

func audition(t *testing.T, dev *op1.Device, p sound.Probe) *sound.Hearing {
	h, err := sound.Audition(t.Context(), dev, p)
	require.NoError(t, err)
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func TestAnAuditionMeasuresTheEnvelopeAndLastsAsLongAsTheSound(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	sim, dev := newUnit(t, nil)
	short := audition(t, dev, sound.Probe{Pitches: []score.Pitch{69}, Hold: 500 * time.Millisecond})
	assert.InDelta(t, 440, short.Features.Held.Pitch.F0, 0.5)
	assert.Subset(t, short.Features.Describe().Tags, []string{"instant attack", "sustained", "short release", "harmonic", "static"})
	assert.Less(t, short.Elapsed, 1200*time.Millisecond)

	echoing := audition(t, dev, sound.Probe{Slot: synth(6), Knobs: map[string]int{"fx3": 60, "fx4": 127}})
	assert.Contains(t, echoing.Features.Describe().Tags, "instant attack")

	long := audition(t, dev, sound.Probe{Slot: synth(1), Knobs: map[string]int{"attack": 90, "release": 95, "sustain": 127}})
	assert.Subset(t, long.Features.Describe().Tags, []string{"slow attack", "long release"})
	assert.Contains(t, long.Features.Describe().Roles, "pad")
	assert.False(t, long.Features.Envelope.Ringing)
	assert.Empty(t, sim.State().Held)
}

func TestSilenceIsAnAnswerWithAHint(t *testing.T) {
	sim, dev := newUnit(t, nil)
	require.NoError(t, sim.Update(func(s *op1test.State) { s.Settings.Channel = 5 }))
	h := audition(t, dev, sound.Probe{Hold: 50 * time.Millisecond})
	assert.Nil(t, h.Features)
	assert.Contains(t, h.Hint, "channel")

	guess, err := sound.DetectMode(t.Context(), dev)
	require.NoError(t, err)
	assert.Empty(t, guess.Kind)
	assert.False(t, dev.Beliefs().Mode.Known())
	_, err = sound.Audit(t.Context(), dev, sound.NewProfile(synth(1), nil), &sound.AuditOptions{Hold: 50 * time.Millisecond})
	assert.ErrorIs(t, err, sound.ErrSilent)
}

func TestNotesThatNobodyChoseKeepToTheKeyAndARefusalSendsNothing(t *testing.T) {
	key, err := theory.ParseKey("B pentatonic major")
	require.NoError(t, err)
	sim, dev := newUnit(t, &op1.Constraints{Key: key, Tempo: 91, NoTransport: true, MaxTake: 2 * time.Second})
	_, err = sound.Audit(t.Context(), dev, sound.NewProfile(synth(1), nil), &sound.AuditOptions{Notes: []score.Pitch{59, 61, 72}})
	require.ErrorIs(t, err, op1.ErrRefused)
	assert.Empty(t, sim.Log())

	_, err = sound.Audit(t.Context(), dev, sound.NewProfile(synth(1), nil), &sound.AuditOptions{Hold: 200 * time.Millisecond})
	require.NoError(t, err)
	guess, err := sound.DetectMode(t.Context(), dev)
	require.NoError(t, err)
	assert.Equal(t, op1.Synth, guess.Kind)
}

func TestTheModeIsToldByEar(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	slots := []op1.Slot{synth(3), drum(1), synth(1), synth(2), synth(4), synth(5), synth(6), synth(7), drum(2), drum(4), drum(6), drum(8)}
	for _, slot := range slots {
		sim, dev := newUnit(t, nil)
		require.NoError(t, sim.Update(func(s *op1test.State) { s.Mode, s.SynthSlot, s.DrumSlot = slot.Kind, slot.Number, slot.Number }))
		guess, err := sound.DetectMode(t.Context(), dev)
		require.NoError(t, err)
		assert.Equal(t, slot.Kind, guess.Kind, slot)
		assert.Equal(t, []any{slot.Kind, op1.Detected}, []any{dev.Beliefs().Mode.Value, dev.Beliefs().Mode.Source})
	}
}
