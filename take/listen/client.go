package listen

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A ServiceError is a service's refusal.
type ServiceError struct {
	Status  int    // the HTTP status
	Message string // the service's own words, if it gave any
	// RetryAfter is how long the service asked to be left alone, or 0.
	RetryAfter time.Duration
}

func (e *ServiceError) Error() string {
	text := fmt.Sprintf("the service answered %d %s", e.Status, http.StatusText(e.Status))
	if e.Message != "" {
		text += fmt.Sprintf(" (%q)", e.Message)
	}
	return text + "; " + e.advice()
}

const needsAudioModel = "load a model that takes audio, with its projector (llama-server -hf or --mmproj)"

func (e *ServiceError) advice() string {
	says := func(words string) bool { return strings.Contains(strings.ToLower(e.Message), words) }
	switch {
	case e.RetryAfter > 0:
		return fmt.Sprintf("try again in %v", e.RetryAfter)
	case e.Status == http.StatusTooManyRequests:
		return "a rate limit or quota is used up, so try again later"
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden || says("api key"):
		return "check the API key"
	case e.Status == http.StatusNotFound:
		return "check the model's name and the service's URL"
	case says("audio input is not supported"):
		return needsAudioModel
	case says("context size"):
		return "send a shorter excerpt, or give the server a larger context"
	case e.Status >= 500:
		return "it may be loading or overloaded, so try again shortly"
	case e.Status < 400:
		return "redirects are not followed, so set the service's final URL"
	}
	return "check that the model takes audio"
}

// A client makes JSON calls to one service.
type client struct {
	base   *url.URL
	key    string
	header http.Header
	http   *http.Client
}

func newClient(base *url.URL, key string) *client {
	// Calls are minutes apart, so no connection is kept.
	transport := &http.Transport{DisableKeepAlives: true}
	if !isLoopback(base) {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &client{
		base: base, key: key, header: http.Header{"Content-Type": {"application/json"}},
		http: &http.Client{
			Transport: transport,
			// A redirect could take the audio and the key anywhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// errUnreachable marks a call that got no reply at all.
var errUnreachable = errors.New("nothing answered")

// call posts the request, or gets the path if that is nil, and decodes the reply.
func (c *client) call(ctx context.Context, path string, request, reply any) error {
	method, body := http.MethodGet, new(bytes.Buffer)
	if request != nil {
		method = http.MethodPost
		if err := json.NewEncoder(body).Encode(request); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.base.JoinPath(path).String(), body)
	if err != nil {
		return err
	}
	req.Header = c.header.Clone()
	response, err := c.http.Do(req)
	if err != nil {
		return cmp.Or(gaveUp(ctx), fmt.Errorf("%w at %s: %s", errUnreachable, c.base, c.quote(errors.Unwrap(err).Error())))
	}
	defer response.Body.Close()

	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return c.refusal(response, data)
	case err != nil:
		return cmp.Or(gaveUp(ctx), errors.New("the reply broke off before its end; try again"))
	case len(data) > maxReply:
		return fmt.Errorf("the reply is over %d KiB, and was not read", maxReply>>10)
	case json.Unmarshal(data, reply) != nil:
		return fmt.Errorf("the reply is cut off or is not this API's JSON; check that %s is the right URL", c.base)
	}
	return nil
}

func gaveUp(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("no answer came in time; allow longer or send less: %w", ctx.Err())
	}
	return ctx.Err()
}

// refusal reads the error object that both vendors use. Any other body is left unquoted.
func (c *client) refusal(response *http.Response, body []byte) *ServiceError {
	var reply struct {
		Error struct {
			Message string
			Details []struct{ RetryDelay string }
		}
	}
	_ = json.Unmarshal(body, &reply)
	e := &ServiceError{Status: response.StatusCode, Message: c.quote(reply.Error.Message)}
	e.RetryAfter, _ = time.ParseDuration(response.Header.Get("Retry-After") + "s")
	for _, detail := range reply.Error.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			e.RetryAfter = delay
		}
	}
	return e
}

// redact takes the key out of a service's words. Some repeat it in their errors.
func (c *client) redact(s string) string {
	if c.key == "" {
		return s
	}
	return strings.ReplaceAll(s, c.key, "[key]")
}

// quote makes a service's words one short line. It redacts first, so that a cut cannot leave half a key.
func (c *client) quote(s string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(c.redact(s)), " "))
}
