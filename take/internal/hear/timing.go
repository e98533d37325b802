package hear

import (
	"math"
	"slices"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/mlp"
)

// instants is the number of ticks at which one note may start.
const instants = 2*reach + 1

// A timing holds, for each instant around a note's due time, the log odds that it began then and not at all.
type timing struct {
	*attack
	odds [instants]float64
}

func newTiming(a *attack, net *mlp.MLP) *timing {
	t := &timing{attack: a}
	var f mlp.Features
	for i := range instants {
		f.Values = f.Values[:0]
		a.describe(&f, margin+i)
		net.Scores(t.odds[i:i], f.Values)
	}
	return t
}

// time returns an instant, whole or not, in seconds.
func (a *attack) time(instant float64) float64 {
	return (float64(a.first+margin) + instant) * tickSeconds
}

// A player mostly keeps within a few milliseconds of the take's usual lateness.
// But slips are what timing is measured for, so that habit only breaks ties.
const (
	jitterSeconds = 0.008
	slipShare     = 0.85
)

// likelihood returns how likely a note is to start so long after the usual time, against any time being as likely.
func likelihood(late float64) float64 {
	const peak = instants * tickSeconds / (jitterSeconds * math.Sqrt2 * math.SqrtPi)
	return slipShare + (1-slipShare)*peak*math.Exp(-square(late/jitterSeconds)/2)
}

// A start is the best guess at when a note began.
type start struct {
	time    float64
	instant int
	odds    float64 // the log odds that it began at all
	share   float64 // the probability, if it did, that this is within 9 ms
}

// best returns the likeliest start between two times, given the time that would be usual.
func (t *timing) best(usual, from, to float64) start {
	const near = 3 // ticks
	p := t.odds
	for i := range p {
		at := t.time(float64(i))
		p[i] += math.Log(likelihood(at - usual))
		if at < from || at > to {
			p[i] -= 30
		}
	}
	s := start{odds: mlp.Softmax(p[:])}
	for i := range p {
		var m mean
		for k := max(i-near, 0); k <= min(i+near, instants-1); k++ {
			m.add(float64(k), p[k])
		}
		if m.weight > s.share {
			s.time, s.instant, s.share = t.time(m.value(0)), int(math.Round(m.value(0))), m.weight
		}
	}
	return s
}

// usualLateness returns the lateness that best explains some notes' timings, given when each was due.
func usualLateness(timings []*timing, due []float64) float64 {
	var fit, kernel [2 * instants]float64
	for d := range kernel {
		kernel[d] = likelihood(float64(d-instants) * tickSeconds)
	}
	var lag mean // the ticks lie up to half a tick from the due times
	for n, t := range timings {
		p := append(t.odds[:instants:instants], 0)
		mlp.Softmax(p)
		for centre := range instants {
			sum := p[instants]
			for i, chance := range p[:instants] {
				sum += chance * kernel[instants+i-centre]
			}
			fit[centre] += math.Log(sum)
		}
		lag.add(t.time(reach)-due[n], 1)
	}
	// With nothing to go on, on time is the best guess.
	for centre := range instants {
		fit[centre] -= square(float64(centre-reach) / reach)
	}
	return float64(dsp.ArgMax(fit[:instants])-reach)*tickSeconds + lag.value(0)
}

// evidence sums up how much like a fresh attack the sound is at a start.
func (t *timing) evidence(s start, usual float64) attackEvidence {
	i := margin + s.instant
	peak := func(c *curve, from, to int) float64 {
		return float64(c[i+from+dsp.ArgMax(c[i+from:i+to+1])])
	}
	// In a steady sound even a slight surprise stands out.
	standsOut := func(c *curve) float64 { return math.Log((peak(c, -3, 6) + 0.003) / (dsp.Quantile(c[:], 0.3) + 0.003)) }
	usually := func(c *curve) float64 { return dsp.Sum(c[:]) / span }
	return attackEvidence{
		odds: clamp(s.odds, -10, 12), share: s.share, slip: math.Abs(s.time-usual) / 0.03,
		click: peak(&t.click, -1, 4), alone: float64(t.alone),
		rise: peak(&t.own.rise, -2, 8), surprise: peak(&t.own.surprise, -3, 6), restless: usually(&t.own.surprise),
		bodyRise: peak(&t.body.rise, -2, 8), bodySurprise: peak(&t.body.surprise, -3, 6),
		othersRise: peak(&t.others.rise, -2, 8), othersSurprise: peak(&t.others.surprise, -3, 6),
		fineRise: peak(&t.fine.rise, -2, 10), fineSurprise: peak(&t.fine.surprise, -3, 8), bodyRestless: usually(&t.body.surprise),
		standsOut: standsOut(&t.own.surprise), bodyStandsOut: standsOut(&t.body.surprise),
		dip:    float64(slices.Min(t.body.level[i-6 : i+8])),
		before: float64(t.own.level[i-10]), after: peak(&t.own.level, 8, 16),
		bodyBefore: float64(t.body.level[i-10]), bodyAfter: peak(&t.body.level, 8, 16),
	}
}

// attackEvidence holds an attack's contours at the note's start.
type attackEvidence struct {
	odds, share, slip, click, alone                    float64
	rise, surprise, restless                           float64
	bodyRise, bodySurprise, othersRise, othersSurprise float64
	fineRise, fineSurprise, bodyRestless, dip          float64
	standsOut, bodyStandsOut                           float64
	before, after, bodyBefore, bodyAfter               float64
}

func (e *attackEvidence) describe(f *mlp.Features) {
	f.Add("attack.odds", e.odds)
	f.Add("attack.share", e.share)
	f.Add("attack.slip", e.slip)
	f.Add("attack.click", e.click)
	f.Add("attack.alone", e.alone)
	f.Add("attack.rise", e.rise)
	f.Add("attack.surprise", e.surprise)
	f.Add("attack.restless", e.restless)
	f.Add("attack.bodyRise", e.bodyRise)
	f.Add("attack.bodySurprise", e.bodySurprise)
	f.Add("attack.othersRise", e.othersRise)
	f.Add("attack.othersSurprise", e.othersSurprise)
	f.Add("attack.before", e.before)
	f.Add("attack.after", e.after)
	f.Add("attack.bodyBefore", e.bodyBefore)
	f.Add("attack.bodyAfter", e.bodyAfter)
	f.Add("attack.fineRise", e.fineRise)
	f.Add("attack.fineSurprise", e.fineSurprise)
	f.Add("attack.bodyRestless", e.bodyRestless)
	f.Add("attack.dip", e.dip)
	f.Add("attack.standsOut", e.standsOut)
	f.Add("attack.bodyStandsOut", e.bodyStandsOut)
}
