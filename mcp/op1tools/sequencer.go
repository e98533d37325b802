package op1tools

import (
	"context"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1/sequencer"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/score"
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

func (t *tools) programEndless(ctx context.Context, in endlessArgs) (mcp.Work[endlessResult], error) {
	const shortestGapMS = 50
	job := studio.Endless{KitSlot: in.KitSlot, Gap: arg.Duration(max(in.GapMS, shortestGapMS) / 1000), HoldBeats: in.HoldBeats, Tempo: in.Tempo}
	for _, step := range in.Steps {
		job.Steps = append(job.Steps, string(step))
	}
	return work(ctx, t, "op1_endless_program", job, viewEndless)
}

func viewEndless(done *studio.Result) endlessResult {
	out, heard := endlessResult{Take: viewTake(done)}, done.Sequence
	if heard == nil {
		return out
	}
	out.Entered, out.Notes, out.Running = len(heard.Steps), heard.Steps, heard.Running
	if heard.Held > 0 {
		out.Hits, out.Seconds, out.StepMS = &heard.Hits, arg.Seconds(heard.Held), heard.Step.Milliseconds()
	}
	switch {
	case heard.Running == nil:
		out.Note = "the taps were sent, but nothing shows that the sequencer took them. Calling again would add them twice; hold a key with op1_hold_chord to hear"
	case *heard.Running:
		out.Note = "a sequence ran; its onsets do not show which steps it holds. It takes every note until the person switches it off (hand step disable_sequencer)"
	default:
		out.Entered, out.Note = 0, "the held note sounded only once, so endless is not enabled in this mode and took no steps"
	}
	return out
}
