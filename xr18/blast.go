package xr18

import (
	"math"
	"slices"
)

// stepSlack keeps a fader's steps from tipping a move of exactly the limit over it.
const stepSlack = 0.06

func above(db float64, limit DB) bool { return db > float64(limit)+stepSlack }

// rounding is the rise that counts as none. The finest step of a fader is four times this.
const rounding = 0.01

// levelCheck asks of each output whether a plan may blast it: take it above
// [Limits.OutputLoud] with a rise of more than [Limits.MaxPathRise].
type levelCheck struct {
	past
	limits  Limits
	after   *Board
	start   pastBoard
	recent  []Change // made since the start
	opening []string // the ways that the plan opens
	trials  *trials
	doubts  []doubts

	unpacked map[*entry]*Board
	signals  map[heardKey][]signal
}

type heardKey struct {
	board   *Board
	reading doubts
}

// blast is an output that a plan may blast.
type blast struct {
	output      output
	level, rise float64 // at worst
	loudest     voice   // that which rises most
}

func newLevelCheck(limits Limits, p past, after *Board, opening []string) *levelCheck {
	p.board = p.board.unwatched()
	start, recent := p.start()
	return &levelCheck{recent: recent, past: p, limits: limits, after: after.unwatched(), start: start, opening: opening, unpacked: map[*entry]*Board{}}
}

// use sets the levels of the sources.
func (l *levelCheck) use(peaks []inputPeaks, doubt bool) {
	earlier := []*Board{l.start.Board}
	for _, way := range l.opening {
		closings := l.closings(way)
		if closings == nil {
			continue
		}
		if b := l.boardOf(closings[0]); b != nil && !slices.Contains(earlier, b) {
			earlier = append(earlier, b)
		}
	}
	l.trials = &trials{hz: frequencies(append(earlier, l.board, l.after)), levels: sourceLevels(peaks, doubt, l.board, earlier)}
	l.signals = map[heardKey][]signal{}
}

