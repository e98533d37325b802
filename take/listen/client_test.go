package listen

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/take"
)

const testKey = "s3cret-k3y"

type received struct {
	path   string
	header http.Header
	body   []byte
}

// A mock is a service on loopback that records what it is sent.
type mock struct {
	*httptest.Server
	mu    sync.Mutex
	calls []received
}

func newMock(t *testing.T, handler http.HandlerFunc) *mock {
	m := &mock{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.calls = append(m.calls, received{r.URL.RequestURI(), r.Header, body})
		m.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) received() []received {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls
}

func (m *mock) listener(t *testing.T, backend Backend) *Listener {
	l, err := New(backend, &Options{URL: m.URL, Key: testKey, AllowRemote: backend == Gemini})
	require.NoError(t, err)
	return l
}

func replying(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// tone is a stereo sine at 8 kHz.
func tone(t *testing.T, seconds, amplitude float64) *take.Audio {
	samples := make([]float32, int(8000*seconds))
	for i := range samples {
		samples[i] = float32(amplitude * math.Sin(2*math.Pi*500*float64(i)/8000))
	}
	a, err := take.New(8000, samples, samples)
	require.NoError(t, err)
	return a
}

func TestEachRefusalSaysWhatToDoAndIsNotRetried(t *testing.T) {
	for _, c := range []struct {
		backend      Backend
		status       int
		body, advice string
	}{
		{Local, 503, `{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}`, "try again shortly"},
		{Local, 500, `{"error":{"code":500,"message":"audio input is not supported - hint: provide the mmproj","type":"server_error"}}`, "model that takes audio"},
		{Local, 400, `{"error":{"code":400,"message":"request (5306 tokens) exceeds the available context size"}}`, "shorter excerpt"},
		{Local, 401, `{"error":{"code":401,"message":"Invalid API Key ` + testKey + `"}}`, "check the API key"},
		{Local, 404, `{"error":{"code":null,"message":"model 'x' not found"}}`, "model's name"},
		{Local, 502, `<html>` + testKey, "502 Bad Gateway; it may"},
		{Gemini, 400, `{"error":{"code":400,"message":"API key not valid. Please pass a valid API key.","status":"INVALID_ARGUMENT"}}`, "check the API key"},
		{Gemini, 403, `{"error":{"code":403,"message":"` + strings.Repeat("x", 295) + testKey + `"}}`, "check the API key"},
		{Gemini, 429, `{"error":{"code":429,"status":"RESOURCE_EXHAUSTED"}}`, "quota"},
		{Gemini, 429, `{"error":{"code":429,"details":[{"@type":"type.googleapis.com/google.rpc.Help"},
			{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"22s"}]}}`, "try again in 22s"},
	} {
		m := newMock(t, replying(c.status, c.body))
		_, err := m.listener(t, c.backend).Describe(t.Context(), tone(t, 1, 0.5), nil)
		var refusal *ServiceError
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, c.status, refusal.Status)
		assert.ErrorContains(t, err, c.advice)
		assert.NotContains(t, err.Error(), testKey[:5])
		assert.Len(t, m.received(), 1)
	}
}

func TestABrokenReplyIsAnError(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"is cut off":   replying(200, `{"choices":[{"message":{"content":"a pia`),
		"over 256 KiB": replying(200, strings.Repeat(" ", maxReply)+"{}"),
		"broke off": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "500")
			fmt.Fprint(w, "{}")
		},
		"try again in 7s": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		_, err := newMock(t, handler).listener(t, Local).Describe(t.Context(), tone(t, 1, 0.5), nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := newMock(t, replying(200, "{}"))
	m := newMock(t, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
	_, err := m.listener(t, Gemini).Describe(t.Context(), tone(t, 1, 0.5), nil)
	assert.ErrorContains(t, err, "redirects are not followed")
	assert.Empty(t, elsewhere.received())
}

func TestTheContextEndsTheWait(t *testing.T) {
	l := newMock(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).listener(t, Local)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := l.Describe(ctx, tone(t, 1, 0.5), nil)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAKeyThatAModelRepeatsIsRedacted(t *testing.T) {
	reply := strings.ReplaceAll(`{"model":"K","choices":[{"finish_reason":"K","message":{"content":"K"}}]}`, "K", testKey)
	d, err := newMock(t, replying(200, reply)).listener(t, Local).Describe(t.Context(), tone(t, 1, 0.5), nil)
	require.NoError(t, err)
	data, err := json.Marshal(d)
	require.NoError(t, err)
	assert.NotContains(t, string(data), testKey)
}
