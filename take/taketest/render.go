package taketest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// Options shapes a rendering. The zero value is a dry sawtooth that starts and stops at once.
type Options struct {
	Voice
	// Beat0 is the silence before beat 0.
	Beat0 time.Duration
	// Transpose shifts every note, in semitones, whole or not.
	Transpose float64
	// BendRange is the semitones of a full pitch bend. The default is 2.
	BendRange float64
	// Noise is the RMS level of added white noise. 0 adds none.
	Noise take.DB
	// Seed picks the noise, and the phases of a voice that has FreePhase.
	Seed uint64
}

// Render plays a timeline's events, bends and pedal included, with no limit on
// voices. If the timeline is of drums, the keys play in turn a kick (on F3),
// a snare, a closed hat and a tom.
func Render(timeline *score.Timeline, opts *Options) *take.Audio {
	if opts == nil {
		opts = &Options{}
	}
	out := make([]float32, frames(opts.Beat0+timeline.Length))
	random := rand.New(rand.NewPCG(opts.Seed, 1))
	tuning := tuning(timeline, opts, len(out))
	for _, n := range press(timeline) {
		start := min(frames(opts.Beat0+n.Start), len(out))
		gain := 0.2 * math.Pow(float64(n.Velocity)/127, 2)
		if timeline.Drums {
			addHit(out[start:], n.Pitch, gain, random)
		} else {
			opts.add(out[start:], n, gain, tuning[start/block:], random)
		}
	}
	if opts.Noise != 0 {
		amplitude := opts.Noise.Amplitude()
		for i := range out {
			out[i] += float32(amplitude * random.NormFloat64())
		}
	}
	return mono(out)
}

// press turns events into notes. The pedal holds a released note until it
// lifts, or until that key is struck again.
func press(timeline *score.Timeline) []score.TimedNote {
	var notes []score.TimedNote
	sounding, released, pedal := map[int]int{}, map[int]bool{}, false
	stop := func(key int, at time.Duration) {
		if i, ok := sounding[key]; ok {
			notes[i].End = at
		}
		delete(sounding, key)
		delete(released, key)
	}
	for _, e := range timeline.Events {
		switch {
		case e.Kind == score.NoteOn:
			stop(e.Number, e.At)
			sounding[e.Number] = len(notes)
			notes = append(notes, score.TimedNote{Pitch: score.Pitch(e.Number), Velocity: e.Value, Start: e.At, End: timeline.Length})
		case e.Kind == score.NoteOff:
			released[e.Number] = true
		case e.Kind == score.Control && e.Number == score.SustainPedal:
			pedal = e.Value >= 64
		}
		if !pedal {
			for key := range released {
				stop(key, e.At)
			}
		}
	}
	return notes
}

// tuning returns the ratio of sounded to written frequency in each block of the output.
func tuning(timeline *score.Timeline, opts *Options, length int) []float64 {
	bendRange := cmp.Or(opts.BendRange, score.DefaultBendRange)
	ratios := make([]float64, length/block+2)
	events, ratio := timeline.Events, math.Exp2(opts.Transpose/12)
	for i := range ratios {
		for ; len(events) > 0 && frames(opts.Beat0+events[0].At) <= i*block; events = events[1:] {
			if e := events[0]; e.Kind == score.PitchBend {
				ratio = math.Exp2((opts.Transpose + bendRange*float64(e.Value)/8192) / 12)
			}
		}
		ratios[i] = ratio
	}
	return ratios
}
