package op1tools

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/tape"
	"github.com/backline/backline/session"
	"github.com/backline/backline/take"
)

func (t *tools) recordTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("op1_record_to_tape", "Record a score on a tape track. The first call checks that the track is empty and returns needs_hands; once the person has armed it, the same call records. recorded is true only if playing the tape back showed the part.", t.recordToTape).Outcome("recorded").Destructive().Guarded(),
		mcp.Long("op1_backup_tape", "Save four aligned stems and the main mix by playing all six minutes of the tape; or, quickly, read a tape's folder as stems.", t.backupTape),
	}
}

type (
	// toTapeArgs are the arguments of every tool that can record to tape.
	toTapeArgs struct {
		Track   int  `json:"track" range:"1,4" doc:"tape track; default: the selected one"`
		FromBar int  `json:"from_bar" default:"1" range:"1,"`
		Overdub bool `json:"overdub" doc:"add to what the track holds"`
		Verify  bool `json:"verify" default:"true" doc:"prove the take by playback"`
	}
	recordArgs struct {
		Score arg.Score `json:"score" required:"true"`
		Name  string    `json:"name"`
		Slot  op1.Slot  `json:"slot" doc:"select this first, as in synth 3 or drum 1"`
		toTapeArgs
	}
	// tapeOutcome is what going to tape adds to the result of playing.
	tapeOutcome struct {
		Recorded *bool  `json:"recorded"`
		Reason   string `json:"reason,omitempty"`
		Track    int    `json:"track,omitempty"`
		Stem     string `json:"stem,omitempty"` // of a track that has to be cleared
	}
)

func (t *tools) recordToTape(ctx context.Context, in recordArgs) (mcp.Work[playResult], error) {
	song, warnings, err := in.Score.LoadToPlay(ctx, t.home, op1.PlayOptions{Slot: in.Slot})
	if err != nil {
		return mcp.Work[playResult]{}, err
	}
	return t.tapeWork(ctx, "op1_record_to_tape", tape.Part{Score: song, Slot: in.Slot}, in.toTapeArgs, session.Draft{Name: in.Name}, warnings...)
}

// tapeWork is playWork for a part that goes to tape. The part gives what is
// played, and where gives its place.
func (t *tools) tapeWork(ctx context.Context, tool string, part tape.Part, where toTapeArgs, draft session.Draft, warnings ...string) (mcp.Work[playResult], error) {
	draft.Kind = "tape"
	part.Name = cmp.Or(draft.Name, draft.Part)
	part.Track, part.FromBar, part.Overdub, part.SkipProof = where.Track, where.FromBar, where.Overdub, !where.Verify
	var mayCopy bool
	expected, err := t.estimate(func(dev *op1.Device, d *tape.Deck) (time.Duration, error) {
		mayCopy = d.MayCopy(part)
		expected, err := d.Estimate(part)
		if err != nil {
			return 0, err
		}
		timeline, err := part.Score.Compile()
		if err != nil {
			return 0, err
		}
		randomized, err := t.confirmRandomizing(ctx, dev, op1.Program{Slot: part.Slot, Timeline: timeline})
		warnings = append(warnings, randomized...)
		return expected, err
	})
	return mcp.Work[playResult]{Name: draft.Name, Expected: expected, MayOverrun: mayCopy, Run: func(ctx context.Context) (playResult, error) {
		outcome := &tapeOutcome{Recorded: new(false)}
		ctx, stage := staged(ctx, expected)
		out, err := t.perform(ctx, tool, draft, func(ctx context.Context, dev *op1.Device) (*op1.Recording, error) {
			deck, err := t.deck(dev, stage)
			if err != nil {
				return nil, err
			}
			taken, err := deck.Record(ctx, part)
			if waiting, ok := errors.AsType[*tape.WaitingError](err); ok {
				outcome.Track, outcome.Stem = waiting.Track, waiting.Stem
			}
			if taken == nil {
				return nil, err
			}
			*outcome = tapeOutcome{Recorded: taken.Recorded, Reason: taken.Reason, Track: taken.Track}
			taken.Warnings = append(taken.Warnings, warnings...)
			return taken.Recording, err
		})
		out.tapeOutcome = outcome
		if out.TakeID == "" { // a take has them among its own
			err = arg.WithWarnings(err, warnings)
		}
		if err != nil {
			return out, mcp.Refuse(err, outcome)
		}
		// The notes were heard live, which says nothing of the tape.
		if outcome.Recorded == nil {
			out.Summary = "the tape was not checked; live, " + out.Summary
		} else if !*outcome.Recorded {
			out.Summary = "not on the tape; live, " + out.Summary
		}
		return out, nil
	}}, err
}

// stemDir returns the folder that receives stems.
func (t *tools) stemDir() (string, error) {
	if t.home.Simulated() {
		return t.home.DevicePath("backups"), nil
	}
	return t.home.Shelf("backups").Dir()
}

