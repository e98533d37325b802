package labelled

import (
	"math"
	"math/rand/v2"

	"github.com/backline/backline/take/taketest"
)

// logUniform returns a number between low and high, with each octave as likely as the next.
func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

// randomVoice returns something between a sine, a pulse, a sawtooth and an FM bell.
func randomVoice(random *rand.Rand) taketest.Voice {
	v := taketest.Voice{
		Attack:    seconds(pick(random, logUniform(random, 0.001, 0.01), logUniform(random, 0.001, 0.01), logUniform(random, 0.01, 0.4))),
		Release:   seconds(logUniform(random, 0.02, 1.5)),
		Decay:     seconds(pick(random, 0, logUniform(random, 0.5, 10))),
		Stiffness: pick(random, 0, 0, 0, logUniform(random, 2e-5, 4e-4)),
		Chorus:    pick(random, 0, 0, logUniform(random, 3, 25)),
		Vibrato:   pick(random, 0, 0, 0, logUniform(random, 8, 60)),
		FreePhase: random.IntN(2) == 0,
	}
	count := pick(random, 1, 3, 6, 12, 24, 40, 40)
	slope, width, rough := pick(random, 0.5, 1, 1, 1, 1.5, 2), pick(random, 0, 0, 0.5, random.Float64()/2), pick(random, 0, 0, 0.5, 1)
	for i := range count {
		h := float64(i + 1)
		amplitude := math.Pow(h, -slope) * math.Exp(rough*random.NormFloat64()*min(1, h/3))
		if width > 0.05 {
			amplitude *= math.Sin(math.Pi * h * width)
		}
		v.Partials = append(v.Partials, amplitude)
	}
	return v
}

// colour puts samples through what an instrument's effects might do: echo, a
// dull filter, overdrive, coarse steps, tremolo or vowels. Often it does nothing.
func colour(random *rand.Rand, x []float32) {
	normalise(x, 1)
	switch random.IntN(11) {
	case 0:
		delay, feedback := int(logUniform(random, 0.03, 0.4)*taketest.Rate), float32(0.1+0.25*random.Float64())
		for i := delay; i < len(x); i++ {
			x[i] += feedback * x[i-delay]
		}
	case 1:
		share := float32(1 - math.Exp(-2*math.Pi*logUniform(random, 400, 3000)/taketest.Rate))
		var once, twice float32
		for i, v := range x {
			once += share * (v - once)
			twice += share * (once - twice)
			x[i] = twice
		}
	case 2:
		drive := logUniform(random, 0.4, 2)
		for i, v := range x {
			x[i] = float32(math.Tanh(drive * float64(v)))
		}
	case 3:
		steps, hold := logUniform(random, 32, 512), 1+random.IntN(5)
		for i := range x {
			x[i] = float32(math.Round(float64(x[i-i%hold])*steps) / steps)
		}
	case 4:
		hz, depth := logUniform(random, 1.5, 8), 0.1+0.3*random.Float64()
		for i := range x {
			x[i] *= float32(1 - depth*(1+math.Sin(2*math.Pi*hz*float64(i)/taketest.Rate)))
		}
	case 5:
		speak(random, x)
	}
}

// speak puts samples through two resonances that move, and swell, from syllable to syllable, as a vocoder's do.
func speak(random *rand.Rand, x []float32) {
	type formant struct{ step, aim, low, band float64 }
	var formants [2]formant
	level, aim, next := 0.5, 0.5, 0
	for i, v := range x {
		if i == next {
			next += int(logUniform(random, 0.08, 0.3) * taketest.Rate)
			aim = logUniform(random, 0.15, 1)
			formants[0].aim = 2 * math.Pi * logUniform(random, 280, 800) / taketest.Rate
			formants[1].aim = 2 * math.Pi * logUniform(random, 900, 2500) / taketest.Rate
		}
		const glide, damping = 1.0 / 700, 0.3
		level += glide * (aim - level)
		sum := 0.05 * float64(v)
		for k := range formants {
			f := &formants[k]
			f.step += glide * (f.aim - f.step)
			f.low += f.step * f.band
			f.band += f.step * (float64(v) - f.low - damping*f.band)
			sum += f.band
		}
		x[i] = float32(level * sum)
	}
}

// finish sets the level and adds a noise floor.
func finish(random *rand.Rand, x []float32) {
	normalise(x, logUniform(random, 0.15, 0.5))
	noise := math.Pow(10, pick(random, -96.0, -78, -66)/20)
	for i := range x {
		x[i] += float32(noise * random.NormFloat64())
	}
}

func normalise(x []float32, to float64) {
	peak := float32(1e-9)
	for _, v := range x {
		peak = max(peak, v, -v)
	}
	for i := range x {
		x[i] *= float32(to) / peak
	}
}
