package op1tools

import (
	"context"

	"github.com/backline/backline/internal/cc"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/studio"
)

func (t *tools) controlTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Acts("op1_select_sound", "Select a synth or drum slot. The slot keeps its earlier knob edits.", t.selectSound).Idempotent(),
		mcp.Acts("op1_set_parameters", "Set knobs of the active sound: engine1-4, attack, decay, sustain, release, fx1-4, lfo1-4, or any name in get_guide midi. The old values cannot be read or restored.", t.setParameters).Destructive().Guarded(),
		mcp.Acts("op1_randomize_sound", "Randomize the active sound. This cannot be taken back over MIDI; with no backup of the slot, it needs confirmation.", t.randomize).Destructive().Guarded(),
		mcp.Reads("op1_revert_sound", "How to undo live edits. MIDI cannot (CC 63 does nothing), so this sends nothing and gives the hand step.", revertSound),
		mcp.Acts("op1_set_tempo", "Set the song tempo. MIDI reaches whole numbers from 52 to 166 and even ones from 40 to 180; the nearest is used.", t.setTempo).Idempotent(),
	}
}

// sent is the result of a control. The unit acknowledges nothing, and a result
// must not look as if it had.
type sent struct {
	Sent     string `json:"sent"`
	Observed bool   `json:"observed"`
	Note     string `json:"note"`
}

func sentUnseen(what string) sent {
	return sent{Sent: what, Note: "the OP-1 confirms nothing; only playing and listening shows the effect"}
}

type (
	slotArgs struct {
		Kind op1.Kind `json:"kind" required:"true" enum:"synth,drum"`
		Slot int      `json:"slot" required:"true" range:"1,8"`
	}
	selectResult struct {
		slotArgs
		sent
	}
)

func (a slotArgs) slot() op1.Slot { return op1.Slot{Kind: a.Kind, Number: a.Slot} }

func (t *tools) selectSound(ctx context.Context, in slotArgs) (selectResult, error) {
	return selectResult{in, sentUnseen("select " + in.slot().String())},
		t.use(ctx, "op1_select_sound", func(ctx context.Context, dev *op1.Device) error { return dev.Select(ctx, in.slot()) })
}

type (
	parametersArgs struct {
		Values map[controlName]int `json:"values" required:"true" range:"0,127" doc:"control name to value"`
	}
	parametersResult struct {
		parametersArgs
		Slot     op1.Slot `json:"slot,omitzero"`
		Warnings []string `json:"warnings,omitempty"`
		sent
	}
)

// A controlName is checked as it is decoded, so that a wrong name is reported
// together with a wrong value.
type controlName string

func (n *controlName) UnmarshalText(name []byte) error {
	*n = controlName(name)
	_, err := cc.Parse(string(name))
	return err
}

func (t *tools) setParameters(ctx context.Context, in parametersArgs) (parametersResult, error) {
	values := map[string]int{}
	for name, value := range in.Values {
		values[string(name)] = value
	}
	return act(ctx, t, "op1_set_parameters", studio.Knobs{Values: values}, func(done *studio.Result) parametersResult {
		return parametersResult{in, done.Slot, randomized(done.Edits), sentUnseen("the values")}
	})
}

type randomizeResult struct {
	sent
	Slot op1.Slot `json:"slot,omitzero"`
	undoView
}

func (t *tools) randomize(ctx context.Context, _ struct{}) (randomizeResult, error) {
	return act(ctx, t, "op1_randomize_sound", studio.Randomize(op1.Slot{}), func(done *studio.Result) randomizeResult {
		return randomizeResult{sentUnseen("randomize"), done.Slot, viewUndo(done.Edits[0])}
	})
}

type revertResult struct {
	Reverted   bool       `json:"reverted"`
	Reason     string     `json:"reason"`
	NeedsHands []op1.Step `json:"needs_hands"`
}

func revertSound(context.Context, struct{}) (revertResult, error) {
	step, err := op1.FindStep("revert_preset")
	return revertResult{
		Reason:     "CC 63, the documented reset, does nothing on a real unit, and selecting the slot again keeps the edits. A person can revert a library sound; for an installed one, use op1_restore_slot.",
		NeedsHands: []op1.Step{step},
	}, err
}

type (
	tempoArgs struct {
		BPM float64 `json:"bpm" required:"true" range:"20,300"`
	}
	tempoResult struct {
		BPM       float64 `json:"bpm"`
		Requested float64 `json:"requested_bpm"`
		Warning   string  `json:"warning,omitempty"`
		sent
	}
)

func (t *tools) setTempo(ctx context.Context, in tempoArgs) (tempoResult, error) {
	out := tempoResult{Requested: in.BPM, Warning: op1.TempoWarning(in.BPM), sent: sentUnseen("the tempo")}
	err := t.use(ctx, "op1_set_tempo", func(ctx context.Context, dev *op1.Device) (err error) {
		out.BPM, err = dev.SetTempo(ctx, in.BPM)
		return err
	})
	return out, err
}
