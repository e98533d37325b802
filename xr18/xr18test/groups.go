package xr18test

import (
	"fmt"
	"strings"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/param"
)

// softMutes reports whether a mute group works by writing its members' own
// switches, as aayushale001/XAirModern-iOS describes for the factory setting.
func (m *Mixer) softMutes() bool {
	return !m.state.values.on("/-prefs/hardmute") && !m.alwaysHard
}

// engaged returns the mask of the strip's mute groups that are engaged.
func (v values) engaged(s xr18.Strip) int {
	mask := v.index(s.Address() + "/grp/mute")
	for bit := range 4 {
		if mask>>bit&1 != 0 && !v.on(fmt.Sprintf("/config/mute/%d", bit+1)) {
			mask &^= 1 << bit
		}
	}
	return mask
}

// switchMembers does what soft mutes do after an address has changed. Engaging a
// group, or joining an engaged one, mutes. Releasing a group opens every member
// that no other group holds, however it came to be muted.
func (m *Mixer) switchMembers(address string, from *peer) {
	group, isSwitch := strings.CutPrefix(address, "/config/mute/")
	if !isSwitch && !strings.HasSuffix(address, "/grp/mute") || !m.softMutes() {
		return
	}
	v := m.state.values
	for _, s := range xr18.Strips()[:mainIndex] {
		mask, on := s.Address()+"/grp/mute", mustLookup(s.OnAddress())
		concerned := mask == address
		if isSwitch {
			concerned = v.index(mask)>>(group[0]-'1')&1 != 0
		}
		released := isSwitch && !v.on(address)
		switch held := v.engaged(s) != 0; {
		case concerned && held && !released:
			m.store(on, param.Int(0), from)
		case concerned && !held && released:
			m.store(on, param.Int(1), from)
		}
	}
}
