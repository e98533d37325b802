package preset

import (
	"fmt"
	"time"

	"github.com/backline/backline/take"
)

// maxCut is the longest stretch that [Cut] takes of stereo at up to 96 kHz. Of
// more channels or a higher rate it takes less, in proportion.
const maxCut = 2 * time.Minute

func cutLimit(a *take.Audio) time.Duration {
	return time.Duration(float64(maxCut) * min(1, 2*96000/float64(a.Channels()*a.Rate()))).Round(time.Second)
}

// CutOptions adjust [Cut].
type CutOptions struct {
	// Fade is the length of the fade at each end.
	Fade time.Duration
	// Peak, if set, is the level that the loudest sample is brought to.
	Peak *take.DB
}

// Cut copies a stretch of audio, at its own rate, to make a sample of. A span
// with no End runs to the end of the audio.
func Cut(a *take.Audio, span take.Span, opts *CutOptions) (*take.Audio, error) {
	o := orZero(opts)
	if span.End == 0 || span.End > a.Duration() {
		span.End = a.Duration()
	}
	limit := cutLimit(a)
	switch {
	case span.Start < 0 || span.Start >= span.End || a.Slice(span.Start, span.End).Frames() == 0:
		return nil, fmt.Errorf("preset: there is no audio from %.3f s to %.3f s; it runs from 0 to %.3f s", span.Start.Seconds(), span.End.Seconds(), a.Duration().Seconds())
	case span.Duration() > limit:
		return nil, fmt.Errorf("%w: the stretch lasts %.1f s and the limit is %v; a sampler holds %v and a kit %v", ErrTooLong, span.Duration().Seconds(), limit, MaxSample, MaxKit)
	case o.Peak != nil && !(*o.Peak <= 0 && *o.Peak > silentPeak):
		return nil, fmt.Errorf("preset: cannot normalise to %v; use a level from %v to 0, such as -1", *o.Peak, silentPeak)
	}
	c, err := readClip(a.Slice(span.Start, span.End))
	if err != nil {
		return nil, err
	}
	fade := max(0, roundInt(o.Fade.Seconds()*float64(a.Rate())))
	c.fade(fade, fade)
	if o.Peak != nil {
		c.normalise(*o.Peak)
	}
	return take.New(a.Rate(), c...)
}
