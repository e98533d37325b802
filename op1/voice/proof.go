package voice

import (
	"context"
	"errors"
	"hash/fnv"
	"slices"
	"time"

	"github.com/backline/backline/op1"
)

const (
	// How well two contours correlate when they are the same sound, and when
	// that sound is mixed with another.
	alike, partlyAlike = 0.9, 0.5

	// margin is the silence around the audio that is part of what is looked for.
	margin          = 100 * time.Millisecond
	longestLandmark = 8 * time.Second

	// The tape can only be wound by bars, at a tempo that cannot be read: 180 to 40 BPM.
	shortestBar, longestBar = 4 * time.Minute / 180, 4 * time.Minute / 40
	windStep                = 20 * time.Millisecond
)

// A landmark is the stretch of some audio by which it is recognized: its end.
// That is nearest to where the tape stops, and is there only if all of it is.
type landmark struct {
	contour
	at     time.Duration // of its start in the audio; negative if it begins before
	loudAt time.Duration // when the audio first comes within 40 dB of its peak
}

func findLandmark(channels [][]float32) (landmark, error) {
	var whole contour
	pad := frames(margin.Seconds())
	for i := range channels[0] {
		whole.add(pad+i, channels[0][i], channels[len(channels)-1][i])
	}
	whole.add(pad+len(channels[0]), 0, 0) // a sound that ends abruptly clicks there
	whole.add(2*pad+len(channels[0]), 0, 0)
	peak := slices.Max(whole.level)
	if peak < silentPower*contourFrames {
		return landmark{}, errors.New("voice: the audio is silent, so there is nothing to stream")
	}
	loud := func(power float64) bool { return power > peak/1e4 }
	first, end := slices.IndexFunc(whole.level, loud), len(whole.level)
	for !loud(whole.level[end-1]) {
		end--
	}
	end = min(end+int(margin/contourStep), len(whole.level))
	start := max(0, first-int(margin/contourStep), end-int(longestLandmark/contourStep))
	return landmark{
		contour: contour{level: whole.level[start:end], slope: whole.slope[start:end]},
		at:      time.Duration(start)*contourStep - margin,
		loudAt:  time.Duration(first)*contourStep - margin,
	}, nil
}

// likeness returns how well c holds the landmark, if the audio starts in it at a time.
func (l *landmark) likeness(c *contour, start time.Duration) float64 {
	return c.likeness(&l.contour, int((start+l.at)/contourStep))
}

// end returns when the landmark ends in the audio.
func (l *landmark) end() time.Duration { return l.at + time.Duration(len(l.level))*contourStep }

// lagIn returns how long after a time the audio starts in c, to about a
// millisecond, and how well it matches there. It looks no further than a limit.
func (l *landmark) lagIn(c *contour, from, limit time.Duration) (lag time.Duration, best float64) {
	for at := time.Duration(0); at <= limit; at += contourStep {
		likeness := l.likeness(c, from+at)
		if likeness > best {
			lag, best = at, likeness
		}
	}
	// The top of a parabola through the best step and its neighbours.
	before, after := l.likeness(c, from+lag-contourStep), l.likeness(c, from+lag+contourStep)
	if before > 0 && after > 0 && best > max(before, after) {
		lag += time.Duration(float64(contourStep) * (after - before) / (2 * (2*best - before - after)))
	}
	return lag, best
}

// search winds back past the landmark, whatever the tempo, and plays up to where the tape stopped.
func (s *Stream) search() op1.Program {
	back := s.program().Duration() - s.opts.Delay - s.landmark.at
	bars := int(back/shortestBar) + 2
	var p op1.Program
	for bar := range bars {
		p.Cues = append(p.Cues, op1.Cue{At: time.Duration(bar) * windStep, Action: op1.TapePrevBar})
	}
	start := time.Duration(bars)*windStep + 2*margin
	end := start + min(time.Duration(bars)*longestBar, maxLength)
	p.Cues = append(p.Cues, op1.Cue{At: start, Action: op1.TapePlay}, op1.Cue{At: end, Action: op1.TapeStop})
	return p
}

// prove plays the tape until one pair of channels holds the landmark about as
// clearly as it did live, and reports whether it did.
func (s *Stream) prove(ctx context.Context, dev *op1.Device, pair int, live float64, result *Streamed) (bool, error) {
	var tape ear
	var best float64
	next, program := 0, s.search()
	program.Watch = tape.hear
	program.Until = func(time.Duration) bool {
		for ; pair < len(tape.pairs) && next+len(s.landmark.level) < len(tape.pairs[pair].level); next++ {
			best = max(best, tape.pairs[pair].likeness(&s.landmark.contour, next))
		}
		return best >= alike
	}
	result.Reason = "the audio was sent whole, but the tape could not be played back; do not send it again without listening"
	if _, err := dev.Run(ctx, program); err != nil {
		return false, err
	}
	switch {
	case best >= alike:
		return true, nil
	case live >= alike || best < partlyAlike:
		result.Recorded = new(false)
		result.Reason = "the audio came back live but is not on the tape; the tape must already be recording, which takes holding record and pressing play"
	default:
		result.Reason = "the track holds other sound there too, so the audio could not be told apart; listen to the tape"
	}
	return false, nil
}

// fingerprint is coarse and relative to the peak, so that it does not depend on the gain.
func (l *landmark) fingerprint() uint64 {
	hash, peak := fnv.New64a(), slices.Max(l.level)
	for _, power := range l.level {
		_, _ = hash.Write([]byte{byte(power / peak * 7.5)}) // a hash never fails
	}
	return hash.Sum64()
}
