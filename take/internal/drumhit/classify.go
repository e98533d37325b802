// Package drumhit tells drums apart by ear. Each kind is described by soft
// limits on a few physical features, so that every answer comes with its reason.
package drumhit

import (
	"cmp"
	"slices"
)

// The labels.
const (
	Kick       = "kick"
	Snare      = "snare"
	Clap       = "clap"
	ClosedHat  = "closed hat"
	OpenHat    = "open hat"
	Tom        = "tom"
	Cymbal     = "cymbal"
	Percussion = "perc"
)

// A Fit says how well a hit matches one kind of drum, from 0 to 1.
type Fit struct {
	Label string
	Sound string // what that kind sounds like
	Score float64
}

// ramp is 0 up to no, 1 from yes on, and straight between them. It falls if yes is under no.
func ramp(v, no, yes float64) float64 { return max(0, min(1, (v-no)/(yes-no))) }

// fits scores every description. One is as good as its worst condition; a kind may have several.
func fits(f Features) []Fit {
	var (
		drum = ramp(f.Low, -9, -5) // a membrane carries the energy
		// Noise goes on after the stick's click: either loud, or faint but all treble.
		wires  = max(ramp(f.Hiss, -30, -18), min(ramp(f.Hiss, -42, -34), ramp(f.Top, 1500, 2600), ramp(f.Body, 105, 135)))
		rings  = ramp(f.Ring, -14, -9) // wires damp a snare's head, and nothing damps a tom's
		metal  = min(ramp(f.Low, -2, -5), ramp(f.Hiss, -28, -20), ramp(f.Top, 2200, 3800))
		tuned  = ramp(f.Tone, 0.5, 0.75) // a few modes, not a wash of them
		short  = ramp(f.Decay, 0.55, 0.35)
		bursts = ramp(f.Build, 0.012, 0.025)
		noise  = ramp(f.Tone, 0.2, 0.08)
		mids   = min(ramp(f.Middle, 600, 950), ramp(f.Middle, 3500, 2400))
	)
	return []Fit{
		{Kick, "a low thump that ends soon", min(drum, ramp(min(f.Body, f.Middle), 130, 90), ramp(f.Middle, 220, 150), ramp(f.Decay, 0.8, 0.45))},
		{Kick, "a deep boom", min(drum, ramp(f.Body, 72, 60), ramp(f.Middle, 130, 90))},
		{Tom, "a low, pitched drum that rings on", min(drum, ramp(f.Body, 55, 70), ramp(f.Body, 330, 240), ramp(f.Decay, 0.35, 0.55), ramp(f.Hiss, -10, -16))},
		{Tom, "a drum whose pitch outlasts its attack", min(drum, ramp(f.Body, 80, 105), ramp(f.Body, 360, 270), rings)},
		{Tom, "a pitched drum with no rattle", min(drum, ramp(f.Body, 65, 110), ramp(f.Body, 290, 220), 1-wires, ramp(f.Decay, 0.05, 0.09))},
		{Snare, "a drum with a rattle of noise", min(ramp(f.Low, -12, -6), wires, ramp(f.Body, 105, 135), ramp(f.Body, 450, 290), ramp(f.Middle, 4500, 2500), ramp(f.Decay, 0.9, 0.6), 1-rings)},
		{Snare, "loud noise over a drum", min(ramp(f.Low, -13, -7), ramp(f.Hiss, -14, -9), ramp(f.Top, 5800, 4500), ramp(f.Middle, 100, 150), ramp(f.Decay, 0.9, 0.6), 1-tuned, 1-rings)},
		{Clap, "several bursts of mid-range noise", min(ramp(f.Low, -6, -11), mids, noise, bursts, ramp(f.Decay, 1, 0.6))},
		{Clap, "mid-range noise with no body", min(ramp(f.Low, -9, -14), mids, noise, ramp(f.Decay, 0.06, 0.12), ramp(f.Decay, 1, 0.6), 0.8)},
		{ClosedHat, "a short, high hiss", min(metal, max(ramp(f.Top, 3800, 5000), ramp(f.Low, -9, -14)), 1-tuned, ramp(f.Decay, 0.38, 0.24))},
		{OpenHat, "a high hiss that lasts up to a second", min(metal, ramp(f.Top, 3800, 5000), ramp(f.Decay, 0.24, 0.38), ramp(f.Heard, 1.45, 1))},
		{Cymbal, "a metallic wash that rings on", min(ramp(f.Low, -2, -5), ramp(f.Hiss, -12, -6), ramp(f.Decay, 0.55, 1))},
		{Cymbal, "a wash too dark for a hat", min(ramp(f.Low, -8, -14), ramp(f.Hiss, -6, -3), ramp(f.Middle, 1800, 2800), ramp(f.Middle, 5200, 4000), ramp(f.Decay, 0.28, 0.5))},
		{Percussion, "a bell or block with a clear pitch", min(ramp(f.Body, 300, 400), tuned, ramp(f.Decay, 0.8, 0.45))},
		{Percussion, "a small hand drum", min(ramp(f.Body, 215, 275), ramp(f.Middle, 1200, 700), 1-wires, short)},
		{Percussion, "a dry click", min(ramp(f.Middle, 450, 750), ramp(f.Middle, 4200, 3000), ramp(f.Hold, 0.33, 0.22), ramp(f.Decay, 0.45, 0.3), 1-bursts, 0.9)},
	}
}

// Classify returns the kinds that fit at all, best first, and how sure the first is.
func Classify(f Features) (best []Fit, confidence float64) {
	struck := ramp(f.Hold, 0.88, 0.75) // a steady tone or noise is no drum
	all := fits(f)
	slices.SortStableFunc(all, func(a, b Fit) int { return cmp.Compare(b.Score, a.Score) })
	for _, fit := range all {
		fit.Score *= struck
		if fit.Score > 0.1 && !slices.ContainsFunc(best, func(b Fit) bool { return b.Label == fit.Label }) {
			best = append(best, fit)
		}
	}
	if len(best) > 0 {
		confidence = best[0].Score
	}
	if len(best) > 1 {
		confidence -= 0.55 * best[1].Score // a tie falls just short of a half
	}
	// Kits break these conventions often enough that no fit is a certainty.
	return best, 0.95 * confidence
}
