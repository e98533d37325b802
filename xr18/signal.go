package xr18

import (
	"math"
	"slices"
)

// The meters give a source's level but not its spectrum, and the level only
// within bounds. So the level model follows every source as a tone, at each of
// several frequencies and levels. One such choice is a trial.

// trials are the frequencies and the levels at which a board is tried.
type trials struct {
	hz []float64
	// levels holds, for each of the InputMeters, the same number of levels in dBFS
	// that its source may have with the gain at 0 dB, from the lowest up.
	levels [][]float64
}

func (t *trials) count() int { return len(t.hz) * len(t.levels[0]) }

// steady returns one trial: every source at 1 kHz, and all equally loud.
func steady() *trials {
	const microphone = -40
	return &trials{hz: []float64{1000}, levels: slices.Repeat([][]float64{{microphone}}, inputCount)}
}

// power has one value for each trial, with 1 for full scale. Nil means that the
// way is closed. It is never changed in place.
type power []float64

func toPower(db float64) float64 { return math.Exp(db * math.Ln10 / 10) }
func toDB(power float64) float64 { return 10 * math.Log10(power) }

// input returns the source at some meters after a gain: the louder, of two.
func (t *trials) input(meters []int, gain float64) power {
	if len(meters) == 0 {
		return nil
	}
	p := make(power, 0, t.count())
	for step := range t.levels[0] {
		level := closed
		for _, meter := range meters {
			level = max(level, t.levels[meter][step])
		}
		p = append(p, slices.Repeat(power{toPower(level + gain)}, len(t.hz))...)
	}
	return p
}

func (p power) plus(other power) power {
	switch {
	case p == nil:
		return other
	case other == nil:
		return p
	}
	sum := slices.Clone(p)
	for i := range sum {
		sum[i] += other[i]
	}
	return sum
}

func (p power) at(trial int) float64 {
	if p == nil {
		return 0
	}
	return p[trial]
}

// voice is one source within a mix: a strip's own sound, what the effects make of
// that, or USB returns that go straight to an output.
type voice int

const (
	sourceStrips = 21 // the channels and the returns
	computer     = voice(2 * sourceStrips)
)

func (v voice) wet() bool { return v >= sourceStrips && v != computer }

// strip returns the source, which is zero for the computer.
func (v voice) strip() Strip {
	if v == computer {
		return Strip{}
	}
	return allStrips[v%sourceStrips]
}

func (v voice) String() string {
	switch {
	case v == computer:
		return "usb"
	case v.wet():
		return v.strip().String() + "+fx"
	}
	return v.strip().String()
}

// signal is a mix, with its voices kept apart. Nil is silence. It is never
// changed in place.
type signal map[voice]power

func alone(v voice, p power) signal {
	if p == nil {
		return nil
	}
	return signal{v: p}
}

func (s signal) gain(db float64) signal {
	switch db {
	case 0:
		return s
	case closed:
		return nil
	}
	return s.times(power{toPower(db)})
}

// times multiplies each trial by a factor. The factors repeat, so one for each
// frequency serves every level.
func (s signal) times(factors power) signal {
	if factors == nil || len(s) == 0 {
		return s
	}
	out := make(signal, len(s))
	for v, p := range s {
		scaled := make(power, len(p))
		for start := 0; start < len(p); start += len(factors) {
			for i, factor := range factors {
				scaled[start+i] = p[start+i] * factor
			}
		}
		out[v] = scaled
	}
	return out
}

// mix adds powers, as sources that have nothing in common do.
func mix(signals ...signal) signal {
	sum := signal{}
	for _, s := range signals {
		for v, p := range s {
			sum[v] = sum[v].plus(p)
		}
	}
	return sum
}

func (s signal) total() power {
	var sum power
	for v := range computer + 1 { // in order, so that rounding is the same each time
		sum = sum.plus(s[v])
	}
	return sum
}

// throughEffect returns what an effect makes of a signal, at unity gain.
func (s signal) throughEffect() signal {
	out := signal{}
	for v := range computer {
		if s[v] != nil {
			wet := v%sourceStrips + sourceStrips
			out[wet] = out[wet].plus(s[v])
		}
	}
	return out
}
