package op1tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/preset"
)

func (t *tools) stagingTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("op1_read_preset", "Decode and check a preset file of the field or the original OP-1.", readPreset),
		mcp.Acts("op1_stage_preset", "Stage an existing preset file for a slot, byte for byte. One that the unit may reject is refused, with the reason.", t.stagePreset).Idempotent(),
		mcp.Acts("op1_restore_slot", "Stage a slot's file from a backup, byte for byte. Installing it also clears the slot's live edits.", t.restoreSlot).Idempotent(),
		mcp.Reads("op1_list_staged_presets", "What is waiting for op1_install_presets.", t.listStaged),
		mcp.Acts("op1_discard_staged", "Take presets out of staging. A copy of each is kept.", t.discardStaged).Idempotent(),
	}
}

const installNext = "ask the person for disk mode (op1_human_steps disk_mode), then call op1_install_presets"

type stagedResult struct {
	Path      string      `json:"path"`
	Staged    string      `json:"staged"` // op-bridge's name for the path
	Kind      op1.Kind    `json:"kind"`
	Slot      int         `json:"slot"`
	Preset    *presetView `json:"preset"`
	Problems  []string    `json:"problems,omitempty"`
	From      string      `json:"from,omitempty"`
	Displaced string      `json:"displaced,omitempty"`
	Next      string      `json:"next"`
}

func viewStaged(s disk.Staged) stagedResult {
	return stagedResult{s.Path, s.Path, s.Slot.Kind, s.Slot.Number, viewPreset(s.Preset), problemLines(s.Problems), s.Restored, s.Displaced, installNext}
}

// A slotChoice is a slot, or only its number where the kind is plain.
type slotChoice op1.Slot

func (slotChoice) JSONSchema() string { return `{"anyOf":[{"type":"integer"},{"type":"string"}]}` }

func (c *slotChoice) UnmarshalJSON(data []byte) error {
	name := strings.Trim(string(data), `" `)
	if n, err := strconv.ParseFloat(name, 64); err == nil && n == float64(int(n)) && n >= 1 && n <= op1.SlotsPerKind {
		c.Number = int(n)
		return nil
	}
	slot, err := op1.ParseSlot(name)
	*c = slotChoice(slot)
	return err
}

type (
	stageArgs struct {
		pathArgs
		Slot  slotChoice `json:"slot" required:"true" doc:"1 to 8; the file decides between synth and drum"`
		Force bool       `json:"force" doc:"stage it in spite of its problems"`
	}
	stageResult struct {
		stagedResult
		Warnings []string `json:"warnings,omitempty"`
	}
)

func (t *tools) stagePreset(ctx context.Context, in stageArgs) (stageResult, error) {
	p, _, err := openPreset(ctx, in.Path)
	if err != nil {
		return stageResult{}, err
	}
	staged, err := t.studio.StagePreset(ctx, op1.Slot(in.Slot), p, &disk.StageOptions{Force: in.Force})
	if errors.Is(err, disk.ErrInvalid) {
		err = withProblems(fmt.Errorf("%w. If the person wants to try it anyway, pass force", err))
	}
	return stagedAnyway(staged, p.Warnings()), err
}

// stagedAnyway gives the faults of a preset that was staged in spite of them as
// warnings, since problems means refused.
func stagedAnyway(staged disk.Staged, warnings preset.Problems) stageResult {
	faults := slices.Concat(staged.Problems, warnings)
	staged.Problems = nil
	return stageResult{viewStaged(staged), problemLines(faults)}
}

type restoreArgs struct {
	slotArgs
	Backup string `json:"backup" doc:"a backup's name; by default the newest copy from the unit, which takes back any install since"`
}

func (t *tools) restoreSlot(ctx context.Context, in restoreArgs) (stageResult, error) {
	staged, err := t.studio.Restore(ctx, in.slot(), in.Backup)
	return stagedAnyway(staged, nil), err
}

type (
	stagedRow struct {
		fileRow
		Ready    bool     `json:"ready"`
		Problems []string `json:"problems,omitempty"`
		From     string   `json:"from,omitempty"`
	}
	stagedList struct {
		Staged []stagedRow `json:"staged"`
	}
	fileRow struct {
		Kind   op1.Kind `json:"kind"`
		Slot   int      `json:"slot"`
		Path   string   `json:"path"`
		Engine string   `json:"engine,omitempty"`
		Name   string   `json:"name,omitempty"`
	}
)

func viewFile(f disk.File) fileRow {
	row := fileRow{Kind: f.Slot.Kind, Slot: f.Slot.Number, Path: f.Path}
	if f.Preset != nil {
		row.Engine, row.Name = f.Preset.Type, f.Preset.Name
	}
	return row
}

func (t *tools) listStaged(context.Context, struct{}) (out stagedList, err error) {
	all, err := t.studio.Store().Staged()
	for _, s := range all {
		out.Staged = append(out.Staged, stagedRow{viewFile(s.File), s.Ready(), problemLines(s.Problems), s.Restored})
	}
	return out, err
}

type (
	discardArgs struct {
		Kind string `json:"kind" default:"all" enum:"all,synth,drum"`
		Slot int    `json:"slot" range:"1,8"`
	}
	discardResult struct {
		Removed []op1.Slot `json:"removed"`
		Copies  []string   `json:"copies"`
	}
)

func (t *tools) discardStaged(ctx context.Context, in discardArgs) (out discardResult, err error) {
	var slots []op1.Slot
	for _, kind := range []op1.Kind{op1.Synth, op1.Drum} {
		for n := 1; n <= op1.SlotsPerKind; n++ {
			if (in.Kind == "all" || in.Kind == string(kind)) && (in.Slot == 0 || in.Slot == n) {
				slots = append(slots, op1.Slot{Kind: kind, Number: n})
			}
		}
	}
	files, err := t.studio.Store().Discard(ctx, slots...)
	for _, f := range files {
		out.Removed, out.Copies = append(out.Removed, f.Slot), append(out.Copies, f.Path)
	}
	return out, err
}
