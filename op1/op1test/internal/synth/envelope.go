package synth

import "github.com/backline/backline/op1/op1test/internal/signal"

// A shape is an envelope's settings, per frame.
type shape struct {
	rise           float64 // added during the attack
	decay, release float64 // factors
	sustain        float64
}

// synthShape reads the attack, decay, sustain and release knobs.
func synthShape(k signal.Knobs) shape {
	return shape{
		rise:    1 / (signal.Exp(k[0], 0.002, 4) * signal.Rate),
		decay:   signal.Fall(signal.Exp(k[1], 0.1, 20)),
		sustain: k[2],
		release: signal.Fall(signal.Exp(k[3], 0.03, 12)),
	}
}

// drumShape reads a kit's attack and release knobs. With attack at 0 and
// release at the top, a hit is played as it was recorded.
func drumShape(k signal.Knobs) shape {
	s := shape{rise: 1 / signal.Exp(k[0], 1, 0.15*signal.Rate), decay: 1, release: signal.Fall(0.03)}
	if k[2] < 1 {
		s.decay = signal.Fall(signal.Exp(k[2], 0.06, 12))
	}
	return s
}

type stage int

const (
	attacking stage = iota
	decaying
	releasing
	cutting // making way for another note
)

// inaudible is the level, -80 dB, at which a voice ends.
const inaudible = 1e-4

// cutFall fades a stolen or choked voice just slowly enough not to click.
var cutFall = signal.Fall(0.012)

type envelope struct {
	stage stage
	level float64
}

func (e *envelope) next(s *shape) float64 {
	switch e.stage {
	case attacking:
		e.level += s.rise
		if e.level >= 1 {
			e.level, e.stage = 1, decaying
		}
	case decaying:
		e.level = s.sustain + (e.level-s.sustain)*s.decay + signal.Tiny
	case releasing:
		e.level *= s.release
	case cutting:
		e.level *= cutFall
	}
	return e.level
}

func (e *envelope) over() bool { return e.stage >= releasing && e.level < inaudible }
