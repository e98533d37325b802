package labelled

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/taketest"
)

// hitKeys labels General MIDI keys as the listening corpus does.
var hitKeys = []struct {
	drum take.Drum
	keys []score.Pitch
}{
	{take.Kick, []score.Pitch{35, kick}},
	{take.Snare, []score.Pitch{snare, 40}},
	{take.Clap, []score.Pitch{clap}},
	{take.ClosedHat, []score.Pitch{closedHat}},
	{take.OpenHat, []score.Pitch{openHat}},
	{take.Tom, []score.Pitch{43, 45, 47, 48, 50}},
	{take.Cymbal, []score.Pitch{crash, ride, 57, 59}},
	{take.Percussion, []score.Pitch{37, 54, 56, 63, 75}},
}

// EachHit renders single hits on the kits of the set's SoundFont, and passes each
// to visit with its kind. Kits share samples, so a hit that sounds like an earlier one of its key is left out.
func (s Set) EachHit(ctx context.Context, visit func(take.Drum, *take.Audio) error) error {
	var (
		parts []part
		drums []take.Drum
	)
	for _, kind := range hitKeys {
		for _, key := range kind.keys {
			hit := score.Score{Tempo: 60, TailSeconds: new(0.0), Notes: []score.Note{{Start: 0.02, Duration: 2, Pitch: key}}}
			timeline, err := hit.Compile()
			if err != nil {
				return err
			}
			timeline.Drums = true
			for _, kit := range kits {
				parts, drums = append(parts, part{timeline: timeline, program: kit}), append(drums, kind.drum)
			}
		}
	}
	random := rand.New(rand.NewPCG(s.Seed, 2))
	var sameKey [][]float32
	return playFont(ctx, s.Font, parts, func(i int, x []float32) error {
		if i%len(kits) == 0 {
			sameKey = nil
		}
		shape := fingerprint(x)
		if slices.ContainsFunc(sameKey, func(earlier []float32) bool { return dsp.Correlation(earlier, shape) > 0.99 }) {
			return nil
		}
		sameKey = append(sameKey, shape)
		finish(random, x)
		audio, err := take.New(taketest.Rate, x)
		if err != nil {
			return err
		}
		return visit(drums[i], audio)
	})
}

// fingerprint returns the magnitude spectrum of a hit's start, which does not depend on the sample that it starts at.
func fingerprint(x []float32) []float32 {
	const size = 1 << 14
	spectrum := dsp.NewFFT(size).Power(nil, x[:size], nil)
	for i, p := range spectrum {
		spectrum[i] = float32(math.Sqrt(float64(p)))
	}
	return spectrum
}
