package preset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

const (
	// sliceGap is the silence that the field's own kits leave after each sound.
	sliceGap = 16
	// A sound is kept from where it first passes headLevel of its peak to where
	// it last passes tailLevel.
	headLevel take.DB = -50
	tailLevel take.DB = -66
	// cutFade ends a sound that had to be shortened: 20 ms.
	cutFade = rate / 50
)

// ErrTooMany reports more sounds than a kit has keys.
var ErrTooMany = errors.New("preset: too many sounds")

// KitOptions adjust [NewKit] and [SliceKit].
type KitOptions struct {
	Common
	// Truncate shortens audio that is too long, instead of refusing it: the
	// longest sounds of a kit, or the end of a loop.
	Truncate bool
	// Mono makes a kit of up to 12 s in the original OP-1's layout,
	// which the field reads too.
	Mono bool
	// LevelEach brings every sound's peak to -1 dBFS. By default only the
	// loudest is, and the others keep their balance with it.
	LevelEach bool
	// InOrder, for [NewKit], puts the samples on the keys in the order given,
	// from the lowest up, and not by their kind.
	InOrder bool
	// Slices, for [SliceKit], cuts that many equal parts and not at the onsets.
	Slices int
}

func (o KitOptions) channels() int {
	if o.Mono {
		return 1
	}
	return 2
}

// A pad is one sound of a kit in the making.
type pad struct {
	from  string // the file's name, or the place in a loop
	sound clip
	hit   *take.Hit
	about drums.Key
	key   score.Pitch // 0 until it has one
	KeyOptions
}

// NewKit authors a kit from up to [KitKeys] samples. One with no key of its own
// goes where the factory kits have its kind of drum, which is read from its name
// or else heard. The hats choke one another, and silence before and after each
// sound is dropped. A sample that is unreadable or silent is left out, and listed
// in [Draft.Skipped].
func NewKit(ctx context.Context, name string, samples []Sample, opts *KitOptions) (*Draft, error) {
	o := orZero(opts)
	b := newBuilder(TypeKit, name, o.Common)
	if len(samples) > KitKeys {
		return nil, fmt.Errorf("%w: there are %d, and a kit holds %d sounds and %.0f s in all; choose from: %s",
			ErrTooMany, len(samples), KitKeys, bankLimit(o.channels()).Seconds(), listNames(samples, 5000))
	}
	b.checkSamples(samples, o)
	if len(b.problems) > 0 {
		return nil, b.problems
	}
	if o.InOrder {
		samples = inOrder(samples)
	}
	var pads []pad
	var skipped []error
	frames, limit := 0, bankLimit(o.channels())
	for i, s := range samples {
		if s.leftOut != nil && !slices.Contains(skipped, s.leftOut) {
			skipped = append(skipped, s.leftOut)
		}
		p, err := b.loadPad(ctx, s, o)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, ErrTooLong):
			return nil, err
		case err != nil:
			skipped = append(skipped, fmt.Errorf("%s was skipped: %w", s.name(), err))
			continue
		}
		pads = append(pads, p)
		frames += p.sound.frames() + sliceGap
		if frames > toFrames(limit) && !o.Truncate {
			return nil, fmt.Errorf("%w: without their silence the first %d of the %d sounds last %.2f s, and a kit holds %d sounds and %.0f s in all; "+
				"leave some out, or ask for truncation", ErrTooLong, i+1, len(samples), toSeconds(frames), KitKeys, limit.Seconds())
		}
	}
	if len(pads) == 0 {
		return nil, fmt.Errorf("preset: no sample can be used:\n%w", errors.Join(skipped...))
	}
	b.fit(pads, toFrames(limit))
	layOut(pads)
	draft, err := b.finishKit(b.fillBank(pads, o), pads, o)
	if err == nil {
		draft.Skipped = skipped
	}
	return draft, err
}

