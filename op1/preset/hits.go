package preset

import (
	"math"
	"slices"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/onset"
)

const (
	// Two gaps between hits are the same if they differ by less than sameGap, and
	// only gaps under longestGap say anything about the pulse. Both are in seconds.
	sameGap    = 0.006
	longestGap = 1.5
	// A doubtful hit is believed when its chance, times how well it keeps the pulse
	// (1 for a typical hit), reaches this.
	believed = 0.1
)

// hits returns when each sound of a loop begins, in seconds. A ghost note under a
// cymbal is often doubtful on its own, and one that is missed moves every later
// slice to the wrong key; but a loop has a pulse, and a doubt that falls on it is
// much more often a hit than not.
func hits(mono []float32) []float64 {
	found := onsets(mono)
	var sure []float64
	for _, o := range found {
		if o.Sure() {
			sure = append(sure, o.Time)
		}
	}
	pulse := newPulse(sure)
	var times []float64
	for _, o := range found {
		if o.Sure() || o.Chance*pulse.keptBy(o.Time) >= believed {
			times = append(times, o.Time)
		}
	}
	return times
}

func onsets(mono []float32) []onset.Onset {
	detector := onset.NewDetector(rate)
	size := detector.Window()
	padded := make([]float32, len(mono)+size) // each window is centred on its frame
	copy(padded[size/2:], mono)
	for at := 0; at < len(mono); at += detector.Hop() {
		detector.Add(padded[at : at+size])
	}
	return detector.Finish()
}

// A pulse knows which gaps between hits recur. It assumes no grid, so it serves
// swing and triplets too.
type pulse struct {
	hits, gaps []float64
	typical    float64
}

func newPulse(hits []float64) pulse {
	p := pulse{hits: hits}
	for i, a := range hits {
		for _, b := range hits[i+1:] {
			if b-a < longestGap {
				p.gaps = append(p.gaps, b-a)
			}
		}
	}
	slices.Sort(p.gaps)
	fits := make([]float64, len(hits))
	for i, at := range hits {
		fits[i] = p.fit(at)
	}
	p.typical = dsp.Median(fits)
	return p
}

// fit returns how often, on average, the gaps between a time and the hits around it occur.
func (p pulse) fit(at float64) float64 {
	var total, gaps float64
	for _, hit := range p.hits {
		gap := math.Abs(at - hit)
		if gap > 0 && gap < longestGap {
			from, _ := slices.BinarySearch(p.gaps, gap-sameGap)
			to, _ := slices.BinarySearch(p.gaps, gap+sameGap)
			total, gaps = total+float64(to-from), gaps+1
		}
	}
	return total / max(gaps, 1)
}

// keptBy returns 0 where the hits have no pulse to speak of, and in the last one's tail.
func (p pulse) keptBy(at float64) float64 {
	const leastRecurrence = 3
	if p.typical < leastRecurrence || at > p.hits[len(p.hits)-1] {
		return 0
	}
	return p.fit(at) / p.typical
}
