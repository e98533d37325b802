package hear

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/onset"
)

const (
	// hitReach is how early or late a hit may be.
	hitReach = 0.07
	// togetherSeconds is the gap from which two hits are sure to make two onsets.
	togetherSeconds = onset.Spacing + 0.005
)

// A stroke is the hits that fall too close together to make separate onsets.
type stroke struct {
	first int // its first hit's place in Part.Notes
	hits  []Note
	onset *onset.Onset // the one that answers to it, if any
	lead  float64      // the Start of the hit that made that onset
}

func (s *stroke) time() float64 { return s.hits[0].Start }

// sounded returns when a hit of a stroke that has an onset began, if it kept its place in the stroke.
func (s *stroke) sounded(hit Note) float64 { return s.onset.Time + hit.Start - s.lead }

// hit returns the stroke's first hit of a key that it has.
func (s *stroke) hit(key int) Note {
	return s.hits[slices.IndexFunc(s.hits, func(n Note) bool { return n.Pitch == key })]
}

func strokesOf(part *Part) (strokes []stroke) {
	for i, n := range part.Notes {
		if last := len(strokes) - 1; last >= 0 && n.Start-strokes[last].time() < togetherSeconds {
			strokes[last].hits = part.Notes[strokes[last].first : i+1]
		} else {
			strokes = append(strokes, stroke{first: i, hits: part.Notes[i : i+1]})
		}
	}
	return strokes
}

// Drums judges a part by a take's onsets, the doubtful ones included, and by its
// waveform at the given rate. A part with no hits needs a take with an origin.
func Drums(ctx context.Context, source Source, rate int, onsets []onset.Onset, take *Take, part *Part) (*Result, error) {
	strokes := strokesOf(part)
	origin := alignStrokes(onsets, strokes, take)
	used := match(onsets, strokes, origin)
	r := &Result{Speed: 1, Notes: judgeOnsets(strokes, take, origin), Onsets: len(strokes)}
	if err := newMatchedFilter(source, rate, strokes, r.Notes).review(ctx, r.Notes, origin); err != nil {
		return nil, err
	}
	var starts, late []float64
	for _, s := range strokes {
		heard := false
		for k, n := range s.hits {
			if start := r.Notes[s.first+k].Start; start != nil {
				heard, starts, late = true, append(starts, *start), append(late, *start-origin-n.Start)
			}
		}
		if heard {
			r.OnsetsHeard++
		}
	}
	r.Origin = origin + dsp.Median(late)
	if take.Origin != nil {
		r.Origin = *take.Origin
	}
	slices.Sort(starts)
	r.Extras = strayOnsets(onsets, used, starts, take)
	return r, nil
}

// judgeOnsets gives each hit the verdict that its stroke's onset allows.
func judgeOnsets(strokes []stroke, take *Take, origin float64) (notes []Judgement) {
	kit := learnKit(strokes)
	for _, s := range strokes {
		switch reason := take.unrecorded(origin + s.time()); {
		case reason != "":
			notes = append(notes, slices.Repeat([]Judgement{{Verdict: Unsure, Reason: reason}}, len(s.hits))...)
		case s.onset == nil:
			notes = append(notes, slices.Repeat([]Judgement{{Verdict: Missing}}, len(s.hits))...)
		default:
			notes = append(notes, kit.judge(&s)...)
		}
	}
	return notes
}

// alignStrokes returns the origin that puts the most strokes on onsets.
func alignStrokes(onsets []onset.Onset, strokes []stroke, take *Take) float64 {
	const step, blur, leastVotes = 0.005, 4, 0.1
	var from, to float64
	if take.Origin != nil {
		from, to = *take.Origin-maxLateness, *take.Origin+maxLateness
	} else {
		from, to = -strokes[len(strokes)-1].time(), take.Length-strokes[0].time()
	}
	votes := make([]float32, int((to-from)/step)+2*blur+2)
	voters := thin(strokes, maxVoters)
	for _, s := range voters {
		for _, o := range onsets[firstOnset(onsets, from+s.time()):firstOnset(onsets, to+s.time())] {
			at := int((o.Time-s.time()-from)/step+0.5) + blur
			for d := -blur + 1; d < blur; d++ {
				votes[at+d] += float32(o.Chance * (1 - square(float64(d)/blur)))
			}
		}
	}
	origin := func(bin int) float64 { return from + float64(bin-blur)*step }
	best := dsp.ArgMax(votes)
	if take.Origin == nil {
		if float64(votes[best]) < leastVotes*float64(min(len(voters), len(onsets))) || len(onsets) == 0 {
			return 0
		}
		return origin(best)
	}
	// A steady pattern fits nearly as well a step away, so the given origin is left only for a far better one.
	const nearBins = 10
	first := len(votes)/2 - nearBins
	near := first + dsp.ArgMax(votes[first:][:2*nearBins])
	switch {
	case len(voters) >= minTransposedNotes && votes[best] > 2*votes[near] && votes[best] > minTransposedShare*float32(len(voters)):
		return origin(best)
	case votes[near] > 0:
		return origin(near)
	}
	return *take.Origin
}

// firstOnset returns the index of the first onset at or after a time.
func firstOnset(onsets []onset.Onset, t float64) int {
	return sort.Search(len(onsets), func(i int) bool { return onsets[i].Time >= t })
}

// match gives each stroke an onset of its own, the closest pairs first, and reports which onsets it used.
func match(onsets []onset.Onset, strokes []stroke, origin float64) (used []bool) {
	type pair struct {
		stroke, onset  int
		lead, distance float64
	}
	var pairs []pair
	for s := range strokes {
		hits := strokes[s].hits
		for _, lead := range [...]float64{hits[0].Start, hits[len(hits)-1].Start} {
			due := origin + lead
			for o := firstOnset(onsets, due-hitReach); o < len(onsets) && onsets[o].Time <= due+hitReach; o++ {
				// A doubtful onset counts only if it comes just when a stroke is due.
				if distance := math.Abs(onsets[o].Time - due); onsets[o].Sure() || distance < onset.Spacing/2 {
					pairs = append(pairs, pair{s, o, lead, distance + (1-onsets[o].Chance)*onset.Spacing})
				}
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.distance, b.distance) })
	used = make([]bool, len(onsets))
	for _, p := range pairs {
		if s := &strokes[p.stroke]; s.onset == nil && !used[p.onset] {
			s.onset, s.lead, used[p.onset] = &onsets[p.onset], p.lead, true
		}
	}
	return used
}

// strayOnsets returns the onsets that no stroke took, unless they are far softer than those that one did.
func strayOnsets(onsets []onset.Onset, used []bool, starts []float64, take *Take) (extras []Extra) {
	var levels []float64
	for i := range onsets {
		if used[i] || len(starts) == 0 {
			levels = append(levels, onsets[i].After.Total())
		}
	}
	least := dsp.Quantile(levels, 0.25) * extraRange
	for i, o := range onsets {
		fresh := o.Fresh()
		explained := used[i] || anyWithin(starts, o.Time-togetherSeconds, o.Time+togetherSeconds)
		if !explained && o.Sure() && fresh.Total() > least && !take.lost(o.Time-judgeSeconds, o.Time+judgeSeconds) {
			extras = append(extras, Extra{Time: o.Time, Level: decibels(math.Sqrt(fresh.Total()))})
		}
	}
	return loudest(extras)
}
