package hear

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/backline/backline/internal/dsp"
)

// bendAt returns the position of the pitch wheel at a time.
func (p *Part) bendAt(t float64) float64 {
	if i := sort.Search(len(p.Bends), func(i int) bool { return p.Bends[i].Time > t }); i > 0 {
		return p.Bends[i-1].Value
	}
	return 0
}

// A warp is a time scale on which bent notes hold their pitch. The wheel bends
// everything that sounds, so slowing the audio by the same ratio undoes it.
// A nil warp changes nothing.
type warp []knot

// A knot starts a stretch in which warped time passes ratio times as fast as real time.
type knot struct{ real, warped, ratio float64 }

func newWarp(part *Part, p alignment, semitones float64) warp {
	if semitones == 0 || len(part.Bends) == 0 {
		return nil
	}
	start := p.at(part.Bends[0].Time)
	w := warp{{start, start, 1}}
	for _, b := range part.Bends {
		last, at := w[len(w)-1], p.at(b.Time)
		w = append(w, knot{at, last.warped + (at-last.real)*last.ratio, math.Exp2(semitones * b.Value / 12)})
	}
	return w
}

// warped returns the warped time of a real one.
func (w warp) warped(t float64) float64 {
	if w == nil {
		return t
	}
	k := w[max(0, sort.Search(len(w), func(i int) bool { return w[i].real > t })-1)]
	return k.warped + (t-k.real)*k.ratio
}

// real is the inverse of warped.
func (w warp) real(t float64) float64 {
	if w == nil {
		return t
	}
	k := w[w.find(t)]
	return k.real + (t-k.warped)/k.ratio
}

func (w warp) find(warped float64) int {
	return max(0, sort.Search(len(w), func(i int) bool { return w[i].warped > warped })-1)
}

// source returns a source on the warped time scale, by cubic interpolation.
func (w warp) source(source Source) Source {
	if w == nil {
		return source
	}
	var input []float32
	return func(dst []float32, first int) error {
		from := sampleAt(w.real(float64(first)/Rate)) - 3
		input = dsp.Resize(input, sampleAt(w.real(float64(first+len(dst))/Rate))+4-from)
		if err := source(input, from); err != nil {
			return err
		}
		k := w.find(float64(first) / Rate)
		for i := range dst {
			t := float64(first+i) / Rate
			for k+1 < len(w) && w[k+1].warped <= t {
				k++
			}
			at := (w[k].real+(t-w[k].warped)/w[k].ratio)*Rate - float64(from)
			x, f := input[int(at)-1:][:4], float32(at-math.Floor(at))
			dst[i] = x[1] + f/2*(x[2]-x[0]+f*(2*x[0]-5*x[1]+4*x[2]-x[3]+f*(3*(x[1]-x[2])+x[3]-x[0])))
		}
		return nil
	}
}

// bendRanges are what instruments offer, the commonest first. One that ignores the wheel has 0.
var bendRanges = []float64{2, 12, 1, 7, 4, 0, 3, 5, 24}

// A probe is the moment at which a note is bent furthest.
type probe struct {
	pitch      int
	time, bend float64
}

const (
	maxProbes    = 8
	probeSeconds = 2048.0 / Rate
)

// bendProbes returns a probe for each of the most bent notes.
func bendProbes(part *Part) (probes []probe) {
	if len(part.Bends) == 0 {
		return nil
	}
	for _, n := range part.Notes {
		best := probe{pitch: n.Pitch}
		// The probe's window should lie inside the note, and long notes have often died away.
		for t := n.Start + probeSeconds/2; t <= max(min(n.End, n.Start+4), n.Start+probeSeconds)-probeSeconds/2; t += probeSeconds / 2 {
			if bend := math.Abs(part.bendAt(t)); bend > best.bend {
				best.time, best.bend = t, bend
			}
		}
		if best.bend > 0.01 {
			probes = append(probes, best)
		}
	}
	slices.SortStableFunc(probes, func(a, b probe) int { return cmp.Compare(b.bend, a.bend) })
	return probes[:min(len(probes), maxProbes)]
}

// findBendRange returns the range under which the most bent notes come out nearest their pitch.
func findBendRange(source Source, part *Part, p alignment, probes []probe) (semitones float64, err error) {
	var a analyser
	best := -1.0
	for _, candidate := range bendRanges {
		w := newWarp(part, p, candidate)
		sig := &signal{source: w.source(source)}
		var fit float64
		for _, pr := range probes {
			s := a.spectrum(sig, w.warped(p.at(pr.time))-probeSeconds/2, sampleAt(probeSeconds), 256)
			fit += s.harmonicity(hertz(float64(pr.pitch) + p.shift()))
		}
		if sig.err != nil {
			return 0, sig.err
		}
		if fit > 1.05*best {
			best, semitones = fit, candidate
		}
	}
	return semitones, nil
}

// harmonicity returns how much of the spectrum lies on the first harmonics of hz, against its loudest peak.
func (s *spectrum) harmonicity(hz float64) (sum float64) {
	for h := 1.0; h <= 8; h++ {
		tolerance := s.tolerance(h * hz)
		if p := s.strongest(h*hz, tolerance); p != nil {
			sum += math.Sqrt(float64(p.amplitude)/s.loudest/h) * (1 - square((float64(p.hz)-h*hz)/tolerance))
		}
	}
	return sum
}
