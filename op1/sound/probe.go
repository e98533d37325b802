package sound

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
)

const (
	// maxHold is the longest that a probe's keys are held.
	maxHold = 30 * time.Second
	// minHold is the shortest.
	minHold = 50 * time.Millisecond
	// maxTail is the longest wait for a sound to die away after its key comes up.
	maxTail = 4 * time.Second

	defaultHold     = 1200 * time.Millisecond
	defaultVelocity = 100
	middleC         = 60
	// probeTempo makes a beat a second.
	probeTempo = 60
	// overhead is what a run typically takes besides its hold and its last silence: the lead-in and a tail.
	overhead = 1100 * time.Millisecond
)

// A Probe is a note or a chord that is played to hear a sound.
type Probe struct {
	// Slot is selected first. With the zero Slot, whatever is active plays.
	Slot op1.Slot
	// Pitches sound together. The default is middle C, or the nearest note to it
	// that the constraints allow.
	Pitches []score.Pitch
	// Hold is how long the keys are down; 0 means 1.2 s.
	Hold time.Duration
	// Velocity is from 1 to 127; 0 means 100.
	Velocity int
	// Knobs are set before the note, as by [op1.Device.Set], and stay set.
	Knobs map[string]int
	// SlowEchoes takes 1.6 s of silence for the end of the sound, and not 0.4 s.
	SlowEchoes bool
}

// Estimate returns about how long the probes would take on a real unit, played
// in order, or the error with which they would be refused. It sends nothing.
func Estimate(dev *op1.Device, probes ...Probe) (length time.Duration, err error) {
	programs := make([]op1.Program, len(probes))
	for i, p := range probes {
		programs[i], _, err = p.program(dev)
		if err != nil {
			return 0, err
		}
		length += cmp.Or(p.Hold, defaultHold) + overhead + p.endingSilence()
	}
	return length, dev.Check(programs...)
}

// allowed returns the pitch nearest to p that the device's constraints allow.
func allowed(dev *op1.Device, p score.Pitch) score.Pitch {
	limits, _ := dev.Constraints() // the gate reports the error
	return limits.NearestAllowed(p)
}

func (p Probe) program(dev *op1.Device) (op1.Program, *score.Score, error) {
	hold, velocity := cmp.Or(p.Hold, defaultHold), cmp.Or(p.Velocity, defaultVelocity)
	if hold < minHold || hold > maxHold {
		return op1.Program{}, nil, fmt.Errorf("sound: cannot hold a note for %g s; use %g to %g", hold.Seconds(), minHold.Seconds(), maxHold.Seconds())
	}
	pitches := p.Pitches
	if len(pitches) == 0 {
		pitches = []score.Pitch{allowed(dev, middleC)}
	}
	s := &score.Score{Tempo: probeTempo, SendClock: new(false), TailSeconds: new(0.0)}
	for _, pitch := range pitches {
		s.Notes = append(s.Notes, score.Note{Duration: hold.Seconds(), Pitch: pitch, Velocity: velocity})
	}
	timeline, err := s.Compile()
	if err != nil {
		return op1.Program{}, nil, err
	}
	timeline.Tempo = 0 // a test signal, to which no tempo constraint applies
	length := timeline.End + maxTail
	limits, _ := dev.Constraints()
	if limits != nil && limits.MaxTake > 0 {
		length = min(length, limits.MaxTake) // the wait for a tail is no reason to refuse a short note
	}
	return op1.Program{Slot: p.Slot, Knobs: p.Knobs, Timeline: timeline, Length: length, Record: true}, s, nil
}

// play runs the probe until its sound has died away. On an error the recording
// is already closed.
func (p Probe) play(ctx context.Context, dev *op1.Device) (*op1.Recording, error) {
	program, s, err := p.program(dev)
	if err != nil {
		return nil, err
	}
	tail := &tailWatch{keyUp: program.Timeline.End, endingSilence: p.endingSilence()}
	program.Watch, program.Until = tail.hear, tail.over
	rec, err := dev.Run(ctx, program)
	if err != nil {
		_ = rec.Close() // the run's error says more
		return nil, err
	}
	rec.Timeline.Tempo, rec.Score = probeTempo, s
	return rec, nil
}

// A tailWatch ends a run once the sound is gone, so that a short one wastes no
// time and a long one is measured to its end.
type tailWatch struct {
	keyUp         time.Duration
	endingSilence time.Duration
	peak          float64
	heard         time.Duration // up to when the audio has arrived
	lastSound     time.Duration
}

const goneBelow = 0.002 // of the peak: 54 dB down

// endingSilence returns how much silence shows that the sound is over. It bridges the gap before an echo.
func (p Probe) endingSilence() time.Duration {
	if p.SlowEchoes {
		return 1600 * time.Millisecond
	}
	return 400 * time.Millisecond
}

func (w *tailWatch) hear(b op1.Block) error {
	var level float64
	for _, x := range b.Samples {
		level = max(level, math.Abs(float64(x)))
	}
	end := b.Frame + int64(len(b.Samples)/b.Channels)
	w.heard, w.peak = time.Duration(end)*time.Second/op1.SampleRate, max(w.peak, level)
	if level > w.peak*goneBelow {
		w.lastSound = w.heard
	}
	return nil
}

func (w *tailWatch) over(now time.Duration) bool {
	return now > w.keyUp+minHold && w.heard > w.keyUp && w.heard-w.lastSound > w.endingSilence
}
