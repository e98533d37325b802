package op1test

import (
	"slices"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test/internal/deck"
	"github.com/backline/backline/op1/op1test/internal/signal"
	"github.com/backline/backline/op1/op1test/internal/synth"
)

// maxFading is how many sounds may still ring after their slots have been left.
const maxFading = 3

// A unit is the running machine. It exists only while something is connected
// or being changed; in between, all that is left of it is a State and a tape.
// That is why an echo never carries over from one connection to the next.
type unit struct {
	State
	shelf *shelf
	deck  *deck.Deck
	frame int64 // rendered so far

	slot       op1.Slot // that the instrument was made for
	source     material
	instrument *synth.Instrument
	fading     []*synth.Instrument // of slots since left, until their tails end
	lfoInputs  [4]int

	scheduler scheduler
	outbox    []outgoing
	clock     clockFollower
	countIn   int64 // frames until the tape rolls
	steps     sequencerRun
	input     inputLine
	bus       masterBus
}

// An outgoing message is one that the unit has sent, at a frame of its own clock.
type outgoing struct {
	frame int64
	data  []byte
}

func newUnit(state State, tape *deck.Deck, files *shelf) *unit {
	u := &unit{deck: tape, shelf: files}
	u.adopt(state)
	u.sendClock(0)
	return u
}

// snapshot returns the state, with the parts that live in the machinery filled in.
func (u *unit) snapshot() State {
	s := u.clone()
	s.Held = u.instrument.Held()
	s.Tape.Position = signal.Duration(int64(u.deck.Head()))
	return s
}

// adopt brings the machinery into line with a state that has been checked.
func (u *unit) adopt(s State) {
	u.State = s.clone()
	u.Tape.Playing = u.Tape.Playing || u.Tape.Recording
	u.deck.Seek(int(signal.Frames(s.Tape.Position)))
	u.source = u.material(u.Slot())
	u.retune()
	if !slices.Equal(s.Held, u.instrument.Held()) {
		u.instrument.ReleaseAll()
		for _, pitch := range s.Held {
			u.instrument.NoteOn(pitch, unity)
		}
	}
}

// retune passes every change of slot, knob, wheel or pedal on to the instrument.
func (u *unit) retune() {
	if u.slot != u.Slot() || u.instrument.Patch.Engine != u.active().Engine {
		if u.instrument != nil {
			u.releaseAll()
			u.fading = slices.DeleteFunc(u.fading, (*synth.Instrument).Resting)
			u.fading = append(u.fading[max(0, len(u.fading)-maxFading+1):], u.instrument)
		}
		u.slot, u.source, u.instrument = u.Slot(), u.material(u.Slot()), new(synth.Instrument)
	}
	u.instrument.Patch = u.active().patch(u.source)
	u.instrument.Patch.LFO.Inputs = positions(u.lfoInputs)
	u.instrument.Pedal(u.Pedal)
	u.instrument.Bend(float64(u.Bend) / 8192)
}

// press is a key going down, on the unit or over MIDI.
func (u *unit) press(pitch, velocity int) {
	if u.Tape.Armed {
		u.startRecording()
	}
	if u.sequencer().On {
		u.sequencerPress(pitch, velocity)
		return
	}
	u.sound(pitch, velocity)
}

// lift is a key coming up.
func (u *unit) lift(pitch int) {
	if u.sequencer().On {
		u.sequencerLift(pitch)
		return
	}
	u.instrument.NoteOff(pitch)
}

func (u *unit) sound(pitch, velocity int) {
	if key, ok := synth.KeyIndex(pitch); ok && u.Mode == op1.Drum {
		u.DrumKey = firstDrumKey + key
	}
	u.instrument.NoteOn(pitch, velocity)
}

func (u *unit) releaseAll() {
	u.steps = sequencerRun{epoch: u.steps.epoch + 1}
	u.instrument.ReleaseAll()
}

// send queues a message for the computer.
func (u *unit) send(data ...byte) { u.outbox = append(u.outbox, outgoing{u.frame, data}) }

// render runs the unit for len(in) frames, with in as the computer's audio,
// and appends what it plays to out, in the channel order of its USB mode.
func (u *unit) render(out []float32, in []signal.Frame) []float32 {
	for len(in) > 0 {
		u.scheduler.runUntil(u.frame)
		n := int(min(int64(min(len(in), synth.MaxFrames)), u.scheduler.next()-u.frame, u.framesToTapeEvent()))
		out = u.renderBuffer(out, in[:n])
		u.frame += int64(n)
		in = in[n:]
	}
	return out
}

func (u *unit) renderBuffer(out []float32, in []signal.Frame) []float32 {
	var (
		liveBuffer  [synth.MaxFrames]signal.Frame
		voiceBuffer [synth.MaxFrames]float64
	)
	live, voice := liveBuffer[:len(in)], voiceBuffer[:len(in)]
	u.input.pass(in, u.Input, voice, live)
	u.instrument.Render(live, voice)
	for _, old := range u.fading {
		if !old.Resting() {
			old.Render(live, voice)
		}
	}
	clicks := u.metronome(len(in))
	if u.idle(live, &clicks) {
		return u.runBlankTape(out, len(in))
	}
	var tracks trackBuffers
	u.runTape(&tracks, live)
	return u.mix(out, &tracks, live, clicks)
}
