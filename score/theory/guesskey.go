package theory

import (
	"cmp"
	"math"
	"slices"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/score"
)

// A KeyGuess is a key that some notes may be in.
type KeyGuess struct {
	Key Key `json:"key"`
	// Fit is the share of the notes that are in its scale.
	Fit float64 `json:"fit"`
}

// guessedScales are the scales that are tried. A handicap keeps a rarer one
// from winning until the notes really call for it.
var guessedScales = []struct {
	name     string
	handicap float64
}{
	{"major", 0}, {"minor", 0}, {"dorian", 0.25}, {"mixolydian", 0.25},
	{"pentatonic_major", 0.35}, {"pentatonic_minor", 0.35},
}

// How much of its time music spends on a note, against 1 for a plain one of the scale.
const (
	tonicShare       = 1.9
	fifthShare       = 1.6
	thirdShare       = 1.35
	leadingToneShare = 0.4 // in minor, where it is outside the scale but common
	foreignShare     = 0.03
)

// What speaks for a tonic, beside the notes' average log-likelihood.
const (
	openingBonus = 0.12
	closingBonus = 0.12
	bassBonus    = 0.15
)

// together is the beats that a spread chord takes, or that one note runs into the next.
const together = 0.15

// GuessKeys returns the five likeliest keys, the best first, or nil for no
// notes. Relative keys share their notes, so it also weighs how long each note
// lasts, what is in the bass, and where the music starts and ends.
func GuessKeys(notes []score.Note) []KeyGuess {
	if len(notes) == 0 {
		return nil
	}
	type ranked struct {
		KeyGuess
		merit float64
	}
	e := weigh(notes)
	var all []ranked
	for _, guessed := range guessedScales {
		for root := range octave {
			key := Key{root: className(root), class: root, scale: findScale(guessed.name)}
			all = append(all, ranked{KeyGuess{key, e.fit(key)}, e.likelihood(key) + e.tonic[root] - guessed.handicap})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.merit, a.merit) })
	guesses := make([]KeyGuess, 5)
	for i := range guesses {
		guesses[i] = all[i].KeyGuess
	}
	return guesses
}

// keyEvidence holds, for each pitch class, its share of the notes, its share of
// their weight, and what speaks for it as the tonic.
type keyEvidence struct{ count, weight, tonic [octave]float64 }

func weigh(notes []score.Note) *keyEvidence {
	notes = slices.SortedFunc(slices.Values(notes), func(a, b score.Note) int { return cmp.Compare(a.Start, b.Start) })
	// The square root keeps one drone from outvoting a whole melody.
	weightOf := func(n score.Note) float64 { return math.Sqrt(max(n.Duration, 0.01)) }
	e := new(keyEvidence)
	var total, bassTotal float64
	for _, n := range notes {
		total += weightOf(n)
	}
	for _, n := range notes {
		e.count[class(n.Pitch)] += 1 / float64(len(notes))
		e.weight[class(n.Pitch)] += weightOf(n) / total
	}
	bass := bassLine(notes)
	for _, n := range bass {
		bassTotal += weightOf(n)
	}
	for _, n := range bass {
		e.tonic[class(n.Pitch)] += bassBonus * weightOf(n) / bassTotal
	}
	e.tonic[class(bass[0].Pitch)] += openingBonus
	if len(notes) > 1 && notes[1].Start-notes[0].Start >= together {
		// A tune, unlike a chord's bass, often starts on the fifth.
		e.tonic[class(bass[0].Pitch-7)] += openingBonus / 2
	}
	e.tonic[class(bass[len(bass)-1].Pitch)] += closingBonus
	return e
}

// bassLine returns the notes, in order of start, under which nothing sounds.
func bassLine(notes []score.Note) []score.Note {
	var bass []score.Note
	for _, n := range notes {
		last := len(bass) - 1
		switch {
		case last < 0:
			bass = append(bass, n)
		case n.Start-bass[last].Start < together:
			if n.Pitch < bass[last].Pitch {
				bass[last] = n
			}
		case n.Pitch < bass[last].Pitch || bass[last].End() < n.Start+together:
			bass = append(bass, n)
		}
	}
	return bass
}

func (e *keyEvidence) fit(key Key) (share float64) {
	for _, c := range key.PitchClasses() {
		share += e.count[c]
	}
	return dsp.Round(share, 3)
}

func (e *keyEvidence) likelihood(key Key) (sum float64) {
	inScale := classesOf(0, key.scale.semitones)
	var shares [octave]float64
	var total float64
	for degree := range shares {
		switch {
		case degree == 11 && key.scale.name == "minor":
			shares[degree] = leadingToneShare
		case !inScale.has(degree):
			shares[degree] = foreignShare
		default:
			shares[degree] = cmp.Or(map[int]float64{0: tonicShare, 3: thirdShare, 4: thirdShare, 7: fifthShare}[degree], 1)
		}
		total += shares[degree]
	}
	for degree, share := range shares {
		sum += e.weight[(key.class+degree)%octave] * math.Log(share/total)
	}
	return sum
}
