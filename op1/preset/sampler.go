package preset

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// maxGain is the largest factor that a sampler's gain can store.
const maxGain = 4

// SamplerOptions adjust [NewSampler].
type SamplerOptions struct {
	Common
	// Root is the note that plays the audio at its recorded speed. When nil,
	// it is the one stored in the audio's file, or else the measured frequency,
	// so that it plays in tune.
	Root *score.Pitch
	// FineTune raises the sound by a fraction of a semitone, from -1 to 1.
	FineTune float64
	// Start and End bound what is played. With no Start, any silence before the
	// sound is passed over, and an End of 0 is the end of the audio. Of audio
	// that is longer than [MaxSample], only this stretch is kept.
	Start *time.Duration
	End   time.Duration
	// Truncate cuts a stretch that is too long, instead of refusing it.
	Truncate bool
	// LoopIn and LoopOut bound what repeats while a key is held. When both are
	// nil, that is the loop stored in the audio's file. With none, a pitched
	// sound loops over its steadiest part, and any other sound loops whole.
	LoopIn, LoopOut *time.Duration
	// LoopFade lengthens the crossfade at the loop's seam: 0 is 20 ms, and 1 is
	// the whole loop.
	LoopFade float64
	// OneShot plays to the end with no loop.
	OneShot bool
	Reverse bool
	// Gain is the factor of the sampler's gain knob, up to 4; 0 means 1.
	Gain float64
	// KeepLevel stores the audio as it is, and not with its peak at -1 dBFS.
	KeepLevel bool
	// Envelope and Voicing are as in [SynthOptions].
	Envelope []float64
	Voicing  string
}

// NewSampler authors a preset that plays audio across the keyboard. The audio
// is resampled and normalised, and its loop is crossfaded so as not to click.
func NewSampler(ctx context.Context, name string, audio *take.Audio, opts *SamplerOptions) (*Draft, error) {
	o := orZero(opts)
	b := newBuilder(TypeSampler, name, o.Common)
	b.setSamplerKnobs(o)
	played, err := b.playedSpan(audio, o)
	if err != nil {
		return nil, err
	}
	stored := audio.Instrument()
	o = b.withStoredLoop(o, stored.Loop, played)
	kept := take.Span{End: audio.Duration()}
	if toFrames(kept.End) > sampleFrames {
		kept = played
	}
	sound, err := b.load(ctx, audio.Slice(kept.Start, kept.End), "the audio", false)
	if err != nil {
		return nil, err
	}
	sound = sound.slice(0, min(sound.frames(), sampleFrames))
	sound.fade(edgeFade, edgeFade)

	frameOf := func(t time.Duration) int { return min(toFrames(t-kept.Start), sound.frames()) }
	start, end := frameOf(played.Start), frameOf(played.End)
	if o.Start == nil {
		start = b.skipSilence(sound, frameOf(valueOr(o.LoopIn, valueOr(o.LoopOut, played.End)-minSpan)))
	}
	hz, err := b.measurePitch(ctx, sound.slice(start, end))
	if err != nil {
		return nil, err
	}
	b.setRoot(o, stored.Root, hz)

	last := endMarker(sound.frames())
	b.Knobs[0], b.Knobs[3] = min(marker(start), last), min(endMarker(end), last)
	b.Knobs[1], b.Knobs[2] = b.Knobs[3], b.Knobs[3]
	if !o.OneShot {
		b.setLoop(sound, o, frameOf, hz)
	}
	if !o.KeepLevel {
		sound.normalise(normalPeak)
	}
	return b.finishSampler(sound)
}

// skipSilence returns the frame, up to limit, at which the sound begins. A take
// starts with half a second of nothing, which would make every note late.
func (b *builder) skipSilence(sound clip, limit int) int {
	start := min(sound.onset()-edgeFade, limit)
	if start < toFrames(minSpan) {
		return 0
	}
	b.note("starts at %.3f s, after the silence", toSeconds(start))
	return start
}

func (b *builder) finishSampler(sound clip) (*Draft, error) {
	return b.finish(sound, rate, func(doc document) {
		doc["stereo"], doc["fade"] = mustMarshal(len(sound) == 2), mustMarshal(0)
	})
}

// setSamplerKnobs leaves the knobs labelled fine tune and loop fade at 0, since
// files that are in tune hold anything there. The root and the audio do their work.
func (b *builder) setSamplerKnobs(o SamplerOptions) {
	engine, _ := moduleByID(engines, TypeSampler)
	b.Knobs = engine.initial()
	b.setEnvelope(o.Envelope, o.Voicing)
	b.within("fine_tune", o.FineTune, -1, 1)
	b.within("loop_fade", o.LoopFade, 0, 1)
	if o.Root != nil {
		b.within("root_note", float64(*o.Root), 0, 127)
	}
	if o.Gain != 0 && b.within("gain", o.Gain, 0, maxGain) {
		b.Knobs[7] = min(roundInt(o.Gain*unityGain), full)
	}
	if o.Reverse {
		b.Knobs[4] = int(Reverse)
	}
}

// minSpan is the shortest sample, and the shortest loop.
const minSpan = 5 * time.Millisecond

