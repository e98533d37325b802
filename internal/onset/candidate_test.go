package onset

import (
	"math"
	"slices"
	"testing"

	"github.com/backline/backline/internal/mlp"
	"github.com/backline/backline/internal/mlp/mlptest"
)

func TestTheFeaturesAreThoseThatWereFitted(t *testing.T) {
	// Eight ringing hits of rising pitch, each with a burst of noise.
	const rate = 44100
	samples := make([]float32, 2*rate)
	for i := range samples {
		hit, since := float64(i/(rate/4)), float64(i%(rate/4))/rate
		ring := math.Exp(-20*since) * math.Sin(2*math.Pi*60*math.Exp2(hit)*since)
		noise := (math.Exp(-60*since) + 0.01) * math.Sin(float64(i*i%10007))
		samples[i] = float32((ring + noise/4) / (2 + math.Mod(hit, 3)))
	}
	var rows [][]float32
	d := NewDetector(rate)
	d.Candidates = func(_ float64, features []float32) { rows = append(rows, slices.Clone(features)) }
	for ; len(samples) >= d.Window(); samples = samples[d.Hop():] {
		d.Add(samples[:d.Window()])
	}
	named := mlp.Features{Names: []string{}}
	d.describe(&named, past)
	mlptest.CheckFeatures(t, "testdata/features.txt", fitted(), named.Names, rows)
}
