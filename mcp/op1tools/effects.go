package op1tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/op1/sound"
)

func (t *tools) effectTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("op1_list_effects", "The ten effects, with their knobs.", listEffects),
		mcp.Reads("op1_slot_effects", "Which effect a slot has, whether it is on, and its stored knobs, from the latest backup.", t.slotEffects),
		mcp.Long("op1_set_effect", "Set the active sound's effect knobs by name, or measure what one knob does. The fazer also takes rate_hz.", t.setEffect).Destructive().Guarded(),
		mcp.Acts("op1_set_master_effect", "Set the master effect's knobs by name. Its type is chosen by hand: give fx_type, or note it with op1_set_device_state.", t.setMasterEffect).Idempotent(),
	}
}

type effectsResult struct {
	Effects map[string]moduleView `json:"effects"`
	Note    string                `json:"note"`
}

func listEffects(context.Context, struct{}) (effectsResult, error) {
	return effectsResult{viewModules(preset.Effects()), "MIDI turns the knobs only. The type, and whether it is on, come from the preset or from a hand"}, nil
}

type slotEffectsResult struct {
	Type      *string        `json:"fx_type"`
	Active    *bool          `json:"active"`
	Knobs     map[string]int `json:"knobs"`
	Positions map[string]int `json:"knobs_0_to_127,omitempty"`
	Character string         `json:"character,omitempty"`
	Source    string         `json:"source"`
}

func (t *tools) slotEffects(_ context.Context, in slotArgs) (slotEffectsResult, error) {
	profile, err := sound.LoadProfile(t.store(), in.slot())
	if err != nil || profile.Preset == nil {
		return slotEffectsResult{Source: "unknown, since no preset of this slot is in a backup; see op1_backup_disk"}, err
	}
	fx := profile.Preset.Effect
	out := slotEffectsResult{Type: &fx.Type, Active: &fx.Active, Source: profile.Source(), Knobs: map[string]int{}, Positions: map[string]int{}}
	if m, err := preset.FindEffect(fx.Type); err == nil {
		out.Character = m.About
		for i, name := range m.Encoders() {
			if out.Knobs[name] = fx.Params[i]; !m.LimitsUnknown {
				out.Positions[name] = m.Knobs[i].Controller(fx.Params[i])
			}
		}
	}
	return out, nil
}

type (
	effectArgs struct {
		Knobs map[string]float64 `json:"knobs" doc:"a knob's name, or 1-4, to a value from 0 to 127"`
		Type  string             `json:"fx_type" doc:"by default from the slot's backup"`
		Kind  op1.Kind           `json:"kind" default:"synth" enum:"synth,drum"`
		Slot  int                `json:"slot" range:"1,8" doc:"selected first"`
		Sweep string             `json:"sweep" doc:"a knob to play at five values, measure and put back (asks first if its place is unknown); also engine1-4, attack, lfo1-4..."`
	}
	effectResult struct {
		Effect   string             `json:"effect"`
		Slot     op1.Slot           `json:"slot,omitzero"`
		Set      map[string]int     `json:"set"`
		Rate     float64            `json:"rate_hz,omitempty"`
		Sweep    *sound.SweepResult `json:"sweep,omitempty"`
		Observed bool               `json:"observed"`
		Note     string             `json:"note"`
		Warnings []string           `json:"warnings,omitempty"`
	}
)

const effectIsOff = "; an effect that is off ignores its knobs, and only a hand switches it on (op1_human_steps toggle_effect)"

