package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asServer makes the test binary the program itself.
const asServer = "BACKLINE_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		main()
		return
	}
	m.Run()
}

func TestAClientCallsTheOwnToolAndPlaysTheDevice(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	server := exec.CommandContext(t.Context(), self)
	server.Env = append(os.Environ(), asServer+"=1", "BACKLINE_HOME="+t.TempDir())
	stdin, err := server.StdinPipe()
	require.NoError(t, err)
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())

	replies, id := json.NewDecoder(stdout), 0
	send := func(method, params string) string {
		id++
		fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
		var reply struct {
			Result struct{ StructuredContent json.RawMessage }
		}
		require.NoError(t, replies.Decode(&reply))
		return string(reply.Result.StructuredContent)
	}
	send("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	assert.JSONEq(t, `{"ms":375}`, send("tools/call", `{"name":"delay_time","arguments":{"bpm":120}}`))
	played := send("tools/call", `{"name":"op1_play","arguments":{"score":{"notes":[{"start":0,"duration":1,"pitch":"C4"}]}}}`)
	assert.Contains(t, played, "heard 1 of 1 notes")
	assert.Contains(t, played, `"simulated":true`)

	require.NoError(t, stdin.Close())
	require.NoError(t, server.Wait())
}
