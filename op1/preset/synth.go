package preset

import (
	"math"
	"slices"

	"github.com/backline/backline/internal/text"
)

// SynthOptions adjust [NewSynth].
type SynthOptions struct {
	Common
	// Knobs are fractions of the travel of the engine's knobs, from 0 to 1, in
	// order. Those left out get a moderate setting.
	Knobs []float64
	// Envelope holds fractions for attack, decay, sustain and release, and then
	// for voicing, portamento, bend range and volume. Release runs backwards:
	// 0 is the longest. By default a note starts at once and holds.
	Envelope []float64
	// Voicing is "poly" (the default), "mono", "legato" or "unison".
	Voicing string
}

// NewSynth authors a preset for a synth slot, with every value inside the limits
// of its engine, effect and LFO. The sampler engine gets a plain tone to play;
// [NewSampler] takes audio of your own.
func NewSynth(engine, name string, opts *SynthOptions) (*Draft, error) {
	o := orZero(opts)
	b := newBuilder("", name, o.Common)
	b.setEnvelope(o.Envelope, o.Voicing)
	playable := slices.DeleteFunc(Engines(), func(m Module) bool { return m.ID == TypeKit || m.ID == TypeDBox })
	m, ok := b.find("engine", "a synth engine", playable, engine)
	if !ok {
		return nil, b.problems
	}
	b.Type, b.Knobs = m.ID, m.initial()
	if m.ID == TypeSampler {
		return b.finishToneSampler(m, o.Knobs)
	}
	m.turn(&b.Knobs, "knobs", o.Knobs, &b.problems)
	return b.finish(tone(fillerHz, fillerRate, fillerFrames, 0.1), fillerRate, nil)
}

func (b *builder) setEnvelope(fractions []float64, voicing string) {
	synthEnvelope.turn(&b.Envelope, "adsr", fractions, &b.problems)
	if voicing == "" {
		return
	}
	i := slices.Index(voicings, text.Fold(voicing))
	if i >= 0 {
		b.Envelope[voicingKnob] = synthEnvelope.Knobs[voicingKnob].at(float64(i) / float64(len(voicings)-1))
	} else {
		b.problems.add("voicing", "%q is not a voicing; %s", text.Clip(voicing, 40), text.Suggest(voicing, voicings))
	}
}

// An engine plays no sample, but its file carries one, of this size when a field
// writes it. A rejected file becomes a sampler that plays this audio from A4, so
// a tone a tritone away makes the rejection audible as a wrong note.
const (
	fillerRate   = 22050
	fillerFrames = 28896
	fillerHz     = 311.127
)

// tone is a note with a few harmonics.
func tone(hz float64, sampleRate, frames int, level float64) clip {
	x := make([]float32, frames)
	for i := range x {
		phase := 2 * math.Pi * hz * float64(i) / float64(sampleRate)
		x[i] = float32(level * (math.Sin(phase) + math.Sin(2*phase)/3 + math.Sin(3*phase)/5))
	}
	c := clip{x}
	c.fade(edgeFade, edgeFade)
	return c
}

// finishToneSampler reads the first four knobs as places in two seconds of A4.
func (b *builder) finishToneSampler(engine Module, fractions []float64) (*Draft, error) {
	sound := tone(440, rate, 2*rate, 0.6)
	b.BaseFreq = 440
	copy(b.Knobs[:], []int{0, full / 4, 3 * full / 4, full})
	engine.turn(&b.Knobs, "knobs", fractions, &b.problems)
	for i := range 4 {
		b.Knobs[i] = b.Knobs[i] * endMarker(sound.frames()) / full
	}
	if !slices.IsSorted(b.Knobs[:4]) {
		slices.Sort(b.Knobs[:4])
		b.note("start, loop in, loop out and end were put in that order")
	}
	b.note("the sample is a plain tone; author a sampler from audio to play a sound of your own")
	sound.blendLoop(markerFrame(b.Knobs[1]), markerFrame(b.Knobs[2]), loopBlend)
	return b.finishSampler(sound)
}
