// Package onset finds the moments at which sounds begin.
//
// Every brief rise across the frequency bands is a candidate. Most are the
// flutter of a cymbal or the pulses of a low note, so each is then weighed by
// how the bands behave around it (candidate.go). Everything is compared in
// decibels, which finds a ghost note as readily as an accent.
package onset

import (
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/backline/backline/internal/mlp"
)

// An Onset is the beginning of a sound.
type Onset struct {
	Time   float64  // in seconds from the first sample
	Chance float64  // the probability that it is one
	Before Spectrum // the peak of each band just before
	After  Spectrum // and just after
}

// Sure reports whether an onset is likelier than not. The others are worth
// believing only where a sound was expected.
func (o *Onset) Sure() bool { return o.Chance > 0.5 }

// Fresh returns the power that the sound added to each band.
func (o *Onset) Fresh() (s Spectrum) {
	for band := range s {
		s[band] = max(0, o.After[band]-o.Before[band])
	}
	return s
}

const (
	// Spacing is the seconds within which onsets fuse into one, for the ear too.
	Spacing = 0.025
	// leastChance is where a candidate is not worth keeping even as a doubtful onset.
	leastChance = 0.1
	// delay is how long after a sound begins its rise peaks, in seconds.
	delay = 0.001
)

// The detector counts time in hops of a quarter window, about 2.9 ms.
const (
	settle  = 8  // how long a sound is given to reach its level
	past    = 32 // how far back a candidate is compared
	history = 64 // frames kept: a power of two above settle+past
)

//go:embed model.json
var modelJSON []byte

// fitted weighs a candidate's evidence. The command take/internal/hear/fit makes it.
var fitted = sync.OnceValue(func() *mlp.MLP {
	var net mlp.MLP
	if err := json.Unmarshal(modelJSON, &net); err != nil {
		panic("onset: model.json: " + err.Error())
	}
	return &net
})

// A Detector finds onsets in a stream of windows.
type Detector struct {
	*Bank
	// Candidates, if set, gets each candidate's evidence in place of the fitted weights.
	Candidates func(time float64, evidence []float32)

	hopSeconds float64
	frames     [history]Spectrum
	jumps      [history]float64
	count      int     // frames so far
	loudest    float64 // the peak power of the last few seconds
	features   mlp.Features
	onsets     []Onset
}

// NewDetector returns a detector for sound at the given rate.
func NewDetector(rate int) *Detector {
	d := &Detector{Bank: NewBank(float64(rate))}
	d.hopSeconds = float64(d.Hop()) / float64(rate)
	return d
}

// Hop returns the number of samples from one window to the next.
func (d *Detector) Hop() int { return d.Window() / 4 }

// Add takes the next window. The first is centred on the first sample.
func (d *Detector) Add(window []float32) {
	now := d.count
	d.count++
	d.frames[now%history] = d.Split(window)
	recent := d.peaks(now-4, now-2)
	d.jumps[now%history] = rise(d.frame(now), &recent, &ones)
	d.loudest = max(d.loudest*0.995, d.frame(now).Total()) // falls by 7 dB a second
	if at := now - settle; at >= 0 && d.isCandidate(at) {
		d.consider(at)
	}
}

// Finish returns the onsets in order, the doubtful ones included. A sound that
// begins in the last 25 ms is not among them.
func (d *Detector) Finish() []Onset {
	// Whatever the first sample holds is new, be it only the noise floor.
	if len(d.onsets) > 1 && d.onsets[0].Time < Spacing {
		if slices.ContainsFunc(d.onsets, func(o Onset) bool { return o.After.Total() > 300*d.onsets[0].After.Total() }) {
			return d.onsets[1:]
		}
	}
	return d.onsets
}

func (d *Detector) consider(at int) {
	time := max(0, float64(at)*d.hopSeconds-delay)
	d.features.Values = d.features.Values[:0]
	d.describe(&d.features, at)
	if d.Candidates != nil {
		d.Candidates(time, d.features.Values)
		return
	}
	var odds [1]float64
	fitted().Scores(odds[:0], d.features.Values)
	o := Onset{Time: time, Chance: 1 / (1 + math.Exp(-odds[0])), Before: d.peaks(at-6, at-3), After: d.peaks(at, at+settle)}
	if at < settle && o.After.Total() > startLevel {
		o.Chance = 1
	}
	switch last := len(d.onsets) - 1; {
	case o.Chance < leastChance || o.After.Total() < 10*silence || at < settle && o.Chance < 1:
	case last < 0 || time-d.onsets[last].Time >= Spacing:
		d.onsets = append(d.onsets, o)
	case d.onsets[last].Sure():
		d.onsets[last].After.Raise(&o.After)
	case o.Chance > d.onsets[last].Chance:
		d.onsets[last] = o
	}
}

// startLevel is the power above which audio that does not start in silence is taken to start with a sound: -50 dB.
const startLevel = 1e-5
