package voice

import (
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/take"
)

const (
	minGain, maxGain = -60, 24 // dB
	fullScale        = 0.98
)

func frames(seconds float64) int { return int(math.Round(seconds * op1.SampleRate)) }

func duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

// samplesOf returns audio at the unit's rate, interleaved.
func samplesOf(a *take.Audio) ([]float32, error) {
	if a.Duration() > maxLength {
		return nil, errTooLong
	}
	a, err := a.Resample(op1.SampleRate)
	if err != nil {
		return nil, err
	}
	return a.Samples()
}

func peakOf(samples []float32) float64 {
	var peak float32
	for _, x := range samples {
		peak = max(peak, x, -x)
	}
	return float64(peak)
}

func scale(samples []float32, factor float64) {
	for i := range samples {
		samples[i] *= float32(factor)
	}
}

func checkGain(gain take.DB) error {
	if !(gain >= minGain && gain <= maxGain) {
		return fmt.Errorf("voice: a gain of %g dB is out of range; use %d to %d", float64(gain), minGain, maxGain)
	}
	return nil
}

// amplify applies a gain, or as much of it as does not clip, and then warns.
func amplify(gain take.DB, channels ...[]float32) (warnings []string) {
	var peak float64
	for _, samples := range channels {
		peak = max(peak, peakOf(samples))
	}
	factor := math.Pow(10, float64(gain)/20)
	if peak*factor > 1 {
		factor = fullScale / peak
		warnings = []string{fmt.Sprintf("the gain was held to %.1f dB, so that the audio does not clip", 20*math.Log10(factor))}
	}
	for _, samples := range channels {
		scale(samples, factor)
	}
	return warnings
}
