package sound

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// A Hearing is a probe's recording and what was measured of it. Close it when done.
type Hearing struct {
	*op1.Recording
	// Features is nil if nothing sounded; the recording's Hint then says what to check.
	Features *Features
}

// Features are the measurements of one note or chord.
type Features struct {
	// Pitch is the lowest note that was played.
	Pitch    score.Pitch
	Envelope take.Envelope
	// Rise is the time that the sound takes to come within 3 dB of its peak. The
	// envelope's attack, to within 1 dB, is fooled by oscillators that beat.
	Rise time.Duration
	// Held describes the sound while the keys were down.
	Held take.Measurement
}

// Audition plays a probe and measures what comes back.
func Audition(ctx context.Context, dev *op1.Device, p Probe) (*Hearing, error) {
	rec, err := p.play(ctx, dev)
	if err != nil {
		return nil, err
	}
	h := &Hearing{Recording: rec}
	if !rec.Silent {
		h.Features, err = measure(ctx, rec)
	}
	if errors.Is(err, take.ErrSilent) {
		rec.Hint, err = "nothing rose above the background while the key was held; stop the tape, or try another note", nil
	}
	if err != nil {
		return nil, errors.Join(err, rec.Close())
	}
	return h, nil
}

// listen is [Audition] for when only the numbers are wanted.
func listen(ctx context.Context, dev *op1.Device, p Probe) (*Features, error) {
	h, err := Audition(ctx, dev, p)
	if err != nil {
		return nil, err
	}
	return h.Features, h.Close()
}

func measure(ctx context.Context, rec *op1.Recording) (*Features, error) {
	notes := rec.Timeline.Notes
	held := take.Span{Start: rec.Beat0 + notes[0].Start, End: rec.Beat0 + notes[0].End}
	envelope, err := take.MeasureEnvelope(ctx, rec.Live(), held)
	if err != nil {
		return nil, err
	}
	f := &Features{Pitch: notes[0].Pitch, Envelope: *envelope}
	for _, n := range notes {
		f.Pitch = min(f.Pitch, n.Pitch)
	}
	sounding := take.Span{Start: held.Start + envelope.Latency, End: held.End + rec.Latency}
	sounding.End = max(sounding.End, sounding.Start+minHold)
	m, err := take.Measure(ctx, rec.Live(), &take.MeasureOptions{Window: sounding})
	if err != nil {
		return nil, err
	}
	if m.Silent {
		return nil, take.ErrSilent
	}
	f.Held = *m
	f.Rise, err = rise(rec.Live().Slice(sounding.Start, sounding.End))
	return f, err
}

func rise(a *take.Audio) (time.Duration, error) {
	samples, err := a.Samples()
	if err != nil || len(samples) == 0 {
		return 0, err
	}
	peak := float64(max(slices.Max(samples), -slices.Min(samples)))
	reaches := func(share float64) int {
		return slices.IndexFunc(samples, func(x float32) bool { return math.Abs(float64(x)) >= share*peak })
	}
	// A swell takes twice as long to reach its peak as to get halfway. A sound that
	// is there at once, and grows later only as its echoes pile up, does not.
	at := min(reaches(1/math.Sqrt2), 2*reaches(0.4))
	return (time.Duration(at/a.Channels()) * time.Second / time.Duration(a.Rate())).Round(time.Millisecond), nil
}

// detune returns how far the sound is from the note that was played, in cents,
// octaves apart. It reports false for a sound with no pitch.
func (f *Features) detune() (cents float64, pitched bool) {
	if f.Held.Pitch == nil {
		return 0, false
	}
	return math.Remainder(1200*math.Log2(f.Held.Pitch.F0/f.Pitch.Hz()), 1200), true
}

// share returns the part of the sound's power that is in one of its bands.
func (f *Features) share(band take.DB) float64 {
	return math.Pow((band - f.Held.Levels.RMS).Amplitude(), 2)
}
