package main

import (
	"context"
	"fmt"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
)

type simResetCmd struct{}

func (simResetCmd) Run(a *app) error {
	if err := a.home.ResetSimulators(); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "The simulators are as new. Your presets and stems are still in use, and all else was moved to", a.home.Path("sim", "before-reset"))
	return nil
}

type (
	handsArgs struct {
		Device string    `json:"device" required:"true" enum:"op1,max"`
		Action string    `json:"action" required:"true" doc:"op1: a hand step's id, or play_keys. max: apply, reject, undo, selftest or open"`
		Track  int       `json:"track" range:"1,4" doc:"for select_track, clear_track and arm_recording"`
		Score  arg.Score `json:"score" doc:"for play_keys: a score, its id or its path"`
		Path   string    `json:"path" doc:"for open: a patch file"`
	}
	handsResult struct {
		Done      string `json:"done"`
		Detail    any    `json:"detail,omitempty"`
		Simulated bool   `json:"simulated"`
	}
)

func (a *app) simToolset() mcp.Toolset {
	hands := func(ctx context.Context, in handsArgs) (handsResult, error) {
		d := a.opened[in.Device]
		if d == nil {
			return handsResult{}, fmt.Errorf("%s is not among --devices", in.Device)
		}
		detail, err := d.hands(ctx, in)
		return handsResult{in.Action, detail, true}, err
	}
	return mcp.Toolset{
		Name: "sim", Doc: "Stand in for the person, on the simulators",
		Instructions: "The devices are simulated. sim_hands does the steps that a person would.",
		Tools:        []mcp.Tool{mcp.Acts("sim_hands", "Do on a simulator what a person would: a step from needs_hands, playing the OP-1's keys, or a click in Max.", hands)},
	}
}
