package preset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/take"
)

const (
	// The unit plays a sample at the level that it was stored at.
	normalPeak take.DB = -1
	// Audio that never passes this level holds nothing but noise.
	silentPeak take.DB = -80
	// edgeFade takes the click out of a cut without softening an attack: 1 ms.
	edgeFade = rate / 1000
)

// ErrTooLong reports audio that does not fit. The error's text gives the limit.
var ErrTooLong = errors.New("preset: the audio is too long")

// A clip is audio in memory that may be changed: one slice for each channel.
type clip [][]float32

func readClip(a *take.Audio) (clip, error) {
	samples, err := a.Samples()
	if err != nil {
		return nil, fmt.Errorf("preset: %w", err)
	}
	c := make(clip, a.Channels())
	for ch := range c {
		c[ch] = make([]float32, len(samples)/len(c))
		for i := range c[ch] {
			c[ch][i] = samples[i*len(c)+ch]
		}
	}
	return c, nil
}

// load reads audio at the unit's rate, in mono or stereo.
func (b *builder) load(ctx context.Context, a *take.Audio, what string, mono bool) (clip, error) {
	var err error
	if a.Channels() > 2 {
		b.note("%s has %d channels; the first two are used", what, a.Channels())
		a, err = a.Pick(1, 2)
		if err != nil {
			return nil, err
		}
	}
	if mono {
		a, err = a.Downmix(ctx)
		if err != nil {
			return nil, err
		}
	}
	for _, w := range a.Warnings() {
		b.note("%s: %s", what, w)
	}
	a, err = a.Resample(rate)
	if err != nil {
		return nil, err
	}
	c, err := readClip(a)
	if err == nil && c.peak() < silentPeak.Amplitude() {
		return nil, fmt.Errorf("preset: %s is silent; choose audio with a sound in it", what)
	}
	return c, err
}

// sounding returns the stretch of some audio that is more than silence, so that
// silence does not count against a limit. Audio too long to search is taken whole.
func sounding(a *take.Audio) (take.Span, error) {
	if a.Duration() > cutLimit(a) || a.Frames() == 0 {
		return take.Span{End: a.Duration()}, nil
	}
	c, err := readClip(a)
	if err != nil {
		return take.Span{}, err
	}
	at := func(frame int) time.Duration { return time.Duration(frame) * time.Second / time.Duration(a.Rate()) }
	const lead = 2 * time.Millisecond // for the fade in
	return take.Span{Start: max(0, at(c.onset())-lead), End: at(c.end())}, nil
}

func (c clip) frames() int { return len(c[0]) }

func (c clip) audio() *take.Audio {
	a, _ := take.New(rate, c...) // the rate and the shape are ours, so they are valid
	return a
}

func (c clip) slice(from, to int) clip {
	out := make(clip, len(c))
	for ch := range c {
		out[ch] = c[ch][from:to]
	}
	return out
}

// level returns the largest magnitude in one frame.
func (c clip) level(frame int) (peak float64) {
	for _, x := range c {
		peak = max(peak, math.Abs(float64(x[frame])))
	}
	return peak
}

func (c clip) peak() (peak float64) {
	for i := range c.frames() {
		peak = max(peak, c.level(i))
	}
	return peak
}

// onset returns the first frame that is more than silence.
func (c clip) onset() (frame int) {
	for floor := c.peak() * headLevel.Amplitude(); c.level(frame) < floor; {
		frame++
	}
	return frame
}

// end returns the frame after the last that is more than silence.
func (c clip) end() int {
	frame := c.frames()
	for floor := c.peak() * tailLevel.Amplitude(); c.level(frame-1) < floor; {
		frame--
	}
	return frame
}

func (c clip) normalise(to take.DB) {
	peak := c.peak()
	if peak == 0 {
		return
	}
	gain := float32(to.Amplitude() / peak)
	for _, x := range c {
		for i := range x {
			x[i] *= gain
		}
	}
}

// fade brings the first and last frames to zero, over the given lengths.
func (c clip) fade(in, out int) {
	n := c.frames()
	in, out = min(in, n/2), min(out, n/2)
	for _, x := range c {
		for i := range in {
			x[i] *= rise(i, in)
		}
		for i := range out {
			x[n-1-i] *= rise(i, out)
		}
	}
}

// rise goes smoothly from 0 to 1 as i goes from 0 to n.
func rise(i, n int) float32 { return float32(0.5 - 0.5*math.Cos(math.Pi*float64(i)/float64(n))) }

// pcm returns interleaved 16-bit samples.
func (c clip) pcm() []int16 {
	out := make([]int16, c.frames()*len(c))
	for ch, x := range c {
		for i, v := range x {
			out[i*len(c)+ch] = int16(min(max(math.Round(float64(v)*32768), math.MinInt16), math.MaxInt16))
		}
	}
	return out
}
