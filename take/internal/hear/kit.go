package hear

import (
	"math"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/onset"
)

// A kit holds the power that each key adds to each band at full velocity, as far as a take shows it.
type kit map[int]*[onset.Bands]float64

// velocityGain returns the share of full power that a velocity usually gives.
func velocityGain(velocity int) float64 { return math.Pow(10, 3*logVelocity(velocity)) }

// learnKit learns the keys that are struck alone, then those that are struck only with keys already learnt.
func learnKit(strokes []stroke) kit {
	k := kit{}
	for learnt := true; learnt; {
		samples := map[int]*[onset.Bands][]float64{}
		for i := range strokes {
			s := &strokes[i]
			hit, ok := k.onlyUnlearnt(s)
			if !ok || s.onset == nil {
				continue
			}
			n := s.hits[hit]
			if samples[n.Pitch] == nil {
				samples[n.Pitch] = new([onset.Bands][]float64)
			}
			others, _ := k.others(s, hit)
			for band, power := range s.onset.Fresh() {
				// The known keys vary, so only what is well beyond them is the stranger's.
				samples[n.Pitch][band] = append(samples[n.Pitch][band], max(0, float64(power)-2*others[band])/velocityGain(n.Velocity))
			}
		}
		for key, bands := range samples {
			k[key] = new([onset.Bands]float64)
			for band, powers := range bands {
				k[key][band] = dsp.Median(powers)
			}
		}
		learnt = len(samples) > 0
	}
	return k
}

// onlyUnlearnt returns the hit of a stroke whose key is not yet learnt, if there is just one.
func (k kit) onlyUnlearnt(s *stroke) (hit int, ok bool) {
	strangers := 0
	for i, n := range s.hits {
		if k[n.Pitch] == nil {
			hit, strangers = i, strangers+1
		}
	}
	return hit, strangers == 1
}

// others returns the power that all the hits of a stroke but one should add, and whether all their keys are learnt.
func (k kit) others(s *stroke, but int) (powers [onset.Bands]float64, known bool) {
	for i, n := range s.hits {
		if i == but {
			continue
		}
		if k[n.Pitch] == nil {
			return powers, false
		}
		for band, power := range k[n.Pitch] {
			powers[band] += power * velocityGain(n.Velocity)
		}
	}
	return powers, true
}

// judge gives the verdicts on the hits of a stroke whose onset was heard.
func (k kit) judge(s *stroke) []Judgement {
	o, notes := s.onset, make([]Judgement, len(s.hits))
	for i, n := range s.hits {
		j := Judgement{Verdict: Heard, Start: new(s.sounded(n)), Prominence: over(math.Sqrt(o.After.Total()), math.Sqrt(o.Before.Total()))}
		switch share, ok := k.presence(s, i); {
		case len(s.hits) == 1 || ok && share >= 0.5:
		case ok && share <= 0.2:
			j.Verdict, j.Start = Missing, nil
		default:
			j.Verdict, j.Reason = Unsure, ReasonTogether
		}
		notes[i] = j
	}
	return notes
}

// presence returns how far a stroke's bands came, in decibels, from their level
// without one hit (0) to that with it (1). A hit shows only in the bands where it
// should be louder than all else, and presence reports false if there are none.
func (k kit) presence(s *stroke, hit int) (share float64, ok bool) {
	o, n := s.onset, s.hits[hit]
	if math.Abs(n.Start-s.lead) > onset.Spacing/2 {
		return 0, false // the onset's bands are from another moment
	}
	var got mean
	if others, known := k.others(s, hit); known && k[n.Pitch] != nil {
		own := k[n.Pitch][:]
		top := own[dsp.ArgMax(own)] * velocityGain(n.Velocity)
		for band, power := range own {
			power *= velocityGain(n.Velocity)
			// Hits vary by several decibels, so one that is 15 dB short is as good as absent.
			without := max(others[band]+float64(o.Before[band]), power/30)
			if power > 2*without && power > top/1000 {
				gap := math.Log(1 + power/without)
				got.add(clamp(math.Log(float64(o.After[band])/without+quiet)/gap, -0.5, 1.5), gap)
			}
		}
	}
	return got.value(0), got.weight > 0
}

// ReasonTogether is why a hit is Unsure although its onset was heard.
const ReasonTogether = "it falls together with another hit: their onset was heard, but they cannot be told apart"
