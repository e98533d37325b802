package op1tools

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
	"github.com/backline/backline/session"
)

func (t *tools) playTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("op1_play", "Play a score on the active sound, record it, and report which notes were really heard. Nothing goes to tape.", t.play).Outcome("played").Guarded(),
		mcp.Long("op1_hold_chord", "Hold some pitches for a number of beats, record them, and report which were heard.", t.holdChord).Outcome("played"),
		mcp.Acts("op1_panic", "Silence the OP-1 at once: cancels what is playing, releases notes, pedal and bend, and stops a tape that we started.", t.panic).Idempotent().Always(),
	}
}

type (
	playArgs struct {
		Score  arg.Score `json:"score" required:"true"`
		Record bool      `json:"record" default:"true"`
		Name   string    `json:"name" doc:"starts the take's id"`
		Fit    bool      `json:"fit" doc:"thin and fold a score that is too thick or too wide"`
		Slot   op1.Slot  `json:"slot" doc:"select this first, as in synth 3 or drum 1"`
	}
	playResult struct {
		Played  bool           `json:"played"`
		Seconds float64        `json:"seconds"`
		Events  int            `json:"events"`
		Slot    op1.Slot       `json:"slot,omitzero"`
		Fit     *score.Changes `json:"fit,omitempty"`
		*tapeOutcome
		arg.Take
	}
)

func (t *tools) play(ctx context.Context, in playArgs) (mcp.Work[playResult], error) {
	opts := op1.PlayOptions{Slot: in.Slot, Fit: in.Fit, NoRecording: !in.Record}
	song, warnings, err := in.Score.LoadToPlay(ctx, t.home, opts)
	if err != nil {
		return mcp.Work[playResult]{}, err
	}
	return t.playWork(ctx, "op1_play", song, opts, session.Draft{Name: in.Name}, warnings...)
}

// playWork checks a score now, and returns the work of playing and storing it.
func (t *tools) playWork(ctx context.Context, tool string, song *score.Score, opts op1.PlayOptions, draft session.Draft, warnings ...string) (mcp.Work[playResult], error) {
	dev, err := t.unit.Peek()
	if err != nil {
		return mcp.Work[playResult]{}, err
	}
	rehearsed, err := dev.Rehearse(song, &opts)
	if err != nil {
		return mcp.Work[playResult]{}, err
	}
	randomized, err := t.confirmRandomizing(ctx, dev, rehearsed.Program)
	if err != nil {
		return mcp.Work[playResult]{}, err
	}
	warnings = append(warnings, randomized...)
	return mcp.Work[playResult]{Name: draft.Name, Expected: rehearsed.Duration(), Run: func(ctx context.Context) (playResult, error) {
		return t.perform(ctx, tool, draft, func(ctx context.Context, dev *op1.Device) (*op1.Recording, error) {
			rec, err := dev.Play(ctx, song, &opts)
			if rec != nil {
				rec.Warnings = append(rec.Warnings, warnings...)
			}
			return rec, err
		})
	}}, nil
}

// perform runs play with the device locked, and then, with the device free
// again, stores what it recorded. An error comes with the take made so far.
func (t *tools) perform(ctx context.Context, tool string, draft session.Draft, play func(context.Context, *op1.Device) (*op1.Recording, error)) (playResult, error) {
	var rec *op1.Recording
	draft.Failure = t.use(ctx, tool, func(ctx context.Context, dev *op1.Device) (err error) {
		rec, err = play(ctx, dev)
		return err
	})
	if rec == nil {
		return playResult{}, draft.Failure
	}
	defer rec.Close()
	out := playResult{Played: draft.Failure == nil, Seconds: arg.Seconds(rec.Elapsed), Events: rec.Events, Slot: rec.Slot}
	if rec.Fitted != (score.Changes{}) {
		out.Fit = &rec.Fitted
	}
	var saved error
	if rec.Live() == nil {
		out.Summary, out.Warnings = "sent but not recorded, so nothing shows that it sounded", rec.Warnings
	} else {
		var stored *session.Take
		stored, saved = t.home.SaveRecording(ctx, rec, draft)
		out.Take = arg.TakeOf(stored)
	}
	if err := errors.Join(draft.Failure, saved); err != nil {
		return out, mcp.Refuse(err, out)
	}
	return out, nil
}

type holdChordArgs struct {
	Pitches   []score.Pitch `json:"pitches" required:"true" doc:"names such as C4, or MIDI numbers"`
	Beats     float64       `json:"beats" default:"4" range:"0.01,"`
	Tempo     float64       `json:"tempo" default:"100" range:"20,300"`
	Velocity  int           `json:"velocity" default:"100" range:"1,127"`
	Record    bool          `json:"record" default:"true"`
	Tail      float64       `json:"tail_seconds" default:"1.5" range:"0,20"`
	Name      string        `json:"name"`
	SendClock bool          `json:"send_clock" default:"true"`
}

func (t *tools) holdChord(ctx context.Context, in holdChordArgs) (mcp.Work[playResult], error) {
	if len(in.Pitches) == 0 {
		return mcp.Work[playResult]{}, score.Problems{{Path: "pitches", Message: "is empty"}}
	}
	song := &score.Score{Tempo: in.Tempo, TailSeconds: &in.Tail, SendClock: &in.SendClock}
	for _, pitch := range in.Pitches {
		song.Notes = append(song.Notes, score.Note{Duration: in.Beats, Pitch: pitch, Velocity: in.Velocity})
	}
	draft := session.Draft{Name: cmp.Or(in.Name, "hold"), Kind: "hold"}
	work, err := t.playWork(ctx, "op1_hold_chord", song, op1.PlayOptions{NoRecording: !in.Record}, draft)
	if problems, ok := errors.AsType[lenient.Problems](err); ok {
		for i, p := range problems {
			problems[i].Path = chordPlaces.Replace(p.Path)
		}
		return work, problems
	}
	return work, err
}

// chordPlaces turns a place in a chord's score into the argument that it came from.
var chordPlaces = strings.NewReplacer("notes", "pitches", ".pitch", "")

func (t *tools) panic(ctx context.Context, _ struct{}) (sent, error) {
	_, err := t.unit.Panic(ctx)
	return sentUnseen("every note off, pedal up, bend centred"), err
}
