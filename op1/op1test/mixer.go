package op1test

import (
	"math"

	"github.com/backline/backline/op1/op1test/internal/effect"
	"github.com/backline/backline/op1/op1test/internal/signal"
	"github.com/backline/backline/op1/op1test/internal/synth"
)

// mainGain is 5 dB: so far the main mix was measured to run above a track's pair.
var mainGain = signal.Gain(5)

// fader returns the gain of a level knob.
func fader(value int) float64 { return float64(value*value) / (unity * unity) }

func (s Strip) gains() signal.Frame {
	if s.Mute {
		return signal.Frame{}
	}
	return signal.Balance(signal.Bipolar(float64(s.Pan) / 127)).Times(fader(s.Volume))
}

// mix sends the tracks, with the live sound on the selected one, through the
// mixer and the master bus, and appends the result to out as USB channels.
func (u *unit) mix(out []float32, tracks *trackBuffers, live []signal.Frame, clicks [synth.MaxFrames]float64) []float32 {
	var mainBuffer [synth.MaxFrames]signal.Frame
	main := mainBuffer[:len(live)]
	for i, x := range live {
		tracks[u.Tape.Track-1][i] = tracks[u.Tape.Track-1][i].Plus(x)
	}
	for n := range tracks {
		gains := u.Mixer[n].gains()
		for i := range main {
			x := &tracks[n][i]
			x.L, x.R = x.L*gains.L, x.R*gains.R
			main[i] = main[i].Plus(*x)
		}
	}
	u.bus.process(main, &u.Master)
	for i, x := range main {
		main[i] = x.Plus(signal.Both(clicks[i]))
	}

	channels, start := u.Settings.USBChannels, len(out)
	out = append(out, make([]float32, len(live)*channels)...)
	if channels != 8 {
		putPair(out[start:], channels, main)
	}
	for n := 0; channels != 2 && n < len(tracks); n++ {
		putPair(out[start+channels-2*(len(tracks)-n):], channels, tracks[n][:len(live)])
	}
	return out
}

// putPair writes one stereo pair into interleaved audio that is zeroed and starts at the pair's left channel.
func putPair(out []float32, channels int, pair []signal.Frame) {
	for i, x := range pair {
		if x != (signal.Frame{}) {
			out[i*channels], out[i*channels+1] = convert(x.L), convert(x.R)
		}
	}
}

// convert clips at full scale, and makes what is too small for 24 bits exact zero.
func convert(x float64) float32 {
	switch size := math.Abs(x); {
	case size < signal.Least:
		return 0
	case size > 1:
		return float32(math.Copysign(1, x))
	}
	return float32(x)
}

// masterBus is the running state of the equalizer, the master effect and the drive.
type masterBus struct {
	lows, highs [2]signal.Lag
	effect      effect.Slot
	peak        float64
}

// resting reports whether the bus has nothing that rings on.
func (b *masterBus) resting(m *Master) bool {
	return m.EQ == [3]int{centre, centre, centre} && m.Knobs[2] == 0 && b.effect.Resting()
}

func (b *masterBus) process(buf []signal.Frame, m *Master) {
	if m.EQ != [3]int{centre, centre, centre} {
		b.equalize(buf, m.EQ)
	}
	// The factory's master effect adds nothing until its mix is turned up, so it need not run.
	if m.Effect.Type != "mother" || m.Effect.Knobs[3] > 0 {
		b.effect.Process(buf, m.Effect.running(), positions(m.Effect.Knobs))
	}
	if m.Knobs[2] > 0 {
		b.drive(buf, positions(m.Knobs))
	}
	left, right := mainGain*fader(m.Knobs[0]), mainGain*fader(m.Knobs[1])
	for i, x := range buf {
		buf[i] = signal.Frame{L: x.L * left, R: x.R * right}
	}
}

var lowCrossover, highCrossover = signal.LagRate(250), signal.LagRate(3000)

// equalize raises or lowers each of three bands by up to 12 dB.
func (b *masterBus) equalize(buf []signal.Frame, eq [3]int) {
	var gain [3]float64
	for n, value := range eq {
		gain[n] = signal.Gain(12 * signal.Bipolar(float64(value)/127))
	}
	band := func(side int, x float64) float64 {
		low, high := b.lows[side].Follow(x, lowCrossover), x-b.highs[side].Follow(x, highCrossover)
		return gain[0]*low + gain[1]*(x-low-high) + gain[2]*high
	}
	for i, x := range buf {
		buf[i] = signal.Frame{L: band(0, x.L), R: band(1, x.R)}
	}
}

// drive pushes the mix into a limiter, which lets go as slowly as the release knob says.
func (b *masterBus) drive(buf []signal.Frame, k signal.Knobs) {
	push, release := signal.Gain(18*k[2]), signal.Fall(signal.Exp(k[3], 0.2, 10))
	ceiling := 0.9 / mainGain
	for i, x := range buf {
		x = x.Times(push)
		b.peak = max(ceiling, x.Peak(), b.peak*release)
		buf[i] = x.Times(ceiling / b.peak)
	}
}
