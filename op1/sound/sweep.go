package sound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/cc"
	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
)

// A Sweep measures what one knob of a sound does, by playing the same probe with
// the knob at several values.
type Sweep struct {
	// Probe is what is played. Its Knobs are set once and stay set.
	Probe Probe
	// Control is the knob, such as "fx3", "engine1" or "release".
	Control string
	// Values are tried in order. The default is 0, 32, 64, 96 and 127.
	Values []int
	// Preset, if set, is the slot's file. The knob goes back to its value there
	// when no other has been sent.
	Preset *preset.Preset
	// OneWay lets the sweep run when nothing says where the knob is. It is then
	// left in the middle, and the sound is changed for good.
	OneWay bool
}

// ErrKnobUnknown refuses a sweep that could not put its knob back. The unit cannot
// be asked where a knob is, so that takes a value sent before or the slot's file.
var ErrKnobUnknown = errors.New("sound: the knob could not be put back, since nothing says where it stands")

// middle is where a knob that cannot be put back is left.
const middle = 64

// maxSweepValues is the most values that one sweep tries.
const maxSweepValues = 32

// A SweepPoint is the sound at one value of the knob.
type SweepPoint struct {
	Value  int  `json:"value"`
	Silent bool `json:"silent,omitempty"`
	// The rest is 0 for a silent point.
	LevelDB      float64 `json:"rms_db"`
	BrightnessHz float64 `json:"brightness_hz"`
	AttackMS     float64 `json:"attack_ms"`
	TailMS       float64 `json:"tail_ms"`
	Noisiness    float64 `json:"noisiness"`
	Width        float64 `json:"width"`
	MovementHz   float64 `json:"movement_hz"`
	MovementDB   float64 `json:"movement_db"`
}

// A SweepResult says what the knob did.
type SweepResult struct {
	Points []SweepPoint `json:"points"`
	// Changes names each measure that moved, and how. It is empty for a knob that
	// did nothing audible, as those of an effect that is switched off.
	Changes []string `json:"changes"`
	// LeftAt is the knob's value now, and LeftBecause how that was chosen.
	LeftAt      int    `json:"left_at"`
	LeftBecause string `json:"left_because"`
}

func (s Sweep) probes() ([]Probe, error) {
	control, err := cc.Parse(s.Control)
	switch {
	case err != nil:
		return nil, fmt.Errorf("sound: %w", err)
	case control.Group != cc.Sound || control.Trigger:
		return nil, fmt.Errorf("sound: %s is not a knob of a sound; sweep one of the engine, envelope, effect or LFO", control.Name)
	case len(s.Values) > maxSweepValues:
		return nil, fmt.Errorf("sound: a sweep tries at most %d values, not %d", maxSweepValues, len(s.Values))
	}
	var probes []Probe
	for _, value := range s.values() {
		p := s.Probe
		p.SlowEchoes = p.SlowEchoes || strings.HasPrefix(control.Name, "fx") // the knob may be a delay's time
		p.Knobs = map[string]int{}
		maps.Copy(p.Knobs, s.Probe.Knobs)
		p.Knobs[control.Name] = value
		probes = append(probes, p)
	}
	return probes, nil
}

func (s Sweep) values() []int {
	if len(s.Values) == 0 {
		return []int{0, 32, 64, 96, 127}
	}
	return s.Values
}

// Estimate is [Estimate] for the sweep.
func (s Sweep) Estimate(dev *op1.Device) (time.Duration, error) {
	probes, err := s.probes()
	if err != nil {
		return 0, err
	}
	length, err := Estimate(dev, probes...)
	if err != nil {
		return 0, err
	}
	control, _ := cc.Parse(s.Control) // probes has checked it
	_, _, known := s.position(dev, control)
	if !known && !s.OneWay {
		advice := fmt.Sprintf("first set %s to the value that it should keep", control.Name)
		if s.Preset == nil {
			advice += ", or back up the disk"
		}
		return length, fmt.Errorf("%w; %s", ErrKnobUnknown, advice)
	}
	return length, nil
}

// Run plays the sweep and then puts the knob back, also when it is cancelled.
func (s Sweep) Run(ctx context.Context, dev *op1.Device) (result *SweepResult, err error) {
	if _, err := s.Estimate(dev); err != nil {
		return nil, err
	}
	probes, _ := s.probes() // Estimate has checked both
	control, _ := cc.Parse(s.Control)
	result = &SweepResult{}
	result.LeftAt, result.LeftBecause, _ = s.position(dev, control)
	defer func() { err = errors.Join(err, s.putBack(ctx, dev, control, result, err)) }()
	for _, p := range probes {
		f, err := listen(ctx, dev, p)
		if err != nil {
			return result, err
		}
		result.Points = append(result.Points, sweepPoint(p.Knobs[control.Name], f))
	}
	result.Changes = changes(result.Points)
	return result, nil
}

func (s Sweep) lastSent(dev *op1.Device, control cc.Control) (value int, ok bool) {
	beliefs := dev.Beliefs()
	value, ok = beliefs.Knobs[cmp.Or(s.Probe.Slot, beliefs.Slot())][control.Name]
	return value, ok
}

