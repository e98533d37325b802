package xr18tools

import (
	"context"
	"errors"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/xr18"
)

type fadeArgs struct {
	Changes []changeArg `json:"changes" doc:"as for xr18_apply_changes"`
	Preset  string      `json:"preset" doc:"instead of changes: a preset to crossfade to"`
	Seconds float64     `json:"seconds" required:"true" range:"0,600"`
}

func (t *tools) fadeTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("xr18_fade", "Glide to some changes or to a preset, evenly in dB, as one undo step. A fader that somebody else moves is let go.", t.fade).Guarded().InOrder(t.mixer.Reserve),
	}
}

func (t *tools) fade(ctx context.Context, in fadeArgs) (mcp.Work[written], error) {
	caller := mcp.Caller(ctx)
	plan, err := t.planFade(xr18.WithCaller(ctx, caller), in)
	if err == nil {
		err = confirm(ctx, plan, nil)
	}
	return mcp.Work[written]{Name: "fade", Expected: seconds(in.Seconds), Run: func(ctx context.Context) (written, error) {
		mcp.Progress(ctx, "fading", 0)
		result, err := t.mixer.Fade(xr18.WithCaller(ctx, caller), plan, seconds(in.Seconds))
		out, failure := report(ctx, result, err)
		if failure == nil && errors.Is(err, context.Canceled) {
			return out, mcp.Refuse(err, out)
		}
		return out, explain(failure)
	}}, explain(err)
}

func (t *tools) planFade(ctx context.Context, in fadeArgs) (*xr18.Plan, error) {
	if (len(in.Changes) == 0) == (in.Preset == "") {
		return nil, errors.New("give exactly one of changes and preset")
	}
	if in.Preset != "" {
		s, err := t.preset(ctx, in.Preset)
		if err != nil {
			return nil, err
		}
		return t.mixer.Plan(ctx, s.Load(nil))
	}
	edits, err := editsOf(in.Changes)
	if err != nil {
		return nil, err
	}
	return t.mixer.Plan(ctx, edits...)
}
