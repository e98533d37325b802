package hear

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/backline/backline/internal/dsp"
)

// MaxExtras is the most unexplained sounds that are kept, the loudest.
const MaxExtras = 32

// extraRange is the least power, against the take's usual note, of a sound worth reporting: -15 dB.
const extraRange = 0.03

// extras finds the sounds that no note explains: those that start when no note
// does, and pitches that start along with a note.
func (c *verifier) extras(t *hypothesis) ([]Extra, error) {
	l := t.listener
	var starts []float64
	for _, j := range t.Notes {
		if j.Start != nil {
			starts = append(starts, *j.Start)
		}
	}
	for i, j := range t.Notes {
		if j.Verdict == Unsure {
			starts = append(starts, t.alignment.at(c.part.Notes[i].Start))
		}
	}
	slices.Sort(starts)
	var extras []Extra
	sig := &signal{source: l.signal.source}
	for _, e := range loudest(c.extraOnsets(t, starts)) {
		if e, ok := l.identify(sig, e, t.warp); ok {
			extras = append(extras, e)
		}
	}
	for _, e := range l.extraPartials() {
		e.Time = t.warp.real(e.Time)
		extras = append(extras, e)
	}
	for i := range extras {
		extras[i].Pitch += t.alignment.semitones
	}
	return loudest(extras), sig.err
}

// loudest returns the MaxExtras loudest, in order of time.
func loudest(extras []Extra) []Extra {
	slices.SortStableFunc(extras, func(a, b Extra) int { return cmp.Compare(b.Level, a.Level) })
	extras = extras[:min(len(extras), MaxExtras)]
	slices.SortStableFunc(extras, func(a, b Extra) int { return cmp.Compare(a.Time, b.Time) })
	return extras
}

// anyWithin reports whether any of some sorted times lies between two others.
func anyWithin(times []float64, from, to float64) bool {
	i := sort.SearchFloat64s(times, from)
	return i < len(times) && times[i] <= to
}

// extraOnsets returns the bursts of new power in the overview that come with none of the starts.
func (c *verifier) extraOnsets(t *hypothesis, starts []float64) (extras []Extra) {
	s := c.overview
	var levels, moves []float64
	for _, start := range starts {
		if frame := int(start/hopSeconds) + 2; frame >= 0 && frame < len(s.power) {
			levels = append(levels, float64(s.power[frame]))
		}
	}
	for _, k := range t.warp {
		moves = append(moves, k.real)
	}
	// With no notes to go by, a sound must stand out from the take as a whole.
	least := max(dsp.Median(levels)*extraRange, 1e-7)
	if len(levels) == 0 {
		least = max(least, dsp.Quantile(s.power, 1)*extraRange)
	}
	for f, fresh := range s.fresh {
		at := frameTime(f)
		around := s.fresh[max(f-2, 0):min(f+3, len(s.fresh))]
		burst := float64(fresh) > least && fresh > 0.15*s.power[f] && max(f-2, 0)+dsp.ArgMax(around) == f
		if burst && !anyWithin(starts, at-0.12, at+0.06) && !anyWithin(moves, at-0.12, at+0.06) && !c.take.lost(at-0.12, at+0.06) {
			extras = append(extras, Extra{Time: at, Level: decibels(math.Sqrt(float64(fresh)))})
		}
	}
	return extras
}

// identify times a stray and names its pitch. It reports false if the stray is
// only a note that swells or beats.
func (l *Listener) identify(sig *signal, e Extra, w warp) (Extra, bool) {
	const lookAround = 24 // ticks; the overview's frames are 16 apart
	clicks, centre := newClicks(sig), int(w.warped(e.Time)/tickSeconds)
	sharpest := centre - lookAround
	for i := sharpest; i <= centre+lookAround/2; i++ {
		if clicks.at(i).rise > clicks.at(sharpest).rise {
			sharpest = i
		}
	}
	abrupt := clicks.at(sharpest).rise > 2 // about 20 dB, summed over the bands
	if abrupt {
		centre = sharpest - 1
	}
	at := float64(centre) * tickSeconds
	s := l.analyser.spectrum(sig, at, 4096, 2048)
	pitch, amplitude := l.anyPitch(newResidual(s, nil))
	series := s.series(l.hertz(pitch), unshared)
	e.Time, e.Pitch = max(0, w.real(at)), pitch
	e.Pitched = amplitude > 0 && s.tonality(l.hertz(pitch), &series) >= 3*minTonality
	if abrupt {
		return e, true
	}
	return e, !slices.ContainsFunc(l.notes, func(n note) bool {
		sounding := n.Start < at && at < n.End+0.3 && n.posterior.heard+n.posterior.wrong > 0.5
		return sounding && (!e.Pitched || s.harmonic(l.hertz(n.believedPitch()), l.hertz(pitch)) >= 0)
	})
}

// extraPartials returns the pitches that start with a heard note, nearly as loud,
// and are harmonics of no note. One that comes with most notes is their timbre.
func (l *Listener) extraPartials() (extras []Extra) {
	var company []companion
	var last float64
	chords, intervals, kinds := 0, map[int]int{}, []int{}
	for i := range l.notes {
		n := &l.notes[i]
		if n.posterior.heard < sure || chords > 0 && n.start.time-last < neighbourSeconds {
			continue
		}
		chords, last = chords+1, n.start.time
		company = l.company(company[:0], i)
		r := newResidual(n.spectrum, nil)
		r.remove(n.hz)
		for _, c := range company {
			r.remove(c.hz)
		}
		pitch, amplitude := l.anyPitch(r)
		if amplitude < n.spectrum.loudest/2 {
			continue
		}
		hz := l.hertz(pitch)
		series := n.spectrum.series(hz, unshared)
		if r.at(hz, hz) > 0 && n.spectrum.tonality(hz, &series) >= 3*minTonality {
			extras = append(extras, Extra{Time: last, Pitch: pitch, Pitched: true, Level: decibels(square(r.at(hz, hz)) / math.Sqrt2)})
			kinds = append(kinds, pitch-n.Pitch)
			intervals[pitch-n.Pitch]++
		}
	}
	kept := extras[:0]
	for i, e := range extras {
		if count := intervals[kinds[i]]; count < 3 || 3*count < chords {
			kept = append(kept, e)
		}
	}
	return kept
}

// remove takes every harmonic of a note out of the residual.
func (r residual) remove(hz float64) {
	for i, p := range r.peaks {
		if r.harmonic(hz, float64(p.hz)) >= 0 {
			r.roots[i] = 0
		}
	}
}
