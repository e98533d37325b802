package op1tools

import (
	"context"
	"strings"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/score"
	"github.com/backline/backline/session"
)

func (t *tools) soundTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("op1_slot_profile", "What a slot holds and which notes suit it, from its file in the latest backup. Plays nothing.", t.slotProfile),
		mcp.Acts("op1_describe_slot", "Keep a note on what a slot sounds like. op1_find_sounds searches it. An empty description removes it.", t.describeSlot).Idempotent(),
		mcp.Long("op1_audit_sound", "Play a low, a middle and a high note on a slot, put the sound into words, and add it to the index for op1_find_sounds.", t.auditSound).Outcome("audited"),
		mcp.Reads("op1_find_sounds", "Search the audited sounds in plain words, such as warm slow pad, or bright pluck not noisy.", t.findSounds),
	}
}

type profileView struct {
	Kind          op1.Kind  `json:"kind"`
	Slot          int       `json:"slot"`
	Engine        string    `json:"engine"`
	Name          string    `json:"name"`
	Octave        int       `json:"octave"`
	Voicing       string    `json:"voicing,omitempty"`
	Root          string    `json:"root,omitempty"`
	RootMIDI      *int      `json:"root_midi"`
	Playable      [2]int    `json:"playable"`
	Ideal         [2]int    `json:"ideal"`
	PlayableNames [2]string `json:"playable_names"`
	IdealNames    [2]string `json:"ideal_names"`
	Source        string    `json:"source"`
	Note          string    `json:"palette_note,omitempty"`
}

// profileOf returns what is known of a slot without playing it.
func (t *tools) profileOf(slot op1.Slot) (profileView, error) {
	profile, err := sound.LoadProfile(t.studio.Store(), slot)
	if err != nil {
		return profileView{}, err
	}
	notes, err := t.studio.SlotNotes()
	r := profile.Range
	if r.IdealHigh == 0 {
		r.IdealLow, r.IdealHigh = r.Low, r.High
	}
	v := profileView{
		Kind: slot.Kind, Slot: slot.Number, Source: profile.Source(), Note: notes[slot],
		Playable: [2]int{int(r.Low), int(r.High)}, PlayableNames: [2]string{r.Low.String(), r.High.String()},
		Ideal: [2]int{int(r.IdealLow), int(r.IdealHigh)}, IdealNames: [2]string{r.IdealLow.String(), r.IdealHigh.String()},
	}
	p := profile.Preset
	if p != nil {
		v.Engine, v.Name, v.Octave, v.Voicing = p.Type, p.Name, p.Octave, p.Voicing()
		if p.Type == preset.TypeSampler {
			v.Root, v.RootMIDI = p.Root().String(), new(int(p.Root()))
		}
	}
	return v, err
}

func (t *tools) slotProfile(_ context.Context, in slotArgs) (profileView, error) {
	return t.profileOf(in.slot())
}

type (
	describeSlotArgs struct {
		slotArgs
		Description string `json:"description" required:"true"`
	}
	paletteResult struct {
		Palette map[op1.Slot]session.SlotNote `json:"palette"`
	}
)

func (t *tools) describeSlot(ctx context.Context, in describeSlotArgs) (out paletteResult, err error) {
	if err := t.home.DescribeSlot(ctx, in.slot(), in.Description); err != nil {
		return out, err
	}
	out.Palette, err = t.home.Palette()
	return out, err
}

type (
	auditArgs struct {
		Kind     op1.Kind      `json:"kind" default:"synth" enum:"synth,drum"`
		Slot     int           `json:"slot" default:"1" range:"1,8"`
		Notes    []score.Pitch `json:"notes" doc:"played in turn, in place of the usual three"`
		Seconds  float64       `json:"seconds" default:"1.2" range:"0.05,30"`
		Velocity int           `json:"velocity" default:"100" range:"1,127"`
		Name     string        `json:"name" doc:"its id in the index"`
	}
	auditResult struct {
		Audited bool `json:"audited"`
		*sound.Entry
		Hint        string `json:"hint,omitempty"`
		TakeID      string `json:"take_id,omitempty"`
		Spectrogram string `json:"spectrogram,omitempty"`
	}
)

func (t *tools) auditSound(ctx context.Context, in auditArgs) (mcp.Work[auditResult], error) {
	job := studio.Audit{Slot: op1.Slot{Kind: in.Kind, Number: in.Slot}}
	job.AuditOptions = sound.AuditOptions{Notes: in.Notes, Hold: arg.Duration(in.Seconds), Velocity: in.Velocity, ID: in.Name}
	return work(ctx, t, "op1_audit_sound", job, func(done *studio.Result) auditResult {
		stored := arg.TakeOf(done.Take)
		return auditResult{done.Entry != nil, done.Entry, done.Summary, stored.TakeID, stored.Spectrogram}
	})
}

type (
	findArgs struct {
		Query string   `json:"query" required:"true"`
		Top   int      `json:"top" default:"5" range:"1,16"`
		Kind  op1.Kind `json:"kind" enum:"synth,drum"`
	}
	findResult struct {
		Judge   string        `json:"judge"`
		Implies []string      `json:"request_implies"`
		Results []sound.Match `json:"results"`
		Indexed int           `json:"indexed"`
		Hint    string        `json:"hint,omitempty"`
	}
)

// ruleJudge is op-bridge's name for ranking by rules and not by a model.
const ruleJudge = "local"

func (t *tools) findSounds(_ context.Context, in findArgs) (findResult, error) {
	found, err := t.studio.FindSounds(in.Query, sound.FindOptions{Top: in.Top, Kind: in.Kind})
	if err != nil {
		return findResult{}, err
	}
	out := findResult{Judge: ruleJudge, Implies: found.Wants, Results: found.Matches, Indexed: found.Searched}
	for i := range out.Results {
		out.Results[i].PerRegister, out.Results[i].Fingerprint = nil, ""
	}
	switch {
	case found.Searched == 0:
		out.Hint = "nothing is in the index yet; run op1_audit_sound on the slots first"
	case len(found.Matches) == 0:
		out.Hint = "no audited sound is like that; op1_sound_search can make one, and these words are understood: " + strings.Join(sound.Vocabulary(), ", ")
	case found.Matches[0].Stale:
		out.Hint = "a stale sound is no longer in its slot; audit the slot again"
	}
	return out, nil
}
