package op1tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

func (t *tools) authorTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("op1_list_engines", "The synth engines, effects and LFOs, with their knobs.", listEngines),
		mcp.Acts("op1_author_synth_preset", "Stage a synth preset with any engine, effect and LFO, which MIDI cannot choose. op1_install_presets puts it on the unit.", t.authorSynth).Idempotent(),
		mcp.Acts("op1_author_sampler_preset", "Stage a preset that plays up to 6 s of audio across the keys: resampled, normalised, tuned, and looped with no click.", t.authorSampler).Idempotent(),
		mcp.Acts("op1_author_drum_kit", "Stage a drum kit of up to 24 sounds and 20 s: from samples, placed by kind, in order or on chosen keys, or by slicing a loop.", t.authorKit).Idempotent(),
		mcp.Acts("op1_sample_from_take", "Cut a stretch of a take into a new WAV file, faded at both ends, for a sampler or a kit.", t.sampleFromTake),
	}
}

// designArgs are those that every authoring tool has.
type designArgs struct {
	Slot      int       `json:"slot" required:"true" range:"1,8"`
	Name      string    `json:"name" required:"true" doc:"11 characters are kept"`
	FX        string    `json:"fx" doc:"fazer needs op1_learn_engines first"`
	LFO       string    `json:"lfo"`
	FXActive  bool      `json:"fx_active" default:"true"`
	LFOActive bool      `json:"lfo_active" default:"true"`
	FXKnobs   []float64 `json:"fx_knobs" range:"0,1"`
	LFOKnobs  []float64 `json:"lfo_knobs" range:"0,1"`
	Octave    int       `json:"octave" range:"-2,2"`
}

type envelopeArgs struct {
	ADSR    []float64 `json:"adsr" range:"0,1" doc:"attack, decay, sustain, release; a HIGHER release is SHORTER"`
	Voicing string    `json:"voicing" enum:"poly,mono,legato,unison"`
}

type authorResult struct {
	stagedResult
	Region *regionView `json:"region,omitempty"`
	Notes  []string    `json:"notes"`
}

// author stages what build makes.
func (t *tools) author(ctx context.Context, kind op1.Kind, in designArgs, build func(preset.Common) (*preset.Draft, error)) (authorResult, *preset.Draft, error) {
	var draft *preset.Draft
	staged, err := t.studio.Author(ctx, op1.Slot{Kind: kind, Number: in.Slot}, func(catalog *preset.Catalog) (_ *preset.Draft, err error) {
		draft, err = build(preset.Common{
			Octave: in.Octave, Catalog: catalog,
			Effect: preset.Choice{Type: in.FX, Off: !in.FXActive, Knobs: in.FXKnobs},
			LFO:    preset.Choice{Type: in.LFO, Off: !in.LFOActive, Knobs: in.LFOKnobs},
		})
		return draft, err
	})
	if err != nil {
		return authorResult{}, nil, withProblems(err)
	}
	return authorResult{viewStaged(staged), viewRegion(draft.Preset), draft.Notes}, draft, nil
}

// withProblems lists a preset's faults beside the error that holds them.
func withProblems(err error) error {
	type listed struct {
		Problems []string `json:"problems"`
	}
	if problems, ok := errors.AsType[preset.Problems](err); ok {
		return mcp.Refuse(err, listed{problemLines(problems)})
	}
	return err
}

type synthArgs struct {
	designArgs
	Engine string    `json:"engine" required:"true" doc:"see op1_list_engines"`
	Knobs  []float64 `json:"knobs" range:"0,1" doc:"fractions of the engine's knobs, in order"`
	envelopeArgs
}

func (t *tools) authorSynth(ctx context.Context, in synthArgs) (authorResult, error) {
	out, _, err := t.author(ctx, op1.Synth, in.designArgs, func(c preset.Common) (*preset.Draft, error) {
		return preset.NewSynth(in.Engine, in.Name, &preset.SynthOptions{Common: c, Knobs: in.Knobs, Envelope: in.ADSR, Voicing: in.Voicing})
	})
	return out, err
}

// audioPath returns the file behind a path, or behind the id of a take or a sample.
func (t *tools) audioPath(ctx context.Context, name string) (string, error) {
	path, notAnID := t.home.AudioPath(strings.TrimSuffix(store.Pasted(name), ".wav"))
	if notAnID == nil {
		return path, nil
	}
	path, err := mcp.ReadPath(ctx, name)
	if err != nil && !strings.ContainsAny(name, `/\.`) {
		return "", notAnID
	}
	return path, err
}

func (t *tools) openAudio(ctx context.Context, name string) (a *take.Audio, path string, err error) {
	path, err = t.audioPath(ctx, name)
	if err == nil {
		a, err = take.OpenContext(ctx, path)
	}
	return a, path, err
}

