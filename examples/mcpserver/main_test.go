package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/examples/mcpserver/internal/cli"
	"github.com/backline/backline/mcp"
)

// asServer makes the test binary the server itself, for tests that need a process.
const asServer = "BACKLINE_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		main()
	}
	// No test may reach the network, or the files of whoever runs it.
	user, err := os.MkdirTemp("", "user")
	if err != nil {
		panic(err)
	}
	for name, value := range map[string]string{
		"XR18_HOST": "127.0.0.1", "HOME": user, "USERPROFILE": user, "XDG_CONFIG_HOME": "", "XDG_CACHE_HOME": "", "AppData": user,
		"BACKLINE_HOME": "", "OP_BRIDGE_HOME": "", "XR18_DATA_DIR": "", "GEMINI_API_KEY": "", "BACKLINE_TOKEN": "", "LLAMA_API_BASE": "",
	} {
		_ = os.Setenv(name, value)
	}
	status := m.Run()
	_ = os.RemoveAll(user)
	os.Exit(status)
}

// A shell runs commands on one home, as a person at a terminal would.
type shell struct {
	t    *testing.T
	home string
}

type outcome struct {
	status         int
	stdout, stderr string
}

func newShell(t *testing.T) shell { return shell{t, t.TempDir()} }

func (s shell) typing(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := cli.Run(s.t.Context(), drivers, append(args, "--home", s.home), strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func (s shell) succeeds(args ...string) string {
	s.t.Helper()
	o := s.typing("", args...)
	require.Zero(s.t, o.status, "%v: %s%s", args, o.stdout, o.stderr)
	return o.stdout
}

func (s shell) fails(args ...string) outcome {
	s.t.Helper()
	o := s.typing("", args...)
	require.NotZero(s.t, o.status, "%v: %s", args, o.stdout)
	return o
}

func (s shell) tools(flags ...string) (tools []mcp.ToolInfo) {
	s.t.Helper()
	require.NoError(s.t, json.Unmarshal([]byte(s.succeeds(append(flags, "tools", "--json")...)), &tools))
	return tools
}

func decoded[T any](t *testing.T, text string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &v), text)
	return v
}

func TestAWrongFlagStopsTheServerWithTheChoices(t *testing.T) {
	s := newShell(t)
	for flags, choices := range map[string]string{
		"--devices op2": "op1, xr18, max", "--toolsets nope": "op1-play", "--confirm maybe": "person",
		"--bare-names": "--devices", "--sim-speed=-1": "real time", "--allow-dir /no/such": "not a folder", "--smi": "--sim",
	} {
		o := s.fails(strings.Fields(flags)...)
		assert.Contains(t, o.stderr, choices, flags)
		assert.Empty(t, o.stdout)
	}
	t.Setenv("OP_BRIDGE_SYNC_LIMIT", "soon")
	assert.Contains(t, s.fails().stderr, "number of seconds")
}

func TestHelpAndVersion(t *testing.T) {
	s := newShell(t)
	assert.Contains(t, s.succeeds("--help"), "constraints")
	assert.Contains(t, s.succeeds("--version"), "backline mcpserver")
}

func TestCallTakesItsArgumentsThreeWays(t *testing.T) {
	s := newShell(t)
	const args = `{"name":"Song"}`
	file := filepath.Join(t.TempDir(), "args.json")
	require.NoError(t, os.WriteFile(file, []byte("\xef\xbb\xbf"+args), 0o600))
	for _, form := range []string{args, "@" + file, "-"} {
		o := s.typing(args, "call", "use_session", form)
		assert.Equal(t, "song", decoded[struct{ Current string }](t, o.stdout).Current)
	}
	o := s.fails("call", "use_sesion")
	assert.Equal(t, 1, o.status)
	assert.Contains(t, decoded[struct{ Error string }](t, o.stdout).Error, `did you mean "use_session"`)
}

func TestCallsOnTheSimulatorAreOneSessionUntilItIsReset(t *testing.T) {
	s := newShell(t)
	play := func() (heard struct {
		Slot      string
		Simulated bool
		TakeID    string `json:"take_id"`
	}) {
		require.NoError(t, json.Unmarshal([]byte(s.succeeds("call", "op1_hold_chord", `{"pitches":[60],"beats":0.5,"tail_seconds":0,"wait":false}`, "--sim")), &heard))
		return heard
	}
	s.succeeds("call", "op1_select_sound", `{"kind":"drum","slot":2}`, "--sim")
	first := play()
	assert.Equal(t, "drum 2", first.Slot)
	assert.True(t, first.Simulated)
	s.succeeds("sim", "reset")
	assert.Empty(t, play().Slot)
	assert.FileExists(t, decoded[struct{ Path string }](t, s.succeeds("call", "view_spectrogram", `{"id":"`+first.TakeID+`"}`)).Path)
}

