package labelled

import (
	"math"
	"math/rand/v2"

	"github.com/backline/backline/score"
	"github.com/backline/backline/take/taketest"
)

// A keyboard is a synthesiser with one voice for each key, as hardware has. So
// a key that is struck again takes over from its own last note, where a sampler
// would lay the two on one another.
type keyboard struct {
	wave                   func(phase, step, brightness float64) float64
	detunes                []float64 // as ratios, one for each oscillator
	attack, decay, release float64   // in seconds
	sustain                float64
	cutoff, sweep          float64 // in harmonics; the sweep follows the envelope
	restarts               bool    // the envelope, from silence
	phase                  func() float64
}

func randomKeyboard(random *rand.Rand) keyboard {
	width, ratio, index := 0.15+0.35*random.Float64(), pick(random, 1.0, 1, 2, 3), logUniform(random, 0.3, 2)
	spread := math.Exp2(logUniform(random, 2, 14) / 1200)
	k := keyboard{
		wave: pick(random,
			func(phase, step, _ float64) float64 { return saw(phase, step) },
			func(phase, step, _ float64) float64 { return saw(phase, step) - saw(math.Mod(phase+width, 1), step) },
			func(phase, _, bright float64) float64 {
				return math.Sin(2*math.Pi*phase + index*bright*math.Sin(2*math.Pi*ratio*phase))
			}),
		detunes: pick(random, []float64{1}, []float64{1}, []float64{1 / spread, spread}, []float64{1 / spread, 1, spread}),
		attack:  pick(random, logUniform(random, 0.001, 0.01), logUniform(random, 0.001, 0.01), logUniform(random, 0.01, 0.15)),
		decay:   logUniform(random, 0.1, 2), release: logUniform(random, 0.01, 0.2), sustain: pick(random, 0.1, 0.4, 0.7, 0.9, 1),
		cutoff: logUniform(random, 1.5, 20), sweep: pick(random, 0, logUniform(random, 1, 10)), restarts: true,
		phase: pick(random, random.Float64, func() float64 { return 0 }, nil),
	}
	if k.phase == nil && k.sustain < 0.5 { // any higher, and such a repeat would make no sound
		k.restarts = random.IntN(2) == 0
	}
	return k
}

// saw is a sawtooth with its step rounded off, so that it hardly aliases.
func saw(phase, step float64) float64 {
	switch v := 2*phase - 1; {
	case phase < step:
		return v + (1-phase/step)*(1-phase/step)
	case phase > 1-step:
		return v - (1+(phase-1)/step)*(1+(phase-1)/step)
	default:
		return v
	}
}

// play renders a timeline's notes, with no pedal.
func (k keyboard) play(timeline *score.Timeline) []float32 {
	out := make([]float32, int(timeline.Length.Seconds()*taketest.Rate))
	keys := map[score.Pitch][]score.TimedNote{}
	for _, n := range timeline.Notes {
		keys[n.Pitch] = append(keys[n.Pitch], n)
	}
	for key := range score.Pitch(128) {
		v := keyVoice{keyboard: k, step: key.Hz() / taketest.Rate, phases: make([]float64, len(k.detunes))}
		for i, n := range keys[key] {
			end := len(out)
			if i+1 < len(keys[key]) {
				end = int(keys[key][i+1].Start.Seconds() * taketest.Rate)
			}
			v.sound(out[int(n.Start.Seconds()*taketest.Rate):end], n)
		}
	}
	return out
}

// A keyVoice is what one key carries from note to note.
type keyVoice struct {
	keyboard
	step, level, once, twice float64
	phases                   []float64
}

func (v *keyVoice) sound(out []float32, n score.TimedNote) {
	const fade = 0.004 * taketest.Rate // before the voice is taken over
	for i := range v.phases {
		if v.phase != nil {
			v.phases[i] = v.phase()
		}
	}
	if v.restarts {
		v.level = 0
	}
	gain, held, rising := math.Pow(float64(n.Velocity)/127, 1.5), int((n.End-n.Start).Seconds()*taketest.Rate), true
	for i := range out {
		switch {
		case i >= held && v.level < 1e-4:
			return
		case i >= held:
			v.level -= v.level / (v.release * taketest.Rate)
		case rising:
			v.level += 1 / (v.attack * taketest.Rate)
			rising = v.level < 1
		default:
			v.level += (v.sustain - v.level) / (v.decay * taketest.Rate)
		}
		var x float64
		for o, detune := range v.detunes {
			v.phases[o] = math.Mod(v.phases[o]+v.step*detune, 1)
			x += v.wave(v.phases[o], v.step*detune, v.level)
		}
		share := min(2*math.Pi*v.step*(v.cutoff+v.sweep*v.level), 0.9)
		v.once += share * (x - v.once)
		v.twice += share * (v.once - v.twice)
		x = gain * v.level * v.twice
		if v.restarts {
			x *= min(1, float64(len(out)-i)/fade)
		}
		out[i] += float32(x)
	}
}
