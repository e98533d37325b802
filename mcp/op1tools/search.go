package op1tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/score"
)

func (t *tools) searchTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("op1_sound_search", "Turn a synth slot's engine and envelope knobs toward a description, listening to each roll, and leave the best. "+
			"The slot's sound is changed for good; with no backup of it, this needs confirmation.", t.soundSearch).Destructive().Guarded(),
	}
}

type (
	searchArgs struct {
		Slot       int          `json:"slot" required:"true" range:"1,8"`
		Want       string       `json:"want" required:"true" doc:"such as dark sustained bass"`
		Iterations int          `json:"iterations" default:"6" range:"1,40"`
		Note       *score.Pitch `json:"note"`
		Seconds    float64      `json:"seconds" default:"1.0" range:"0.05,30"`
		Keep       string       `json:"keep" default:"best" enum:"best,last"`
		Seed       *int         `json:"seed" range:"0," doc:"repeats a search"`
	}
	numberedRoll struct {
		Number int `json:"roll"`
		sound.Roll
	}
	searchResult struct {
		Slot      int            `json:"slot"`
		Want      string         `json:"want"`
		Implies   []string       `json:"request_implies"`
		Judge     string         `json:"judge"`
		Seed      int            `json:"seed"`
		Rolls     []numberedRoll `json:"rolls"`
		LeftOut   int            `json:"rolls_not_listed,omitempty"`
		BestRoll  *int           `json:"best_roll"`
		BestScore *float64       `json:"best_score"`
		BestKnobs map[string]int `json:"best_knobs,omitempty"`
		Replay    *sound.Roll    `json:"best_heard_again,omitempty"`
		LoadedNow string         `json:"loaded_now"`
		ToKeep    string         `json:"to_keep"`
		undoView
	}
)

func (t *tools) soundSearch(ctx context.Context, in searchArgs) (mcp.Work[searchResult], error) {
	job := studio.Search{Slot: op1.Slot{Kind: op1.Synth, Number: in.Slot}, Want: in.Want}
	job.SearchOptions = sound.SearchOptions{Rolls: in.Iterations, Note: in.Note, Hold: arg.Duration(in.Seconds), KeepLast: in.Keep == "last"}
	if in.Seed != nil {
		job.Seed, job.Repeat = uint64(*in.Seed), true
	}
	return work(ctx, t, "op1_sound_search", job, func(done *studio.Result) searchResult {
		out := searchResult{
			Slot: in.Slot, Want: in.Want, Implies: done.Search.Wants, Judge: ruleJudge, Seed: int(done.Search.Seed), undoView: viewUndo(done.Edits[0]),
			ToKeep: "op1_set_parameters with a roll's knobs plays it again; a person saves it in the library with op1_human_steps save_preset",
		}
		out.fill(done.Search.SearchResult)
		if !done.Played {
			out.LoadedNow = "unknown, since the search was stopped"
		}
		return out
	})
}

func (out *searchResult) fill(r *sound.SearchResult) {
	out.LoadedNow, out.Replay = fmt.Sprintf("roll %d", r.Loaded+1), r.Replay
	for i, roll := range r.Rolls {
		out.Rolls = append(out.Rolls, numberedRoll{i + 1, roll})
	}
	if r.Best >= 0 {
		out.BestRoll, out.BestScore, out.BestKnobs = new(r.Best+1), &r.Rolls[r.Best].Score, r.Rolls[r.Best].Knobs
	}
	const listed = 12
	if len(out.Rolls) > listed {
		slices.SortStableFunc(out.Rolls, func(a, b numberedRoll) int { return cmp.Compare(b.Score, a.Score) })
		out.Rolls, out.LeftOut = out.Rolls[:listed], len(out.Rolls)-listed
	}
}
