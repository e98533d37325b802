package op1tools

import (
	"cmp"
	"context"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/sequencer"
	"github.com/backline/backline/score"
	"github.com/backline/backline/session"
)

func (t *tools) sequencerTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("op1_list_sequencers", "List the seven sequencers, their encoders, and what MIDI notes do to each.", listSequencers),
		mcp.Long("op1_endless_program", "Add steps to the endless sequencer, one note each and no rests. The person enables it first (hand step enable_endless).", t.programEndless),
	}
}

type sequencerList struct {
	Sequencers []sequencer.Sequencer `json:"sequencers"`
}

func listSequencers(context.Context, struct{}) (sequencerList, error) {
	return sequencerList{sequencer.List()}, nil
}

// An endlessStep is a number or a name.
type endlessStep string

func (endlessStep) JSONSchema() string { return `{"anyOf":[{"type":"integer"},{"type":"string"}]}` }

type (
	endlessArgs struct {
		Steps     []endlessStep `json:"steps" required:"true" doc:"MIDI numbers, the screen's key names (F2 is 53), or sounds such as kick"`
		KitSlot   int           `json:"kit_slot" range:"1,8" doc:"select this drum slot first"`
		GapMS     float64       `json:"gap_ms" default:"250" range:"0,10000"`
		HoldBeats float64       `json:"hold_beats" default:"0" range:"0," doc:"then run the sequence this long, and listen"`
		Tempo     float64       `json:"tempo" range:"20,300" doc:"only times the hold"`
	}
	endlessResult struct {
		Entered int           `json:"entered_steps"`
		Notes   []score.Pitch `json:"notes"`
		Running *bool         `json:"running"`
		Hits    *int          `json:"playback_hits,omitempty"`
		Seconds float64       `json:"playback_seconds,omitempty"`
		StepMS  int64         `json:"step_ms,omitempty"`
		Note    string        `json:"note"`
		arg.Take
	}
)

func (t *tools) programEndless(_ context.Context, in endlessArgs) (work mcp.Work[endlessResult], err error) {
	dev, err := t.unit.Peek()
	if err != nil {
		return work, err
	}
	entry, err := t.endlessEntry(dev.Beliefs(), in)
	if err != nil {
		return work, err
	}
	expected, err := entry.Estimate(dev)
	return mcp.Work[endlessResult]{Name: "endless", Expected: expected, Run: func(ctx context.Context) (endlessResult, error) {
		return t.enterEndless(session.WithLength(ctx, expected), entry)
	}}, err
}

func (t *tools) endlessEntry(believed op1.Beliefs, in endlessArgs) (entry sequencer.Endless, err error) {
	const shortestGapMS, usualTempo = 50, 120
	entry.Gap = arg.Duration(max(in.GapMS, shortestGapMS) / 1000)
	entry.Hold = arg.Duration(in.HoldBeats * 60 / cmp.Or(in.Tempo, believed.Tempo.Value, usualTempo))
	if in.KitSlot != 0 {
		entry.Slot = op1.Slot{Kind: op1.Drum, Number: in.KitSlot}
	}
	kit, err := arg.Kit(t.home, cmp.Or(in.KitSlot, believed.DrumSlot.Value))
	if err != nil {
		return entry, err
	}
	names := make([]string, len(in.Steps))
	for i, step := range in.Steps {
		names[i] = string(step)
	}
	entry.Steps, err = sequencer.ParseSteps(names, kit)
	return entry, err
}

func (t *tools) enterEndless(ctx context.Context, entry sequencer.Endless) (endlessResult, error) {
	var heard *sequencer.Playback
	played, err := t.perform(ctx, "op1_endless_program", session.Draft{Name: "endless"}, func(ctx context.Context, dev *op1.Device) (_ *op1.Recording, err error) {
		if heard, err = entry.Enter(ctx, dev); heard == nil {
			return nil, err
		}
		return heard.Recording, err
	})
	if err != nil {
		return endlessResult{}, err
	}
	out := endlessResult{Entered: len(entry.Steps), Notes: entry.Steps, Running: heard.Running, Take: played.Take}
	if entry.Hold > 0 {
		out.Hits, out.Seconds, out.StepMS = &heard.Hits, arg.Seconds(entry.Hold), heard.Step.Milliseconds()
	}
	switch {
	case heard.Running == nil:
		out.Note = "the taps were sent, but nothing shows that the sequencer took them. Calling again would add them twice; hold a key with op1_hold_chord to hear"
	case *heard.Running:
		out.Note = "a sequence ran; its onsets do not show which steps it holds. It takes every note until the person switches it off (hand step disable_sequencer)"
	default:
		out.Entered, out.Note = 0, "the held note sounded only once, so endless is not enabled in this mode and took no steps"
		return out, needStep("enable_endless", out.Note, out)
	}
	return out, nil
}

// needStep asks for one hand step, beside the fields of a result.
func needStep[Result any](id, reason string, result Result) error {
	step, err := op1.FindStep(id)
	if err != nil {
		return err
	}
	return mcp.Refuse(mcp.NeedHands(reason, []op1.Step{step}), result)
}
