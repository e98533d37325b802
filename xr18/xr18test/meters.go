package xr18test

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/internal/wire"
	"github.com/backline/backline/xr18/param"
)

// stream is one bank of meters on its way to one client.
type stream struct {
	peer
	alias string // the address that the frames carry
	bank  xr18.Bank
	strip int
	every time.Duration
	until time.Time
}

// handleMeters takes both the maker's form of request and X AIR Edit's.
func (m *Mixer) handleMeters(message wire.Message, from peer) {
	args := append(slices.Clone(message.Values), make([]param.Value, 5)...)
	number := func(v param.Value) int {
		if v.Tag() != 'i' {
			return 0
		}
		return int(v.Raw())
	}
	alias := args[0].String()
	i := slices.IndexFunc(m.streams, func(s *stream) bool { return s.address == from.address && s.alias == alias })
	request := stream{peer: from, alias: alias, every: xr18.MeterInterval, until: time.Now().Add(subscriptionLasts)}
	switch message.Address {
	case "/renew", "/unsubscribe":
		if i >= 0 && message.Address == "/renew" {
			m.streams[i].until = request.until
		} else if i >= 0 {
			m.streams[i].until = time.Time{}
		}
		return
	case "/batchsubscribe":
		request.every *= time.Duration(min(max(number(args[4]), 1), 100))
		args = args[1:]
	}
	bank, err := strconv.Atoi(strings.TrimPrefix(args[0].String(), "/meters/"))
	request.bank, request.strip = xr18.Bank(bank), number(args[1])
	if err != nil || request.bank.Labels() == nil || alias == "" {
		return
	}
	if i >= 0 {
		*m.streams[i] = request
		return
	}
	m.streams = append(m.streams, &request)
	m.nextFrame(&request)
}

func (m *Mixer) nextFrame(s *stream) {
	m.after(s.every, func() {
		if !time.Now().Before(s.until) {
			m.streams = slices.DeleteFunc(m.streams, func(other *stream) bool { return other == s })
			return
		}
		m.send(s.peer, wire.EncodeMeters(s.alias, m.levels(s.bank, s.strip, time.Since(m.start))))
		m.nextFrame(s)
	})
}

// Levels returns what a bank shows at a time since the mixer was made, with the
// board as it is now: levels in dBFS, neither clipped nor rounded. For
// [xr18.StripMeters] it is channel 1.
func (m *Mixer) Levels(bank xr18.Bank, at time.Duration) []float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.levels(bank, 0, at)
}

func (m *Mixer) levels(bank xr18.Bank, strip int, at time.Duration) []float64 {
	c := newConsole(m, at)
	var levels []float64
	add := func(signals ...sound) {
		for _, s := range signals {
			levels = append(levels, s.level())
		}
	}
	each := func(fn func(*chain), kinds ...xr18.Kind) {
		for _, s := range xr18.Strips(kinds...) {
			fn(c.chain(s))
		}
	}
	switch bank {
	case xr18.StripMeters:
		ch := c.chain(xr18.Strips()[min(max(strip, 0), mainIndex)])
		add(ch.taps[preFader][0], ch.taps[preFader][1], reduction(ch.gate), reduction(ch.compressor))
		add(ch.taps[postFader][0], ch.taps[postFader][1], ch.taps[input][0], ch.taps[postEQ][0])
	case xr18.ChannelMeters:
		each(func(ch *chain) { add(ch.taps[preFader][:ch.sides]...) }, xr18.Channel, xr18.AuxIn, xr18.FXReturn, xr18.Bus, xr18.FXSend)
		add(c.chain(mainMix).taps[postFader][:]...)
		add(c.solo()...)
	case xr18.InputMeters:
		c.totalsOnly = true
		for jack := range Jack(2 * firstUSB) {
			add(c.jack(jack))
		}
	case xr18.EffectMeters:
		for slot, s := range xr18.Strips(xr18.FXSend) {
			in, out := c.chain(s).taps[postFader][0], c.effect(slot+1)
			add(in, in)
			levels = append(levels, make([]float64, 10)...)
			add(out, out)
		}
	case xr18.RTAMeters:
		levels = c.analyser()
	case xr18.OutputMeters:
		add(slices.Concat(c.outputs("aux"), c.pair("/routing/main/01/src"), c.outputs("p16"), c.outputs("usb"), c.pair("/routing/main/02/src"))...)
	case xr18.ReductionMeters:
		each(func(ch *chain) { add(reduction(ch.gate)) }, xr18.Channel)
		each(func(ch *chain) { add(reduction(ch.compressor)) }, xr18.Channel, xr18.Bus, xr18.Main)
	case xr18.AutomixMeters:
		levels = make([]float64, len(bank.Labels()))
	case xr18.DCAMeters:
		add(c.groups()...)
	case xr18.RecorderMeters:
		add(nil, nil, nil, nil)
	}
	return levels
}

func reduction(db float64) sound { return sound{power(db)} }
