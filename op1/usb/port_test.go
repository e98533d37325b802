package usb

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/rig"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/usb/internal/midirig"
)

// rigged returns a Port on a MIDI rig and, unless card is given, the system's audio.
func rigged(tb testing.TB, card *rig.Card) (*Port, *midirig.Cable) {
	cable := midirig.New(tb)
	p := New(&Options{MIDIName: rig.Name, AudioName: rig.Name})
	p.midi, p.midiErr = cable.Driver, nil
	if card != nil {
		p.audio, p.audioErr = card, nil
	}
	return p, cable
}

func discard(op1.Block) error { return nil }

func TestProbeTellsTheChannelMode(t *testing.T) {
	rig.NewPulse(t, op1.SampleRate, 8)
	p, _ := rigged(t, nil)
	status, err := p.Probe(t.Context())
	require.NoError(t, err)
	assert.Equal(t, Status{MIDI: "backline-rig (hw:1,0)", Audio: "Monitor of backline-rig", Channels: 8}, status)
}

func TestAMissingUnitSaysWhatToCheck(t *testing.T) {
	p, cable := rigged(t, &rig.Card{Channels: 10})
	cable.Unplug()
	_, probeErr := p.Probe(t.Context())
	_, openErr := p.Open(t.Context(), op1.Config{})
	for _, err := range []error{probeErr, openErr} {
		require.ErrorIs(t, err, op1.ErrNotConnected)
		assert.ErrorContains(t, err, "data cable")
		assert.ErrorContains(t, err, "op1test")
	}

	cable.Plug("2")
	c, err := p.Open(t.Context(), op1.Config{})
	require.NoError(t, err)
	assert.Equal(t, op1.Info{Name: "backline-rig (hw:2,0)"}, c.Info())
	assert.NoError(t, c.Close())
}

func TestABuildWithoutAudioStillSendsMIDI(t *testing.T) {
	p, _ := rigged(t, nil)
	p.audio, p.audioErr = nil, errors.New("install gcc")
	_, err := p.Open(t.Context(), op1.Config{Capture: discard})
	require.ErrorIs(t, err, op1.ErrNoAudio)
	assert.ErrorContains(t, err, "install gcc")

	status, err := p.Probe(t.Context())
	require.ErrorIs(t, err, op1.ErrNoAudio)
	assert.NotEmpty(t, status.MIDI)

	c, err := p.Open(t.Context(), op1.Config{})
	require.NoError(t, err)
	assert.NoError(t, c.Send([]byte{0xFC}))
	assert.NoError(t, c.Close())
}

func TestACardInNoModeOfTheUnitIsRefused(t *testing.T) {
	p, _ := rigged(t, &rig.Card{Channels: 6})
	_, err := p.Open(t.Context(), op1.Config{Capture: discard})
	require.ErrorIs(t, err, op1.ErrNoAudio)
	assert.ErrorContains(t, err, "has 6 channels")
}

func TestACancelledOpenIsNotBlamedOnTheUnit(t *testing.T) {
	p, _ := rigged(t, &rig.Card{Channels: 10})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := p.Open(ctx, op1.Config{Capture: discard})
	assert.Equal(t, context.Canceled, err)
}