func (t *tools) deck(dev *op1.Device, stage func(string)) (*tape.Deck, error) {
	backups, err := t.stemDir()
	return tape.New(dev, t.home.DevicePath("tape"), &tape.Options{BackupDir: backups, Stage: stage}), err
}

// estimate asks a deck that cannot send how long some work would take.
func (t *tools) estimate(ask func(*op1.Device, *tape.Deck) (time.Duration, error)) (time.Duration, error) {
	dev, err := t.unit.Peek()
	if err != nil {
		return 0, err
	}
	deck, err := t.deck(dev, nil)
	if err != nil {
		return 0, err
	}
	return ask(dev, deck)
}

// staged returns a context whose progress runs over all of a deck's passes, and
// the function that names the present one, which would otherwise be "playing".
func staged(ctx context.Context, length time.Duration) (context.Context, func(string)) {
	var pass string
	named := session.WithProgress(ctx, func(stage string, fraction float64) {
		if stage == "playing" {
			stage = cmp.Or(pass, stage)
		}
		session.Progress(ctx, stage, fraction)
	})
	return session.WithLength(named, length), func(stage string) { pass = stage }
}

type (
	backupTapeArgs struct {
		Name    string  `json:"name" default:"tape"`
		Seconds float64 `json:"seconds" range:"0,400" doc:"default: all of the tape, less the silence at its end"`
		Folder  string  `json:"folder" doc:"a tape copied from the unit, to read instead of playing"`
	}
	backupTapeResult struct {
		Seconds  float64      `json:"seconds"`
		Ended    tape.End     `json:"ended"`
		Tempo    float64      `json:"tempo,omitempty"` // of a folder
		Stems    []stemResult `json:"stems"`
		Main     *stemResult  `json:"main"`
		Warnings []string     `json:"warnings,omitempty"`
	}
	stemResult struct {
		Track int    `json:"track,omitempty"`
		ID    string `json:"id"` // for measure_take and view_spectrogram
		Path  string `json:"path"`
		take.Levels
		Blank bool `json:"blank,omitempty"`
	}
)

func (t *tools) backupTape(ctx context.Context, in backupTapeArgs) (mcp.Work[backupTapeResult], error) {
	if in.Folder != "" {
		return t.readTapeFolder(ctx, in)
	}
	// op-bridge takes up to 400 s, which is more than a tape holds.
	opts := &tape.BackupOptions{Name: in.Name, Length: min(arg.Duration(in.Seconds), tape.MaxLength)}
	expected, err := t.estimate(func(_ *op1.Device, d *tape.Deck) (time.Duration, error) { return d.EstimateBackup(opts) })
	return mcp.Work[backupTapeResult]{Name: in.Name, Expected: expected, Run: func(ctx context.Context) (backupTapeResult, error) {
		var stems *tape.Stems
		ctx, stage := staged(ctx, expected)
		err := t.use(ctx, "op1_backup_tape", func(ctx context.Context, dev *op1.Device) error {
			deck, err := t.deck(dev, stage)
			if err == nil {
				stems, err = deck.Backup(ctx, opts)
			}
			return err
		})
		if stems == nil {
			return backupTapeResult{}, err
		}
		out := backupOf(stems)
		if err != nil {
			return out, mcp.Refuse(err, out)
		}
		return out, nil
	}}, err
}

func (t *tools) readTapeFolder(ctx context.Context, in backupTapeArgs) (work mcp.Work[backupTapeResult], err error) {
	if in.Seconds != 0 {
		return work, errors.New("a folder is read whole; leave seconds out")
	}
	path, err := mcp.ReadPath(ctx, in.Folder)
	if err != nil {
		return work, err
	}
	folder, err := tape.OpenFolder(path)
	if err != nil {
		return work, err
	}
	for _, file := range append(folder.Tracks[:], folder.Index) {
		if _, err := mcp.ReadPath(ctx, cmp.Or(file, path)); err != nil {
			return work, err
		}
	}
	dir, err := t.stemDir()
	work.Run = func(ctx context.Context) (backupTapeResult, error) {
		stems, err := folder.SaveStems(ctx, dir, in.Name)
		if err != nil {
			return backupTapeResult{}, err
		}
		out := backupOf(stems)
		out.Tempo = folder.Tempo
		return out, nil
	}
	return work, err
}

func backupOf(stems *tape.Stems) backupTapeResult {
	view := func(track int, s tape.Stem) stemResult {
		return stemResult{track, strings.TrimSuffix(filepath.Base(s.Path), ".wav"), s.Path, s.Levels, s.Blank}
	}
	out := backupTapeResult{Seconds: arg.Seconds(stems.Duration), Ended: stems.Ended, Warnings: stems.Warnings}
	for n, stem := range stems.Tracks {
		out.Stems = append(out.Stems, view(n+1, stem))
	}
	if stems.Main.Path != "" {
		out.Main = new(view(0, stems.Main))
	}
	return out
}
