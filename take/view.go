package take

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/take/internal/audiofile"
)

// view returns audio like a, with other samples and no file of its own.
func (a *Audio) view(source audiofile.Samples) *Audio {
	v := *a
	v.source, v.file, v.instrument = source, nil, Instrument{}
	return &v
}

// WithContext returns a view whose reads fail once ctx has ended, which stops
// anything long that is done with it, such as WriteWAV.
func (a *Audio) WithContext(ctx context.Context) *Audio { return a.view(cancellable{a.source, ctx}) }

type cancellable struct {
	source audiofile.Samples
	ctx    context.Context
}

func (c cancellable) ReadFrames(dst []float32, frame int) error {
	if err := context.Cause(c.ctx); err != nil {
		return err
	}
	return c.source.ReadFrames(dst, frame)
}

// Slice returns the audio between two times, which are clamped to its length.
func (a *Audio) Slice(from, to time.Duration) *Audio {
	end := a.Duration()
	return a.sliceFrames(a.frameAt(max(0, min(from, end))), a.frameAt(max(0, min(to, end))))
}

func (a *Audio) sliceFrames(from, to int) *Audio {
	from = max(0, min(from, a.frames))
	v := a.view(shifted{a.source, from})
	v.frames = max(0, min(to, a.frames)-from)
	return v
}

type shifted struct {
	source audiofile.Samples
	by     int
}

func (s shifted) ReadFrames(dst []float32, frame int) error {
	return s.source.ReadFrames(dst, frame+s.by)
}

// Pick returns the given channels, counted from 1, in the given order. A channel may be named twice.
func (a *Audio) Pick(channels ...int) (*Audio, error) {
	if err := audiofile.CheckLayout(a.rate, len(channels)); err != nil {
		return nil, fmt.Errorf("take: %w", err)
	}
	for _, c := range channels {
		if c < 1 || c > a.channels {
			return nil, fmt.Errorf("take: there is no channel %d; the audio has %d, counted from 1", c, a.channels)
		}
	}
	channels = slices.Clone(channels)
	return a.remix(len(channels), func(dst, src []float32) {
		for out, c := range channels {
			for i, j := out, c-1; i < len(dst); i, j = i+len(channels), j+a.channels {
				dst[i] = src[j]
			}
		}
	}), nil
}

// Mono returns the average of the channels, in which sounds of opposite phase
// cancel. Take levels from the audio itself, and listen to [Audio.AudibleMono].
func (a *Audio) Mono() *Audio {
	switch a.channels {
	case 1:
		return a.view(a.source)
	case 2: // the usual case, and much faster without the inner loop
		return a.remix(1, func(dst, src []float32) {
			for i := range dst {
				dst[i] = (src[2*i] + src[2*i+1]) / 2
			}
		})
	}
	return a.remix(1, func(dst, src []float32) {
		n, scale := a.channels, 1/float32(a.channels)
		for i := range dst {
			var sum float32
			for _, v := range src[i*n:][:n] {
				sum += v
			}
			dst[i] = sum * scale
		}
	})
}

func (a *Audio) remix(channels int, mix func(dst, src []float32)) *Audio {
	v := a.view(remixed{a, channels, mix})
	v.channels = channels
	return v
}

// remixed makes each of its frames from one frame of its parent.
type remixed struct {
	parent   *Audio
	channels int
	mix      func(dst, src []float32)
}

var scratch = sync.Pool{New: func() any { return new([blockSamples]float32) }}

func (r remixed) ReadFrames(dst []float32, frame int) error {
	buffer := scratch.Get().(*[blockSamples]float32)
	defer scratch.Put(buffer)
	for part := range slices.Chunk(dst, blockSamples/r.parent.channels*r.channels) {
		n := len(part) / r.channels
		src := buffer[:n*r.parent.channels]
		if err := r.parent.source.ReadFrames(src, frame); err != nil {
			return err
		}
		r.mix(part, src)
		frame += n
	}
	return nil
}

// Resample returns the audio at another rate, with no delay. The filter is flat
// to 88% of half the lower rate, and rejects what would alias by 90 dB.
func (a *Audio) Resample(rate int) (*Audio, error) {
	if err := audiofile.CheckLayout(rate, a.channels); err != nil {
		return nil, fmt.Errorf("take: %w", err)
	}
	return a.resample(rate, 96, 90), nil
}

// resample takes the filter's width and rejection as dsp.NewResampler does.
func (a *Audio) resample(rate, width int, rejection float64) *Audio {
	if rate == a.rate {
		return a.view(a.source)
	}
	filter := dsp.NewResampler(a.rate, rate, width, rejection)
	v := a.view(&resampled{parent: a, filter: filter, step: min(4096, max(1, 8192*rate/a.rate))})
	v.rate, v.frames = rate, filter.Length(a.frames)
	return v
}

type resampled struct {
	parent *Audio
	filter *dsp.Resampler
	step   int // output frames computed at a time

	mu                    sync.Mutex
	frames, input, output []float32
}

func (r *resampled) ReadFrames(dst []float32, frame int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	channels := r.parent.channels
	for part := range slices.Chunk(dst, r.step*channels) {
		n := len(part) / channels
		start, count := r.filter.Needs(frame, n)
		r.frames, r.input, r.output = dsp.Resize(r.frames, count*channels), dsp.Resize(r.input, count), dsp.Resize(r.output, n)
		if err := r.parent.readPadded(r.frames, start); err != nil {
			return err
		}
		for c := range channels {
			for i := range r.input {
				r.input[i] = r.frames[i*channels+c]
			}
			r.filter.Fill(r.output, frame, r.input)
			for i, v := range r.output {
				part[i*channels+c] = v
			}
		}
		frame += n
	}
	return nil
}
