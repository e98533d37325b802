package op1test

import (
	"math"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test/internal/deck"
	"github.com/backline/backline/op1/op1test/internal/signal"
	"github.com/backline/backline/op1/op1test/internal/synth"
)

const (
	tapeLength  = 6 * time.Minute
	beatsPerBar = 4
)

// trackBuffers hold one short stretch of each tape track.
type trackBuffers [op1.Tracks][synth.MaxFrames]signal.Frame

// beatFrames returns the length of a beat of the song, on tape.
func (u *unit) beatFrames() float64 { return 60 * signal.Rate / u.Tempo }

func (u *unit) startRecording() {
	u.Tape.Armed, u.Tape.Playing, u.Tape.Recording = false, true, true
}

// play starts the tape. On an armed tape that gives a bar's count-in, but a
// take is not started this way over MIDI: the tape only plays.
func (u *unit) play() {
	if u.Tape.Armed {
		u.countIn = int64(beatsPerBar * u.beatFrames())
	}
	u.Tape.Armed, u.Tape.Playing = false, true
}

func (u *unit) stop() {
	u.Tape.Armed, u.Tape.Playing, u.countIn = false, false, 0
	u.seek(float64(u.deck.Head()))
}

// rewind also cancels an arm, with no sign.
func (u *unit) rewind() {
	u.Tape.Armed = false
	u.seek(0)
}

func (u *unit) seek(frame float64) {
	u.Tape.Recording = false
	u.deck.Seek(int(math.Round(frame)))
}

// moveBars goes to the next bar line, or the one before.
func (u *unit) moveBars(direction float64) {
	bar := beatsPerBar * u.beatFrames()
	// A frame's nudge keeps a head that stands on a line from finding that line again.
	at := (float64(u.deck.Head()) + direction) / bar
	u.seek(bar * direction * math.Ceil(direction*at))
}

// turningPoint returns the frame at which the tape next jumps or stops, and whether it jumps.
func (u *unit) turningPoint() (frame int, loops bool) {
	in, out := signal.Frames(u.Tape.LoopIn), signal.Frames(u.Tape.LoopOut)
	// The head may overshoot by as many frames as it moves in one.
	if u.Tape.Looping && out > in && int64(u.deck.Head()) <= out+maxTapeSpeed {
		return int(out), true
	}
	return deck.Frames, false
}

// framesToTapeEvent returns how long the transport can run before it has to do something.
func (u *unit) framesToTapeEvent() int64 {
	switch {
	case !u.Tape.Playing:
		return math.MaxInt64
	case u.countIn > 0:
		return u.countIn
	}
	turn, _ := u.turningPoint()
	return max(1, int64(math.Ceil(float64(turn-u.deck.Head())/u.tapeSpeed())))
}

// runTape plays every track, adds live to the one being recorded, and moves on.
func (u *unit) runTape(tracks *trackBuffers, live []signal.Frame) {
	if !u.Tape.Playing {
		return
	}
	if u.countIn > 0 {
		u.countIn -= int64(len(live))
		return
	}
	speed := u.tapeSpeed()
	for n := range tracks {
		u.deck.Play(tracks[n][:len(live)], n, speed)
	}
	if u.Tape.Recording {
		u.deck.Record(live, u.Tape.Track-1, speed, fader(u.Tape.RecordLevel))
	}
	u.moveTape(len(live))
}

// moveTape moves the head on, round the loop or up to the end.
func (u *unit) moveTape(frames int) {
	turn, loops := u.turningPoint()
	u.deck.Advance(frames, u.tapeSpeed())
	switch {
	case u.deck.Head() < turn:
	case loops:
		u.deck.Seek(int(signal.Frames(u.Tape.LoopIn)))
	default:
		u.stop()
	}
}

// metronome returns the clicks of the next frames, which only the main mix carries.
func (u *unit) metronome(frames int) (clicks [synth.MaxFrames]float64) {
	const clickFrames = 600
	level, at := 0.25*float64(u.Metronome)/127, float64(u.deck.Head())
	if u.countIn > 0 {
		level, at = max(level, 0.1), beatsPerBar*u.beatFrames()-float64(u.countIn)
	}
	if !u.Tape.Playing || level == 0 {
		return clicks
	}
	for i := range frames {
		if since := math.Mod(at+float64(i), u.beatFrames()); since < clickFrames {
			clicks[i] = level * (1 - since/clickFrames) * signal.Sin(signal.Cycles(1500*since/signal.Rate))
		}
	}
	return clicks
}

// idle reports whether the next frames are silent on every channel and change
// nothing but the head's place. Most of a tape is like that, and a backup plays all of it.
func (u *unit) idle(live []signal.Frame, clicks *[synth.MaxFrames]float64) bool {
	if u.Tape.Recording || u.Tape.Playing && u.deck.Head() <= u.deck.End() || !u.bus.resting(&u.Master) {
		return false
	}
	for i, x := range live {
		if x != (signal.Frame{}) || clicks[i] != 0 {
			return false
		}
	}
	return true
}

// runBlankTape is runTape and mix for a unit that is idle.
func (u *unit) runBlankTape(out []float32, frames int) []float32 {
	switch {
	case !u.Tape.Playing:
	case u.countIn > 0:
		u.countIn -= int64(frames)
	default:
		u.moveTape(frames)
	}
	return append(out, make([]float32, frames*u.Settings.USBChannels)...)
}