func TestThePersonsControls(t *testing.T) {
	s := newShell(t)
	s.succeeds("constraints", "set", "key=E dorian", "allowed_slots=synth 2,drum 1", "tempo_range=80-100", "allow_mixer=no")
	assert.Equal(t, "guided\n", s.succeeds("mode", "Guided"))
	assert.Contains(t, s.fails("call", "op1_select_sound", `{"kind":"synth","slot":1}`, "--sim").stdout, "synth 2, drum 1")
	assert.Regexp(t, `(?s)"key": "E dorian".*80,\s+100.*"allowed_slots": null`, s.succeeds("constraints", "clear", "allowed_slots"))
	s.succeeds("call", "op1_select_sound", `{"kind":"synth","slot":1}`, "--sim")
	assert.Contains(t, s.succeeds("constraints", "clear"), `"allow_mixer": true`)

	assert.Regexp(t, `midi_channel +3 `, s.succeeds("settings", "set", "midi_channel=3", "latency_ms=7,5"))
	assert.Contains(t, s.fails("settings", "set", "midi_channel=17").stderr, "1 to 16")
	assert.Contains(t, s.fails("settings", "set", "midi_chanel=1").stderr, `"midi_channel"`)
	assert.Contains(t, s.fails("mode", "free").stderr, "freeform")
	assert.Regexp(t, `latency_ms +7.5 `, s.succeeds("settings"))
	assert.Contains(t, s.succeeds("check", "op1", "--sim"), "settings set midi_channel=1")
}

func TestASecretIsNeverShown(t *testing.T) {
	s := newShell(t)
	for _, o := range []outcome{
		s.typing("hunter2\n", "secret", "set", "GEMINI_API_KEY"), s.fails("secret", "set", "GEMINI_API_KEY", "hunter2"), s.fails("secret", "set", "hunter2"),
		s.fails("call", "import_midi", `{"path":"`+filepath.ToSlash(s.home)+`/secrets.env"}`), s.typing("", "status", "--sim"),
	} {
		assert.NotContains(t, o.stdout+o.stderr, "hunter2")
	}
	stored, err := os.ReadFile(filepath.Join(s.home, "secrets.env"))
	require.NoError(t, err)
	assert.Equal(t, "GEMINI_API_KEY=hunter2\n", string(stored))
}

func TestStatusReportsADamagedConfig(t *testing.T) {
	s := newShell(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.home, "config.json"), []byte(`{"mode":"guided",`), 0o600))
	o := s.fails("status", "--sim")
	assert.Contains(t, o.stdout, "config.json: damaged")
	assert.NotContains(t, o.stdout, "freeform")
	assert.Contains(t, s.fails("call", "op1_hold_chord", `{"pitches":[60]}`, "--sim").stdout, "config.json")
}

func TestImportCopiesAndOverwritesNothing(t *testing.T) {
	user, s := t.TempDir(), newShell(t)
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	theirs := filepath.Join(user, "Music", "op-bridge")
	require.NoError(t, os.MkdirAll(filepath.Join(theirs, "sessions", "old", "takes"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(theirs, "sessions", "old", "takes", "a.json"), []byte(`{"id":"a","kind":"hold"}`), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(theirs, "config.json"), []byte(`{"midi_channel":9}`), 0o600))
	s.succeeds("mode", "guided")
	assert.Contains(t, s.succeeds("status", "--sim"), "mcpserver import")

	assert.Contains(t, s.succeeds("import"), "config-op-bridge.json")
	assert.Contains(t, s.succeeds("import"), "copied 0 files")
	assert.Equal(t, "guided\n", s.succeeds("mode"))
	assert.Contains(t, s.succeeds("call", "get_take", `{"take_id":"a"}`), `"hold"`)
	assert.NotContains(t, s.succeeds("status", "--sim"), "mcpserver import")
}

func TestImportIntoAHomeInUseBringsGuidedModeAndKeys(t *testing.T) {
	user, s := t.TempDir(), newShell(t)
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	theirs := filepath.Join(user, "Music", "op-bridge")
	require.NoError(t, os.MkdirAll(theirs, 0o755))
	require.NoError(t, os.MkdirAll(s.home, 0o755))
	for path, content := range map[string]string{
		filepath.Join(theirs, "config.json"): `{"mode":"guided","constraints":{"key":"E dorian"},"midi_channel":9}`,
		filepath.Join(theirs, "secrets.env"): "GEMINI_API_KEY=theirs\nBACKLINE_TOKEN=theirs\n",
		filepath.Join(s.home, "config.json"): `{"midi_channel":3}`,
		filepath.Join(s.home, "secrets.env"): "BACKLINE_TOKEN=ours\n",
	} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	assert.Contains(t, s.succeeds("import"), "as in op-bridge: constraints, mode, GEMINI_API_KEY\n")
	assert.Equal(t, "guided\n", s.succeeds("mode"))
	assert.Contains(t, s.succeeds("constraints"), "E dorian")
	assert.Regexp(t, `midi_channel\W+3`, s.succeeds("settings"))
	secrets, err := os.ReadFile(filepath.Join(s.home, "secrets.env"))
	require.NoError(t, err)
	assert.Equal(t, "BACKLINE_TOKEN=ours\nGEMINI_API_KEY=theirs\n", string(secrets))
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts many servers")
	}
}

func TestTheModeAndConstraintsAreShownOnlyWithTheOP1(t *testing.T) {
	s := newShell(t)
	s.succeeds("mode", "guided")
	status := func(devices string) map[string]json.RawMessage {
		return decoded[map[string]json.RawMessage](t, s.succeeds("call", "get_status", "--sim", "--devices", devices))
	}
	with, without := status("op1"), status("max")
	assert.JSONEq(t, `"guided"`, string(with["mode"]))
	assert.Contains(t, with, "constraints")
	assert.NotContains(t, without, "mode")
	assert.NotContains(t, without, "constraints")
	assert.JSONEq(t, `"default"`, string(without["session"]))
}
