package synth

import (
	"math"

	"github.com/backline/backline/op1/op1test/internal/signal"
)

const (
	minBands, maxBands  = 2, 24
	lowestHz, highestHz = 120, 7500

	// vocoderTail is how long the filters ring once the carrier has stopped, in frames.
	vocoderTail = signal.Rate / 10
)

// A vocoder shapes the held notes with the spectrum of the input: waveform,
// formant, bands, mix. Without notes, or without input, it gives exact silence.
type vocoder struct {
	bands []band
	knobs signal.Knobs
	noise signal.Noise
	level signal.Lag // of the carrier
	haste float64    // how fast the bands follow the input, in Hz
	awake int        // frames until it may rest
}

// A band measures one stretch of the input's spectrum, and lets through as much of the carrier.
type band struct {
	listen, speak [2]signal.Filter
	voice, own    [2]signal.Lag // power of the input and of the carrier in this band
	breath        float64       // share of noise in its carrier, for consonants
	gain          float64
}

// mel and hertz convert to and from a scale on which hearing's bands are evenly spaced.
func mel(hz float64) float64  { return math.Log(1 + hz/400) }
func hertz(m float64) float64 { return 400 * (math.Exp(m) - 1) }

func (v *vocoder) tune(k signal.Knobs) {
	n := int(math.Round(signal.Lerp(k[2], minBands, maxBands)))
	if n != len(v.bands) {
		v.bands = make([]band, n)
	}
	v.knobs = k
	shift := signal.Bipolar(k[1]) // gentle near the middle, and over two octaves at the ends
	formant := math.Exp2(shift + 1.4*shift*shift*shift)
	width := (mel(highestHz) - mel(lowestHz)) / float64(n)
	for i := range v.bands {
		b := &v.bands[i]
		lo, hi := hertz(mel(lowestHz)+float64(i)*width), hertz(mel(lowestHz)+float64(i+1)*width)
		centre := math.Sqrt(lo * hi)
		q := 0.8 * centre / (hi - lo)
		for stage := range b.listen {
			b.listen[stage].Tune(centre, q)
			b.speak[stage].Tune(centre*formant, q)
		}
		b.breath = min(0.5, centre*centre/(5000*5000))
	}
	// On a unit, words are lost at either end of the formant knob. Moving
	// the bands alone does not lose enough, so they are smeared as well.
	v.haste = signal.Exp(shift*shift, 55, 3)
}

// process replaces the carrier in buf with the vocoded input.
func (v *vocoder) process(buf []signal.Frame, input []float64, k signal.Knobs) {
	var carrier, noise, wet [MaxFrames]float64
	sounding, spoken := false, false
	for i, x := range buf {
		carrier[i] = x.Mid()
		noise[i] = v.noise.Next() * v.level.Follow(math.Abs(carrier[i]), 0.01)
		sounding = sounding || carrier[i] != 0
		spoken = spoken || input[i] != 0
	}
	v.awake -= len(buf)
	if sounding && spoken {
		v.awake = vocoderTail
	}
	if v.awake <= 0 {
		v.awake, v.bands = 0, nil
	} else if v.bands == nil || k != v.knobs {
		v.tune(k)
	}
	frames := float64(len(buf))
	rates := blockRates{voice: signal.LagRate(v.haste * frames), own: signal.LagRate(12 * frames), smooth: signal.LagRate(55 * frames)}
	for i := range v.bands {
		v.bands[i].addTo(wet[:len(buf)], input, carrier[:len(buf)], noise[:len(buf)], float64(v.level), rates)
	}
	// Turning the waveform up drives the result: louder, and less clear.
	push, ceiling := signal.Exp(k[0], 1.6, 9), signal.Lerp(k[0], 0.5, 0.25)
	for i := range buf {
		buf[i] = signal.Both(signal.Lerp(k[3], ceiling*signal.Saturate(push*wet[i]), 0.5*input[i]))
	}
}

// blockRates are the rates of a band's lags, which move once a block.
type blockRates struct{ voice, own, smooth float64 }

func (b *band) addTo(out, input, carrier, noise []float64, carrierLevel float64, rates blockRates) {
	var passed [MaxFrames]float64
	var voice, own float64
	for i := range out {
		heard := b.listen[1].Band(b.listen[0].Band(input[i] + signal.Tiny))
		voice += heard * heard
		passed[i] = b.speak[1].Band(b.speak[0].Band(carrier[i] + b.breath*noise[i] + signal.Tiny))
		own += passed[i] * passed[i]
	}
	frames := float64(len(out))
	b.voice[1].Follow(b.voice[0].Follow(voice/frames, rates.voice), rates.voice)
	b.own[1].Follow(b.own[0].Follow(own/frames, rates.own), rates.smooth)
	// Dividing by the carrier's own power makes the level follow the voice and
	// not the notes. The floors keep a gap between harmonics, or a dying note,
	// from being raised to full level.
	floor := 1e-3*carrierLevel*carrierLevel + 1e-6
	gain := math.Sqrt(float64(b.voice[1]) / (float64(b.own[1]) + floor))
	step := (gain - b.gain) / frames
	for i := range out {
		b.gain += step
		out[i] += b.gain * passed[i]
	}
}
