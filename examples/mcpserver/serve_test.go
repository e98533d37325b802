//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1/op1test"
)

// A process is the server, running on its own and spoken to over stdio.
type process struct {
	*exec.Cmd
	stdin   io.WriteCloser
	stdout  io.ReadCloser
	replies *bufio.Reader
	lastID  int
}

func start(t testing.TB, home string, flags ...string) *process {
	t.Helper()
	return startUnder(t, nil, home, flags...)
}

// startUnder starts the server by way of another command, such as unshare.
func startUnder(t testing.TB, wrapper []string, home string, flags ...string) *process {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	words := slices.Concat(wrapper, []string{self, "--sim", "--home", home}, flags)
	p := &process{Cmd: exec.CommandContext(t.Context(), words[0], words[1:]...)}
	p.Env = append(os.Environ(), asServer+"=1")
	p.stdin, err = p.StdinPipe()
	require.NoError(t, err)
	p.stdout, err = p.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	p.replies = bufio.NewReader(p.stdout)
	p.send("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	_, err = p.reply()
	require.NoError(t, err)
	return p
}

func (p *process) send(method, params string) {
	p.lastID++
	fmt.Fprintf(p.stdin, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", p.lastID, method, params)
}

type toolReply struct {
	StructuredContent json.RawMessage
	IsError           bool
}

// reply fails on anything on stdout that is not the protocol.
func (p *process) reply() (toolReply, error) {
	var message struct{ Result toolReply }
	line, err := p.replies.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &message)
	}
	return message.Result, err
}

func (p *process) call(tool, args string) (toolReply, error) {
	p.send("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, args))
	return p.reply()
}

func (p *process) mustCall(t testing.TB, tool, args string) string {
	t.Helper()
	r, err := p.call(tool, args)
	require.NoError(t, err)
	require.False(t, r.IsError, "%s: %s", tool, r.StructuredContent)
	return string(r.StructuredContent)
}

func TestHoweverTheServerEndsTheRoomIsQuiet(t *testing.T) {
	signal := func(s syscall.Signal) func(*process) error {
		return func(p *process) error { return p.Process.Signal(s) }
	}
	for name, end := range map[string]func(*process) error{
		"SIGINT": signal(syscall.SIGINT), "SIGTERM": signal(syscall.SIGTERM), "SIGHUP": signal(syscall.SIGHUP),
		"closed stdin": func(p *process) error { return p.stdin.Close() },
		"closed stdout": func(p *process) error {
			defer p.send("ping", "{}")
			return p.stdout.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			p := start(t, home, "--sim-speed", "1", "--devices", "op1")
			p.mustCall(t, "op1_tape", `{"action":"play"}`)
			assert.Contains(t, p.mustCall(t, "op1_play", `{"score":{"notes":[{"start":0,"duration":500,"pitch":60}],"sustain":[{"start":0,"end":500}],"bends":[{"points":[[0,999]]}]}}`), "running")
			require.NoError(t, end(p))
			require.NoError(t, p.Wait())

			state := op1test.New(&op1test.Options{Dir: filepath.Join(home, "sim", "op1")}).State()
			assert.Equal(t, []any{0, false, 0, false}, []any{len(state.Held), state.Pedal, state.Bend, state.Tape.Playing})
			assert.Contains(t, shell{t, home}.succeeds("call", "list_takes"), `"total": 1`, "the audio so far is kept")
		})
	}
}

func TestOnlyThePersonsCommandAppliesAGuardedMove(t *testing.T) {
	s := newShell(t)
	p := start(t, s.home, "--confirm", "person", "--devices", "xr18")
	r, err := p.call("xr18_set_fader", `{"target":"lr","db":10,"confirm":true}`)
	require.NoError(t, err)
	require.True(t, r.IsError)
	id := decoded[struct {
		ID string `json:"confirmation_id"`
	}](t, string(r.StructuredContent)).ID

	assert.Contains(t, s.succeeds("confirm", "--sim"), id)
	s.fails("confirm", id) // it belongs to the simulator
	assert.Contains(t, s.succeeds("confirm", id, "--sim"), `"landed": true`)
	s.fails("confirm", id, "--sim")
	assert.Regexp(t, `"fader_db":10\b`, p.mustCall(t, "xr18_channel_detail", `{"target":"lr"}`), "the running server sees it")
	p.stop(t)
}
