package xr18

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/backline/backline/xr18/param"
)

// The switches that say what a stereo link copies.
const (
	linkPreamp = "/config/linkcfg/preamp"
	linkEQ     = "/config/linkcfg/eq"
	linkDyn    = "/config/linkcfg/dyn"
	linkMix    = "/config/linkcfg/fdrmute"
)

// pair returns the odd and the even strip that a link would join.
func (s Strip) pair() (odd, even Strip, ok bool) {
	odd = Strip{s.Kind, s.Number - (s.Number+1)%2}
	return odd, Strip{s.Kind, odd.Number + 1}, s.Kind == Channel || s.Kind == Bus
}

// LinkAddress returns the address of the switch that links a channel or a bus
// with its neighbour, and "" for any other strip.
func (s Strip) LinkAddress() string {
	odd, even, ok := s.pair()
	if !ok {
		return ""
	}
	kind := "ch"
	if s.Kind == Bus {
		kind = "bus"
	}
	return fmt.Sprintf("/config/%slink/%d-%d", kind, odd.Number, even.Number)
}

// linkedBy returns the odd strip of the pair that p links.
func linkedBy(p *param.Param) (Strip, bool) {
	kind, ok := map[string]Kind{"/config/chlink": Channel, "/config/buslink": Bus}[path.Dir(p.Address)]
	if !ok {
		return Strip{}, false
	}
	return Strip{kind, 2*slices.Index(p.Node.Params, p) + 1}, true
}

// Partner returns the strip that s is linked with in stereo.
func (b *Board) Partner(s Strip) (Strip, bool) {
	odd, even, ok := s.pair()
	switch {
	case !ok || !b.On(s.LinkAddress()):
		return Strip{}, false
	case s == odd:
		return even, true
	}
	return odd, true
}

// linkSwitch returns the switch under which a link copies the parameter, or ""
// if each side keeps its own.
func linkSwitch(address string) string {
	at := placeOf(address)
	block, _, _ := strings.Cut(at.leaf, "/")
	switch {
	case strings.HasPrefix(address, "/headamp/"), block == "preamp":
		return linkPreamp
	case at.strip == Strip{}, path.Base(address) == "pan", path.Base(address) == "keysrc":
		return ""
	case block == "eq", block == "geq":
		return linkEQ
	case block == "gate", block == "dyn", at.leaf == "insert/on":
		return linkDyn
	case at.isSend(), block == "mix", block == "grp", block == "automix", at.leaf == "config/color":
		return linkMix
	}
	return ""
}

// twins returns the parameters that links tie to p, whatever the link switches
// say: one, or three for a send from a linked pair to a linked pair.
func (b *Board) twins(p *param.Param) []*param.Param {
	if linkSwitch(p.Address) == "" {
		return nil
	}
	at := placeOf(p.Address)
	if at.strip == (Strip{}) {
		return b.socketTwins(p)
	}
	var twins []*param.Param
	for _, s := range b.withPartner(at.strip) {
		if !at.isSend() {
			twins = append(twins, param.Lookup(s.Address()+"/"+at.leaf))
			continue
		}
		for _, dest := range b.withPartner(at.dest) {
			twins = append(twins, param.Lookup(s.SendAddress(dest)+"/"+at.leaf))
		}
	}
	return twins[1:]
}

// withPartner returns s, and then its partner if it has one.
func (b *Board) withPartner(s Strip) []Strip {
	if partner, ok := b.Partner(s); ok {
		return []Strip{s, partner}
	}
	return []Strip{s}
}

// socketTwins finds the same control on the socket of a linked channel's partner.
func (b *Board) socketTwins(p *param.Param) []*param.Param {
	var twins []*param.Param
	for _, s := range Strips(Channel) {
		if partner, ok := b.Partner(s); ok && b.headampOf(s) == p.Node.Address {
			twin := param.Lookup(b.headampOf(partner) + "/" + path.Base(p.Address))
			if twin != nil && twin != p && twin.Steps == p.Steps {
				twins = append(twins, twin)
			}
		}
	}
	return twins
}

// headampOf returns the node of the channel's socket, also while it takes USB.
func (b *Board) headampOf(s Strip) string {
	return path.Dir(b.socketOf(s).Gain)
}

// copies returns the parameters that the mixer itself changes along with p.
func (b *Board) copies(p *param.Param) []*param.Param {
	twins := b.twins(p)
	if len(twins) == 0 || !b.On(linkSwitch(p.Address)) {
		return nil
	}
	return twins
}

// pairParams returns what linking an odd strip to its neighbour may touch: both
// strips, with the channels' sockets or the sends that feed the buses.
func (b *Board) pairParams(odd Strip) []*param.Param {
	_, even, _ := odd.pair()
	var touched []*param.Param
	sockets := []string{b.headampOf(odd), b.headampOf(even)}
	for _, node := range param.Nodes() {
		at := placeOf(node.Params[0].Address)
		if at.strip == odd || at.strip == even || at.dest == odd || at.dest == even ||
			odd.Kind == Channel && slices.Contains(sockets, node.Address) {
			touched = append(touched, node.Params...)
		}
	}
	return touched
}

// isPanOf reports whether p is one of the pans that linking sets hard left or right.
func isPanOf(s Strip, p *param.Param) bool {
	return path.Base(p.Address) == "pan" && placeOf(p.Address).strip == s
}
