package advise

import (
	"fmt"
	"math"
	"slices"

	"github.com/backline/backline/xr18"
)

// Hold makes the edits, and makes up for any gain or USB trim that they change,
// so that nobody hears a difference: faders and the sends before them move the
// other way, and the thresholds of the gates and compressors that are on move
// with the signal. It covers every strip on a shared socket, and gates keyed from
// one. A control that the edits set themselves is left as they set it.
//
// If a control would have to leave its range, the plan is an error that says
// which. An output that is routed straight from a channel cannot be held.
func Hold(changes ...xr18.Edit) xr18.Edit {
	return xr18.Held(xr18.Derive(func(b *xr18.Board) ([]xr18.Edit, error) {
		before := b.Clone()
		return append(slices.Clone(changes), xr18.Derive(func(after *xr18.Board) ([]xr18.Edit, error) {
			settings, err := makeUp(before, after)
			return edits(settings), err
		})), nil
	}))
}

func makeUp(before, after *xr18.Board) ([]setting, error) {
	rise := func(s xr18.Strip) float64 {
		gain := after.Input(s).Gain
		if gain == "" || gain != before.Input(s).Gain {
			return 0
		}
		return after.Number(gain) - before.Number(gain)
	}
	var settings []setting
	for _, s := range xr18.Strips(xr18.Channel, xr18.AuxIn, xr18.FXReturn) {
		db := rise(s)
		if !(math.Abs(db) > 0.01) {
			continue
		}
		if partner, linked := after.Partner(s); linked && after.On("/config/linkcfg/fdrmute") && math.Abs(rise(partner)-db) > 0.3 {
			return nil, fmt.Errorf("advise: the mix cannot be held: %s and %s share a fader, but their gains move differently", after.Label(s), after.Label(partner))
		}
		for _, f := range followers(after, s) {
			now := after.Get(f.address)
			if now.Value != before.Get(f.address).Value {
				continue
			}
			low, high := f.room(after)
			if db < low-0.05 || db > high+0.05 {
				return nil, fmt.Errorf("advise: the mix cannot be held: %s is at %s, which leaves room for a gain change of %+.1f dB on %s, not %+.1f; change the gain by less, or do not hold",
					f.address, now, min(max(db, low), high), after.Label(s), db)
			}
			settings = append(settings, setting{f.address, decibels(min(max(now.Number()+f.sign*db, f.lowest(after)), now.Param.Max))})
		}
	}
	return settings, nil
}

// A follower is a control that moves when a strip's gain does: by the same
// amount if sign is 1, and by the opposite if it is -1.
type follower struct {
	address string
	sign    float64
}

// lowest is the lowest value that is not closed.
func (f follower) lowest(b *xr18.Board) float64 {
	p := b.Get(f.address).Param
	if math.IsInf(p.Min, -1) {
		return p.Number(p.At(1))
	}
	return p.Min
}

// room returns the gain changes that the control can follow. A level that would
// fall below its lowest step is too quiet to matter.
func (f follower) room(b *xr18.Board) (low, high float64) {
	now := b.Get(f.address)
	if f.sign < 0 {
		return now.Number() - now.Param.Max, math.Inf(1)
	}
	return now.Param.Min - now.Number(), now.Param.Max - now.Number()
}

func followers(b *xr18.Board, s xr18.Strip) []follower {
	levels := []string{s.FaderAddress()}
	for _, dest := range xr18.Strips(xr18.Bus, xr18.FXSend) {
		if send := s.SendAddress(dest); b.Text(send+"/tap") != "POST" && b.Text(send+"/tap") != "GRP" {
			levels = append(levels, send+"/level")
		}
	}
	var all []follower
	for _, address := range levels {
		if !math.IsInf(b.Number(address), -1) {
			all = append(all, follower{address, -1})
		}
	}
	if s.Kind != xr18.Channel {
		return all
	}
	for _, other := range xr18.Strips(xr18.Channel, xr18.Bus) {
		for _, block := range []string{other.Address() + "/gate", other.Address() + "/dyn"} {
			if key := b.Text(block + "/keysrc"); b.On(block+"/on") && (key == "SELF" && other == s || key == fmt.Sprintf("Ch%02d", s.Number)) {
				all = append(all, follower{block + "/thr", 1})
			}
		}
	}
	return all
}
