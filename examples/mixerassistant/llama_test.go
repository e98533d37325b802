package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

// A llama is a server that answers from a script, in the shapes that llama.cpp's does.
type llama struct {
	*httptest.Server
	mu       sync.Mutex
	script   []string
	props    string
	received []received
}

type received struct {
	Messages []message
	Tools    []toolSpec
}

func newLlama(t *testing.T) *llama {
	l := &llama{props: `{"chat_template_caps": {"supports_tools": true}}`}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /props", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, l.props) })
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		defer l.mu.Unlock()
		var request received
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		l.received = append(l.received, request)
		for _, m := range request.Messages {
			for _, call := range m.ToolCalls {
				assert.True(t, json.Valid([]byte(call.Function.Arguments)), "llama.cpp refuses a history with broken arguments")
			}
		}
		answer := says("Done, all of it, by 99 dB.")
		if len(l.script) > 0 {
			answer, l.script = l.script[0], l.script[1:]
		}
		var refusal struct{ Error struct{ Code int } }
		_ = json.Unmarshal([]byte(answer), &refusal)
		if refusal.Error.Code != 0 {
			w.WriteHeader(refusal.Error.Code)
		}
		_, _ = io.WriteString(w, answer)
	})
	l.Server = httptest.NewServer(mux)
	t.Cleanup(l.Close)
	return l
}

// will sets the next answers. After them the model claims success.
func (l *llama) will(answers ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.script = answers
}

func (l *llama) model() *model { return &model{base: l.URL + "/v1", name: "scripted"} }

func says(words string) string {
	return fmt.Sprintf(`{"choices": [{"finish_reason": "stop", "index": 0, "message": {"role": "assistant", "content": %q}}]}`, words)
}

// calls takes each call as the tool's name less its prefix, a space and the arguments.
func calls(each ...string) string {
	for i, call := range each {
		name, arguments, _ := strings.Cut(call, " ")
		each[i] = fmt.Sprintf(`{"type": "function", "function": {"name": "xr18_%s", "arguments": %q}, "id": "%032d"}`, name, arguments, i)
	}
	return `{"choices": [{"finish_reason": "tool_calls", "index": 0, "message": {"role": "assistant", "content": "", "reasoning_content": "hmm\n", "tool_calls": [` +
		strings.Join(each, ",") + `]}}]}`
}

func fails(code int, kind, message string) string {
	return fmt.Sprintf(`{"error": {"code": %d, "message": %q, "type": %q}}`, code, message, kind)
}

// A stage is a scripted model and a simulated mixer.
type stage struct {
	*llama
	t     *testing.T
	sim   *xr18test.Mixer
	mixer *xr18.Client
	start *xr18.Board
}

func newStage(t *testing.T) *stage {
	sim, err := newSim()
	require.NoError(t, err)
	mixer, err := sim.Client(&xr18.Options{Timeout: 30 * time.Second})
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = mixer.Close(), sim.Close() })
	return &stage{newLlama(t), t, sim, mixer, sim.Board()}
}

// chat is the engineer's for "".
func (s *stage) chat(musician string) *chat {
	c := &chat{mixer: s.mixer, model: s.model(), about: "A simulated XR18"}
	if musician != "" {
		var err error
		c.seat, err = seatOf(s.t.Context(), s.mixer, musician)
		require.NoError(s.t, err)
	}
	return c
}

// ask has the model answer a request with one round of calls.
func (s *stage) ask(c *chat, each ...string) exchange {
	s.will(calls(each...))
	return c.say(s.t.Context(), "a request")
}

// changed lists what differs from the start, as "address=value".
func (s *stage) changed() (all []string) {
	for _, c := range s.start.Diff(s.sim.Board()) {
		all = append(all, c.Address+"="+c.To.String())
	}
	return all
}
