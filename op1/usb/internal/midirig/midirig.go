// Package midirig stands up, for one test, the far side of the raw MIDI back end.
package midirig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/rig"
	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1/usb/internal/midiport"
)

// A Cable is an ALSA raw MIDI device called [rig.Name] that is really a pipe, so it
// serves one direction at a time.
type Cable struct {
	tb testing.TB
	// Driver finds the device.
	Driver midiport.Raw
	// Far is the instrument's end of the cable.
	Far *os.File
}

// New plugs a device in as card 1.
func New(tb testing.TB) *Cable {
	tb.Helper()
	rig.NeedLinux(tb)
	m := &Cable{tb: tb, Driver: midiport.Raw{Root: tb.TempDir()}}
	m.Plug("1")
	tb.Cleanup(m.Unplug)
	return m
}

// Plug makes the device appear as the given card.
func (m *Cable) Plug(card string) {
	dev, proc := filepath.Join(m.Driver.Root, "dev/snd"), filepath.Join(m.Driver.Root, "proc/asound/card"+card)
	require.NoError(m.tb, os.MkdirAll(dev, 0o700))
	require.NoError(m.tb, os.MkdirAll(proc, 0o700))
	info := rig.Name + "\n\nType: Legacy\nOutput 0\n  Tx bytes     : 0\nInput 0\n  Rx bytes     : 0\n"
	require.NoError(m.tb, os.WriteFile(filepath.Join(proc, "midi0"), []byte(info), 0o600))
	path := filepath.Join(dev, "midiC"+card+"D0")
	require.NoError(m.tb, exec.Command(testenv.Program(m.tb, "mkfifo"), path).Run())
	var err error
	m.Far, err = os.OpenFile(path, os.O_RDWR, 0)
	require.NoError(m.tb, err)
}

// Unplug makes the device vanish.
func (m *Cable) Unplug() {
	_ = os.Remove(m.Far.Name())
	_ = m.Far.Close()
}
