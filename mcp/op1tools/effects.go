package op1tools

import (
	"context"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/op1/studio"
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
	profile, err := sound.LoadProfile(t.studio.Store(), in.slot())
	if err != nil || profile.Preset == nil {
		return slotEffectsResult{Source: "unknown, since no preset of this slot is in a backup; see op1_backup_disk"}, err
	}
	fx := profile.Preset.Effect
	out := slotEffectsResult{Type: &fx.Type, Active: &fx.Active, Source: profile.Source(), Knobs: map[string]int{}, Positions: map[string]int{}}
	if m, err := preset.FindEffect(fx.Type); err == nil {
		out.Character = m.About
		for i, name := range m.Encoders() {
			out.Knobs[name] = fx.Params[i]
			if !m.LimitsUnknown {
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

func (t *tools) setEffect(ctx context.Context, in effectArgs) (mcp.Work[effectResult], error) {
	job := studio.Effect{Type: in.Type, Knobs: in.Knobs, Sweep: in.Sweep}
	if in.Slot != 0 {
		job.Slot = op1.Slot{Kind: in.Kind, Number: in.Slot}
	}
	return work(ctx, t, "op1_set_effect", job, func(done *studio.Result) effectResult {
		out := effectResult{
			Effect: done.Effect.Effect.ID, Slot: done.Slot, Set: done.Effect.Named(), Rate: dsp.Round(done.Effect.Rate(), 2),
			Sweep: done.Sweep, Observed: done.Sweep != nil, Note: "a live edit: the slot keeps it, and MIDI cannot bring the stored values back",
		}
		for _, mayBeOff := range done.Warnings {
			out.Warnings = append(out.Warnings, mayBeOff+" (op1_human_steps toggle_effect)")
		}
		return out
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

func (t *tools) setMasterEffect(ctx context.Context, in masterEffectArgs) (masterEffectResult, error) {
	return act(ctx, t, "op1_set_master_effect", studio.Effect{Master: true, Type: in.Type, Knobs: in.Knobs}, func(done *studio.Result) masterEffectResult {
		turn := done.Effect
		return masterEffectResult{turn.Effect.ID, turn.Named(), dsp.Round(turn.Rate(), 2), sentUnseen("the master effect's knobs")}
	})
}
