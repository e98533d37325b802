package hear

import (
	"math"
	"slices"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/mlp"
)

// A noteContext holds one note's partials, each beside what it should
// be if the note was played and if it was not. Levels are amplitudes.
type noteContext struct {
	*note
	company      []companion
	trust        float64           // in the expectation
	expected     [partials]float64 // of the note itself
	without      [partials]float64 // of everything else
	interference [partials]interference
	size         float64 // the loudest of expected
}

// noteFeatures is the evidence on one note.
type noteFeatures struct {
	mlp.Features
	rival int
	// The rest is compared with the take's other notes.
	hostHarmonic    int     // of the host that the fundamental lies on, from 0; 0 if there is none
	excess, contour float64 // see doubling
	below           float64 // see rivalry
}

// Evidence returns, for each note in the caller's order, the numbers that its
// verdict rests on. They take the other notes to be as last believed.
func (l *Listener) Evidence() [][]float32 {
	rows := make([][]float32, len(l.notes))
	for i, f := range l.features(nil) {
		rows[l.notes[i].index] = f.Values
	}
	return rows
}

// features returns every note's features, with their names unless names is nil.
func (l *Listener) features(names []string) []noteFeatures {
	l.readPartials()
	all := make([]noteFeatures, len(l.notes))
	var h noteContext
	for i := range l.notes {
		l.loadContext(&h, i)
		f := &all[i]
		f.Values, f.Names = make([]float32, 0, 104), slices.Clip(names)
		h.attack.describe(&f.Features)
		h.seam.describe(&f.Features)
		h.setting(f, l.previous(i))
		h.presence(f)
		h.doubling(f)
		l.rivalry(&h, f)
	}
	l.compare(all)
	return all
}

// readPartials reads every note's series, and learns the timbre from them.
func (l *Listener) readPartials() {
	var company []companion
	for i := range l.notes {
		n := &l.notes[i]
		company = l.company(company[:0], i)
		n.series = n.spectrum.series(n.hz, func(hz float64) bool {
			for k := range company {
				if h := n.spectrum.harmonic(company[k].hz, hz); h >= 0 && h < 2*partials && company[k].weight > 0.15 {
					return true
				}
			}
			return false
		})
	}
	l.timbre = learnTimbre(l.notes)
	for i := range l.notes {
		n := &l.notes[i]
		e := l.timbre.expect(n, n.Pitch)
		var gain mean
		for h, p := range n.series.partials[:n.series.count] {
			if !p.shared {
				gain.add(decibels(float64(p.level))-e.levels[h], min(1, amplitudeOf((e.levels[h]-e.levels[0])/2)))
			}
		}
		n.series.gain = gain.value(0.2)
	}
}

// loadContext prepares the context of note i.
func (l *Listener) loadContext(h *noteContext, i int) {
	n := &l.notes[i]
	*h = noteContext{note: n, company: l.company(h.company[:0], i), size: quiet}
	for k := range h.company {
		c := &h.company[k]
		c.expect = l.timbre.expect(c.note, c.pitch)
	}
	e := l.timbre.expect(n, n.Pitch)
	h.trust = e.trust[0]
	for k, p := range n.series.partials[:n.series.count] {
		h.interference[k] = n.spectrum.interference(h.company, float64(k+1)*n.hz)
		h.expected[k] = amplitudeOf(e.levels[k])
		h.without[k] = math.Sqrt(square(h.interference[k].level) + square(float64(p.before)) + square(float64(p.cover)))
		h.size = max(h.size, h.expected[k])
	}
}

// previous returns the latest note before note i on the same key, or nil.
func (l *Listener) previous(i int) *note {
	for j := i - 1; j >= max(i-3*maxNeighbours, 0); j-- {
		if l.notes[j].Pitch == l.notes[i].Pitch {
			return &l.notes[j]
		}
	}
	return nil
}

