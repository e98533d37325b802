package op1test

import (
	"bytes"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test/internal/signal"
)

// Status bytes. Those below 0xF0 carry the channel in their low half.
const (
	noteOff       = 0x80
	noteOn        = 0x90
	controlChange = 0xB0
	programChange = 0xC0
	pressure      = 0xD0
	pitchBend     = 0xE0
	sysexStart    = 0xF0
	songPosition  = 0xF2
	sysexEnd      = 0xF7
	timingClock   = 0xF8
	songStart     = 0xFA
	songContinue  = 0xFB
	songStop      = 0xFC
)

var (
	identityRequest = []byte{sysexStart, 0x7E, 0x7F, 0x06, 0x01, sysexEnd}
	identityReply   = []byte{sysexStart, 0x7E, 0x02, 0x06, 0x02, 0x00, 0x20, 0x76, 0x02, 0x01, 0x02, 0, 0, 0, 0, sysexEnd}
)

const identityDelay = 60 * time.Millisecond

// whole reports whether msg is exactly one MIDI message.
func whole(msg []byte) bool {
	if len(msg) == 0 || msg[0] < noteOff {
		return false
	}
	data, want := msg[1:], 0
	switch status := msg[0]; {
	case status == sysexStart:
		var ended bool
		data, ended = bytes.CutSuffix(data, []byte{sysexEnd})
		if !ended {
			return false
		}
		want = len(data)
	case status&0xF0 == programChange, status&0xF0 == pressure, status == 0xF1, status == 0xF3:
		want = 1
	case status < sysexStart, status == songPosition:
		want = 2
	}
	for _, b := range data {
		if b > 127 {
			return false
		}
	}
	return len(data) == want
}

func isNoteOn(msg []byte) bool { return msg[0]&0xF0 == noteOn && msg[2] > 0 }

func isNoteOff(msg []byte) bool {
	return msg[0]&0xF0 == noteOff || msg[0]&0xF0 == noteOn && msg[2] == 0
}

// receive acts on one whole message. Like the unit, it drops what its
// settings filter out without any sign.
func (u *unit) receive(msg []byte) {
	if msg[0] >= sysexStart {
		u.receiveSystem(msg)
		return
	}
	kind, channel := msg[0]&0xF0, int(msg[0]&0x0F)+1
	switch {
	case kind == controlChange:
		if u.Settings.Other {
			u.control(int(msg[1]), int(msg[2]), channel)
		}
	case channel != u.Settings.Channel:
	case isNoteOn(msg) && u.Settings.Notes:
		u.press(int(msg[1]), int(msg[2]))
	case isNoteOff(msg) && u.Settings.Notes:
		u.lift(int(msg[1]))
	case !u.Settings.Other:
	case kind == pitchBend:
		u.Bend = fourteenBits(msg) - 8192
		u.retune()
	case kind == programChange && msg[1] < 2*op1.SlotsPerKind:
		u.Mode = [...]op1.Kind{op1.Synth, op1.Drum}[msg[1]/op1.SlotsPerKind]
		u.selectSlot(int(msg[1])%op1.SlotsPerKind + 1)
		u.retune()
	}
}

func (u *unit) receiveSystem(msg []byte) {
	switch status := msg[0]; {
	case bytes.Equal(msg, identityRequest):
		u.scheduler.add(scheduledEvent{frame: u.frame + signal.Frames(identityDelay), do: func() { u.send(identityReply...) }})
	case status == timingClock:
		if u.Settings.Clock {
			u.clock.tick(u.frame)
		}
	case !u.Settings.Other:
	case status == songStart:
		u.rewind()
		u.play()
	case status == songContinue:
		u.play()
	case status == songStop:
		u.stop()
	case status == songPosition:
		// The tape waits at the new place for a start or a continue.
		u.stop()
		u.seek(float64(fourteenBits(msg)) / 4 * u.beatFrames())
	}
}

func fourteenBits(msg []byte) int { return int(msg[2])<<7 | int(msg[1]) }

func (u *unit) selectSlot(number int) {
	if u.Mode == op1.Drum {
		u.DrumSlot = number
	} else {
		u.SynthSlot = number
	}
}
