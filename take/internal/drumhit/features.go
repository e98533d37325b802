package drumhit

import (
	"math"
	"slices"

	"github.com/backline/backline/internal/dsp"
)

// Rate is the sample rate that Describe takes.
const Rate = 32000

// Features are the facts about one hit that its label is decided from. None depends on its level.
type Features struct {
	// Decay is the time in seconds until the level stays 30 dB under its peak.
	// If the audio ends first, it is extrapolated.
	Decay float64
	// Heard is as much of Decay as the audio holds.
	Heard float64
	// Hold is the share of the time to 30 dB down, or to the end, in which nine tenths of the
	// energy arrive: a third for something struck, and nine tenths for a steady sound.
	Hold float64
	// Middle is the frequency in Hz with half of the energy below it.
	Middle float64
	// Body is the strongest frequency in Hz.
	Body float64
	// Ring is the share in dB of the energy that lies in one low mode and comes after 120 ms.
	Ring float64
	// Hiss is the share in dB of the energy that lies above 1.5 kHz and comes after the stick's click.
	Hiss float64
	// Low is the share in dB of the energy below 400 Hz.
	Low float64
	// Top is the frequency in Hz with half of the energy above 400 Hz below it.
	Top float64
	// Tone is the share of the energy above 400 Hz that lies in narrow peaks.
	Tone float64
	// Build is the time in seconds until the last burst within 6 dB of the peak starts, in the first 60 ms.
	Build float64
}

const (
	step       = Rate / 1000 // the envelope has a value a millisecond
	decayDB    = 30.0
	clickSteps = 25
	ringSteps  = 120
	bodySteps  = 256
	lowHz      = 400
	hissHz     = 1500
	smoothing  = 20 // steps: a period of a low kick
	// trimmedSteps is the length under which audio is a sample trimmed to its sound, and not a longer sound cut off.
	trimmedSteps = 400
)

// Describe measures a hit that starts at the first sample.
func Describe(samples []float32) Features {
	var f Features
	samples = withoutRumble(samples)
	if len(samples) < trimmedSteps*step {
		samples = append(samples, make([]float32, 2*smoothing*step)...)
	}
	power := envelope(samples)
	heard, fall := decay(power)
	f.Heard = float64(heard) / 1000
	f.Decay = f.Heard * decayDB / max(fall, decayDB/3)
	f.Hold, f.Build = float64(shareIndex(power, 0.9))/float64(heard), build(samples)

	fft := dsp.NewFFT(2 * 8192)
	bin := func(hz float64) int { return int(hz * float64(fft.Size()) / Rate) }
	hz := func(bin int) float64 { return float64(bin) * Rate / float64(fft.Size()) }
	body := samples[:min(len(samples), bodySteps*step)]
	whole := fft.Power(nil, body, fade(len(body), 0, len(body)/4))
	late := fft.Power(nil, body, fade(len(body), clickSteps*step, len(body)/4))
	total := dsp.Sum(whole)
	share := func(part []float32) float64 { return 10 * math.Log10(dsp.Sum(part)/total+1e-9) }

	f.Middle, f.Body = hz(shareIndex(whole, 0.5)), hz(dsp.ArgMax(whole))
	f.Hiss, f.Low = share(late[bin(hissHz):]), share(whole[:bin(lowHz)])
	f.Top = lowHz + hz(shareIndex(whole[bin(lowHz):], 0.5))
	f.Tone = peakShare(whole[bin(lowHz):], bin(600))

	long := samples[:min(len(samples), fft.Size())]
	tail := fft.Power(nil, long, fade(len(long), ringSteps*step, len(long)/4))
	mode := dsp.ArgMax(tail[:bin(lowHz)])
	f.Ring = share(tail[mode*7/8 : mode*9/8+1])
	return f
}

// withoutRumble returns a copy through two one-pole high-pass filters at 20 Hz.
// Samples of cymbals often hold more power down there than at any one audible frequency.
func withoutRumble(samples []float32) []float32 {
	const leak = 2 * math.Pi * 20 / Rate
	filtered := slices.Clone(samples)
	for range 2 {
		var slow float64
		for i, v := range filtered {
			slow += leak * (float64(v) - slow)
			filtered[i] = v - float32(slow)
		}
	}
	return filtered
}

// envelope returns the energy of each millisecond.
func envelope(samples []float32) []float32 {
	var power []float32
	for part := range slices.Chunk(samples, step) {
		power = append(power, float32(dsp.Energy(part)))
	}
	return power
}

// decay returns the steps until the level stays decayDB under its peak or the audio ends, and how far it has then fallen.
func decay(power []float32) (steps int, fall float64) {
	levels := make([]float64, max(1, len(power)-smoothing))
	for i := range levels {
		levels[i] = 10 * math.Log10(dsp.Sum(power[i:min(len(power), i+smoothing)])+1e-30)
	}
	peak, end := slices.Max(levels), len(levels)
	for levels[end-1] < peak-decayDB {
		end--
	}
	return end, min(decayDB, peak-levels[len(levels)-1])
}

// build finds the last time in the first 60 ms that the treble jumps back up to near its peak.
// Several hands never meet at once, and drum machines imitate that with three or four bursts.
func build(samples []float32) float64 {
	const span, width = 60, 3
	treble := make([]float32, min(len(samples), (span+width)*step))
	for i := 1; i < len(treble); i++ {
		treble[i] = samples[i] - samples[i-1]
	}
	power := envelope(treble)
	levels := make([]float64, len(power))
	for i := range levels {
		levels[i] = dsp.Sum(power[i:min(len(power), i+width)])
	}
	peak, last := slices.Max(levels), 0
	for i := 2 * width; i < len(levels); i++ {
		if levels[i] > peak/4 && levels[i] > 4*levels[i-width] {
			last = i
		}
	}
	return float64(last) / 1000
}

// fade returns a window that opens over the 10 ms before start and closes over its last samples.
func fade(n, start, closing int) []float32 {
	ramp := func(i, length int) float64 {
		return 0.5 - 0.5*math.Cos(math.Pi*max(0, min(1, float64(i)/float64(max(1, length)))))
	}
	window := make([]float32, n)
	for i := range window {
		window[i] = float32(ramp(i-start+10*step, 10*step) * ramp(n-i, closing))
	}
	return window
}

// shareIndex returns the first index up to which x holds the given share of its sum.
func shareIndex(x []float32, share float64) int {
	left := share * dsp.Sum(x)
	for i, v := range x {
		left -= float64(v)
		if left <= 0 {
			return i
		}
	}
	return len(x) - 1
}

// peakShare returns the share of the power in bins 10 dB over the median of
// their stretch of the spectrum. One bin of noise in a thousand gets that high.
func peakShare(power []float32, stretch int) float64 {
	var peaks float64
	for start := 0; start < len(power); start += stretch / 2 {
		around := power[max(0, start-stretch/4):min(len(power), start+stretch*3/4)]
		floor := 10 * dsp.Median(around)
		for _, p := range power[start:min(len(power), start+stretch/2)] {
			if float64(p) > floor {
				peaks += float64(p)
			}
		}
	}
	return peaks / (dsp.Sum(power) + 1e-30)
}
