// Package effect holds the simulated OP-1 field's ten effects. Each knob does
// what its name on the unit says; none is a model of the real algorithm.
package effect

import "github.com/backline/backline/op1/op1test/internal/signal"

// A processor changes audio in place. The knobs hold for the whole buffer.
type processor interface {
	process(buf []signal.Frame, k signal.Knobs)
}

// A kind makes one effect. Its memory is the longest time, in seconds, for
// which it can be silent and still have an echo to give.
type kind struct {
	make   func() processor
	memory float64
}

var kinds = map[string]kind{
	"cwo":      {newCWO, 1},
	"delay":    {newDelay, 1.6},
	"fazer":    {func() processor { return new(fazer) }, 0.05},
	"grid":     {newGrid, 0.5},
	"mother":   {newMother, 0.4},
	"nitro":    {func() processor { return new(nitro) }, 0.05},
	"phone":    {func() processor { return new(phone) }, 0.05},
	"punch":    {func() processor { return new(punch) }, 0.05},
	"spring":   {newSpring, 0.2},
	"terminal": {func() processor { return new(terminal) }, 0.05},
}

// Known reports whether name is one of the ten effects.
func Known(name string) bool { return kinds[name].make != nil }

// floor is the level, -100 dBFS, below which a tail counts as over.
const floor = 1e-5

// A Slot runs whichever effect is chosen. It rests once the tail has died, so
// that an idle channel is exact zero, as on the unit. The zero value is ready.
type Slot struct {
	name    string
	running processor
	quiet   int // frames since anything went in or came out
}

// Process applies the named effect to buf. An unknown or empty name leaves it alone.
func (s *Slot) Process(buf []signal.Frame, name string, k signal.Knobs) {
	if name != s.name {
		*s = Slot{name: name}
	}
	kind, ok := kinds[name]
	fed := ok && above(buf, 0)
	if s.running == nil {
		if !fed {
			return
		}
		s.running = kind.make()
	}
	s.running.process(buf, k)
	if fed || above(buf, floor) {
		s.quiet = 0
		return
	}
	s.quiet += len(buf)
	if float64(s.quiet) > kind.memory*signal.Rate {
		*s = Slot{name: name}
	}
}

// Resting reports whether the effect has nothing left to give.
func (s *Slot) Resting() bool { return s.running == nil }

func above(buf []signal.Frame, level float64) bool {
	for _, f := range buf {
		if f.Peak() > level {
			return true
		}
	}
	return false
}
