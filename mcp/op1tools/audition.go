package op1tools

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

func (t *tools) auditionTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("op1_audition", "Play a note or chord on the active sound, or on a slot, and measure its level, brightness, attack and release.", t.audition),
		mcp.Long("op1_audition_slots", "Audition several slots in one call, with a line of measurements and tags for each.", t.auditionSlots),
		mcp.Acts("op1_detect_mode", "Guess by ear whether the unit is in synth or drum mode. Plays two short notes.", t.detectMode),
	}
}

type (
	auditionArgs struct {
		Pitches  []score.Pitch `json:"pitches" doc:"played together; default C4"`
		Seconds  float64       `json:"seconds" default:"1.5" range:"0.05,30"`
		Velocity int           `json:"velocity" default:"100" range:"1,127"`
		Kind     op1.Kind      `json:"kind" enum:"synth,drum"`
		Slot     int           `json:"slot" range:"1,8" doc:"selected first"`
	}
	auditionResult struct {
		Heard        bool     `json:"heard"`
		Hint         string   `json:"hint,omitempty"`
		Slot         op1.Slot `json:"slot,omitzero"`
		ID           string   `json:"id"`
		WAV          string   `json:"wav"`
		Spectrogram  string   `json:"spectrogram,omitempty"`
		LiveChannels []int    `json:"live_usb_channels,omitempty"`
		// The rest is null or empty when nothing was heard.
		Peak       *take.DB           `json:"peak_db"`
		RMS        *take.DB           `json:"rms_db"`
		Brightness *take.Brightness   `json:"brightness_hz"`
		Attack     *float64           `json:"attack_to_peak_ms"`
		Release    *float64           `json:"release_to_minus40db_ms"` // also null if it outlasted the recording
		Latency    *float64           `json:"latency_ms"`
		NotesHeard map[string]take.DB `json:"notes_heard"`
		Tags       []string           `json:"tags"`
		Roles      []string           `json:"roles"`
		Warnings   []string           `json:"warnings,omitempty"`
	}
)

func (t *tools) audition(ctx context.Context, in auditionArgs) (mcp.Work[auditionResult], error) {
	probe := sound.Probe{Pitches: in.Pitches, Hold: arg.Duration(in.Seconds), Velocity: in.Velocity}
	if in.Slot != 0 {
		probe.Slot = op1.Slot{Kind: cmp.Or(in.Kind, op1.Synth), Number: in.Slot}
	}
	return work(ctx, t, "op1_audition", studio.Audition{probe}, func(done *studio.Result) auditionResult {
		out := viewAudition(done.Auditions[0])
		if in.Slot == 0 && in.Kind != "" {
			out.Warnings = append(out.Warnings, "kind was given with no slot, so the active sound was played")
		}
		return out
	})
}

func viewAudition(h studio.Auditioned) auditionResult {
	out := auditionResult{
		Heard: h.Features != nil, Hint: h.Hint, Slot: h.Slot, ID: h.Take.ID, WAV: h.Take.WAV, Spectrogram: h.Take.Spectrogram,
		NotesHeard: map[string]take.DB{}, Warnings: h.Take.Warnings,
	}
	f := h.Features
	if f != nil {
		d := f.Describe()
		out.LiveChannels, out.Peak, out.RMS, out.Brightness = h.LiveChannels[:], &f.Held.Levels.Peak, &f.Held.Levels.RMS, &f.Held.Brightness
		out.Attack, out.Release, out.Latency = inMS(f.Envelope.Attack), d.Summary.ReleaseMS, inMS(f.Envelope.Latency)
		out.Tags, out.Roles = d.Tags, d.Roles
	}
	for _, n := range h.Take.Analysis.Notes {
		if n.Verdict == take.Heard {
			out.NotesHeard[n.Pitch.String()] = n.Prominence
		}
	}
	return out
}

func inMS(d time.Duration) *float64 { return new(float64(d.Milliseconds())) }

