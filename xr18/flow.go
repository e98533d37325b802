package xr18

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/xr18/internal/eq"
)

// doubts is one reading of how a mixer mutes, where the sources disagree. Zero is
// the reading in which every mute does the most.
type doubts int

const (
	groupsDoNotMute doubts = 1 << iota // only the members' own switches count
	dcasDoNotMute
	sendsLeak // a muted strip feeds the sends that leave it before its fader
)

// doubts returns those that make a difference on the board.
func (b *Board) doubts() doubts {
	var found doubts
	for _, s := range Strips(groupable...) {
		holders := b.holders(s)
		if holders&muteGroups != 0 {
			found |= groupsDoNotMute
		}
		if holders&mutedDCAs != 0 {
			found |= dcasDoNotMute
		}
		if s.is(sourceKinds) && (holders != 0 || !b.On(s.OnAddress())) {
			found |= sendsLeak
		}
	}
	return found
}

// readings returns every combination of the doubts.
func (d doubts) readings() []doubts {
	var all []doubts
	for reading := range d + 1 {
		if reading&^d == 0 {
			all = append(all, reading)
		}
	}
	return all
}

// flow follows the sources through a board, after the maker's block diagram. It
// knows nothing of inserts, automix and times.
type flow struct {
	*Board
	reading doubts
	trials  *trials

	strips   map[Strip]*stages // nil while a strip is being worked out
	lastPass map[Strip]*stages
	looped   bool
}

// stages is the signal along one strip.
type stages struct {
	socket signal // whatever the USB switch says
	// taps has the left and the right side of the main mix. Any other strip has one.
	taps  [tapPostFader + 1][]signal
	muted bool
}

func (s *stages) tap(tap, side int) signal { return s.taps[tap][min(side, len(s.taps[tap])-1)] }

// heard returns the signal at each of the outputs.
func (b *Board) heard(reading doubts, t *trials) []signal {
	const passes = 4 // enough for a chain through all the effects
	f := &flow{Board: b, reading: reading, trials: t}
	signals := make([]signal, len(outputs))
	for range passes {
		f.lastPass, f.strips, f.looped = f.strips, map[Strip]*stages{}, false
		for i, o := range outputs {
			signals[i] = f.output(o)
		}
		if !f.looped {
			break
		}
	}
	return signals
}

var silentStrip = &stages{taps: [...][]signal{{nil}, {nil}, {nil}, {nil}, {nil}}}

// strip works a strip out. One that feeds itself hears what it gave in the last pass.
func (f *flow) strip(s Strip) *stages {
	known, begun := f.strips[s]
	switch {
	case known != nil:
		return known
	case begun:
		f.looped = true
		if last := f.lastPass[s]; last != nil {
			return last
		}
		return silentStrip
	}
	f.strips[s] = nil
	st := &stages{muted: f.mutedUnder(s)}
	st.socket, st.taps[tapInput] = f.feed(s)
	filtered := scale(st.taps[tapInput], f.response(f.lowCut(s)))
	st.taps[tapPreEQ] = scale(filtered, f.gate(s, filtered))
	st.taps[tapPostEQ] = scale(st.taps[tapPreEQ], f.response(f.bands(s)))
	st.taps[tapPreFader] = scale(st.taps[tapPostEQ], f.compressor(s, st.taps[tapPostEQ]))
	for side, sig := range st.taps[tapPreFader] {
		fader := zeroIfUnknown(f.fader(s))
		if s == mainMix {
			fader += f.pan(s.Address()+"/mix/pan", side)
		}
		if st.muted {
			fader = closed
		}
		st.taps[tapPostFader] = append(st.taps[tapPostFader], sig.gain(fader))
	}
	f.strips[s] = st
	return st
}

// zeroIfUnknown takes a level that the mixer did not tell for 0 dB.
func zeroIfUnknown(db float64) float64 {
	if math.IsNaN(db) {
		return 0
	}
	return db
}

func scale(sides []signal, factors power) []signal {
	scaled := make([]signal, len(sides))
	for i, s := range sides {
		scaled[i] = s.times(factors)
	}
	return scaled
}

func (f *flow) mutedUnder(s Strip) bool {
	holders := f.holders(s)
	if f.reading&groupsDoNotMute != 0 {
		holders &^= muteGroups
	}
	if f.reading&dcasDoNotMute != 0 {
		holders &^= mutedDCAs
	}
	return holders != 0 || f.Number(s.OnAddress()) == 0
}

