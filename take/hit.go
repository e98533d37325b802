package take

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/take/internal/drumhit"
)

// A Drum is a kind of drum sound.
type Drum string

// The kinds that ClassifyHit tells apart, and its two other answers.
const (
	Kick       Drum = "kick"
	Snare      Drum = "snare"
	Clap       Drum = "clap"
	ClosedHat  Drum = "closed hat"
	OpenHat    Drum = "open hat"
	Tom        Drum = "tom"
	Cymbal     Drum = "cymbal"
	Percussion Drum = "perc"
	SilentDrum Drum = "silent"
	UnsureDrum Drum = "unsure"
)

// A Hit is a guess, by ear, at what one drum sound is.
type Hit struct {
	// Label is UnsureDrum when Confidence is under 0.5.
	Label Drum
	// Confidence, from 0 to 1, is how well the best kind fits, less a part of the runner-up's fit.
	Confidence float64
	// Reason says what was heard, in a line.
	Reason string
	// Candidates lists the kinds that fit at all, best first.
	Candidates []Drum
	// Frequency is the strongest one in Hz, which is the pitch of a kick or a tom.
	Frequency float64
	// Decay is how long the sound takes to fall by 30 dB. It is an estimate if the audio ends first.
	Decay time.Duration
}

// ClassifyHit says what kind of drum a recording of one hit sounds like. Silence
// may come before the hit; its level does not matter. A second of its decay is enough
// for most, but an open hat and a cymbal need two to be told apart.
func ClassifyHit(ctx context.Context, audio *Audio) (*Hit, error) {
	samples, err := audio.isolateHit(ctx)
	if err != nil {
		return nil, err
	}
	if len(samples) == 0 {
		return &Hit{Label: SilentDrum, Confidence: 1, Reason: fmt.Sprintf("nothing reaches %.0f dBFS", silentPeak)}, nil
	}
	features := drumhit.Describe(samples)
	fits, confidence := drumhit.Classify(features)
	hit := &Hit{
		Label: UnsureDrum, Confidence: dsp.Round(confidence, 2), Reason: "like none of the drums",
		Frequency: math.Round(features.Body), Decay: fromSeconds(features.Decay).Round(time.Millisecond),
	}
	for _, fit := range fits {
		hit.Candidates = append(hit.Candidates, Drum(fit.Label))
	}
	switch {
	case hit.Confidence >= 0.5:
		hit.Label, hit.Reason = hit.Candidates[0], fits[0].Sound
	case len(fits) > 1:
		hit.Reason = fmt.Sprintf("between %s and %s", fits[0].Label, fits[1].Label)
	case len(fits) == 1:
		hit.Reason = "only a little like " + fits[0].Sound
	}
	hit.Reason += fmt.Sprintf("; centred on %.0f Hz, down 30 dB in %v", features.Middle, hit.Decay)
	return hit, nil
}

// longestHit is how much of a hit is looked at.
const longestHit = 3 * time.Second

// isolateHit returns the audio from just before the hit's attack, at the classifier's rate, or nil if it is silent.
func (a *Audio) isolateHit(ctx context.Context) ([]float32, error) {
	sound, err := a.inspect(ctx)
	if err != nil || sound.silent {
		return nil, err
	}
	steps, err := sound.mono.outline(ctx)
	if err != nil || len(steps.peaks) == 0 {
		return nil, err
	}
	// A tenth of the peak is above any noise floor, and early enough for a clap's first burst.
	attack := slices.Max(steps.peaks) / 10
	start := steps.duration(slices.IndexFunc(steps.peaks, func(v float64) bool { return v >= attack }) - 1)
	return sound.mono.Slice(start, start+longestHit).resample(drumhit.Rate, 32, 60).Samples()
}