// frequencies returns the octaves in which music has its power, and the centres
// of the boards' EQ bands, where a response has its extremes.
func frequencies(boards []*Board) []float64 {
	all := []float64{50, 100, 200, 400, 800, 1600, 3200, 6400, 12800}
	for _, b := range boards {
		for _, s := range allStrips {
			for _, band := range b.bands(s) {
				all = append(all, band.Hz)
				switch band.Type { // a shelf has its whole gain two octaves out
				case "LShv":
					all = append(all, max(band.Hz/4, 20))
				case "HShv":
					all = append(all, min(band.Hz*4, 20000))
				}
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// boardOf returns the board on which an entry's ways were last open, or nil.
func (l *levelCheck) boardOf(e *entry) *Board {
	b, ok := l.unpacked[e]
	if !ok {
		b, _ = unpack(l.after.Model, e.Board) // without it the way counts from silence
		l.unpacked[e] = b
	}
	return b
}

func (l *levelCheck) heard(b *Board, reading doubts) []signal {
	key := heardKey{b, reading}
	if l.signals[key] == nil {
		l.signals[key] = b.heard(reading, l.trials)
	}
	return l.signals[key]
}

// baseline returns what an output's rise counts from on an earlier board. A voice
// that was closed there, and is open after the plan, counts from the level that
// it had when last open.
func (l *levelCheck) baseline(old pastBoard, reading doubts, output int) signal {
	base := mix(l.heard(old.Board, reading)[output])
	for v, now := range l.heard(l.after, reading)[output] {
		if base[v] != nil {
			continue
		}
		for _, e := range l.closings(way(v, outputs[output])) {
			b := l.boardOf(e)
			if b == nil || slices.Contains(old.rewound, e) || l.heard(b, reading)[output][v] == nil {
				continue
			}
			// Coming back quieter earns no room for the other voices.
			base[v] = slices.Clone(l.heard(b, reading)[output][v])
			for i := range now {
				base[v][i] = min(base[v][i], now[i])
			}
			break
		}
	}
	return base
}

func (l *levelCheck) readings() []doubts {
	if l.doubts == nil {
		l.doubts = (l.start.doubts() | l.board.doubts() | l.after.doubts()).readings()
	}
	return l.doubts
}

// mayRise reports whether any one voice rises past the limit. If none does, no
// output can, however loud the sources are.
func (l *levelCheck) mayRise() bool {
	ratio := toPower(float64(l.limits.MaxPathRise) + stepSlack)
	for _, reading := range l.readings() {
		for output, now := range l.heard(l.after, reading) {
			for _, old := range []pastBoard{{Board: l.board}, l.start} {
				base := l.baseline(old, reading, output)
				for v := range now {
					if excess(v, now, base, ratio) > 0 {
						return true
					}
				}
			}
		}
	}
	return false
}

// blasts returns the outputs that the plan may blast under any reading of the mutes.
func (l *levelCheck) blasts() []blast {
	var found []blast
	var recent, older []pastBoard
	for output, o := range outputs {
		for _, reading := range l.readings() {
			now := l.heard(l.after, reading)[output]
			within := func(rise float64) func(pastBoard) bool {
				return func(old pastBoard) bool {
					return !mayBlast(now, l.baseline(old, reading, output), rise, float64(l.limits.OutputLoud))
				}
			}
			present, allowed := pastBoard{Board: l.board}, within(float64(l.limits.MaxPathRise)+stepSlack)
			if allowed(present) && allowed(l.start) || !mayBlast(now, l.heard(l.board, reading)[output], rounding, closed) {
				continue
			}
			if recent == nil && !l.start.until.IsZero() {
				recent = l.boards(l.windowStart(), l.now, allButCuts)
				older = l.boards(l.start.until.Add(-raiseWindow), l.windowStart(), ownChanges)
			}
			// A level left in the window may be returned to, and a dip that was
			// shorter than the window is nothing to count from.
			if slices.ContainsFunc(recent, within(rounding)) || allowed(present) && slices.ContainsFunc(older, allowed) {
				continue
			}
			from := present
			if allowed(present) {
				from = l.start
			}
			b := measure(o, now, l.baseline(from, reading, output))
			b.rise = max(b.rise, float64(l.limits.MaxPathRise)+2*stepSlack) // it is at least that in some trial
			found = append(found, b)
			break
		}
	}
	return found
}

// mayBlast reports whether the sources can be such that a signal is above a level
// and more than some dB above its baseline.
//
// In powers, a blast has now > loud and now > ratio·base. Weighing the two,
// now - w·ratio·base > (1-w)·loud for every w from 0 to 1. The left side is a sum
// over the voices, so its worst case is that of each voice on its own. One w for
// which even that falls short proves that there is no blast.
func mayBlast(now, base signal, rise, loud float64) bool {
	ratio := toPower(rise)
	if math.IsInf(ratio, 1) { // no limit
		return false
	}
	for _, w := range []float64{0, 1, 1 / ratio, 0.75, 0.5, 0.35, 0.12} {
		worst := 0.0
		for v := range computer + 1 {
			worst += excess(v, now, base, w*ratio)
		}
		if worst <= (1-w)*toPower(loud+rounding) {
			return false
		}
	}
	return true
}

// excess returns the most that a voice is above a multiple of its baseline in any trial.
func excess(v voice, now, base signal, ratio float64) float64 {
	a, b := now[v], base[v]
	if a == nil && b == nil {
		return 0
	}
	worst := math.Inf(-1)
	if v.wet() { // an effect may give back far less than it gets
		worst = 0
	}
	for i := range max(len(a), len(b)) {
		worst = max(worst, a.at(i)-ratio*b.at(i))
	}
	return worst
}

// measure describes a blast, with each voice in the trial in which it gains most.
func measure(o output, now, base signal) blast {
	b := blast{output: o}
	var level, from, most float64
	for v := range computer + 1 {
		gained, worst := math.Inf(-1), 0
		for i := range max(len(now[v]), len(base[v])) {
			// Of trials that gain alike, the loudest.
			if gain := now[v].at(i) - base[v].at(i)*(1-rounding); gain > gained {
				gained, worst = gain, i
			}
		}
		level += now[v].at(worst)
		from += base[v].at(worst)
		if gained > most {
			most, b.loudest = gained, v
		}
	}
	b.level, b.rise = toDB(level), toDB(level/from)
	return b
}
