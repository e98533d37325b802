package labelled

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/taketest"
)

// General MIDI drum keys.
const (
	kick, snare, clap, closedHat, openHat, crash, ride = 36, 38, 39, 42, 46, 49, 51
)

var (
	kits = []int{0, 8, 16, 24, 25, 32}
	toms = []int{41, 45, 47, 48, 50}
)

// EachDrums renders drum patterns with ghost notes, ratchets, fills and cymbals
// on the kits of the set's SoundFont, and passes them to visit.
func (s Set) EachDrums(ctx context.Context, visit func(*DrumTake) error) error {
	if s.DrumTakes == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(s.Seed, 1))
	labels, parts := make([]DrumTake, s.DrumTakes), make([]part, s.DrumTakes)
	for i := range parts {
		d := drummer{Rand: random, score: score.Score{Tempo: 60, TailSeconds: new(0.5)}}
		d.play()
		timeline, err := d.score.Compile()
		if err != nil {
			return err
		}
		timeline.Drums = true
		labels[i] = DrumTake{File: fmt.Sprintf("%s-drums-%03d.wav", s.Name(), i), Onsets: d.onsets}
		parts[i] = part{timeline, kits[i%len(kits)], random.IntN(3) == 0}
	}
	return playFont(ctx, s.Font, parts, func(i int, x []float32) (err error) {
		t := labels[i]
		finish(random, x)
		t.Audio, err = take.New(taketest.Rate, x)
		if err != nil {
			return err
		}
		return visit(&t)
	})
}

type drummer struct {
	*rand.Rand
	score  score.Score // in seconds
	onsets []Onset
}

func (d *drummer) hit(at float64, kind string, velocity int, keys ...int) {
	d.onsets = append(d.onsets, Onset{at, kind})
	for _, key := range keys {
		d.score.Notes = append(d.score.Notes, score.Note{Start: at, Duration: 0.5, Pitch: score.Pitch(key), Velocity: velocity + d.IntN(12)})
	}
}

// play writes two bars of sixteenths.
func (d *drummer) play() {
	step := 15 / (95 + 40*d.Float64())
	ghosts, ratchets, fill := pick(d.Rand, 0, 0.3, 0.5), pick(d.Rand, 0, 0.15), pick(d.Rand, 32, 32, 24)
	for i := range 32 {
		at, keys := 0.3+float64(i)*step+0.002*d.NormFloat64(), d.groove(i)
		switch {
		case i >= fill:
			d.hit(at, "normal", 90, pick(d.Rand, toms...))
		case d.Float64() < ratchets:
			strokes, key := pick(d.Rand, 2, 3), pick(d.Rand, snare, closedHat)
			for k := range strokes {
				d.hit(at+step*float64(k)/float64(strokes), "ratchet", 78, key)
			}
		case len(keys) > 0:
			d.hit(at, "normal", pick(d.Rand, 78, 90, 102), keys...)
		case d.Float64() < ghosts:
			d.hit(at, "ghost", 33, snare)
		}
	}
}

// groove returns the keys of a plain beat at sixteenth i.
func (d *drummer) groove(i int) (keys []int) {
	if i%2 == 1 {
		return nil
	}
	keys = append(keys, pick(d.Rand, closedHat, closedHat, closedHat, closedHat, closedHat, closedHat, openHat, ride))
	switch {
	case i%16 == 0 && d.IntN(3) == 0:
		keys = append(keys, kick, crash)
	case i%8 == 4:
		keys = append(keys, pick(d.Rand, snare, snare, clap))
	case i%8 == 0 || d.IntN(5) == 0:
		keys = append(keys, kick)
	}
	return keys
}