// feed returns what enters a strip: by its socket alone, and after the USB switch.
func (f *flow) feed(s Strip) (socket signal, sides []signal) {
	source := func(in Input) signal {
		return alone(voice(s.index()), f.trials.input(in.Meters, zeroIfUnknown(f.Number(in.Gain))))
	}
	switch s.Kind {
	case Main:
		return nil, []signal{f.mainSum(0), f.mainSum(1)}
	case Bus, FXSend:
		socket = f.sendSum(s)
	case FXReturn:
		if !f.On(fmt.Sprintf("/fx/%d/insert", s.Number)) {
			socket = f.strip(Strip{FXSend, s.Number}).tap(tapPostFader, 0).throughEffect()
		}
	default:
		socket = source(f.socketOf(s))
	}
	if f.On(s.Address() + "/preamp/rtnsw") {
		return socket, []signal{source(f.Input(s))}
	}
	return socket, []signal{socket}
}

func (f *flow) mainSum(side int) signal {
	var parts []signal
	for _, s := range Strips(Channel, AuxIn, FXReturn, Bus) {
		if f.Number(s.Address()+"/mix/lr") != 0 {
			parts = append(parts, f.strip(s).tap(tapPostFader, 0).gain(f.pan(s.Address()+"/mix/pan", side)))
		}
	}
	return mix(parts...)
}

func (f *flow) sendSum(dest Strip) signal {
	_, linked := f.Partner(dest)
	odd, _, _ := dest.pair()
	var parts []signal
	for _, s := range Strips(sourceKinds...) {
		tap, level := f.hop(s, dest)
		if !(level > closed) || f.mutedUnder(s) && f.reading&sendsLeak == 0 {
			continue
		}
		if linked {
			level += f.pan(s.SendAddress(odd)+"/pan", dest.Number-odd.Number)
		}
		parts = append(parts, f.strip(s).tap(tap, 0).gain(level))
	}
	return mix(parts...)
}

// pan returns what a pan takes off the left (0) or the right (1) side, in dB.
// The side that it points to stays at full level.
func (f *flow) pan(address string, side int) float64 {
	toward := zeroIfUnknown(f.Number(address)) / 100
	if side == 0 {
		toward = -toward
	}
	return 20 * math.Log10(min(1+toward, 1))
}

func (f *flow) response(bands []eq.Band) power {
	if len(bands) == 0 {
		return nil
	}
	factors := make(power, len(f.trials.hz))
	for i, hz := range f.trials.hz {
		factors[i] = toPower(eq.Sum(bands, hz))
	}
	return factors
}

// overThreshold returns, for each trial, how far the key of a gate or a
// compressor is above its threshold.
func (f *flow) overThreshold(block string, own []signal) []float64 {
	if key := f.step(block + "/keysrc"); key > 0 {
		own = f.strip(Strips(Channel, Bus)[key-1]).taps[tapInput]
	}
	threshold := f.Number(block + "/thr")
	over := slices.Repeat([]float64{closed}, f.trials.count())
	for _, side := range own {
		for i, p := range side.total() {
			over[i] = max(over[i], toDB(p)-threshold)
		}
	}
	return over
}

func (f *flow) gate(s Strip, sides []signal) power {
	block := s.Address() + "/gate"
	if !f.On(block + "/on") {
		return nil
	}
	mode, depth := f.Text(block+"/mode"), f.Number(block+"/range")
	var factors power
	for _, over := range f.overThreshold(block, sides) {
		reduction := 0.0
		switch {
		case mode == "GATE" && over < 0, mode == "DUCK" && over >= 0:
			reduction = depth
		case strings.HasPrefix(mode, "EXP") && over < 0:
			ratio := float64(mode[len(mode)-1] - '0')
			reduction = min(depth, -over*(ratio-1))
		}
		factors = append(factors, toPower(-reduction))
	}
	return factors
}

func (f *flow) compressor(s Strip, sides []signal) power {
	const deepestExpansion = 60
	block := s.Address() + "/dyn"
	if !f.On(block + "/on") {
		return nil
	}
	ratio, _ := text.Number(f.Text(block + "/ratio"))
	expands, share, makeUp := f.Text(block+"/mode") == "EXP", f.Number(block+"/mix")/100, toPower(f.makeUp(s))
	var factors power
	for _, over := range f.overThreshold(block, sides) {
		reduction := max(over, 0) * (1 - 1/ratio)
		if expands {
			reduction = min(max(-over, 0)*(ratio-1), deepestExpansion)
		}
		amplitude := share*math.Sqrt(toPower(-reduction)) + 1 - share
		factors = append(factors, amplitude*amplitude*makeUp)
	}
	return factors
}
