package synth

import (
	"math"

	"github.com/backline/backline/op1/op1test/internal/signal"
)

// An LFO is a patch's modulation. Its four knobs are the patch's LFOPage.
type LFO struct {
	Type   string       // empty while it is off
	Inputs signal.Knobs // controllers 1 to 4, for the type "midi"
}

// KnownLFO reports whether name is one of the six LFO types.
func KnownLFO(name string) bool {
	switch name {
	case "element", "midi", "random", "tremolo", "value", "velocity":
		return true
	}
	return false
}

// A modulator is the running state of an LFO.
type modulator struct {
	phase    signal.Phase
	noise    signal.Noise
	drawn    float64 // the random LFO's present value
	velocity float64 // of the latest note
	age      float64 // seconds since the latest note
}

func (l *modulator) noteOn(velocity float64) { l.velocity, l.age = velocity, 0 }

// apply moves the LFO on by one buffer and writes its effect into m.
func (l *modulator) apply(m *moment, lfo *LFO, input []float64) {
	if lfo.Type == "" {
		return
	}
	k := m.pages[LFOPage]
	l.advance(signal.Exp(k[0], 0.2, 25), float64(len(input))/signal.Rate)
	wave, amount := signal.Sin(l.phase), signal.Bipolar(k[1])
	page, knob := signal.Pick(k[2], LFOPage), signal.Pick(k[3], 4)
	switch lfo.Type {
	case "tremolo": // speed, pitch amount, volume amount, pitch envelope
		m.semitones += amount * wave * min(1, l.age/(2*k[3]+1e-3))
		volume := signal.Bipolar(k[2])
		m.gain *= 1 - (math.Abs(volume)+volume*wave)/2
	case "value": // speed, amount, destination, parameter
		m.turn(page, knob, amount*wave/2)
	case "random": // speed, amount, destination, envelope
		for knob := range 4 {
			m.turn(page, knob, k[1]*l.drawn*math.Exp(-4*k[3]*l.age)/2)
		}
	case "element": // source, amount, destination, parameter
		m.turn(page, knob, amount*l.element(signal.Pick(k[0], 4), input))
	case "velocity": // destination amount, volume amount, destination, parameter
		m.turn(page, knob, k[0]*l.velocity)
		m.gain *= signal.Gain(12 * amount * (l.velocity - 1))
	case "midi": // the target of each controller, among the twelve knobs of the other pages
		for n, value := range lfo.Inputs {
			target := signal.Pick(k[n], 4*LFOPage)
			m.turn(target/4, target%4, value)
		}
	}
}

func (l *modulator) advance(hz, seconds float64) {
	l.age += seconds
	before := l.phase
	l.phase += signal.Cycles(hz * seconds)
	if l.phase < before {
		l.drawn = l.noise.Next()
	}
}

// element returns one of the sources g-force, input, envelope and their sum.
func (l *modulator) element(source int, input []float64) float64 {
	var loudness float64
	for _, x := range input {
		loudness = max(loudness, math.Abs(x))
	}
	const gForce = 0 // nobody shakes a simulator
	envelope := math.Exp(-3 * l.age)
	return [...]float64{gForce, loudness, envelope, loudness + envelope}[source]
}

func (m *moment) turn(page, knob int, by float64) {
	m.pages[page][knob] = min(1, max(0, m.pages[page][knob]+by))
}
