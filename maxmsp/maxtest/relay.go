package maxtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/backline/backline/maxmsp"
)

// Token is the one that a [Max] asks for when it is served over HTTP.
const Token = "simulated"

// These match the relay that ships.
const (
	maxBody     = 4 << 20
	pieceSize   = 15000
	longestWait = 25
)

// pollInterval is how often a waiting request looks again. The click may come
// from another process.
const pollInterval = 100 * time.Millisecond

type request struct {
	Method string          `json:"method"`
	ID     string          `json:"id,omitempty"`
	Batch  json.RawMessage `json:"batch,omitempty"`
	Text   string          `json:"text,omitempty"`
}

// A reply is an answer from the script, or an event.
type reply struct {
	Status int             `json:"status"`
	Body   json.RawMessage `json:"body"`
	Event  string          `json:"event"`
	Text   string          `json:"text"`
}

func refusal(status int, why string) reply {
	body, _ := json.Marshal(map[string]string{"error": why}) // strings always encode
	return reply{Status: status, Body: body}
}

// Client returns a client that reaches m in memory.
func (m *Max) Client() *maxmsp.Client {
	return maxmsp.New(maxmsp.Endpoint{Instance: "sim", Token: Token}, &maxmsp.Options{Transport: inMemory{m}})
}

type inMemory struct{ *Max }

func (t inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	answer := t.answer(r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: answer.Status, Body: io.NopCloser(bytes.NewReader(answer.Body)), Request: r}, nil
}

// ServeHTTP stands in for the relay, with the same requests and the same guards.
func (m *Max) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := m.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.Status)
	_, _ = w.Write(answer.Body) // the caller has gone
}

func (m *Max) answer(r *http.Request) reply {
	host, _, _ := net.SplitHostPort(r.Host)
	id, isBatch := strings.CutPrefix(r.URL.Path, "/v1/batches/")
	isBatch = isBatch && !strings.Contains(id, "/")
	switch route := r.Method + " " + r.URL.Path; {
	case r.Header["Origin"] != nil || host != "127.0.0.1":
		return refusal(http.StatusForbidden, "only programs on this computer may call the harness")
	case r.Header.Get("Authorization") != "Bearer "+Token:
		return refusal(http.StatusUnauthorized, "the token is wrong")
	case route == "GET /v1/hello":
		answer := m.ask(r.Context(), m.look, request{Method: "hello"})
		answer.Body = slices.Concat([]byte(`{"simulated":true,`), answer.Body[1:])
		return answer
	case route == "GET /v1/canvas":
		return m.ask(r.Context(), m.look, request{Method: "canvas"})
	case route == "POST /v1/batches":
		return m.stage(r)
	case isBatch && r.Method == http.MethodGet:
		seconds, _ := strconv.Atoi(r.URL.Query().Get("wait"))
		return m.awaitVerdict(r.Context(), id, time.Duration(min(seconds, longestWait))*time.Second)
	case isBatch && r.Method == http.MethodDelete:
		return m.ask(r.Context(), m.change, request{Method: "withdraw", ID: id})
	}
	return refusal(http.StatusBadRequest, "the harness has no such request")
}

func (m *Max) stage(r *http.Request) reply {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	switch {
	case len(body) > maxBody:
		return refusal(http.StatusRequestEntityTooLarge, "the batch is larger than 4 MiB; split it")
	case err != nil || !json.Valid(body):
		return refusal(http.StatusBadRequest, "the batch is not JSON")
	}
	return m.ask(r.Context(), m.change, request{Method: "stage", Batch: body})
}

func (m *Max) awaitVerdict(ctx context.Context, id string, wait time.Duration) reply {
	for deadline := time.Now().Add(wait); ; {
		answer := m.ask(ctx, m.look, request{Method: "status", ID: id})
		var batch struct{ Status maxmsp.Status }
		if json.Unmarshal(answer.Body, &batch) != nil || batch.Status != maxmsp.Pending || !time.Now().Before(deadline) {
			return answer
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return answer
		}
	}
}

func (m *Max) ask(ctx context.Context, within func(context.Context, func() error) error, req request) (answer reply) {
	if err := within(ctx, func() (err error) {
		answer, err = m.exchange(relayInlet, split(req))
		return err
	}); err != nil {
		return refusal(http.StatusInternalServerError, err.Error())
	}
	return answer
}

// split turns a request into "part" messages.
func split(req request) []message {
	data, _ := json.Marshal(req) // its batch is valid JSON
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(string(data))) {
		if unit < 0x7f {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	var parts []message
	count := (len(ascii) + pieceSize - 1) / pieceSize
	for piece := range slices.Chunk(ascii, pieceSize) {
		parts = append(parts, message{"part", 1, len(parts), count, "x" + string(piece)})
	}
	return parts
}

// exchange gives the script messages and does the relay's part with what comes
// back. It returns the answer, if there was one.
func (m *Max) exchange(inlet int, messages []message) (answer reply, err error) {
	if m.bridge != nil && inlet != relayInlet {
		return reply{}, m.bridge(m.deliver(inlet, messages[0]))
	}
	var parts []message
	for _, msg := range messages {
		sent, err := m.deliver(inlet, msg)
		if err != nil {
			return reply{}, err
		}
		parts = append(parts, sent...)
	}
	var joined []byte
	for _, part := range parts { // part ID INDEX COUNT PIECE
		joined = append(joined, fmt.Sprint(part[4])[1:]...)
		if part[2].(int64)+1 < part[3].(int64) {
			continue
		}
		var r reply
		if json.Unmarshal(joined, &r) != nil {
			return reply{}, errors.New("maxtest: the answer was damaged on its way out of Max")
		}
		joined = nil
		switch r.Event {
		case "":
			answer = r
		case "echo":
			_, err = m.exchange(relayInlet, split(request{Method: "echo", Text: r.Text}))
		}
	}
	return answer, err
}
