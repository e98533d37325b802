package preset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/op1/internal/kitmap"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// identify listens to the pad, and lets a word in its file's name overrule the ear.
func (p *pad) identify(ctx context.Context, file string) (err error) {
	p.hit, err = take.ClassifyHit(ctx, p.sound.audio())
	if err != nil {
		return err
	}
	p.about = kitmap.Heard(p.hit)
	drum := kitmap.Named(strings.TrimSuffix(file, filepath.Ext(file)))
	if drum != "" {
		p.about.Label, p.about.Source, p.about.Confidence, p.about.Reason = string(drum), kitmap.FileName, new(0.9), "its file's name says so"
		delete(p.about.Extra, "candidates")
	}
	p.about.Notes = p.from
	return nil
}

func (p *pad) is(drum take.Drum) bool { return p.about.Label == string(drum) }

// Where the factory kits have no habit, a drum goes where a drum grid looks for
// it by default. What is left takes the spare keys, those of no role first.
var (
	furtherHomes = map[take.Drum][]score.Pitch{
		take.Tom: {57, 59}, take.Clap: {65}, take.Cymbal: {69, 70}, take.Percussion: {66, 67, 71, 72, 73, 74, 75, 76},
	}
	spareKeys = []score.Pitch{71, 72, 73, 74, 75, 76, 66, 67, 65, 70, 69, 59, 57, 68, 58, 64, 62, 56, 54, 61, 63, 60, 55, 53}
)

// inOrder gives each sample that has no key the lowest one that is free. That is
// done before any is read, so that one which is skipped does not move the others.
func inOrder(samples []Sample) []Sample {
	samples = slices.Clone(samples)
	next := drums.LowKey
	for i := range samples {
		for ; samples[i].Key == 0; next++ {
			if !slices.ContainsFunc(samples, func(s Sample) bool { return s.Key == next }) {
				samples[i].Key = next
			}
		}
	}
	return samples
}

// layOut gives a key to each pad that has none, and sorts them by it.
func layOut(pads []pad) {
	tomPitch := func(p pad) float64 {
		if p.is(take.Tom) {
			return p.hit.Frequency
		}
		return 0
	}
	slices.SortStableFunc(pads, func(a, b pad) int { return cmp.Compare(tomPitch(a), tomPitch(b)) })
	taken := map[score.Pitch]bool{}
	for _, p := range pads {
		taken[p.key] = true
	}
	place := func(p *pad, keys []score.Pitch) {
		i := slices.IndexFunc(keys, func(k score.Pitch) bool { return !taken[k] })
		if p.key == 0 && i >= 0 {
			p.key, taken[keys[i]] = keys[i], true
		}
	}
	for i := range pads {
		drum := take.Drum(pads[i].about.Label)
		place(&pads[i], slices.Concat(kitmap.Factory[drum], furtherHomes[drum]))
	}
	for i := range pads {
		place(&pads[i], spareKeys)
	}
	slices.SortFunc(pads, func(a, b pad) int { return cmp.Compare(a.key, b.key) })
}

func emptyKit(name, source string) *drums.Kit {
	kit := &drums.Kit{Name: name, Source: source, Keys: map[score.Pitch]drums.Key{}}
	for key := drums.LowKey; key <= drums.HighKey; key++ {
		kit.Keys[key] = drums.Key{Label: string(take.SilentDrum), Source: kitmap.Audio, Confidence: new(1.0), Reason: "the key is empty"}
	}
	return kit
}

func kitMap(name string, pads []pad) *drums.Kit {
	kit := emptyKit(name, "authored")
	for _, p := range pads {
		kit.Keys[p.key] = p.about
	}
	kitmap.AssignRoles(kit)
	return kit
}

// MapKit guesses what is on each key of a sample kit, from the audio in its file.
func (p *Preset) MapKit(ctx context.Context) (*drums.Kit, error) {
	if p.Type != TypeKit {
		return nil, errors.New("preset: only a sample kit has its sounds in its file; map any other by ear")
	}
	audio, err := p.Audio()
	if err != nil {
		return nil, err
	}
	bank, err := readClip(audio)
	if err != nil {
		return nil, err
	}
	kit := emptyKit(p.Name, "file")
	for i := range KitKeys {
		key := drums.LowKey + score.Pitch(i)
		first, last := p.Slice(i)
		if first == last || last >= bank.frames() {
			continue
		}
		hit, err := take.ClassifyHit(ctx, bank.slice(first, last+1).audio())
		if err != nil {
			return nil, fmt.Errorf("preset: key %d: %w", key, err)
		}
		kit.Keys[key] = kitmap.HeardAt(hit, key)
	}
	kitmap.AssignRoles(kit)
	return kit, nil
}