// playedSpan checks the request before any audio is read, and returns the
// stretch to play.
func (b *builder) playedSpan(audio *take.Audio, o SamplerOptions) (take.Span, error) {
	span := take.Span{Start: valueOr(o.Start, 0), End: o.End}
	if span.End == 0 || span.End > audio.Duration() {
		span.End = audio.Duration()
	}
	if span.Start < 0 || span.Duration() < minSpan {
		b.problems.add("start_s", "from %.3f s to %.3f s is less than %v of audio; it runs from 0 to %.3f s",
			span.Start.Seconds(), span.End.Seconds(), minSpan, audio.Duration().Seconds())
		return span, b.problems
	}
	if toFrames(span.Duration()) > sampleFrames {
		var err error
		span, err = b.withoutSilence(audio, span, o)
		if err != nil {
			return span, err
		}
	}
	if toFrames(span.Duration()) > sampleFrames {
		if !o.Truncate {
			return span, fmt.Errorf("%w: it lasts %.2f s and a sampler holds %.0f s; give a start and an end, or ask for truncation",
				ErrTooLong, span.Duration().Seconds(), MaxSample.Seconds())
		}
		b.note("cut from %.2f s to the %v that a sampler holds", span.Duration().Seconds(), MaxSample)
		span.End = span.Start + MaxSample
	}
	in, out := valueOr(o.LoopIn, span.Start), valueOr(o.LoopOut, span.End)
	switch {
	case o.OneShot && (o.LoopIn != nil || o.LoopOut != nil):
		b.problems.add("loop", "is off, but loop points were given")
	case in < span.Start || out > span.End+time.Millisecond || out-in < minSpan:
		b.problems.add("loop_in_s", "a loop from %.3f s to %.3f s must last at least %v and lie between the start (%.3f s) and the end (%.3f s)",
			in.Seconds(), out.Seconds(), minSpan, span.Start.Seconds(), span.End.Seconds())
	}
	if len(b.problems) > 0 {
		return span, b.problems
	}
	return span, nil
}

// withoutSilence narrows a stretch that is too long, at each end that was left open.
func (b *builder) withoutSilence(audio *take.Audio, span take.Span, o SamplerOptions) (take.Span, error) {
	sound, err := sounding(audio.Slice(span.Start, span.End))
	if err != nil || sound.Duration() < minSpan {
		return span, err
	}
	from := span.Start
	if o.End == 0 {
		span.End = min(span.End, max(from+sound.End, valueOr(o.LoopOut, 0)))
	}
	if o.Start == nil && o.LoopIn == nil && sound.Start > minSpan {
		span.Start = from + sound.Start
		b.note("the %.3f s of silence before the sound are left out", sound.Start.Seconds())
	}
	return span, nil
}

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

// measurePitch returns the fundamental in Hz, or 0 for a sound without one.
func (b *builder) measurePitch(ctx context.Context, sound clip) (float64, error) {
	m, err := take.Measure(ctx, sound.audio(), nil)
	if err != nil || m.Pitch == nil {
		return 0, err
	}
	const semitone = 100 // cents
	p := m.Pitch
	switch {
	case p.Voiced < 0.2, p.Voiced < 0.5 && p.Stability > semitone/4:
		return 0, nil // a drum loop has a pitch during its kicks, but that is no root for it
	case p.Stability > semitone:
		b.note("the audio moves between %.0f and %.0f Hz, so no one root keeps all of it in tune", p.Min, p.Max)
	}
	return m.Pitch.F0, nil
}

// setRoot takes the root as asked, or else the note stored in the file, or else
// the measured frequency. The last two are 0 if there is none.
func (b *builder) setRoot(o SamplerOptions, stored, measured float64) {
	const middleC score.Pitch = 60
	heard, cents := nearestPitch(measured)
	inFile := score.Pitch(math.Round(stored))
	// Editors store middle C when nobody has set the root, so that one must be borne out.
	if o.Root == nil && inFile == middleC && measured > 0 && heard != middleC {
		b.note("the file gives its root as %v, as many do by default, but does not sound like it", middleC)
		stored = 0
	}
	switch {
	case o.Root != nil:
		b.BaseFreq = o.Root.Hz()
		if measured > 0 && heard != *o.Root {
			b.note("the root is %v as asked, but the audio sounds like %v (%.1f Hz), so notes may not play as written", *o.Root, heard, measured)
		}
	case stored > 0:
		b.BaseFreq = 440 * math.Exp2((stored-69)/12)
		b.note("the root is the one stored in the file: %v", inFile)
		if measured > 0 && heard != inFile {
			b.note("the audio sounds like %v (%.1f Hz); if notes do not play as written, give that as the root", heard, measured)
		}
	case measured > 0:
		b.BaseFreq = measured
		b.note("the root is the measured pitch: %.2f Hz, which is %v %+.0f cents", measured, heard, cents)
	default:
		b.BaseFreq = middleC.Hz()
		b.note("no pitch was found, so %v plays the audio at its own speed", middleC)
	}
	b.BaseFreq = math.Round(b.BaseFreq*math.Exp2(-o.FineTune/12)*1e6) / 1e6
}

// nearestPitch returns the note nearest to hz, and how far above it hz is.
func nearestPitch(hz float64) (p score.Pitch, cents float64) {
	if !(hz > 0) {
		return 0, 0
	}
	semitones := min(max(69+12*math.Log2(hz/440), 0), 127)
	return score.Pitch(math.Round(semitones)), 100 * (semitones - math.Round(semitones))
}

// Root returns the note nearest to a sampler's [Settings.BaseFreq].
func (s *Settings) Root() score.Pitch {
	p, _ := nearestPitch(s.BaseFreq)
	return p
}
