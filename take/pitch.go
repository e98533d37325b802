package take

import (
	"context"
	"math"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take/internal/pitch"
)

// PitchTrackStep is the time between the values of Measurement.PitchTrack.
const PitchTrackStep = time.Second / contourRate

// A PitchSummary describes the pitch of one voice, from 26 to 4400 Hz. For a
// melody, F0 is the median. A chord has no pitch, or that of the root its notes share.
type PitchSummary struct {
	F0   float64     `json:"f0_hz"`
	Note score.Pitch `json:"-"` // the nearest
	// Cents is how sharp F0 is of Note.
	Cents float64 `json:"cents_off"`
	// Stability is the pitch's standard deviation, in cents.
	Stability float64 `json:"stability_cents"`
	// Voiced is the share of the sounding time that has a pitch.
	Voiced float64 `json:"voiced_fraction"`
	// Min and Max leave out the furthest 2% on each side.
	Min     float64  `json:"min_hz"`
	Max     float64  `json:"max_hz"`
	Vibrato *Vibrato `json:"vibrato"`
}

// Vibrato is a regular movement of the pitch within the longest note.
type Vibrato struct {
	Rate  float64 `json:"rate_hz"`
	Depth float64 `json:"depth_cents"` // peak to peak
}

// isOneNote reports whether the pitch stays close enough to F0 for its harmonics to mean something.
func (p *PitchSummary) isOneNote() bool { return p.Stability < 100 }

// a4 is the note that cents are counted from.
const a4 score.Pitch = 69

func centsFromA4(hz float64) float64 { return 1200 * math.Log2(hz/a4.Hz()) }
func hzFromA4(cents float64) float64 { return a4.Hz() * math.Exp2(cents/1200) }

func (m *Measurement) measurePitch(ctx context.Context, mono *Audio, c *contour) error {
	tracker := pitch.NewTracker()
	var track, clarity []float64
	err := mono.resample(pitch.Rate, 24, 60).eachWindow(ctx, pitch.Window, pitch.Rate/contourRate, func(window []float32) {
		var e pitch.Estimate
		if c.soundsAt(float64(len(track)) / contourRate) {
			e = tracker.Estimate(window)
			clarity = append(clarity, e.Clarity)
		}
		track = append(track, e.Hz)
	})
	if err != nil {
		return err
	}
	m.Harmonicity = dsp.Round(dsp.Median(clarity), 3)
	m.Pitch = summarisePitch(track, len(clarity))
	if m.Pitch != nil {
		m.PitchTrack = track
	}
	return nil
}

// unbrokenRuns splits a track, in cents, wherever the pitch stops or jumps. Runs
// too short to be notes are errors at a note's edge, and are erased from the track.
func unbrokenRuns(track []float64) (runs [][]float64) {
	const (
		shortest = 4   // steps
		jump     = 150 // cents in a step: more than any vibrato
	)
	var run []float64
	finish := func(end int) {
		if len(run) >= shortest {
			runs = append(runs, run)
		} else {
			clear(track[end-len(run) : end])
		}
		run = nil
	}
	for i, hz := range track {
		if hz == 0 || len(run) > 0 && math.Abs(centsFromA4(hz)-run[len(run)-1]) > jump {
			finish(i)
		}
		if hz != 0 {
			run = append(run, centsFromA4(hz))
		}
	}
	finish(len(track))
	return runs
}

// summarisePitch returns nil unless a quarter of the sounding steps have a pitch.
func summarisePitch(track []float64, sounding int) *PitchSummary {
	var cents, longest []float64
	for _, run := range unbrokenRuns(track) {
		cents = append(cents, run...)
		if len(run) > len(longest) {
			longest = run
		}
	}
	if len(cents) == 0 || 4*len(cents) < sounding {
		return nil
	}
	centre, low, high := dsp.Median(cents), dsp.Quantile(cents, 0.02), dsp.Quantile(cents, 0.98)
	p := &PitchSummary{
		Voiced:    dsp.Round(float64(len(cents))/float64(sounding), 2),
		Stability: dsp.Round(deviation(cents, low, high), 1),
		Min:       dsp.Round(hzFromA4(low), 2),
		Max:       dsp.Round(hzFromA4(high), 2),
	}

	const (
		leastDepth = 4  // cents: a sample's loop wavers that much
		leastSteps = 50 // any short note wobbles as it settles
	)
	smoothing := pitch.Smoothing(hzFromA4(dsp.Median(longest))) * contourRate
	cycle, ok := findMovement(longest, contourRate, func(rate float64) float64 { return dsp.HannResponse(rate * smoothing) })
	if ok && cycle.Swing >= leastDepth && len(longest) >= leastSteps {
		p.Vibrato = &Vibrato{dsp.Round(cycle.Rate*contourRate, 2), dsp.Round(cycle.Swing, 1)}
		if 2*len(longest) > len(cents) {
			centre = cycle.Centre // a part of a cycle at either end shifts the median
		}
	}
	semitones := math.Round(centre / 100)
	p.F0, p.Note, p.Cents = dsp.Round(hzFromA4(centre), 3), a4+score.Pitch(semitones), dsp.Round(centre-100*semitones, 1)
	return p
}

// deviation returns the standard deviation of values that are first held between low and high.
func deviation(values []float64, low, high float64) float64 {
	var sum, squares float64
	for _, v := range values {
		v = max(low, min(high, v)) - low
		sum, squares = sum+v, squares+v*v
	}
	n := float64(len(values))
	return math.Sqrt(max(0, squares/n-sum*sum/n/n))
}
