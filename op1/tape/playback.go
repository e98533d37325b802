package tape

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/take"
)

const (
	// rewindWait is what op-bridge found to be enough after a rewind, and barWait a guess.
	rewindWait = 200 * time.Millisecond
	barWait    = 20 * time.Millisecond
	// drainWait lets the last of the tape's sound arrive.
	drainWait = 100 * time.Millisecond
	// maxRinging is the longest wait for the live sound to die away.
	maxRinging = 20 * time.Second

	// blankLevel, -70 dBFS, is the peak below which tape counts as blank.
	blankLevel = 3.2e-4
)

// locate stops the tape, cancels any arm, and moves the head to one of the tape's bar lines, from 0.
func locate(bars int) op1.Program {
	p := op1.Program{Cues: []op1.Cue{{Action: op1.TapeStop}, {Action: op1.TapeRewind}}, Length: rewindWait}
	for range bars {
		p.Cues = append(p.Cues, op1.Cue{At: p.Length, Action: op1.TapeNextBar})
		p.Length += barWait
	}
	return p
}

// playback records the tape from a bar line on. With no clock it runs at its own speed.
func playback(bars int, length time.Duration) op1.Program {
	p := locate(bars)
	stop := p.Length + length + drainWait
	p.Cues = append(p.Cues, op1.Cue{At: p.Length, Action: op1.TapePlay}, op1.Cue{At: stop, Action: op1.TapeStop})
	p.Record = true
	return p
}

// A pass is a recorded playback.
type pass struct {
	*op1.Recording
	rolls time.Duration // where in the recording the tape starts to sound
}

func (d *Deck) play(ctx context.Context, playback op1.Program) (pass, error) {
	rec, err := d.dev.Run(ctx, playback)
	if rec == nil {
		return pass{}, err
	}
	return pass{rec, rec.Beat0 + playback.Length + rec.Latency}, err
}

// stretch returns part of a track, by the time since the tape started.
func (p pass) stretch(track int, from, to time.Duration) *take.Audio {
	return p.Track(track).Slice(p.rolls+from, p.rolls+to)
}

// gaps returns the dropouts, by the time since the tape started.
func (p pass) gaps() (gaps []take.Span) {
	for _, s := range p.Dropouts {
		gaps = append(gaps, take.Span{Start: s.Start - p.rolls, End: s.End - p.rolls})
	}
	return gaps
}

// blank reports whether audio holds no sound. It reads no further than the first.
func blank(a *take.Audio) (bool, error) {
	for from := time.Duration(0); from < a.Duration(); from += time.Second {
		if levels, err := a.Slice(from, from+time.Second).Levels(); err != nil || levels.Peak.Amplitude() >= blankLevel {
			return false, err
		}
	}
	return true, nil
}

// stopAndListen stops and rewinds the tape, and then listens.
func stopAndListen() op1.Program {
	p := locate(0)
	p.Length = maxRinging
	return p
}

var errRinging = errors.New("tape: the unit keeps sounding with the tape stopped, so the tape cannot be heard on its own; release any held key or sequencer, switch the input off, or send a panic")

// awaitQuiet cancels any arm and waits for the live sound to end. It shares the
// selected track's channels, and would be taken for something on the tape.
func (d *Deck) awaitQuiet(ctx context.Context) (op1.Info, error) {
	var ear silenceEar
	p := stopAndListen()
	p.Watch = ear.hear
	p.Until = func(time.Duration) bool { return ear.quiet() >= rewindWait }
	rec, err := d.dev.Run(ctx, p)
	if err := errors.Join(err, rec.Close()); err != nil {
		return op1.Info{}, err
	}
	if rec.Device.Channels < 2*op1.Tracks {
		return rec.Device, fmt.Errorf("tape: %w", &op1.HandsError{
			Reason: "the unit sends only its main mix over USB, so the tracks cannot be told apart",
			Steps:  handSteps(0, "usb_audio_mode"),
		})
	}
	if ear.quiet() < rewindWait {
		return rec.Device, errRinging
	}
	return rec.Device, nil
}

// A silenceEar follows how long all the tracks have been silent.
type silenceEar struct {
	now, lastSound time.Duration // lastSound is 0 until there has been some
}

func (e *silenceEar) hear(b op1.Block) error {
	e.now = timeOf(b.Frame + int64(len(b.Samples)/b.Channels))
	if tracksSound(b) {
		e.lastSound = max(0, e.now)
	}
	return nil
}

// tracksSound reports whether any track has sound in a block.
func tracksSound(b op1.Block) bool {
	main := max(0, b.Channels-2*op1.Tracks)
	for frame := b.Samples; len(frame) >= b.Channels; frame = frame[b.Channels:] {
		for _, x := range frame[main:b.Channels] {
			if math.Abs(float64(x)) >= blankLevel {
				return true
			}
		}
	}
	return false
}

func (e *silenceEar) quiet() time.Duration { return e.now - e.lastSound }

func timeOf(frame int64) time.Duration { return seconds(float64(frame) / op1.SampleRate) }

func frameOf(t time.Duration) int { return int(math.Round(t.Seconds() * op1.SampleRate)) }
