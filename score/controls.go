package score

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/backline/backline/internal/lenient"
)

const (
	rampInterval = 8 * time.Millisecond
)

// addControls appends the events of the score's lanes, bends and pedal. It
// stops as soon as there are too many.
func (t *Timeline) addControls(s *Score, instrument Instrument) lenient.Problems {
	for i, lane := range s.CC {
		c, _ := instrument.Controller(lane.Param) // validated
		e := Event{Kind: Control, Number: c.Number, Channel: lane.Channel, Source: fmt.Sprintf("cc[%d]", i)}
		if !t.addCurve(e, curve{points: lane.Points, ramps: c.Ramps && !lane.Step, everyPoint: c.EveryPoint}) {
			return tooManyEvents(e.Source)
		}
	}
	for i, bend := range s.Bends {
		e := Event{Kind: PitchBend, Source: fmt.Sprintf("bends[%d]", i)}
		instrument.rescale(bend.Points, s.BendRange)
		if !t.addCurve(e, curve{points: bend.Points, ramps: true, repeats: true}) {
			return tooManyEvents(e.Source)
		}
	}
	t.addPedal(s.Sustain)
	if len(t.Events) > MaxEvents {
		return tooManyEvents("sustain")
	}
	return nil
}

func tooManyEvents(path string) lenient.Problems {
	return lenient.Problems{{Path: path, Message: fmt.Sprintf(
		"the score passes the limit of %d events here; a ramp sends a value every %v, so shorten the ramps or split the piece",
		MaxEvents, rampInterval)}}
}

// A curve is a lane or a bend.
type curve struct {
	points     []Point
	ramps      bool // values are sent between the points
	repeats    bool // a value is sent even if it equals the last
	everyPoint bool // the same, but only at the points
}

// addCurve appends a copy of e for each value, and reports whether they all fitted.
func (t *Timeline) addCurve(e Event, c curve) bool {
	sortPoints(c.points)
	for i, p := range c.points {
		r := ramp{from: t.Time(p.Beat), to: t.Time(p.Beat), first: p.Value, last: p.Value, steps: 1}
		if c.ramps && i > 0 {
			r.from, r.first = t.Time(c.points[i-1].Beat), c.points[i-1].Value
			r.steps = max(1, int((r.to-r.from+rampInterval/2)/rampInterval))
		}
		repeats := c.repeats || i == 0
		if c.everyPoint && math.Round(r.first) == math.Round(r.last) {
			repeats, r.steps = true, 1
		}
		for step := 1; step <= r.steps; step++ {
			if !repeats {
				step = r.nextChange(step, e.Value)
			}
			if step > r.steps {
				break
			}
			if len(t.Events) >= MaxEvents {
				return false
			}
			e.At, e.Value = r.time(step), r.value(step)
			t.Events = append(t.Events, e)
		}
	}
	return true
}

// A ramp is a straight line in equal steps. Step 0 belongs to the ramp before.
type ramp struct {
	from, to    time.Duration
	first, last float64
	steps       int
}

func (r ramp) time(step int) time.Duration {
	return r.from + time.Duration(math.Round(float64(r.to-r.from)*(float64(step)/float64(r.steps))))
}

func (r ramp) value(step int) int {
	if step == r.steps {
		return int(math.Round(r.last))
	}
	return int(math.Round(r.first + (r.last-r.first)*float64(step)/float64(r.steps)))
}

// nextChange returns the first step from the given one whose value is not the
// one last sent. Searching keeps an hour's slow ramp as cheap as a short one.
func (r ramp) nextChange(step, sent int) int {
	return step + sort.Search(r.steps+1-step, func(i int) bool { return r.value(step+i) != sent })
}

// addPedal presses and lifts the pedal. Stretches that overlap become one, and
// those that touch lift it for an instant, as a pianist does.
func (t *Timeline) addPedal(pedals []Pedal) {
	order := make([]int, len(pedals))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(pedals[a].Start, pedals[b].Start) })

	var lifted time.Duration
	for _, i := range order {
		// The pedal does not lengthen the piece, but is always up by its end.
		down, up := t.Time(pedals[i].Start), min(t.Time(pedals[i].End), t.Length)
		switch {
		case down >= up:
		case down < lifted:
			lifted = max(lifted, up)
			t.Events[len(t.Events)-1].At = lifted
		default:
			lifted = up
			source := fmt.Sprintf("sustain[%d]", i)
			t.Events = append(t.Events,
				Event{At: down, Kind: Control, Number: SustainPedal, Value: maxValue, Source: source},
				Event{At: up, Kind: Control, Number: SustainPedal, Source: source})
		}
	}
}
