package xr18

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/xr18/param"
)

// holders is a set of the groups that hold a strip muted: its engaged mute
// groups in the low four bits, and its muted DCAs in the next four.
type holders int

const (
	muteGroups holders = 0x0f
	mutedDCAs  holders = 0xf0
)

func groupSwitch(n int) string          { return fmt.Sprint("/config/mute/", n) }
func isGroupSwitch(address string) bool { return strings.HasPrefix(address, "/config/mute/") }

func (s Strip) onParam() *param.Param { return param.Lookup(s.OnAddress()) }

func (b *Board) holders(s Strip) holders {
	var found holders
	for _, n := range members(b.step(s.Address() + "/grp/mute")) {
		if b.On(groupSwitch(n)) {
			found |= 1 << (n - 1)
		}
	}
	for _, dca := range b.DCAs(s) {
		if b.Number(dca.OnAddress()) == 0 {
			found |= 1 << (groupsOfAKind + dca.Number - 1)
		}
	}
	return found
}

// regroups reports whether a write to an address can change who holds a strip.
func regroups(address string) bool {
	at := placeOf(address)
	return isGroupSwitch(address) || strings.HasPrefix(at.leaf, "grp/") || at.strip.Kind == DCA && at.leaf == "on"
}

// switching returns the holders that work through their members' own switches.
// With soft mutes the mixer writes those itself, or by some accounts does not. A
// DCA outside the mute system mutes nothing. In both cases the draft writes the
// switches, so that every desk ends up the same, and the journal knows.
func (d *draft) switching() holders {
	var found holders
	if !d.preference(hardMute) {
		found |= muteGroups
	}
	if !d.preference(dcaMute) {
		found |= mutedDCAs
	}
	return found
}

// followGroups switches the strips that the draft's groups take or let go. One
// that was muted by hand stays muted.
func (d *draft) followGroups() {
	if !slices.ContainsFunc(d.changed(), func(p *param.Param) bool { return regroups(p.Address) }) {
		return
	}
	for _, s := range Strips(groupable...) {
		was, now, on := d.before.holders(s), d.holders(s), s.onParam()
		d.taken[s] = now &^ was
		if was == now {
			continue
		}
		switching := d.switching()
		was &= switching
		now &= switching
		switch {
		case d.value(on).IsZero():
		case was == 0 && now != 0 && d.before.value(on).Raw() == 0 && d.value(on).Raw() == 0:
			d.byHand[on.Address] = d.byHand[on.Address] || !d.session.journal.mutedByPanic(on.Address)
		case d.direct[on.Address]:
		case now&^was != 0:
			d.follow(on, param.Int(0))
		case was != 0 && now == 0 && !d.session.journal.mutedByHand(s, d.before):
			d.follow(on, param.Int(1))
		}
	}
}

func (d *draft) follow(p *param.Param, v param.Value) {
	for _, side := range append(d.copies(p), p) {
		d.store(side, v)
	}
}

// lastSwitched returns the newest write that worked a strip's switch, or would have
// if the strip had not been muted already, and its entry. Both may be nil.
func (j *journal) lastSwitched(address string) (*entry, *write) {
	var last *write
	found := j.newest(1, func(e *entry) bool {
		i := slices.IndexFunc(e.writes, func(w write) bool {
			return w.Address == address && (w.visible() && !w.failed() || w.byHand)
		})
		if i >= 0 {
			last = &e.writes[i]
		}
		return i >= 0
	})
	if found == nil {
		return nil, nil
	}
	return found[0], last
}

func (j *journal) mutedByPanic(address string) bool {
	e, _ := j.lastSwitched(address)
	return e != nil && e.Panic
}

// mutedAgainSince reports whether somebody has asked for a mute after an entry
// was begun, and found the strip muted.
func (j *journal) mutedAgainSince(address, id string) bool {
	e, w := j.lastSwitched(address)
	if e == nil || !w.byHand || w.visible() || e.ID == id {
		return false
	}
	return j.newest(1, func(other *entry) bool { return other == e || other.ID == id })[0] == e
}

