//go:build cgo && linux && rtmidi && jack

// These tests need RtMidi compiled for JACK, and a JACK server: see .ci/rigs.

package midiport

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gitlab.com/gomidi/midi/v2/drivers/rtmididrv/imported/rtmidi"

	"github.com/backline/backline/internal/portname"
)

var traffic = [][]byte{
	{0x90, 60, 100}, {0xF8}, {0xB0, 80, 74}, {0xC0, 3},
	append(append([]byte{0xF0}, make([]byte, 2000)...), 0xF7),
	{0x80, 60, 0},
}

// exchange sends the traffic once a first message has come through: JACK makes
// a connection at the start of a later cycle.
func exchange(t *testing.T, send func([]byte) error, got <-chan []byte) {
	require.Eventually(t, func() bool { return send([]byte{0xFA}) == nil && len(got) > 0 }, 30*time.Second, 20*time.Millisecond)
	for _, msg := range traffic {
		require.NoError(t, send(msg))
	}
	var arrived [][]byte
	for len(arrived) < len(traffic) {
		select {
		case msg := <-got:
			if msg[0] != 0xFA {
				arrived = append(arrived, msg)
			}
		case <-time.After(30 * time.Second):
			require.Fail(t, "messages are missing", "%d arrived", len(arrived))
		}
	}
	assert.Equal(t, traffic, arrived)
}

func TestMessagesLeaveThroughRtMidiAndAReplugIsFound(t *testing.T) {
	for range 2 {
		_, err := Open(rtMIDI{}, "OP-1")
		require.ErrorIs(t, err, portname.ErrNotFound)

		far, err := rtmidi.NewMIDIIn(rtmidi.APIUnixJack, "op-1", 1024)
		require.NoError(t, err)
		got := make(chan []byte, 4096)
		require.NoError(t, far.IgnoreTypes(false, false, true))
		require.NoError(t, far.SetCallback(func(_ rtmidi.MIDIIn, msg []byte, _ float64) { got <- msg }))
		require.NoError(t, far.OpenVirtualPort("in"))

		out, err := Open(rtMIDI{}, "OP-1")
		require.NoError(t, err)
		exchange(t, out.Send, got)
		require.NoError(t, out.Close())
		require.NoError(t, far.Close())
	}
}

func TestMessagesArriveThroughRtMidi(t *testing.T) {
	far, err := rtmidi.NewMIDIOut(rtmidi.APIUnixJack, "op-1")
	require.NoError(t, err)
	defer far.Close()
	require.NoError(t, far.OpenVirtualPort("out"))

	got := make(chan []byte, 4096)
	in, err := Listen(rtMIDI{}, "OP-1", func(msg []byte) { got <- msg })
	require.NoError(t, err)
	exchange(t, far.SendMessage, got)
	assert.NoError(t, in.Close())
}
