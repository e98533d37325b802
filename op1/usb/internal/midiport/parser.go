package midiport

import (
	"errors"
	"slices"
)

// MaxSysEx is the longest system exclusive message, in bytes, that a [Parser]
// passes on. Longer ones are dropped.
const MaxSysEx = 64 << 10

// ErrMalformed means that bytes are not exactly one MIDI message.
var ErrMalformed = errors.New("not one whole MIDI message")

const (
	sysExStart = 0xF0
	sysExEnd   = 0xF7
	realTime   = 0xF8 // and above: one byte, allowed anywhere, even inside a message
)

// A Parser cuts a MIDI byte stream into whole messages, with running status
// written out. Its zero value is ready.
type Parser struct {
	running byte
	partial []byte
}

// Feed passes each message that data completes to receive, which may keep it.
func (p *Parser) Feed(data []byte, receive func(msg []byte)) {
	for _, b := range data {
		if b >= realTime {
			receive([]byte{b})
			continue
		}
		if p.add(b) {
			receive(slices.Clone(p.partial))
			p.partial = p.partial[:0]
		}
	}
}

// add reports whether b completes a message.
func (p *Parser) add(b byte) bool {
	switch {
	case b == sysExEnd && len(p.partial) > 0 && p.partial[0] == sysExStart:
		p.partial = append(p.partial, b)
		return true
	case b >= 0x80:
		// A status byte ends whatever was unfinished.
		p.partial, p.running = p.partial[:0], 0
		if b < sysExStart {
			p.running = b
		}
		if length(b) == 0 && b != sysExStart {
			return false
		}
	case len(p.partial) == MaxSysEx-1:
		p.partial = p.partial[:0]
		return false
	case len(p.partial) == 0:
		if p.running == 0 {
			return false
		}
		p.partial = append(p.partial, p.running)
	}
	p.partial = append(p.partial, b)
	return len(p.partial) == length(p.partial[0])
}

// length returns the size of the message that status starts, or 0 if it has no fixed one.
func length(status byte) int {
	switch {
	case status >= realTime, status == 0xF6:
		return 1
	case status >= 0xC0 && status < 0xE0, status == 0xF1, status == 0xF3:
		return 2
	case status >= 0x80 && status < sysExStart, status == 0xF2:
		return 3
	}
	return 0
}

// whole reports whether msg is exactly one message. Half of one would leave
// the receiver reading the next message as its rest.
func whole(msg []byte) bool {
	if len(msg) == 0 {
		return false
	}
	data := msg[1:]
	if msg[0] == sysExStart && msg[len(msg)-1] == sysExEnd {
		data = data[:len(data)-1]
	} else if len(msg) != length(msg[0]) {
		return false
	}
	return !slices.ContainsFunc(data, func(b byte) bool { return b >= 0x80 })
}