type (
	auditionSlotsArgs struct {
		Slots    []op1.Slot    `json:"slots" required:"true" doc:"such as synth 1 and drum 2"`
		Pitches  []score.Pitch `json:"pitches" doc:"played together; default C4"`
		Seconds  float64       `json:"seconds" default:"1.2" range:"0.05,30"`
		Velocity int           `json:"velocity" default:"100" range:"1,127"`
	}
	auditionRow struct {
		Slot       op1.Slot           `json:"slot"`
		Heard      bool               `json:"heard"`
		Hint       string             `json:"hint,omitempty"`
		ID         string             `json:"id"`
		Engine     string             `json:"engine,omitempty"`
		Name       string             `json:"name,omitempty"`
		Peak       *take.DB           `json:"peak_db,omitempty"`
		Brightness float64            `json:"brightness_hz,omitempty"`
		Attack     *float64           `json:"attack_ms,omitempty"`
		Release    *float64           `json:"release_ms,omitempty"`
		NotesHeard map[string]take.DB `json:"notes_heard,omitempty"`
		Tags       []string           `json:"tags,omitempty"`
		Roles      []string           `json:"roles,omitempty"`
		Note       string             `json:"palette_note,omitempty"`
	}
	auditionSlotsResult struct {
		Auditioned []auditionRow `json:"auditioned"`
	}
)

func (t *tools) auditionSlots(ctx context.Context, in auditionSlotsArgs) (mcp.Work[auditionSlotsResult], error) {
	const most = 2 * op1.SlotsPerKind
	if len(in.Slots) == 0 || len(in.Slots) > most || slices.Contains(in.Slots, op1.Slot{}) {
		return mcp.Work[auditionSlotsResult]{}, fmt.Errorf(`slots must name 1 to %d slots, such as "synth 1"`, most)
	}
	var job studio.Audition
	var profiles []profileView
	for _, slot := range in.Slots {
		profile, err := t.profileOf(slot)
		if err != nil {
			return mcp.Work[auditionSlotsResult]{}, err
		}
		profiles = append(profiles, profile)
		job = append(job, sound.Probe{Slot: slot, Pitches: in.Pitches, Hold: arg.Duration(in.Seconds), Velocity: in.Velocity})
	}
	return work(ctx, t, "op1_audition_slots", job, func(done *studio.Result) (out auditionSlotsResult) {
		for i, heard := range done.Auditions {
			a, profile := viewAudition(heard), profiles[i]
			row := auditionRow{
				Slot: in.Slots[i], Heard: a.Heard, Hint: a.Hint, ID: a.ID, Engine: profile.Engine, Name: profile.Name, Note: profile.Note,
				Peak: a.Peak, Attack: a.Attack, Release: a.Release, NotesHeard: a.NotesHeard, Tags: a.Tags, Roles: a.Roles,
			}
			if a.Brightness != nil {
				row.Brightness = math.Round(a.Brightness.Median)
			}
			out.Auditioned = append(out.Auditioned, row)
		}
		return out
	})
}

type (
	modeEvidence struct {
		Pitched   bool             `json:"both_keys_pitched_at_their_note"`
		Sustained bool             `json:"both_sustain_while_held"`
		Similar   bool             `json:"similar_timbre"`
		Keys      []*sound.Summary `json:"keys"`
	}
	modeResult struct {
		Guess      *op1.Kind    `json:"mode_guess"`
		Confidence float64      `json:"confidence"`
		Evidence   modeEvidence `json:"evidence"`
		Hint       string       `json:"hint,omitempty"`
		Note       string       `json:"note"`
	}
)

func (t *tools) detectMode(ctx context.Context, _ struct{}) (modeResult, error) {
	out := modeResult{Note: "a guess by ear; the unit cannot be asked"}
	err := t.use(ctx, "op1_detect_mode", func(ctx context.Context, dev *op1.Device) error {
		g, err := sound.DetectMode(ctx, dev)
		if err != nil {
			return err
		}
		if g.Kind != "" {
			out.Guess = &g.Kind
		}
		out.Confidence, out.Hint = g.Confidence, g.Hint
		out.Evidence = modeEvidence{g.Pitched, g.Sustained, g.Similar, make([]*sound.Summary, len(g.Keys))}
		for i, key := range g.Keys {
			if key != nil {
				out.Evidence.Keys[i] = new(key.Describe().Summary)
			}
		}
		return nil
	})
	return out, err
}