// mutedByHand reports whether a strip that a group holds would be muted without it.
func (j *journal) mutedByHand(s Strip, b *Board) bool {
	e, w := j.lastSwitched(s.OnAddress())
	switch {
	case e == nil: // a group that was seen to engage, and not to switch the strip, found it muted
		engages := func(w write) bool {
			return w.visible() && isGroupSwitch(w.Address) && w.To.Number() > 0 && slices.Contains(b.Mutes(s), w.Address)
		}
		return j.newest(1, func(e *entry) bool { return slices.ContainsFunc(e.writes, engages) }) != nil
	case e.Panic:
		return !j.isUndone(e.ID)
	}
	grouped := slices.ContainsFunc(e.writes, func(w write) bool { return w.visible() && regroups(w.Address) })
	return w.byHand || w.To.Number() == 0 && !grouped
}

// keepLaterMutes takes out of an undo's targets the strips that a group or a panic
// muted, and that have since been muted for another reason too.
func (d *draft) keepLaterMutes(targets map[string]Reading) {
	for _, e := range d.undoes {
		for _, w := range e.writes {
			s := placeOf(w.Address).strip
			if w.Address != s.OnAddress() || w.byHand || w.From.Number() == 0 {
				continue
			}
			heldSince := e.Panic && d.holders(s) != 0 && d.holders(s)&d.switching() != 0
			if heldSince || d.session.journal.mutedAgainSince(w.Address, e.ID) {
				targets[w.Address] = Reading{w.To.Param, param.Int(0)}
			}
		}
	}
}

// keepSwitches returns the writes that keep soft mute groups from switching a
// strip against the plan. A strip that stays muted leaves the group while that
// is released, so that it is not open even for a moment.
func (d *draft) keepSwitches() []*write {
	var writes []*write
	add := func(p *param.Param, expect, to param.Value, s stage) *write {
		w := &write{Change: Change{Address: p.Address, Label: d.label(p), From: d.reading(p), To: Reading{p, to}}, stage: s, expect: expect}
		for _, side := range append(d.copies(p), p) {
			w.nodes = append(w.nodes, side.Node)
		}
		writes = append(writes, w)
		return w
	}
	for _, s := range Strips(groupable...) {
		taken, regrouped := d.taken[s]
		if !regrouped {
			continue
		}
		on, mask := s.onParam(), param.Lookup(s.Address()+"/grp/mute")
		released := d.before.holders(s) & muteGroups
		stillHeld := d.holders(s)&muteGroups != 0
		switch {
		case taken&muteGroups == 0 && (released == 0 || stillHeld), d.switching()&muteGroups == 0:
		case stillHeld && d.value(on).Raw() > 0 && d.before.value(on).Raw() > 0:
			add(on, param.Int(0), param.Int(1), stageUnmute).hidden = true
		case !stillHeld && d.value(on).Raw() == 0:
			if member := d.value(mask); member == d.before.value(mask) {
				outside := param.Int(int(member.Raw()) &^ int(released))
				add(mask, member, outside, stageUnlink).hidden = true
				add(mask, outside, member, stageTighten)
			}
			add(on, param.Int(1), param.Int(0), stageTighten).hidden = true
		}
	}
	return writes
}

// handMutes returns, for the journal alone, the strips that are muted by hand
// although their switches do not change.
func (d *draft) handMutes() []*write {
	var writes []*write
	for _, s := range Strips(groupable...) {
		if r := d.unwatched().reading(s.onParam()); d.byHand[s.OnAddress()] && r.Value == d.before.peek(r.Param) {
			writes = append(writes, &write{Change: Change{Address: r.Param.Address, From: r, To: r}, stage: stageNever, byHand: true})
		}
	}
	return writes
}