// putBack turns the knob to result.LeftAt, or corrects the result and says where it belongs.
func (s Sweep) putBack(ctx context.Context, dev *op1.Device, control cc.Control, result *SweepResult, failure error) error {
	selected := s.Probe.Slot == op1.Slot{} || s.Probe.Slot == dev.Beliefs().Slot()
	now, turned := s.lastSent(dev, control)
	if !selected || !turned || now == result.LeftAt {
		return nil
	}
	err := errors.New("after a panic nothing more is sent")
	if !errors.Is(context.Cause(ctx), op1.ErrPanicked) && !errors.Is(failure, op1.ErrPanicked) {
		err = dev.Set(context.WithoutCancel(ctx), map[string]int{control.Name: result.LeftAt})
	}
	if err == nil {
		return nil
	}
	err = fmt.Errorf("sound: %s was left at %d; set it to %d to put it back: %w", control.Name, now, result.LeftAt, err)
	result.LeftAt, result.LeftBecause = now, "it could not be put back"
	return err
}

// position works out where the knob was, since the unit cannot be asked.
func (s Sweep) position(dev *op1.Device, control cc.Control) (value int, because string, known bool) {
	if value, ok := s.Probe.Knobs[control.Name]; ok {
		return value, "as asked", true
	}
	if value, ok := s.lastSent(dev, control); ok {
		return value, "the value last sent", true
	}
	if value, ok := storedValue(s.Preset, control); ok {
		return value, "the nearest to the value in the slot's file", true
	}
	return middle, "the middle, since where it was is not known", false
}

// storedValue returns the controller's value for a knob as a preset has it. It
// has none for a kit's keys and a sampler's places, which are far finer than a
// controller, nor for the release, whose direction over MIDI is not known.
func storedValue(p *preset.Preset, control cc.Control) (value int, ok bool) {
	if p == nil {
		return 0, false
	}
	var modules []preset.Module
	var id string
	var params preset.Params
	page, knob := (control.Number-cc.Engine1)/4, (control.Number-cc.Engine1)%4
	synth := p.Type != preset.TypeKit && p.Type != preset.TypeDBox
	switch {
	case control.Number < cc.Engine1:
	case page == 0 && synth && p.Type != preset.TypeSampler:
		modules, id, params = preset.Engines(), p.Type, p.Knobs
	case page == 1 && synth && control.Name != "release":
		modules, id, params = []preset.Module{preset.Envelope()}, preset.Envelope().ID, p.Envelope
	case page == 2:
		modules, id, params = preset.Effects(), p.Effect.Type, p.Effect.Params
	case page == 3:
		modules, id, params = preset.LFOs(), p.LFO.Type, p.LFO.Params
	}
	for _, m := range modules {
		if m.ID == id && !m.LimitsUnknown {
			return m.Knobs[knob].Controller(params[knob]), true
		}
	}
	return 0, false
}

func sweepPoint(value int, f *Features) SweepPoint {
	if f == nil {
		return SweepPoint{Value: value, Silent: true}
	}
	m := &f.Held
	p := SweepPoint{
		Value: value, LevelDB: dsp.Round(float64(m.Levels.RMS), 1), BrightnessHz: math.Round(m.Brightness.Median),
		AttackMS: milliseconds(f.Rise), TailMS: milliseconds(f.Envelope.Release),
		Noisiness: dsp.Round(max(m.Flatness, 1-m.Harmonicity), 2), Width: dsp.Round(m.Width, 2),
	}
	if m.Modulation != nil {
		p.MovementHz, p.MovementDB = dsp.Round(m.Modulation.Rate, 2), dsp.Round(float64(m.Modulation.Swing), 1)
	}
	return p
}

// A change counts when it passes both a difference and a ratio, which are about
// the least that a listener notices.
var measures = []struct {
	name, unit        string
	of                func(SweepPoint) float64
	difference, ratio float64
}{
	{"level", " dB", func(p SweepPoint) float64 { return p.LevelDB }, 1.5, 0},
	{"brightness", " Hz", func(p SweepPoint) float64 { return p.BrightnessHz }, 20, 1.12},
	{"attack", " ms", func(p SweepPoint) float64 { return p.AttackMS }, 20, 1.5},
	{"tail", " ms", func(p SweepPoint) float64 { return p.TailMS }, 80, 1.25},
	{"noisiness", "", func(p SweepPoint) float64 { return p.Noisiness }, 0.08, 0},
	{"stereo width", "", func(p SweepPoint) float64 { return p.Width }, 0.05, 0},
	{"rate of movement", " Hz", func(p SweepPoint) float64 { return p.MovementHz }, 0.5, 1.25},
	{"depth of movement", " dB", func(p SweepPoint) float64 { return p.MovementDB }, 2, 0},
}

func changes(points []SweepPoint) []string {
	all := []string{}
	heard := slices.DeleteFunc(slices.Clone(points), func(p SweepPoint) bool { return p.Silent })
	for _, p := range points {
		if p.Silent && len(heard) > 0 {
			all = append(all, fmt.Sprintf("silent at %d", p.Value))
		}
	}
	if len(heard) == 0 {
		return all
	}
	for _, m := range measures {
		lo, hi := heard[0], heard[0]
		for _, p := range heard {
			if m.of(p) < m.of(lo) {
				lo = p
			}
			if m.of(p) > m.of(hi) {
				hi = p
			}
		}
		if m.of(hi)-m.of(lo) < m.difference || m.ratio > 0 && m.of(hi) < m.of(lo)*m.ratio {
			continue
		}
		verb := "rises"
		if hi.Value < lo.Value {
			verb, lo, hi = "falls", hi, lo
		}
		all = append(all, fmt.Sprintf("%s %s from %g%s at %d to %g%s at %d", m.name, verb, m.of(lo), m.unit, lo.Value, m.of(hi), m.unit, hi.Value))
	}
	return all
}
