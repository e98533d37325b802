package listen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// A Backend is a kind of service.
type Backend string

// The back ends.
const (
	Local  Backend = "local" // any OpenAI-compatible server that takes audio
	Gemini Backend = "gemini"
)

// The defaults for Options.
const (
	defaultLocalURL    = "http://localhost:8080/v1"
	defaultGeminiURL   = "https://generativelanguage.googleapis.com/v1beta"
	defaultGeminiModel = "gemini-3.1-pro-preview"
)

var (
	// ErrRemote marks a service that audio would have to leave this machine to reach, without Options.AllowRemote.
	ErrRemote = errors.New("audio would leave this machine, and that has not been allowed")
	// ErrNoKey marks a service that needs Options.Key.
	ErrNoKey = errors.New("there is no API key")
)

// Options say where the model is.
type Options struct {
	// URL is the base of the API, such as "http://localhost:8080/v1".
	URL string
	// Model names the model. A local server that has only one needs no name.
	Model string
	// Key is the API key. Gemini needs one, and a local server may.
	Key string
	// AllowRemote is the person's consent to audio leaving this machine. Gemini
	// always needs it, and so does a Local server that is not on a loopback address.
	AllowRemote bool
}

// A Listener talks to one model. It may be used from several goroutines.
type Listener struct {
	backend Backend
	model   string
	client  *client
	service service
}

// A service is one vendor's protocol.
type service interface {
	// ask sends a WAV file with a question, and fills in the answer's part of a Description.
	ask(ctx context.Context, wav []byte, r Request) (*Description, error)
	// probe finds out what it can without sending audio or leaving the room.
	probe(ctx context.Context, s *Status) error
}

// New returns a Listener. It contacts nothing.
func New(backend Backend, opts *Options) (*Listener, error) {
	var o Options
	if opts != nil {
		o = *opts
	}
	o.Key, o.Model = strings.TrimSpace(o.Key), strings.TrimSpace(o.Model)
	var (
		l   *Listener
		err error
	)
	switch backend {
	case Local:
		l, err = newLocal(o)
	case Gemini:
		l, err = newGemini(o)
	default:
		err = fmt.Errorf("there is no back end %q; use %q or %q", backend, Local, Gemini)
	}
	if err != nil {
		return nil, fmt.Errorf("listen: %w", err)
	}
	return l, nil
}

// parseBase checks a service's URL, and supplies the API's version if there is no path.
// Its errors do not quote it, since it may hold a password.
func parseBase(raw, fallback string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(strings.TrimSpace(raw), fallback), "/"))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("the service's URL is not like %s", fallback)
	}
	if base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, errors.New("the service's URL may hold no password or query; give a key as a secret")
	}
	if base.Path == "" {
		base.Path = fallback[strings.LastIndex(fallback, "/"):]
	}
	return base, nil
}

// isLoopback goes by the URL alone. What another name resolves to can change between a check and a call.
func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// Status says whether a Listener can be used.
type Status struct {
	Backend Backend `json:"backend"`
	Ready   bool    `json:"ready"`
	URL     string  `json:"url,omitempty"`
	Model   string  `json:"model,omitempty"`
	// Models lists the first of those that a local server offers.
	Models []string `json:"models,omitempty"`
	// Note says what is wrong and what to do about it, or what could not be checked.
	Note string `json:"note,omitempty"`
}

// Status asks a local server whether it is up and takes audio. It sends no audio, and never contacts Gemini.
func (l *Listener) Status(ctx context.Context) Status {
	s := Status{Backend: l.backend, URL: l.client.base.String(), Model: l.model, Ready: true}
	if err := l.service.probe(ctx, &s); err != nil {
		s.Ready, s.Note = false, err.Error()
	}
	return s
}
