package sound

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/backline/backline/internal/cc"
	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/op1/preset"
)

const (
	fazer      = "fazer"
	fazerSpeed = 2 // the knob
)

// fazerRates is the sweep at some values of the speed knob, as op-bridge measured
// it on a real unit. In between it is taken to be even on a logarithmic scale.
var fazerRates = []struct {
	value int
	hz    float64
}{{0, 0.15}, {42, 0.18}, {64, 0.65}, {85, 2.0}, {106, 7.8}, {117, 20}, {127, 69}}

func fazerRate(value int) float64 {
	i := 1
	for fazerRates[i].value < value {
		i++
	}
	lo, hi := fazerRates[i-1], fazerRates[i]
	return lo.hz * math.Pow(hi.hz/lo.hz, float64(value-lo.value)/float64(hi.value-lo.value))
}

func fazerValue(hz float64) (best int) {
	for value := range 128 {
		if math.Abs(math.Log(fazerRate(value)/hz)) < math.Abs(math.Log(fazerRate(best)/hz)) {
			best = value
		}
	}
	return best
}

// An EffectTurn is new values for some of an effect's four knobs.
type EffectTurn struct {
	// Effect is the one that the names were read for. With none known, its ID is
	// "" and its knobs are called "1" to "4".
	Effect preset.Module
	// Values are from 0 to 127; nil leaves a knob alone.
	Values [4]*int
}

// TurnEffect reads knobs by the names that an effect has for them, or by place
// ("1" to "4"). effect may be "" when it is not known; only places work then.
// The fazer also takes "rate_hz", its speed as a sweep from 0.15 to 69 Hz.
func TurnEffect(effect string, knobs map[string]float64) (*EffectTurn, error) {
	t := &EffectTurn{}
	for i := range t.Values {
		t.Effect.Knobs[i].Name = strconv.Itoa(i + 1)
	}
	if effect != "" {
		var err error
		t.Effect, err = preset.FindEffect(effect)
		if err != nil {
			return nil, err
		}
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(knobs)) {
		problems = append(problems, t.set(name, knobs[name]))
	}
	return t, errors.Join(problems...)
}

// Control returns the name that [op1.Device.Set] and [Sweep] have for one of the
// effect's knobs, such as "fx3" for a delay's "feedback". Any other control keeps
// its own name.
func (t *EffectTurn) Control(name string) (string, error) {
	i, err := t.knob(name)
	control, unknown := cc.Parse(name)
	if err != nil && unknown == nil {
		return control.Name, nil
	}
	return effectControl(i), err
}

func (t *EffectTurn) knob(name string) (int, error) {
	i, err := t.Effect.Encoder(name)
	if err != nil && t.Effect.ID == "" {
		return 0, fmt.Errorf("sound: the effect is not known, so neither is its knob %q; name the effect, or use the places 1 to 4", text.Clip(name, 40))
	}
	return i, err
}

func (t *EffectTurn) set(name string, value float64) error {
	i, err := t.knob(name)
	if t.Effect.ID == fazer && slices.Contains([]string{"ratehz", "speedhz", "hz"}, lenient.Key(name)) {
		slowest, fastest := fazerRate(0), fazerRate(127)
		if !(value >= slowest && value <= fastest+1e-9) {
			return fmt.Errorf("sound: %s is %g; the fazer sweeps at %.2f to %.0f Hz", name, value, slowest, fastest)
		}
		i, value, err = fazerSpeed, float64(fazerValue(value)), nil
	}
	switch {
	case err != nil:
		return err
	case !(value >= 0 && value <= 127) || value != math.Trunc(value):
		return fmt.Errorf("sound: %s is %g; use a whole number from 0 to 127", name, value)
	case t.Values[i] != nil:
		return fmt.Errorf("sound: the knob %q is given twice, once as %q", t.Effect.Knobs[i].Name, name)
	}
	t.Values[i] = new(int(value))
	return nil
}

// Controls returns the values under the names that [op1.Device.Set] takes for the
// active sound's effect.
func (t *EffectTurn) Controls() map[string]int { return t.by(effectControl) }

// Named returns the values under the effect's own names for its knobs.
func (t *EffectTurn) Named() map[string]int {
	return t.by(func(i int) string { return t.Effect.Knobs[i].Name })
}

func effectControl(i int) string { return "fx" + strconv.Itoa(i+1) }

func (t *EffectTurn) by(name func(int) string) map[string]int {
	values := map[string]int{}
	for i, v := range t.Values {
		if v != nil {
			values[name(i)] = *v
		}
	}
	return values
}

// Rate returns the sweep in Hz that the turn gives a fazer, or 0 if it sets none.
func (t *EffectTurn) Rate() float64 {
	if t.Effect.ID != fazer || t.Values[fazerSpeed] == nil {
		return 0
	}
	return fazerRate(*t.Values[fazerSpeed])
}
