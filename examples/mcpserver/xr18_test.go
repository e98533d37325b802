package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/examples/mcpserver/internal/cli"
	"github.com/backline/backline/xr18/xr18test"
)

func (s shell) mixer(args ...string) outcome {
	return s.typing("", append(args, "--devices", "xr18")...)
}

func TestASeriesOfCallsOnTheSimulatedMixerIsOneSession(t *testing.T) {
	s := newShell(t)
	aliases := filepath.Join(s.home, "xr18", "aliases.json")
	require.NoError(t, os.MkdirAll(filepath.Dir(aliases), 0o755))
	require.NoError(t, os.WriteFile(aliases, []byte(`{"basso": "Bass"}`), 0o600))
	const raise = `{"target": "basso", "delta_db": 4}`

	assert.Contains(t, s.mixer("call", "xr18_set_fader", raise, "--sim").stdout, "-6 dB")
	assert.Contains(t, s.mixer("call", "xr18_set_fader", raise, "--sim").stderr, "the main mix can get")
	assert.Contains(t, s.mixer("call", "undo", "--sim", "--bare-names").stdout, `"to": -6`)
	written, err := os.ReadDir(filepath.Dir(aliases))
	require.NoError(t, err)
	assert.Len(t, written, 1, "nothing is written beside the real mixer's files")
}

func TestTheMixersVariablesAreCheckedAtTheStart(t *testing.T) {
	for name, value := range map[string]string{
		"XR18_PORT": "1.5", "XR18_TIMEOUT": "0", "XR18_MAX_RAISE_DB": "lots", "XR18_MAX_MUTES": "-1", "XR18_AUTOSAVE": "maybe", "XR18_HOST": "127.0.0.1:x",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			o := newShell(t).mixer("tools")
			assert.NotZero(t, o.status)
			assert.Contains(t, o.stderr, name)
		})
	}
}

func TestTheSimulatedMixerOnItsOwnIsReachedThroughTheVariables(t *testing.T) {
	s := newShell(t)
	ctx, stop := context.WithCancel(t.Context())
	said, stdout := io.Pipe()
	ended := make(chan int)
	go func() {
		defer stdout.Close()
		ended <- cli.Run(ctx, drivers, []string{"sim", "xr18", "--listen", "127.0.0.1:0", "--model", "XR16", "--home", s.home}, nil, stdout, stdout)
	}()
	defer func() { stop(); assert.Zero(t, <-ended) }()
	line, err := bufio.NewReader(said).ReadString('\n')
	require.NoError(t, err)
	_, port, ok := strings.Cut(strings.TrimSpace(line), "127.0.0.1:")
	require.True(t, ok, line)

	data := t.TempDir()
	for name, value := range map[string]string{
		"XR18_HOST": "", "XR18_IP": "127.0.0.1", "XR18_PORT": port, "XR18_TIMEOUT": "60", "XR18_DATA_DIR": data, "XR18_AUTOSAVE": "0", "XR18_MAX_RAISE_DB": "1,5",
	} {
		t.Setenv(name, value)
	}
	assert.Contains(t, s.mixer("status").stdout, "model: XR16")
	assert.Contains(t, s.mixer("call", "xr18_set_fader", `{"target": "bass", "delta_db": 2}`).stderr, "more than 1.5 dB")
	assert.Contains(t, s.mixer("call", "xr18_set_mute", `{"targets": ["bass"]}`).stdout, `"simulated": true`)
	assert.DirExists(t, filepath.Join(data, "journal"))
	assert.NoDirExists(t, filepath.Join(data, "presets"))

	report := s.typing("n\n", "check", "xr18").stdout
	assert.Contains(t, report, "ok    all 693 nodes")
	assert.Contains(t, report, "skip  a name holds")
}

func TestImportedPresetsAreFoundWhereverTheMixersFolderIs(t *testing.T) {
	user, s := t.TempDir(), newShell(t)
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	theirs := filepath.Join(user, "XR18-MCP", "presets")
	if runtime.GOOS == "windows" {
		theirs = filepath.Join(user, "Documents", "XR18-MCP", "presets")
	}
	require.NoError(t, os.MkdirAll(theirs, 0o755))
	const preset = `{"name": "Città (live)", "saved_at": "2025-03-01 20:15:00", "values": {"/ch/06/mix/fader": 0.25}}`
	require.NoError(t, os.WriteFile(filepath.Join(theirs, "Città-live-.json"), []byte(preset), 0o600))
	s.succeeds("import")

	for _, dir := range []string{"", t.TempDir()} {
		t.Setenv("XR18_DATA_DIR", dir)
		assert.Equal(t, 1, strings.Count(s.mixer("call", "xr18_list_presets", "--sim").stdout, "Città (live)"))
		assert.Contains(t, s.mixer("call", "xr18_diff_preset", `{"name": "città (live)"}`, "--sim").stdout, "fader: -30 dB")
	}
}

func TestConfirmAppliesWhatWasShownOnTheServersMixerAndSurvivesAFailure(t *testing.T) {
	s, sim := newShell(t), xr18test.New(nil)
	defer sim.Close()
	address, err := sim.Listen("127.0.0.1:0")
	require.NoError(t, err)
	sim.Plug(xr18test.Socket(7), xr18test.Noise(-55))
	t.Setenv("XR18_HOST", address)
	t.Setenv("XR18_TIMEOUT", "3")
	refusal := s.mixer("call", "xr18_gain_check", `{"targets": ["guitar"], "seconds": 2, "apply": true, "hold": false}`, "--confirm", "person")
	id := decoded[struct {
		ID string `json:"confirmation_id"`
	}](t, refusal.stdout).ID
	require.NotEmpty(t, id, refusal.stderr)

	t.Setenv("XR18_HOST", "not an address") // the person's terminal lacks the server's variables
	sim.Plug(xr18test.Socket(7), xr18test.Noise(-68))
	sim.SetFaults(xr18test.Faults{Loss: 1})
	assert.Contains(t, s.typing("", "confirm", id).stderr, "does not answer")
	sim.SetFaults(xr18test.Faults{})
	s.succeeds("confirm", id)
	assert.Equal(t, "+43 dB", sim.Get("/headamp/07/gain").String(), "not what the quieter playing would need")
	assert.Contains(t, s.typing("", "confirm", id).stderr, "nothing waits")
}
