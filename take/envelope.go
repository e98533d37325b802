package take

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backline/backline/internal/dsp"
)

// An Envelope describes how one note or chord rises and falls.
type Envelope struct {
	// Latency runs from the key going down until the sound is within 40 dB of its peak.
	Latency time.Duration
	// Attack runs from there until it is within 1 dB of its peak.
	Attack time.Duration
	// Sustain is the level as the key comes up, relative to the loudest moment.
	Sustain DB
	// Release runs from the key coming up until the sound stays 40 dB under its
	// peak. It is 0 if it had already died away.
	Release time.Duration
	// Ringing is true if the audio ends first, so that Release is only a lower bound.
	Ringing bool
}

const (
	// envelopeRange is how far under its peak a sound starts and ends.
	envelopeRange DB = -40
	// levelSteps is the stretch over which a level is read: 50 ms, a period of the lowest note.
	levelSteps = 50
)

// MeasureEnvelope follows the sound of a key that was held for the given span.
// Audio before the span shows the noise floor, and audio after it the release.
// If nothing rises above that floor, the error is ErrSilent.
func MeasureEnvelope(ctx context.Context, audio *Audio, held Span) (*Envelope, error) {
	held, err := audio.clamp(held)
	if err != nil {
		return nil, err
	}
	steps, err := audio.outline(ctx)
	if err != nil {
		return nil, err
	}
	down, up := steps.index(held.Start), steps.index(held.End)
	// A short note's sound may not arrive until its key is up again.
	sounding := steps.peaks[down:min(len(steps.peaks), up+levelSteps)]
	floor := dsp.Quantile(steps.peaks[max(0, down-2*levelSteps):down], 0.5)
	if len(sounding) == 0 || slices.Max(sounding) <= max(2*floor, silentPeak.Amplitude()) {
		return nil, fmt.Errorf("take: %w while the key is held", ErrSilent)
	}

	peak := slices.Max(sounding)
	audible := max(peak*envelopeRange.Amplitude(), 2*floor)
	start := slices.IndexFunc(sounding, func(v float64) bool { return v >= audible })
	top := slices.IndexFunc(sounding, func(v float64) bool { return v >= max(audible, peak*DB(-1).Amplitude()) })
	end := len(steps.peaks)
	for steps.peaks[end-1] < audible {
		end--
	}

	level := func(last int) float64 { return dsp.Mean(steps.powers[max(down, last-levelSteps):last]) }
	var loudest float64
	for last := min(up, down+levelSteps); last <= up; last++ {
		loudest = max(loudest, level(last))
	}
	return &Envelope{
		Latency: steps.duration(start),
		Attack:  steps.duration(top - start),
		Sustain: powerDB(level(up) / max(loudest, math.SmallestNonzeroFloat32)),
		Release: steps.duration(max(0, end-up)),
		Ringing: len(steps.peaks)-end < levelSteps/2,
	}, nil
}

// An outline holds the peak and the mean square of each millisecond, over all channels.
type outline struct {
	peaks, powers []float64
	step          float64 // in seconds
}

func (a *Audio) outline(ctx context.Context) (*outline, error) {
	sound, err := a.inspect(ctx)
	if err != nil {
		return nil, err
	}
	frames := a.rate / 1000
	o := &outline{step: float64(frames) / float64(a.rate)}
	var peak, energy float64
	filled := 0
	err = sound.centred.eachBlock(ctx, func(block []float32) error {
		for _, sample := range block {
			v := math.Abs(float64(sample))
			peak, energy = max(peak, v), energy+v*v
			filled++
			if filled == frames*a.channels {
				o.peaks, o.powers = append(o.peaks, peak), append(o.powers, energy/float64(filled))
				peak, energy, filled = 0, 0, 0
			}
		}
		return nil
	})
	return o, err
}

func (o *outline) index(t time.Duration) int { return min(len(o.peaks), int(t.Seconds()/o.step)) }

func (o *outline) duration(steps int) time.Duration {
	return fromSeconds(float64(steps) * o.step).Round(time.Millisecond)
}
