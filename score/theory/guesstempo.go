package theory

import (
	"math"
	"slices"
	"time"

	"github.com/backline/backline/internal/dsp"
)

const (
	// ChordSpread is how soon after a chord's first note its others start.
	ChordSpread = 80 * time.Millisecond

	slowestGuess, fastestGuess = 60, 180
	fewestOnsets               = 4
	longestGap                 = 4.2 // seconds: a bar at the slowest tempo
	gapsPerOnset               = 4
	gapResolution              = 0.001 // seconds
)

// A TempoGuess is a tempo that some notes may have been played at.
type TempoGuess struct {
	BPM float64 `json:"bpm"`
	// Confidence is the share of the gaps between notes that are a usual note
	// value at that tempo, less what chance would give.
	Confidence float64 `json:"confidence"`
}

// noteValues are the usual gaps between notes, in beats, with how strongly each
// suggests the tempo at which it has that value.
var noteValues = []struct{ beats, weight float64 }{
	{1, 1}, {2, 0.97}, {4, 0.95}, {0.5, 0.95}, {3, 0.8}, {1.5, 0.7}, {0.25, 0.7}, {0.75, 0.55},
	{2.5, 0.55}, {3.5, 0.55}, {6, 0.7}, {8, 0.85}, {1. / 3, 0.5}, {2. / 3, 0.5}, {1.25, 0.35}, {1.75, 0.35},
}

// GuessTempo finds the tempo, from 60 to 180 BPM, of notes that start at the
// given times. A chord counts once. With under four onsets it returns nil. Half
// or double the tempo often fits as well, and then the more moderate one is given.
func GuessTempo(starts []time.Duration) *TempoGuess {
	var onsets []time.Duration
	for _, start := range slices.Sorted(slices.Values(starts)) {
		if len(onsets) == 0 || start-onsets[len(onsets)-1] > ChordSpread {
			onsets = append(onsets, start)
		}
	}
	gaps := gapsOf(onsets, gapsPerOnset)
	if len(onsets) < fewestOnsets || len(gaps) == 0 {
		return nil
	}
	var best, bestMerit float64
	for bpm := float64(slowestGuess); bpm <= fastestGuess; bpm += 0.5 {
		const moderate, preference = 105, 0.15
		octaves := math.Log2(bpm / moderate)
		if merit := gaps.match(60/bpm).merit * (1 - preference*octaves*octaves); merit >= bestMerit {
			best, bestMerit = bpm, merit
		}
	}
	if m := gaps.match(60 / best); m.seconds > 0 {
		best = min(max(60*m.beats/m.seconds, slowestGuess), fastestGuess)
	}
	const chance = 0.4
	share := gapsOf(onsets, 1).match(60 / best).share
	return &TempoGuess{BPM: dsp.Round(best, 1), Confidence: dsp.Round(max(0, share-chance)/(1-chance), 2)}
}

// A gapCounts holds how many gaps have each length, in steps of gapResolution.
type gapCounts []gapCount

type gapCount struct{ seconds, count float64 }

// gapsOf measures from each onset to the next few, since a longer gap gives the
// tempo more exactly and bridges a syncopation.
func gapsOf(onsets []time.Duration, reach int) gapCounts {
	counts := make([]float64, int(longestGap/gapResolution)+1)
	for i, from := range onsets {
		for _, to := range onsets[i+1 : min(i+1+reach, len(onsets))] {
			if gap := (to - from).Seconds(); gap <= longestGap {
				counts[int(math.Round(gap/gapResolution))]++
			}
		}
	}
	var gaps gapCounts
	for i, count := range counts {
		if count > 0 {
			gaps = append(gaps, gapCount{float64(i) * gapResolution, count})
		}
	}
	return gaps
}

// A tempoMatch is how well gaps suit one length of beat. The sums of the beats
// and seconds of those that do give the tempo more exactly.
type tempoMatch struct{ merit, share, beats, seconds float64 }

func (gaps gapCounts) match(beat float64) (m tempoMatch) {
	var total float64
	for _, gap := range gaps {
		slack := 0.02 + 0.01*gap.seconds // of a steady player
		var merit, closeness, beats float64
		for _, value := range noteValues {
			if off := (gap.seconds - value.beats*beat) / slack; math.Abs(off) < 3 {
				if c := math.Exp(-off * off / 2); c*value.weight > merit {
					merit, closeness, beats = c*value.weight, c, value.beats
				}
			}
		}
		total += gap.count
		m.merit += gap.count * merit
		m.share += gap.count * closeness
		m.beats += gap.count * closeness * beats
		m.seconds += gap.count * closeness * gap.seconds
	}
	m.share /= max(total, 1)
	return m
}
