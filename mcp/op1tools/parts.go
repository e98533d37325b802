package op1tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/tape"
	"github.com/backline/backline/session"
)

func (t *tools) partTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("op1_play_drums", "Play a drum grid on a kit, and report which onsets were heard.", t.playDrums).Outcome("played").Destructive(),
		mcp.Long("op1_play_arrangement_part", "Play one part of an arrangement on its own sound, and report what was heard.", t.playPart).Outcome("played").Destructive().Guarded(),
	}
}

// partArgs are the arguments of a tool that plays something, or records it to tape.
type partArgs struct {
	Record bool   `json:"record" default:"true"`
	ToTape bool   `json:"to_tape" doc:"record it as op1_record_to_tape does"`
	Name   string `json:"name"`
	toTapeArgs
}

// partWork is playWork or tapeWork, as the arguments say.
func (t *tools) partWork(ctx context.Context, tool string, part tape.Part, in partArgs, draft session.Draft, warnings []string) (mcp.Work[playResult], error) {
	if in.ToTape {
		return t.tapeWork(ctx, tool, part, in.toTapeArgs, draft, warnings...)
	}
	if in.Track != 0 || in.FromBar > 1 || in.Overdub {
		warnings = append(warnings, "nothing went to tape: track, from_bar and overdub need to_tape")
	}
	opts := op1.PlayOptions{Slot: part.Slot, Audio: part.Audio, AudioAt: part.AudioAt, NoRecording: !in.Record}
	return t.playWork(ctx, tool, part.Score, opts, draft, warnings...)
}

// extended returns work whose result is play's with more to it.
func extended[Out any](play mcp.Work[playResult], extend func(playResult) Out) mcp.Work[Out] {
	return mcp.Work[Out]{Name: play.Name, Expected: play.Expected, MayOverrun: play.MayOverrun, Run: func(ctx context.Context) (Out, error) {
		played, err := play.Run(ctx)
		return extend(played), err
	}}
}

// onTape reports whether playback showed the take on the tape.
func (r playResult) onTape() bool {
	return r.tapeOutcome != nil && r.Recorded != nil && *r.Recorded
}

type (
	playDrumsArgs struct {
		Pattern arg.Grid `json:"pattern" required:"true"`
		KitSlot int      `json:"kit_slot" range:"1,8" doc:"default: the kit that is loaded"`
		partArgs
	}
	playDrumsResult struct {
		playResult
		Hits   int    `json:"hits"`
		Grid   string `json:"grid"`
		KitMap string `json:"kit_map,omitempty"` // the stored one that named the rows
		OnTape bool   `json:"on_tape"`
	}
)

func (t *tools) playDrums(ctx context.Context, in playDrumsArgs) (none mcp.Work[playDrumsResult], err error) {
	dev, err := t.unit.Peek()
	if err != nil {
		return none, err
	}
	kit, err := arg.Kit(t.home, in.KitSlot)
	if err != nil {
		return none, err
	}
	grid, beat, err := in.Pattern.Compile(ctx, kit)
	if err != nil {
		return none, err
	}
	out := playDrumsResult{Hits: len(beat.Score.Notes), Grid: beat.String()}
	if kit.Slot != 0 && len(grid.KitMap) == 0 {
		out.KitMap = cmp.Or(kit.Name, "unnamed")
	}
	draft := session.Draft{Name: cmp.Or(in.Name, "drums")}
	var unsaved error
	draft.Pattern, unsaved = json.Marshal(grid)
	part := tape.Part{Score: beat.Score, Slot: arg.SlotFor(dev, op1.Drum, in.KitSlot)}
	work, err := t.partWork(ctx, "op1_play_drums", part, in.partArgs, draft, arg.Lines(beat.Warnings))
	return extended(work, func(played playResult) playDrumsResult {
		out.playResult, out.OnTape = played, played.onTape()
		return out
	}), errors.Join(err, unsaved)
}

type (
	playPartArgs struct {
		Arrangement   arg.Arrangement `json:"arrangement" required:"true"`
		Part          string          `json:"part" required:"true"`
		AutoTranspose bool            `json:"auto_transpose" default:"true" doc:"move it by octaves into its sound's range"`
		partArgs
	}
	playPartResult struct {
		playResult
		Part   string    `json:"part"`
		Guard  arg.Guard `json:"guard"`
		OnTape bool      `json:"on_tape"`
	}
)

func (t *tools) playPart(ctx context.Context, in playPartArgs) (none mcp.Work[playPartResult], err error) {
	piece, _, err := in.Arrangement.Compile(ctx, t.home)
	if err != nil {
		return none, err
	}
	part, err := piece.Part(in.Part)
	if err != nil {
		return none, err
	}
	dev, err := t.unit.Peek()
	if err != nil {
		return none, err
	}
	ready, err := arg.PreparePart(t.home, dev, part, in.AutoTranspose)
	if err != nil {
		return none, err
	}
	if part.Track >= 1 && part.Track <= op1.Tracks {
		in.Track = cmp.Or(in.Track, part.Track)
	}
	draft := session.Draft{Name: cmp.Or(in.Name, "arr-"+part.Name), Origin: session.Origin{Part: part.Name}}
	warnings := slices.Concat(arg.Lines(piece.Warnings), arg.Lines(part.Warnings), ready.Guard.Warnings())
	work, err := t.partWork(ctx, "op1_play_arrangement_part", tape.Part{Score: ready.Score, Slot: ready.Slot}, in.partArgs, draft, warnings)
	return extended(work, func(played playResult) playPartResult {
		return playPartResult{played, part.Name, ready.Guard, played.onTape()}
	}), err
}
