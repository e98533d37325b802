package preset

import (
	"math"
	"slices"
	"time"

	"github.com/backline/backline/take"
)

const (
	// loopBlend is how far the crossfade reaches on each side of the seam.
	loopBlend = rate / 100
	// A steady stretch lasts at least minSteady, within steadyRange of one
	// level and no further than audibleRange below the loudest. Failing that, as
	// with tremolo, it may swing by swingRange if it ends at the level it began.
	minSteady    = rate / 5
	steadyRange  = 1.41 // 3 dB
	swingRange   = 5.6  // 15 dB
	audibleRange = 16.0 // 24 dB
)

// withStoredLoop takes the loop from the audio's file, unless the caller chose otherwise.
func (b *builder) withStoredLoop(o SamplerOptions, loop, played take.Span) SamplerOptions {
	switch {
	case loop.Duration() == 0 || o.OneShot || o.LoopIn != nil || o.LoopOut != nil:
	case loop.Start < played.Start || loop.End > played.End+time.Millisecond || loop.Duration() < minSpan:
		b.note("the loop stored in the file, from %.3f s to %.3f s, is not used: a loop lasts at least %v and lies inside what is played",
			loop.Start.Seconds(), loop.End.Seconds(), minSpan)
	default:
		o.LoopIn, o.LoopOut = &loop.Start, &loop.End
		b.note("loops as the file says, from %.3f s to %.3f s", loop.Start.Seconds(), loop.End.Seconds())
	}
	return o
}

// setLoop places the loop markers and smooths the seam between them. hz is the
// sound's pitch, or 0.
func (b *builder) setLoop(sound clip, o SamplerOptions, frameOf func(time.Duration) int, hz float64) {
	in, out := b.Knobs[0], b.Knobs[3]
	if o.LoopIn != nil {
		in = min(max(marker(frameOf(*o.LoopIn)), in), out)
	}
	if o.LoopOut != nil {
		out = min(max(marker(frameOf(*o.LoopOut)), in), out)
	}
	if hz > 0 {
		period := roundInt(rate / hz)
		reach := period / 2 // enough to meet any phase, and too little to hear as a change of length
		if o.LoopIn == nil && o.LoopOut == nil {
			from, to, ok := sound.steadiest(markerFrame(in), markerFrame(out), period)
			if ok {
				in, out, reach = max(in, marker(from)), min(out, marker(to)), max(2*period, 2*loopBlend)
				b.note("loops over its steadiest part, from about %.2f s to %.2f s", toSeconds(from), toSeconds(to))
			}
		}
		out = sound.bestLoopOut(in, out, marker(reach)+1, b.Knobs[3])
	}
	b.Knobs[1], b.Knobs[2] = in, out
	length := markerFrame(out) - markerFrame(in)
	sound.blendLoop(markerFrame(in), markerFrame(out), max(loopBlend, roundInt(o.LoopFade*float64(length)/2)))
}

// steadiest finds the longest stretch between two frames whose level hardly
// changes, leaving room at its ends for the crossfade and the search.
func (c clip) steadiest(from, to, period int) (start, end int, ok bool) {
	window := period * (rate/25/period + 1) // whole cycles, about 40 ms
	var levels []float64
	for at := from; at+window <= min(to, c.frames()); at += window {
		levels = append(levels, math.Sqrt(c.energy(at, window)))
	}
	for _, swing := range []float64{steadyRange, swingRange} {
		first, last := longestLevel(levels, swing)
		if (last-first)*window >= minSteady {
			return from + first*window, from + last*window, true
		}
	}
	return 0, 0, false
}

// longestLevel returns the boundaries, each between two levels of the run, of the
// longest run that stays within swing and is as loud at its end as at its start.
func longestLevel(levels []float64, swing float64) (first, last int) {
	alike := func(a, b float64) bool { return max(a, b) <= min(a, b)*steadyRange }
	for i := range levels {
		lo, hi, floor := levels[i], levels[i], slices.Max(levels)/audibleRange
		for j := i + 1; j < len(levels); j++ {
			lo, hi = min(lo, levels[j]), max(hi, levels[j])
			if lo < floor || hi > lo*swing {
				break
			}
			if j-i-1 > last-first && alike(levels[i], levels[j-1]) && alike(levels[i+1], levels[j]) {
				first, last = i+1, j
			}
		}
	}
	return first, last
}

func (c clip) energy(from, frames int) (sum float64) {
	for _, x := range c {
		for _, v := range x[from : from+frames] {
			sum += float64(v) * float64(v)
		}
	}
	return sum
}

// bestLoopOut returns the marker within reach of out, and no later than limit,
// where the wave is most like the wave at in. In phase, the crossfade neither
// dips nor bends the pitch.
func (c clip) bestLoopOut(in, out, reach, limit int) int {
	best, least := out, math.Inf(1)
	for m := max(out-reach, (in+out+1)/2); m <= min(out+reach, limit); m++ {
		var mismatch float64
		a, z := markerFrame(in), markerFrame(m)
		for _, x := range c {
			for k := -loopBlend; k < loopBlend; k++ {
				d := float64(sampleAt(x, a+k) - sampleAt(x, z+k))
				mismatch += d * d
			}
		}
		if mismatch < least {
			best, least = m, mismatch
		}
	}
	return best
}

// blendLoop fades the audio around out into a copy of the audio around in, and
// back. The markers are eight frames apart and how the unit rounds them is not
// known, so no choice of zero crossings could be relied on; this way the jump is
// smooth wherever near the seam it falls, in either direction of play.
func (c clip) blendLoop(in, out, reach int) {
	reach = min(reach, (out-in)/2)
	for _, x := range c {
		for k := 1 - reach; k < reach && out+k < len(x); k++ {
			w := rise(reach-max(k, -k), reach)
			x[out+k] += w * (sampleAt(x, in+k) - x[out+k])
		}
	}
}

// sampleAt reads silence outside x.
func sampleAt(x []float32, i int) float32 {
	if i < 0 || i >= len(x) {
		return 0
	}
	return x[i]
}
