package midifile

import (
	"cmp"
	"slices"
)

const drumChannel = 10

// The banks that hold drum kits, as values of controller 0.
const (
	gm2DrumBank    = 120
	gm2MelodyBank  = 121
	xgEffectsBank  = 126
	xgDrumBank     = 127
	roland, yamaha = 0x41, 0x43
)

// A drumSwitch makes a channel play drums, or stop playing them.
type drumSwitch struct {
	tick    int64
	channel byte
	drums   bool
}

// systemExclusive notes the GS and XG messages that choose a channel for drums.
func (t *track) systemExclusive(body []byte) {
	if len(body) < 7 {
		return
	}
	switch {
	case body[0] == roland && body[2] == 0x42 && body[3] == 0x12:
		t.gs = true
		if len(body) > 7 && body[4] == 0x40 && body[5]&0xF0 == 0x10 && body[6] == 0x15 { // "use for rhythm part"
			t.switches = append(t.switches, drumSwitch{t.end, gsChannel(body[5] & 0x0F), body[7] != 0})
		}
	case body[0] == yamaha && body[1]&0xF0 == 0x10 && body[2] == 0x4C:
		t.xg = true
		if body[3] == 0x08 && body[4] < channels && body[5] == 0x07 { // "part mode"
			t.switches = append(t.switches, drumSwitch{t.end, body[4] + 1, body[6] != 0})
		}
	}
}

// gsChannel returns the channel of a GS block. The first block is the drums'.
func gsChannel(block byte) byte {
	switch {
	case block == 0:
		return drumChannel
	case block < drumChannel:
		return block
	}
	return block + 1
}

// drumSwitches returns every switch in the file, by channel and in order.
func (f *file) drumSwitches() (byChannel [channels + 1][]drumSwitch) {
	// To GS, the banks of XG's drums hold the pitched sounds of the MT-32.
	xgBanks := slices.ContainsFunc(f.tracks, func(t *track) bool { return t.xg }) || !slices.ContainsFunc(f.tracks, func(t *track) bool { return t.gs })
	var all []drumSwitch
	for _, t := range f.tracks {
		all = append(all, t.switches...)
		for _, m := range t.messages {
			if m.kind != controlChange || m.first != bankSelect {
				continue
			}
			drums := m.later == gm2DrumBank || xgBanks && (m.later == xgDrumBank || m.later == xgEffectsBank)
			// Many files choose bank 0 on every channel, whatever it plays.
			if drums || m.later == gm2MelodyBank {
				all = append(all, drumSwitch{m.tick, m.channel, drums})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b drumSwitch) int { return cmp.Compare(a.tick, b.tick) })
	for _, s := range all {
		byChannel[s.channel] = append(byChannel[s.channel], s)
	}
	return byChannel
}

// playsDrums reports whether a channel with these switches plays drums at a tick.
func playsDrums(switches []drumSwitch, channel int, tick int64) bool {
	after, _ := slices.BinarySearchFunc(switches, tick+1, func(s drumSwitch, tick int64) int { return cmp.Compare(s.tick, tick) })
	if after == 0 {
		return channel == drumChannel
	}
	return switches[after-1].drums
}