func (b *builder) loadPad(ctx context.Context, s Sample, o KitOptions) (p pad, err error) {
	p = pad{from: s.name(), key: s.Key, KeyOptions: s.KeyOptions}
	audio := s.Audio
	if audio == nil {
		audio, err = take.OpenContext(ctx, s.Path)
		if err != nil {
			return p, err
		}
		defer audio.Close()
	}
	limit := bankLimit(o.channels())
	if audio.Duration() > limit {
		span, err := sounding(audio)
		if err != nil {
			return p, err
		}
		audio = audio.Slice(span.Start, span.End)
	}
	if audio.Duration() > limit && !o.Truncate {
		return p, fmt.Errorf("%w: %s lasts %.2f s and a whole kit holds %.0f s; cut it, or ask for truncation",
			ErrTooLong, p.from, audio.Duration().Seconds(), limit.Seconds())
	}
	if audio.Duration() > limit {
		b.note("only the first %v of %s is used", limit, p.from)
	}
	sound, err := b.load(ctx, audio.Slice(0, limit), p.from, o.Mono)
	if err != nil {
		return p, err
	}
	p.sound = sound.trimmed()
	err = p.identify(ctx, p.from)
	return p, err
}

// trimmed drops the silence around a sound, so that a key speaks at once.
func (c clip) trimmed() clip {
	first := c.onset()
	lead := min(first, edgeFade/2)
	c = c.slice(first-lead, c.end())
	c.fade(lead, min(edgeFade, (c.frames()-lead)/4))
	return c
}

// fit makes the sounds fit the bank, by cutting all that are longer than some
// length to that length.
func (b *builder) fit(pads []pad, room int) {
	total := func(longest int) (frames int) {
		for _, p := range pads {
			frames += min(p.sound.frames(), longest) + sliceGap
		}
		return frames
	}
	longest := sort.Search(room, func(n int) bool { return total(n+1) > room })
	for i, p := range pads {
		if p.sound.frames() > longest {
			b.note("%s was cut from %.2f s to %.2f s to fit", p.from, toSeconds(p.sound.frames()), toSeconds(longest))
			pads[i].sound = p.sound.slice(0, longest)
			pads[i].sound.fade(0, cutFade)
		}
	}
}

// fillBank joins the sounds and points the keys at them.
func (b *builder) fillBank(pads []pad, o KitOptions) clip {
	bank := make(clip, o.channels())
	b.clearKeys()
	for _, p := range pads {
		if o.LevelEach {
			p.sound.normalise(normalPeak)
		}
		b.setKey(p.key, bank.frames(), bank.frames()+p.sound.frames()-1, o)
		p.apply(&b.Keys[p.key-drums.LowKey])
		if p.is(take.ClosedHat) || p.is(take.OpenHat) {
			b.Keys[p.key-drums.LowKey].Mode = Choke
		}
		for ch := range bank {
			bank[ch] = append(append(bank[ch], p.sound[ch%len(p.sound)]...), make([]float32, sliceGap)...)
		}
	}
	return bank
}

// clearKeys gives every key an empty slice, which is silent.
func (b *builder) clearKeys() {
	for i := range b.Keys {
		b.Keys[i] = Key{Mode: OneShot, Direction: Forward, Volume: unityGain, Pan: centrePan}
	}
}

func (b *builder) setKey(key score.Pitch, first, last int, o KitOptions) {
	k := &b.Keys[key-drums.LowKey]
	k.Start, k.End = position(first, o.channels()), position(last, o.channels())
}

func (b *builder) finishKit(bank clip, pads []pad, o KitOptions) (*Draft, error) {
	bank.normalise(normalPeak)
	draft, err := b.finish(bank, rate, func(doc document) {
		if !o.Mono {
			doc["stereo"] = mustMarshal(true)
			return
		}
		for _, f := range b.fields() {
			if f.fieldOnly {
				delete(doc, f.key)
			}
		}
	})
	if err == nil {
		draft.Kit = kitMap(b.Name, pads)
	}
	return draft, err
}
