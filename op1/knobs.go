package op1

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/backline/backline/internal/cc"
	"github.com/backline/backline/internal/text"
)

// knobSettle is left between turning knobs and playing a note.
const knobSettle = 100 * time.Millisecond

// settles has the controllers that the unit needs time to act on.
var settles = map[int]time.Duration{cc.Mode: modeSettle, cc.Randomize: randomizeSettle, cc.Tempo: tempoSettle, cc.TapeStart: rewindSettle}

// turn returns the messages that set a program's knobs in time for beat 0, and
// how long before it they begin.
func (p Program) turn(ps *problems) (messages []message, lead time.Duration) {
	for _, name := range slices.Sorted(maps.Keys(p.Knobs)) {
		c, err := cc.Parse(name)
		switch value := p.Knobs[name]; {
		case err != nil:
			ps.add(text.Clip(name, 40), "%v", err)
		case c.Group == cc.Mixer:
			ps.add(name, "needs a tape track; set the mixer instead")
		case c.Number == cc.SlotSelect:
			ps.add(name, "needs a slot; select a sound instead")
		case slices.ContainsFunc(messages, func(m message) bool { return m.number == c.Number }):
			ps.add(name, "is given twice")
		default:
			m := checked(ps, c.Number, value)
			m.named = true
			messages = append(messages, m)
		}
	}
	slices.SortFunc(messages, func(a, b message) int { return cmp.Compare(turnOrder(a.number), turnOrder(b.number)) })
	if len(messages) > 0 && p.hasNotes() {
		lead = knobSettle
	}
	for i, m := range slices.Backward(messages) {
		lead += settles[m.number]
		messages[i].at = -lead
	}
	return messages, lead
}

// turnOrder puts a change of mode first, so that knobs act in the new one, and
// then a randomize, which would undo them.
func turnOrder(number int) int {
	switch number {
	case cc.Mode:
		return -2
	case cc.Randomize:
		return -1
	}
	return number
}

// Randomizes lists the slots whose sounds a program would randomize, so that
// their owner can be asked first. The zero Slot stands for one that is not known.
func (d *Device) Randomizes(p Program) (slots []Slot) {
	if !checkForm(new(problems), p) {
		return nil
	}
	beliefs, now := d.Beliefs(), time.Now()
	for _, m := range p.messages() {
		m.channel = cmp.Or(m.channel, d.opts.Channel)
		beliefs.follow(m, p.Armed, now)
		if m.triggers(cc.Randomize) && !slices.Contains(slots, beliefs.Slot()) {
			slots = append(slots, beliefs.Slot())
		}
	}
	return slots
}
