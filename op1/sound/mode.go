package sound

import (
	"context"
	"math"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
)

// A ModeGuess says whether the unit sounds like a synth or a kit.
type ModeGuess struct {
	// Kind is "" if nothing was heard, and Hint then says what to check.
	Kind op1.Kind
	Hint string
	// Confidence is 0.9 when the three signs agree, and 0.7 when they do not.
	Confidence float64
	// The signs of a synth: both keys sounded their own note, both held their
	// level, and they were about equally bright.
	Pitched, Sustained, Similar bool
	// Keys describes the two keys; one that was silent is nil.
	Keys [2]*Features
}

// DetectMode plays two neighbouring keys on whatever is active. A synth answers
// with one sound at two pitches, and a kit with two drums. The guess becomes the
// device's belief, marked as detected.
func DetectMode(ctx context.Context, dev *op1.Device) (*ModeGuess, error) {
	first := allowed(dev, middleC)
	second := first
	for step := score.Pitch(1); second <= first && step <= 12; step++ {
		second = allowed(dev, first+step)
	}
	const hold = 500 * time.Millisecond
	probes := []Probe{{Pitches: []score.Pitch{first}, Hold: hold}, {Pitches: []score.Pitch{second}, Hold: hold}}
	if _, err := Estimate(dev, probes...); err != nil {
		return nil, err
	}
	g := &ModeGuess{}
	for i, p := range probes {
		h, err := Audition(ctx, dev, p)
		if err != nil {
			return nil, err
		}
		g.Keys[i], g.Hint = h.Features, h.Hint
		if err := h.Close(); err != nil {
			return nil, err
		}
	}
	if g.Keys == [2]*Features{} {
		return g, nil
	}
	g.evaluate()
	return g, dev.Learn(op1.Detected, op1.State{Mode: g.Kind})
}

func (g *ModeGuess) evaluate() {
	g.Hint = ""
	a, b := g.Keys[0], g.Keys[1]
	if a != nil && b != nil {
		// A sampler may be tuned anywhere, so what counts is that the pitch follows the keys.
		centsA, pitchedA := a.detune()
		centsB, pitchedB := b.detune()
		g.Pitched = pitchedA && pitchedB && math.Abs(math.Remainder(centsA-centsB, 1200)) < 35
		g.Sustained = a.Envelope.Sustain > -12 && b.Envelope.Sustain > -12
		g.Similar = math.Abs(math.Log2(a.Held.Brightness.Median/b.Held.Brightness.Median)) < 0.75
	}
	signs := 0
	for _, sign := range []bool{g.Pitched, g.Sustained, g.Similar} {
		if sign {
			signs++
		}
	}
	g.Kind = [...]op1.Kind{op1.Drum, op1.Drum, op1.Synth, op1.Synth}[signs]
	g.Confidence = [...]float64{0.9, 0.7, 0.7, 0.9}[signs]
}