// setting says what kind of case this is, and so which other evidence can be trusted.
func (h *noteContext) setting(f *noteFeatures, previous *note) {
	var repeat float64
	if previous != nil {
		repeat = math.Exp(-max(0, h.Start-previous.End) / 0.15)
	}
	f.Add("context.repeat", repeat)
	f.Add("context.windowLength", math.Log2(h.spectrum.length))
	f.Add("context.windowPeriods", math.Log2(min(h.spectrum.length*h.hz, 32)))
	f.Add("context.timbreTrust", h.trust)
	f.Add("context.companions", math.Log1p(float64(len(h.company))))
	f.Add("context.tonality", math.Log1p(h.spectrum.tonality(h.hz, &h.series)/10))
}

// presence says whether the note's partials are there, new, in tune and as loud as its fellows'.
func (h *noteContext) presence(f *noteFeatures) {
	var level, fresh, found, telling [2]mean // of the odd and the even harmonics
	var tuning, scatter, unshared mean
	var total, before, foreign float64
	for k, p := range h.series.partials[:h.series.count] {
		got, want, rest := float64(p.level), h.expected[k], h.without[k]
		weight := math.Sqrt(want / h.size)
		// A partial tells most where the note would be most of what is there.
		tells := square(want) / (square(want) + square(rest))
		level[k%2].add(over(got, math.Hypot(want, rest)), weight*tells)
		fresh[k%2].add(over(got, rest), weight*(tells+0.1))
		telling[k%2].add(tells, weight)
		found[k%2].add(indicator(p.found && got > 3*float64(p.cover)), weight)
		if !p.shared {
			unshared.add(over(got, want), weight)
		}
		if p.found && k < 6 {
			tuning.add(float64(p.cents), got/h.size*tells)
			scatter.add(square(float64(p.cents)), got/h.size*tells)
		}
		total, before, foreign = total+square(got), before+square(float64(p.before)), foreign+square(h.interference[k].level)
	}
	for parity := range 2 {
		f.AddAt("parity.level", parity, level[parity].value(0.1))
		f.AddAt("parity.fresh", parity, fresh[parity].value(0.02))
		f.AddAt("parity.telling", parity, telling[parity].value(0))
		f.AddAt("parity.found", parity, found[parity].value(0))
	}
	total = math.Sqrt(total)
	f.Add("presence.unsharedLevel", unshared.value(0.1))
	f.Add("presence.unsharedWeight", math.Log1p(unshared.weight))
	f.Add("presence.overExpected", over(total, h.size))
	f.Add("presence.overBefore", over(total, math.Sqrt(before)))
	f.Add("presence.overOthers", over(total, math.Sqrt(foreign)))
	f.Add("presence.overLoudest", over(total, h.spectrum.loudest))
	f.Add("presence.tuning", min(math.Abs(tuning.value(0.01)), 50))
	f.Add("presence.tuningScatter", math.Sqrt(min(max(0, scatter.value(0.01)-square(tuning.value(0.01))), 900)))
	for k, p := range h.series.partials[:3] {
		got := float64(p.level)
		f.AddAt("partial.overExpected", k, over(got, h.expected[k]))
		f.AddAt("partial.overRest", k, over(got, h.without[k]))
		f.AddAt("partial.overTotal", k, over(got, total))
	}
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// doubling weighs a note whose partials lie on those of a lower companion, its
// host, as in an octave. If the note was played, those partials are louder than
// the timbre predicts (excess), stand out from the host's partials beside them
// (contour), and are pulled out of line with them in frequency.
func (h *noteContext) doubling(f *noteFeatures) {
	var excess, misfit, promised, contour, pull, trust mean
	var firstContour, firstPull float64
	for k, p := range h.series.partials[:h.series.count] {
		c := h.interference[k]
		if c.host == nil || c.host.hz > 0.75*h.hz || c.harmonic >= partials {
			continue
		}
		got, weight := float64(p.level), math.Sqrt(h.expected[k]/h.size)
		more := clamp(over(got, h.without[k]), -15, 25)
		excess.add(more, weight)
		misfit.add(math.Abs(more), weight)
		promised.add(over(math.Hypot(h.expected[k], h.without[k]), h.without[k]), weight)
		trust.add(c.host.expect.trust[c.harmonic], weight)
		if k == 0 {
			f.hostHarmonic = c.harmonic
		}
		if level, cents, ok := c.host.flanks(c.harmonic); ok && p.found {
			above := clamp(decibels(got)-level, -25, 25)
			off := math.Log1p(math.Abs(float64(p.cents) + centsOf(float64(k+1)*h.hz/(float64(c.harmonic+1)*c.host.hz)) - cents))
			contour.add(above, weight)
			pull.add(off, weight)
			if k == 0 {
				firstContour, firstPull = above, off
			}
		}
	}
	f.excess, f.contour = excess.value(0.1), contour.value(0.1)
	f.Add("doubling.octave", indicator(f.hostHarmonic == 1))
	f.Add("doubling.higherHarmonic", indicator(f.hostHarmonic > 1))
	f.Add("doubling.excess", f.excess)
	f.Add("doubling.misfit", misfit.value(0.1))
	f.Add("doubling.promised", promised.value(0.1))
	f.Add("doubling.hostTrust", trust.value(0.1))
	f.Add("doubling.contour", f.contour)
	f.Add("doubling.pull", pull.value(0.1))
	f.Add("doubling.firstContour", firstContour)
	f.Add("doubling.firstPull", firstPull)
}

// rivalry says whether another pitch explains what is new better than the note does.
func (l *Listener) rivalry(h *noteContext, f *noteFeatures) {
	r := newResidual(h.spectrum, h.company)
	except := []int{h.Pitch}
	for _, c := range h.company {
		except = append(except, c.pitch)
	}
	own := r.match(h.hz, l.timbre.shape(h.Pitch))
	rival, amplitude := l.rival(r, h.Pitch, h.Pitch-24, h.Pitch+24, except)
	// Only the octave below has partials halfway between the note's.
	var between float64
	for k := range 4 {
		between += square(r.at((float64(k)+0.5)*h.hz, h.hz/2))
	}
	semitone := max(r.match(l.hertz(h.Pitch-1), l.timbre.shape(h.Pitch)), r.match(l.hertz(h.Pitch+1), l.timbre.shape(h.Pitch)))
	scale := max(h.size, float64(h.series.partials[0].level))
	f.rival, f.below = rival, over(between, scale)
	f.Add("rival.ownMatch", over(own, h.size))
	f.Add("rival.match", over(amplitude, h.size))
	f.Add("rival.overOwn", over(amplitude+h.size/100, own+h.size/100))
	f.Add("rival.semitone", over(semitone, h.size))
	f.Add("rival.betweenPartials", f.below)
	f.Add("rival.subOctave", over(square(r.at(h.hz/2, h.hz/2)), scale))
	f.Add("rival.octaveUp", indicator(rival == h.Pitch+12))
	f.Add("rival.octaveDown", indicator(rival == h.Pitch-12))
}

// compare adds how each note stands beside the take's others. An instrument with
// a sub-octave, strong even partials or a soft attack has them on every note.
func (l *Listener) compare(all []noteFeatures) {
	var odds, surprise, below []float64
	var excess, contour [partials]mean
	for i, f := range all {
		n := &l.notes[i]
		odds, surprise, below = append(odds, n.attack.odds), append(surprise, n.attack.surprise), append(below, f.below)
		excess[f.hostHarmonic].add(f.excess, n.posterior.heard)
		contour[f.hostHarmonic].add(f.contour, n.posterior.heard)
	}
	usualOdds, usualSurprise, usualBelow := dsp.Median(odds), dsp.Median(surprise), dsp.Median(below)
	l.subOctave = usualBelow
	for i := range all {
		f := &all[i]
		var moreExcess, moreContour, peers float64
		if f.hostHarmonic > 0 {
			e, c, own := excess[f.hostHarmonic], contour[f.hostHarmonic], l.notes[i].posterior.heard
			e.add(f.excess, -own)
			c.add(f.contour, -own)
			peers = max(0, e.weight/(e.weight+1))
			moreExcess, moreContour = peers*(f.excess-e.value(0.01)), peers*(f.contour-c.value(0.01))
		}
		// A few notes make no habit.
		habit := 1 - 1/math.Sqrt(float64(len(all)))
		f.Add("take.odds", usualOdds)
		f.Add("take.surprise", usualSurprise)
		f.Add("take.betweenPartials", habit*(usualBelow+40))
		f.Add("take.moreExcess", moreExcess)
		f.Add("take.moreContour", moreContour)
		f.Add("take.peers", peers)
	}
}
