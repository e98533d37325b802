package preset

import (
	"math"
	"time"

	"github.com/backline/backline/op1"
)

// The longest audio that each kind of preset holds.
const (
	MaxSample  = 6 * time.Second
	MaxKit     = 20 * time.Second // in stereo, on the field
	maxMonoKit = 12 * time.Second // on the original OP-1 and the OP-Z
)

const (
	rate         = op1.SampleRate
	sampleFrames = int(MaxSample/time.Second) * rate
	// One factory sample runs a few frames over.
	sampleSlack = 8
)

// Markers are a sampler's positions in its audio, in frames.
type Markers struct{ Start, LoopIn, LoopOut, End int }

// Markers returns a sampler's markers, moved inside the audio if they are not.
func (p *Preset) Markers() Markers {
	at := func(knob int) int { return min(max(markerFrame(p.Knobs[knob]), 0), max(p.Frames()-1, 0)) }
	return Markers{at(0), at(1), at(2), at(3)}
}

// A marker's scale is the longest possible sample, whatever the length of this
// one, so that a step is about eight frames.
func markerFrame(marker int) int { return roundInt(float64(marker) * float64(sampleFrames) / full) }
func marker(frame int) int       { return roundInt(float64(frame) * full / float64(sampleFrames)) }

// endMarker is what a unit writes for the end of a sample.
func endMarker(frames int) int {
	return min(full, int(math.Ceil(float64(frames-1)*full/float64(sampleFrames))))
}

// Slice returns the first and last frame that key i of a sample kit plays, moved
// inside the audio if they are not. They are equal for a key with no sound.
func (p *Preset) Slice(i int) (first, last int) {
	end := max(p.Frames()-1, 0)
	first = min(max(positionFrame(p.Keys[i].Start, p.Channels()), 0), end)
	return first, min(max(positionFrame(p.Keys[i].End, p.Channels()), first), end)
}

// bankLimit returns the longest bank, which is also the scale of its positions.
func bankLimit(channels int) time.Duration {
	if channels == 2 {
		return MaxKit
	}
	return maxMonoKit
}

func position(frame, channels int) int {
	span := int64(1) << 31
	if channels == 1 {
		span -= 2 // as the original OP-1 counts
	}
	return int(min(int64(frame)*span/int64(toFrames(bankLimit(channels))), math.MaxInt32))
}

func positionFrame(position, channels int) int {
	return roundInt(float64(position) * float64(toFrames(bankLimit(channels))) / (1 << 31))
}

func toFrames(d time.Duration) int { return roundInt(d.Seconds() * rate) }
func toSeconds(frames int) float64 { return float64(frames) / rate }
func roundInt(x float64) int       { return int(math.Round(x)) }
