// Package midiport opens the system's MIDI ports by name. The back end is
// chosen when the program is built: RtMidi on macOS and Windows, and on Linux
// with the rtmidi tag; ALSA's raw devices, in pure Go, on Linux otherwise.
package midiport

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/backline/backline/internal/portname"
)

// A Driver is one way to reach MIDI ports.
type Driver interface {
	// Backend names the driver for people.
	Backend() string
	// Names lists the ports that take messages, or with input set those that give them.
	Names(input bool) ([]string, error)
	// OpenOut opens a port that Names listed. Each Write is one message, and
	// the caller keeps calls from overlapping.
	OpenOut(name string) (io.WriteCloser, error)
	// OpenIn opens a port that Names listed. receive is given whole messages,
	// one at a time, to keep, and must not block.
	OpenIn(name string, receive func(msg []byte)) (io.Closer, error)
}

// Find returns the full name of the output port that name means.
func Find(d Driver, name string) (string, error) { return find(d, name, false) }

func find(d Driver, name string, input bool) (string, error) {
	names, err := d.Names(input)
	if err != nil {
		return "", err
	}
	i, err := portname.Pick(names, name)
	if err != nil {
		return "", fmt.Errorf("MIDI ports: %w", err)
	}
	return names[i], nil
}

// Listen passes the messages of the input port that name means to receive,
// which must not block.
func Listen(d Driver, name string, receive func(msg []byte)) (io.Closer, error) {
	full, err := find(d, name, true)
	if err != nil {
		return nil, err
	}
	return d.OpenIn(full, receive)
}

// Out is an open output port, safe from any goroutine.
type Out struct {
	line   *line
	closed bool // under line.mu
}

// A line is the one handle on a port that all its Outs share: Windows lets a
// port be opened only once, and a panic has to get through while a take plays.
type line struct {
	key   lineKey
	users int // under linesMu

	mu sync.Mutex
	w  io.WriteCloser
}

type lineKey struct {
	driver Driver
	name   string
}

var (
	linesMu sync.Mutex
	lines   = map[lineKey]*line{}
)

// Open opens the output port that name means.
func Open(d Driver, name string) (*Out, error) {
	full, err := Find(d, name)
	if err != nil {
		return nil, err
	}
	linesMu.Lock()
	defer linesMu.Unlock()
	key := lineKey{d, full}
	if lines[key] == nil {
		w, err := d.OpenOut(full)
		if err != nil {
			return nil, err
		}
		lines[key] = &line{key: key, w: w}
	}
	lines[key].users++
	return &Out{line: lines[key]}, nil
}

// Name is the system's name for the port.
func (o *Out) Name() string { return o.line.key.name }

// Send sends one whole message. A malformed one is an [ErrMalformed]; after any
// other error the port has to be opened again.
func (o *Out) Send(msg []byte) error {
	if !whole(msg) {
		return fmt.Errorf("%w: % X", ErrMalformed, msg[:min(len(msg), 16)])
	}
	err := o.write(msg)
	if err != nil && !errors.Is(err, os.ErrClosed) {
		o.Abandon()
	}
	return err
}

func (o *Out) write(msg []byte) error {
	o.line.mu.Lock()
	defer o.line.mu.Unlock()
	if o.closed {
		return os.ErrClosed
	}
	_, err := o.line.w.Write(msg)
	return err
}

// Abandon makes the next Open take a new handle: one from before a replug stays dead.
func (o *Out) Abandon() {
	linesMu.Lock()
	defer linesMu.Unlock()
	o.line.forget()
}

func (l *line) forget() {
	if lines[l.key] == l {
		delete(lines, l.key)
	}
}

// Close releases the port. It may be called more than once.
func (o *Out) Close() error {
	linesMu.Lock()
	defer linesMu.Unlock()
	l := o.line
	l.mu.Lock()
	defer l.mu.Unlock()
	if o.closed {
		return nil
	}
	o.closed = true
	l.users--
	if l.users > 0 {
		return nil
	}
	l.forget()
	return l.w.Close()
}
