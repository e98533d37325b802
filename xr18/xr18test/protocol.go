package xr18test

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/xr18/internal/wire"
	"github.com/backline/backline/xr18/param"
)

const (
	subscriptionLasts = 10 * time.Second
	maxSubscribers    = 8
	maxNodeText       = 512 // of one answer to /node
	ownAddress        = "127.0.0.1"
)

// subscription is a client's request to hear of changes.
type subscription struct {
	peer
	until time.Time
	echo  bool // of its own changes too
}

func (m *Mixer) logged(message wire.Message, from peer) Message {
	entry := Message{At: time.Since(m.start), From: from.address, Address: message.Address, Values: message.Values}
	if strings.HasPrefix(entry.Address, "/-prefs/") && (strings.HasSuffix(entry.Address, "/key") || len(entry.Values) > 1) && len(entry.Values) > 0 {
		entry.Values = []param.Value{param.String("")}
	}
	return entry
}

func (m *Mixer) handle(message wire.Message, from peer) {
	m.log = append(m.log, m.logged(message, from))
	if len(m.log) >= 2*keptMessages {
		m.log = slices.Clone(m.log[keptMessages:])
	}
	m.load()
	answer := func(fields ...string) {
		var values []param.Value
		for _, field := range fields {
			values = append(values, param.String(field))
		}
		m.send(from, wire.Encode(message.Address, values...))
	}
	switch message.Address {
	case "/xinfo":
		answer(ownAddress, m.name, m.model, firmware)
	case "/info":
		answer("V0.04", m.name, m.model, firmware)
	case "/status":
		answer("active", ownAddress, m.name)
	case "/-action/setclock":
		answer("")
	case "/xremote", "/xremotenfb":
		m.subscribe(from, message.Address == "/xremote")
	case "/node":
		if len(message.Values) == 1 {
			m.answerText(from, "/"+strings.TrimPrefix(message.Values[0].String(), "/"))
		}
	case "/meters", "/batchsubscribe", "/renew", "/unsubscribe":
		m.handleMeters(message, from)
	default:
		m.access(message, from)
	}
}

// access reads or writes a leaf or a node. Any other address meets silence.
func (m *Mixer) access(message wire.Message, from peer) {
	var leaves []*param.Param
	if node := param.LookupNode(message.Address); node != nil {
		leaves = node.Params
	} else if p := param.Lookup(message.Address); p != nil {
		leaves = []*param.Param{p}
	}
	for i, v := range message.Values[:min(len(message.Values), len(leaves))] {
		m.write(leaves[i], v, &from)
	}
	if len(message.Values) > 0 || len(leaves) == 0 || leaves[0].Scope == param.Action {
		return
	}
	_ = m.save() // so that what a client has seen outlives the process; Close reports a failure
	values := make([]param.Value, len(leaves))
	for i, p := range leaves {
		values[i] = m.state.values[p.Index]
	}
	m.send(from, wire.Encode(message.Address, values...))
}

func (m *Mixer) answerText(to peer, root string) {
	text := ""
	flush := func() {
		if text != "" {
			m.send(to, wire.Encode("node", param.String(text)))
		}
		text = ""
	}
	get := func(p *param.Param) (*param.Param, param.Value) {
		return m.state.values.meaning(p), m.state.values[p.Index]
	}
	for _, node := range param.Nodes() {
		if node.Address == root || strings.HasPrefix(node.Address, root+"/") {
			line := node.Line(param.Firmware, get) + "\n"
			if len(text)+len(line) > maxNodeText {
				flush()
			}
			text += line
		}
	}
	flush()
}

func (m *Mixer) subscribe(from peer, echo bool) {
	m.remotes = slices.DeleteFunc(m.remotes, func(s subscription) bool {
		return s.address == from.address || !time.Now().Before(s.until)
	})
	if len(m.remotes) < maxSubscribers {
		m.remotes = append(m.remotes, subscription{from, time.Now().Add(subscriptionLasts), echo})
	}
}

// write takes a value from a client, or from the test when from is nil.
func (m *Mixer) write(p *param.Param, v param.Value, from *peer) {
	p = m.state.values.meaning(p)
	v, ok := quantise(p, v)
	if !ok {
		return
	}
	if p.Trigger() {
		m.trigger(p.Address, int(v.Raw()))
		return
	}
	changed := m.store(p, v, from)
	for _, twin := range m.state.values.tied(p.Address, m.model) {
		if m.store(mustLookup(twin), v, from) {
			m.switchMembers(twin, from)
		}
	}
	if changed {
		m.switchMembers(p.Address, from)
	}
	if changed && v.Raw() > 0 {
		m.join(p.Address, from)
	}
}

// quantise returns what the mixer makes of a value. It truncates a float to a
// step, clamps what is out of range, and ignores the wrong type.
func quantise(p *param.Param, v param.Value) (param.Value, bool) {
	switch raw := v.Raw(); {
	case p.Law == param.Text && v.Tag() == 's':
		return param.String(v.String()[:min(len(v.String()), int(p.Max))]), true
	case p.Law == param.Text, p.Law == param.Effect:
		return v, false
	case p.Continuous() && v.Tag() == 'f' && !math.IsNaN(raw):
		step := math.Floor(min(max(raw, 0), 1) * (float64(p.Steps) - 0.5))
		return param.Float(float32(step) / float32(p.Steps-1)), true
	case !p.Continuous() && v.Tag() == 'i':
		return param.Int(int(min(max(raw, p.Min), p.Max))), true
	}
	return v, false
}

// store changes one value and tells the subscribers.
func (m *Mixer) store(p *param.Param, v param.Value, from *peer) (changed bool) {
	if m.state.values[p.Index] == v {
		return false
	}
	m.state.values[p.Index], m.state.dirty = v, true
	for _, s := range m.remotes {
		if time.Now().Before(s.until) && (s.echo || from == nil || from.address != s.address) {
			m.send(s.peer, wire.Encode(p.Address, v))
		}
	}
	if p.Slot() > 0 && strings.HasSuffix(p.Address, "/type") {
		for _, slot := range param.LookupNode(p.Node.Address + "/par").Params {
			m.store(slot, resting(m.state.values.meaning(slot)), from)
		}
	}
	return true
}