type samplerArgs struct {
	designArgs
	Path      string       `json:"wav_path" required:"true" doc:"an audio file, or the id of a take"`
	Root      *score.Pitch `json:"root_note" doc:"plays it at its own speed; by default the file's own root, or the measured pitch"`
	Start     *float64     `json:"start_s" range:"0," doc:"by default, where the sound begins"`
	LoopIn    *float64     `json:"loop_in_s" range:"0,"`
	LoopOut   *float64     `json:"loop_out_s" range:"0,"`
	End       float64      `json:"end_s" range:"0.001,"`
	Loop      bool         `json:"loop" default:"true"`
	LoopFade  float64      `json:"loop_fade" range:"0,1"`
	Direction string       `json:"direction" default:"forward" enum:"forward,reverse"`
	Gain      float64      `json:"gain" range:"0.01,4" doc:"1 is unity"`
	FineTune  float64      `json:"fine_tune" range:"-1,1" doc:"semitones"`
	Normalize bool         `json:"normalize" default:"true"`
	Truncate  bool         `json:"truncate"`
	envelopeArgs
}

func optionalDuration(seconds *float64) *time.Duration {
	if seconds == nil {
		return nil
	}
	return new(arg.Duration(*seconds))
}

func (t *tools) authorSampler(ctx context.Context, in samplerArgs) (authorResult, error) {
	out, _, err := t.author(ctx, op1.Synth, in.designArgs, func(c preset.Common) (*preset.Draft, error) {
		audio, _, err := t.openAudio(ctx, in.Path)
		if err != nil {
			return nil, err
		}
		defer audio.Close()
		return preset.NewSampler(ctx, in.Name, audio, &preset.SamplerOptions{
			Common: c, Root: in.Root, FineTune: in.FineTune, Start: optionalDuration(in.Start), End: arg.Duration(in.End), Truncate: in.Truncate,
			LoopIn: optionalDuration(in.LoopIn), LoopOut: optionalDuration(in.LoopOut), LoopFade: in.LoopFade, OneShot: !in.Loop,
			Reverse: in.Direction == "reverse", Gain: in.Gain, KeepLevel: !in.Normalize, Envelope: in.ADSR, Voicing: in.Voicing,
		})
	})
	return out, err
}

type (
	cutArgs struct {
		TakeID    string   `json:"take_id" required:"true" doc:"or a file's path"`
		Start     float64  `json:"start_s" required:"true" range:"0,"`
		End       float64  `json:"end_s" range:"0.001,"`
		Name      string   `json:"name"`
		FadeMS    float64  `json:"fade_ms" default:"5" range:"0,10000"`
		Normalize *float64 `json:"normalize_db" range:"-60,0"`
	}
	cutResult struct {
		ID          string  `json:"id"`
		Sample      string  `json:"sample"`
		Source      string  `json:"source"`
		Seconds     float64 `json:"seconds"`
		SampleRate  int     `json:"sample_rate"`
		Channels    int     `json:"channels"`
		Peak        take.DB `json:"peak_dbfs"`
		FitsSampler bool    `json:"fits_sampler"`
		Simulated   bool    `json:"simulated,omitempty"`
		Next        string  `json:"next"`
	}
)

func (t *tools) sampleFromTake(ctx context.Context, in cutArgs) (cutResult, error) {
	audio, source, err := t.openAudio(ctx, in.TakeID)
	if err != nil {
		return cutResult{}, err
	}
	defer audio.Close()
	cut, err := preset.Cut(audio, take.Span{Start: arg.Duration(in.Start), End: arg.Duration(in.End)},
		&preset.CutOptions{Fade: arg.Duration(in.FadeMS / 1000), Peak: (*take.DB)(in.Normalize)})
	if err != nil {
		return cutResult{}, err
	}
	levels, err := cut.Levels()
	if err != nil {
		return cutResult{}, err
	}
	out := cutResult{
		Source: source, Seconds: arg.Seconds(cut.Duration()), SampleRate: cut.Rate(), Channels: cut.Channels(), Peak: levels.Peak,
		FitsSampler: cut.Duration() <= preset.MaxSample, Simulated: t.home.IsSimulated(in.TakeID),
		Next: "give the sample to op1_author_sampler_preset as wav_path, or to op1_author_drum_kit",
	}
	if !out.FitsSampler {
		out.Next = fmt.Sprintf("a sampler holds %v, so cut less for one; a kit's loop may last %v", preset.MaxSample, preset.MaxKit)
	}
	name := cmp.Or(in.Name, store.BaseName(source)+"-cut")
	err = t.home.Shelf("samples").Add(name, func(id, base string) error {
		out.ID, out.Sample = id, base+".wav"
		return cut.WriteWAV(out.Sample)
	})
	return out, err
}
