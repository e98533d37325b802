package main

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/backline/backline/internal/mlp"
	"github.com/backline/backline/internal/onset"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/internal/labelled"
	"github.com/backline/backline/take/taketest"
)

// fitOnsets fits the onset detector to the drum takes, to half the takes of notes with quick attacks, and to noise.
func fitOnsets(ctx context.Context, folders []*labelled.Folder) (*mlp.MLP, error) {
	var examples []mlp.Example
	add := func(audio *take.Audio, times []float64) error {
		more, err := onsetExamples(audio, times)
		examples = append(examples, more...)
		return err
	}
	count := 0
	for _, folder := range folders {
		err := folder.EachDrums(ctx, func(t *labelled.DrumTake) error {
			// Half the kits are heard again as a 22 kHz sampler would play them.
			count++
			if count%2 == 0 {
				dull, err := t.Audio.Resample(22050)
				if err == nil {
					err = add(dull, t.Times())
				}
				if err != nil {
					return err
				}
			}
			return add(t.Audio, t.Times())
		})
		if err != nil {
			return nil, err
		}
		err = folder.Each(ctx, func(t *labelled.Take) error {
			count++
			if count%2 != 0 || t.Attack > 25 || len(t.Times()) == 0 {
				return nil
			}
			return add(t.Audio, t.Times())
		})
		if err != nil {
			return nil, err
		}
	}
	for i, share := range []float32{1, 0.3, 0.1, 0.03, 0.01, 0.003} {
		noise, err := dullNoise(uint64(i), share)
		if err == nil {
			err = add(noise, []float64{0})
		}
		if err != nil {
			return nil, err
		}
	}
	return fit("onsets", examples, onsetPlan), nil
}

// dullNoise returns white noise through a low-pass filter that follows it by a share at each sample.
func dullNoise(seed uint64, share float32) (*take.Audio, error) {
	x, err := taketest.Noise(seed, -20, 30*time.Second).Samples()
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(x); i++ {
		x[i] = x[i-1] + share*(x[i]-x[i-1])
	}
	return take.New(taketest.Rate, x)
}

// onsetExamples asks of each candidate whether a sound began there. One that is
// near a beginning, but not the nearest, is neither right nor wrong.
func onsetExamples(audio *take.Audio, times []float64) (examples []mlp.Example, err error) {
	samples, err := audio.Samples()
	var found []float64
	var rows [][]float32
	d := onset.NewDetector(audio.Rate())
	d.Candidates = func(at float64, evidence []float32) {
		found, rows = append(found, at), append(rows, slices.Clone(evidence))
	}
	samples = append(make([]float32, d.Window()/2), samples...)
	for ; len(samples) >= d.Window(); samples = samples[d.Hop():] {
		d.Add(samples[:d.Window()])
	}
	for i, at := range found {
		label := times[nearest(times, at)]
		switch distance := math.Abs(at - label); {
		case distance < 0.015 && nearest(found, label) == i:
			examples = append(examples, mlp.Example{Rows: rows[i : i+1], Want: []float32{1, 0}})
		case (distance > onset.Spacing || at < label-0.01) && at > 0.1:
			examples = append(examples, mlp.Example{Rows: rows[i : i+1], Want: []float32{0, 1}})
		}
	}
	return examples, err
}

func nearest(times []float64, to float64) (best int) {
	for i, t := range times {
		if math.Abs(t-to) < math.Abs(times[best]-to) {
			best = i
		}
	}
	return best
}
