package xr18tools

import (
	"context"
	"time"

	"github.com/backline/backline/mcp"
)

type (
	undoArgs struct {
		Steps int `json:"steps" default:"1" range:"1,5000"`
	}
	panicArgs struct {
		Restore bool `json:"restore" doc:"true opens again exactly what the last panic closed"`
	}
	historyArgs struct {
		Limit int `json:"limit" default:"10" range:"1,1000"`
	}
	historyEntry struct {
		Time    string `json:"time"`
		Kind    string `json:"kind"`
		Caller  string `json:"caller,omitempty"`
		Summary string `json:"summary,omitempty"`
		Undone  bool   `json:"undone,omitempty"`
		changeList
	}
	history struct {
		Entries []historyEntry `json:"entries"`
	}
)

func (t *tools) historyTools() []mcp.Tool {
	return []mcp.Tool{
		acts(t, "xr18_undo", "Take back the last calls that changed the mixer, exactly, also those of an earlier session.", t.undo),
		acts(t, "xr18_panic", "Silence every output at once, as for feedback. It never asks.", t.panic).Always(),
		reads("xr18_change_history", "The latest changes, newest first, with who made them. Kind \"outside\" is another app's, and cannot be undone.", t.history),
	}
}

func (t *tools) undo(ctx context.Context, in undoArgs) (written, error) {
	plan, err := t.mixer.PlanUndo(ctx, in.Steps)
	if err != nil {
		return written{}, err
	}
	return t.apply(ctx, plan, nil)
}

func (t *tools) panic(ctx context.Context, in panicArgs) (written, error) {
	if !in.Restore {
		result, err := t.mixer.Panic(ctx)
		out, failure := report(ctx, result, err)
		if err == nil {
			out.Summary = "every output is silent; lower what rang, and restore=true opens them again"
		}
		return out, failure
	}
	plan, err := t.mixer.PlanRestore(ctx)
	if err != nil {
		return written{}, err
	}
	return t.apply(ctx, plan, nil)
}

func (t *tools) history(ctx context.Context, in historyArgs) (out history, err error) {
	entries, err := t.mixer.History(ctx, in.Limit)
	for _, e := range entries {
		out.Entries = append(out.Entries, historyEntry{
			e.Time.Local().Format(time.RFC3339), string(e.Kind), e.Caller, e.Summary, e.Undone, listChanges(e.Changes, max(shownChanges/len(entries), 4)),
		})
	}
	return out, err
}