func (t *tools) setEffect(ctx context.Context, in effectArgs) (work mcp.Work[effectResult], err error) {
	dev, err := t.unit.Peek()
	if err != nil {
		return work, err
	}
	out := effectResult{Slot: dev.Beliefs().Slot(), Note: "a live edit: the slot keeps it, and MIDI cannot bring the stored values back"}
	var choose op1.Slot
	if named := (op1.Slot{Kind: in.Kind, Number: in.Slot}); in.Slot != 0 && named != out.Slot {
		choose, out.Slot = named, named
	}
	var profile sound.Profile
	if out.Slot != (op1.Slot{}) {
		if profile, err = sound.LoadProfile(t.store(), out.Slot); err != nil {
			return work, err
		}
	}
	if p := profile.Preset; p != nil && in.Type == "" {
		if in.Type = p.Effect.Type; !p.Effect.Active {
			out.Warnings = []string{"the slot's backup has the effect switched off" + effectIsOff}
		}
	}
	turn, err := sound.TurnEffect(in.Type, in.Knobs)
	if err != nil {
		return work, err
	}
	out.Effect, out.Set, out.Rate = turn.Effect.ID, turn.Named(), dsp.Round(turn.Rate(), 2)
	if in.Sweep != "" {
		if p := profile.Preset; p != nil && p.Effect.Type != turn.Effect.ID {
			profile.Preset = nil // the sound has changed since its backup
		}
		return t.sweepWork(ctx, in.Sweep, turn, sound.Sweep{Probe: sound.Probe{Slot: choose, Knobs: turn.Controls()}, Preset: profile.Preset}, out)
	}
	if len(in.Knobs) == 0 {
		return work, errors.New("give knobs to set, or a knob to sweep")
	}
	work.Run = func(ctx context.Context) (effectResult, error) {
		return out, t.use(ctx, "op1_set_effect", func(ctx context.Context, dev *op1.Device) error {
			_, err := dev.Run(ctx, op1.Program{Slot: choose, Knobs: turn.Controls()})
			return err
		})
	}
	return work, nil
}

func (t *tools) sweepWork(ctx context.Context, knob string, turn *sound.EffectTurn, sweep sound.Sweep, out effectResult) (work mcp.Work[effectResult], err error) {
	if sweep.Control, err = turn.Control(knob); err != nil {
		return work, err
	}
	estimate := func(dev *op1.Device) (time.Duration, error) {
		expected, err := sweep.Estimate(dev)
		if errors.Is(err, sound.ErrKnobUnknown) {
			sweep.OneWay = true
			err = mcp.Confirm(ctx, mcp.Question{
				Changes: []string{fmt.Sprintf("sweep %s of %s, and leave it in the middle", knob, cmp.Or(out.Slot.String(), "the active slot"))},
				Reasons: []string{strings.TrimPrefix(err.Error(), "sound: ")},
			})
		}
		return expected, err
	}
	return probeWork(t, estimate, func(ctx context.Context) (effectResult, error) {
		err := t.use(ctx, "op1_set_effect", func(ctx context.Context, dev *op1.Device) (err error) {
			out.Sweep, err = sweep.Run(ctx, dev)
			return err
		})
		if out.Observed = err == nil; out.Observed && len(out.Sweep.Changes) == 0 {
			out.Warnings = []string{fmt.Sprintf("%s changed nothing audible%s", knob, effectIsOff)}
		}
		return out, err
	})
}

type (
	masterEffectArgs struct {
		Knobs map[string]float64 `json:"knobs" required:"true" doc:"a knob's name, or 1-4, to a value from 0 to 127"`
		Type  string             `json:"fx_type"`
	}
	masterEffectResult struct {
		Effect string         `json:"master_effect"`
		Set    map[string]int `json:"set"`
		Rate   float64        `json:"rate_hz,omitempty"`
		sent
	}
)

func (t *tools) setMasterEffect(ctx context.Context, in masterEffectArgs) (out masterEffectResult, err error) {
	err = t.use(ctx, "op1_set_master_effect", func(ctx context.Context, dev *op1.Device) error {
		turn, err := sound.TurnEffect(cmp.Or(in.Type, dev.Beliefs().MasterFX.Value), in.Knobs)
		if err != nil {
			return err
		}
		out = masterEffectResult{turn.Effect.ID, turn.Named(), dsp.Round(turn.Rate(), 2), sentUnseen("the master effect's knobs")}
		v := turn.Values
		return dev.SetMaster(ctx, op1.Master{FX1: v[0], FX2: v[1], FX3: v[2], FX4: v[3]})
	})
	return out, err
}
