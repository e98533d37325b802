// Package tooltest calls tools through the protocol, as a client does, and
// holds every result to the tool's output schema.
package tooltest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/session"
)

// Home returns an empty home for the simulators.
func Home(tb testing.TB) *session.Home {
	tb.Helper()
	home, err := session.Open(tb.TempDir(), &session.Options{Simulated: true})
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, home.Close()) })
	return home
}

// A Client is connected to a server in memory. It may be used concurrently.
type Client struct {
	Server  *mcp.Server
	tb      testing.TB
	handler http.Handler
	session string
	lastID  atomic.Int64
}

// New serves the toolsets. Unless opts says otherwise they are all on, and
// tools may use the system's temporary folder and the corpus.
func New(tb testing.TB, home *session.Home, sets []mcp.Toolset, opts *mcp.Options) *Client {
	tb.Helper()
	o := *cmp.Or(opts, &mcp.Options{})
	if o.Toolsets == nil {
		o.Toolsets = []string{"all"}
	}
	if o.AllowDirs == nil {
		o.AllowDirs = []string{filepath.Dir(filepath.Dir(tb.TempDir())), os.Getenv("BACKLINE_CORPUS")}
	}
	server, err := mcp.NewServer(home, sets, &o)
	require.NoError(tb, err)
	return Connect(tb, server)
}

// Connect returns a client of a server that is already made.
func Connect(tb testing.TB, server *mcp.Server) *Client {
	tb.Helper()
	handler, err := server.Handler(tb.Context(), "test", nil)
	require.NoError(tb, err)
	c := &Client{Server: server, tb: tb, handler: handler}
	reply := c.post(tb.Context(), "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"tooltest","version":"1"}}`)
	c.session = reply.Header().Get("Mcp-Session-Id")
	return c
}

func (c *Client) post(ctx context.Context, method, params string) *httptest.ResponseRecorder {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, c.lastID.Add(1), method, params)
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/mcp/test", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Mcp-Session-Id", c.session)
	reply := httptest.NewRecorder()
	c.handler.ServeHTTP(reply, request)
	return reply
}

// Request sends any request, with its parameters as JSON, and decodes its result.
func (c *Client) Request(method, params string, result any) {
	c.tb.Helper()
	var reply struct{ Result, Error json.RawMessage }
	body := c.post(c.tb.Context(), method, params).Body.Bytes()
	require.NoError(c.tb, json.Unmarshal(body, &reply), "%s", body)
	require.Empty(c.tb, string(reply.Error), "%s %s", method, params)
	require.NoError(c.tb, json.Unmarshal(reply.Result, result))
}

// Try calls a tool with arguments in JSON, formatted as by fmt.Sprintf if there
// are values.
func (c *Client) Try(tool, args string, values ...any) Result {
	c.tb.Helper()
	if len(values) > 0 {
		args = fmt.Sprintf(args, values...)
	}
	var reply struct {
		Content []struct {
			Text string
			Data []byte
		}
		StructuredContent json.RawMessage
		IsError           bool
	}
	c.Request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, cmp.Or(args, "{}")), &reply)
	r := Result{tb: c.tb, Text: reply.Content[0].Text, IsError: reply.IsError}
	if len(reply.Content) > 1 {
		r.PNG = reply.Content[1].Data
		require.Empty(c.tb, reply.StructuredContent, "a picture has no structured form")
		return r
	}
	require.JSONEq(c.tb, r.Text, string(reply.StructuredContent))
	c.checkSchema(tool, r)
	return r
}

func (c *Client) checkSchema(tool string, r Result) {
	c.tb.Helper()
	for _, info := range c.Server.Tools() {
		if info.Name != tool || info.OutputSchema == nil {
			continue
		}
		var schema jsonschema.Schema
		require.NoError(c.tb, json.Unmarshal(info.OutputSchema, &schema))
		resolved, err := schema.Resolve(nil)
		require.NoError(c.tb, err)
		require.NoError(c.tb, resolved.Validate(r.Get("")), "%s broke its output schema: %s", tool, r.Text)
	}
}

// Call is Try for a call that must succeed. It follows a job to its end.
func (c *Client) Call(tool, args string, values ...any) Result {
	c.tb.Helper()
	r := c.Try(tool, args, values...)
	require.False(c.tb, r.IsError, "%s: %s", tool, r.Text)
	if strings.Contains(tool, "job") || r.Get("job_id") == nil {
		return r
	}
	for r.Get("status") == "running" {
		r = c.Try("job_status", `{"job_id":%q}`, r.Get("job_id"))
	}
	require.Equal(c.tb, "done", r.Get("status"), "%s: %s", tool, r.Text)
	var job struct{ Result json.RawMessage }
	r.Decode(&job)
	return Result{tb: c.tb, Text: string(job.Result)}
}

// Fail is Try for a call that must be a tool error.
func (c *Client) Fail(tool, args string, values ...any) Result {
	c.tb.Helper()
	r := c.Try(tool, args, values...)
	require.True(c.tb, r.IsError, "%s should have failed: %s", tool, r.Text)
	return r
}

// A Result is a tool's answer.
type Result struct {
	Text    string // JSON
	PNG     []byte
	IsError bool
	tb      testing.TB
}

// Decode unmarshals the result into v.
func (r Result) Decode(v any) {
	r.tb.Helper()
	require.NoError(r.tb, json.NewDecoder(bytes.NewBufferString(r.Text)).Decode(v), r.Text)
}

// Get returns the value at a path such as "analysis.notes.0.verdict", as
// encoding/json decodes it, or nil. The last step "#" is a list's length.
func (r Result) Get(path string) any {
	r.tb.Helper()
	var v any
	r.Decode(&v)
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		object, _ := v.(map[string]any)
		list, isList := v.([]any)
		v = object[step]
		var i int
		_, err := fmt.Sscan(step, &i)
		if err == nil && i < len(list) {
			v = list[i]
		} else if isList && step == "#" {
			v = len(list)
		}
	}
	return v
}
