package effect

import (
	"math"

	"github.com/backline/backline/op1/op1test/internal/signal"
)

// A tank is four delay lines that all feed one another, behind two diffusers.
type tank struct {
	diffusers [2]signal.Line
	lines     [4]signal.Line
	damp      [4]signal.Lag

	lengths [4]int
	gains   [4]float64
	bright  float64
}

// tankLengths, in frames, share no factor, so that the echoes never bunch up.
var tankLengths = [4]float64{2579, 3343, 4153, 5077}

func newTank() tank {
	var t tank
	for n := range t.diffusers {
		t.diffusers[n] = signal.NewLine(600)
	}
	for n, frames := range tankLengths {
		t.lines[n] = signal.NewLine(uint(frames))
	}
	return t
}

// tune sets the size (up to 1), the seconds a tail takes to lose 60 dB, and where its highs end.
func (t *tank) tune(size, seconds, brightHz float64) {
	for n, frames := range tankLengths {
		t.lengths[n] = int(frames * size)
		t.gains[n] = math.Pow(signal.Fall(seconds), frames*size)
	}
	t.bright = signal.LagRate(brightHz)
}

func (t *tank) next(x float64) signal.Frame {
	x = t.diffusers[0].Diffuse(x, 211, 0.65)
	x = t.diffusers[1].Diffuse(x, 563, 0.6)
	var y [4]float64
	for n := range y {
		y[n] = t.gains[n] * t.damp[n].Follow(t.lines[n].Ago(t.lengths[n]), t.bright)
	}
	a, b, c, d := y[0]+y[1], y[0]-y[1], y[2]+y[3], y[2]-y[3]
	t.lines[0].Push((x + a + c) / 2)
	t.lines[1].Push((x + b + d) / 2)
	t.lines[2].Push((x + a - c) / 2)
	t.lines[3].Push((b - d - x) / 2)
	return signal.Frame{L: y[0] + y[2], R: y[1] - y[3]}.Times(0.6)
}

// blend mixes dry and wet so that the loudness stays about the same.
func blend(mix float64) (dry, wet float64) {
	return math.Sqrt(1 - mix*mix), mix
}

// mother is a hall: distance, gate, color, mix. The gate cuts the tail off
// sooner after the sound stops the further it is turned.
type mother struct {
	tank
	since float64 // frames since the last sound went in
	open  signal.Lag
}

func newMother() processor { return &mother{tank: newTank(), open: 1} }

func (m *mother) process(buf []signal.Frame, k signal.Knobs) {
	m.tune(signal.Lerp(k[0], 0.5, 1), signal.Exp(k[0], 0.8, 9), signal.Exp(k[2], 900, 14000))
	hold := signal.Exp(k[1], 12, 0.05) * signal.Rate
	dry, wet := blend(k[3])
	for i, x := range buf {
		m.since++
		if x.Peak() > 0.002 {
			m.since = 0
		}
		gate := 1.0
		if m.since > hold {
			gate = 0
		}
		buf[i] = x.Times(dry).Plus(m.next(x.Mid()).Times(wet * m.open.Follow(gate, 0.003)))
	}
}

// spring is a small, ringing reverb: tone, turns, damping, mix.
type spring struct {
	tank
	coils [4]signal.Line
}

func newSpring() processor {
	s := &spring{tank: newTank()}
	for n := range s.coils {
		s.coils[n] = signal.NewLine(8)
	}
	return s
}

func (s *spring) process(buf []signal.Frame, k signal.Knobs) {
	s.tune(signal.Lerp(k[1], 0.2, 0.6), signal.Exp(k[2], 4, 0.3), signal.Exp(k[0], 1000, 10000))
	dry, wet := blend(k[3])
	for i, x := range buf {
		// A coil carries highs and lows at different speeds, which gives the chirp.
		coiled := x.Mid()
		for n := range s.coils {
			coiled = s.coils[n].Diffuse(coiled, 5, 0.7)
		}
		buf[i] = x.Times(dry).Plus(s.next(coiled).Times(wet))
	}
}
