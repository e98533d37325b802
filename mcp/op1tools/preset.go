package op1tools

import (
	"context"
	"slices"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
)

type (
	blockView struct {
		Type   string `json:"type"`
		Active bool   `json:"active"`
		Params []int  `json:"params"`
	}
	// presetView is op-bridge's summary of a preset. Its numbers are as stored.
	presetView struct {
		Kind         op1.Kind  `json:"kind"`
		Engine       string    `json:"engine"`
		Name         string    `json:"name"`
		Octave       int       `json:"octave"`
		Effect       blockView `json:"fx"`
		LFO          blockView `json:"lfo"`
		Knobs        []int     `json:"knobs,omitempty"`
		KnobsShift   []int     `json:"knobs_shift,omitempty"`
		ADSR         []int     `json:"adsr,omitempty"`
		ADSRShift    []int     `json:"adsr_shift,omitempty"`
		Root         string    `json:"root,omitempty"`
		BaseFreq     float64   `json:"base_freq,omitempty"`
		DrumEnvelope []int     `json:"drum_envelope,omitempty"`
		BankSeconds  float64   `json:"bank_seconds,omitempty"`
		KeysUsed     int       `json:"keys_used,omitempty"`
	}
	regionView struct {
		Start     float64 `json:"start_s"`
		LoopIn    float64 `json:"loop_in_s"`
		LoopOut   float64 `json:"loop_out_s"`
		End       float64 `json:"end_s"`
		Loops     bool    `json:"loop"`
		Direction string  `json:"direction"`
	}
	sliceView struct {
		Key       int     `json:"key"`
		Start     float64 `json:"start_s"`
		End       float64 `json:"end_s"`
		Semitones float64 `json:"semitones,omitempty"`
		Mode      string  `json:"playmode"`
		Direction string  `json:"direction"`
		Volume    int     `json:"volume"`
		Pan       int     `json:"pan"`
	}
)

func viewPreset(p *preset.Preset) *presetView {
	if p == nil {
		return nil
	}
	block := func(b preset.Block) blockView { return blockView{b.Type, b.Active, b.Params[:4]} }
	v := &presetView{Kind: p.Kind(), Engine: p.Type, Name: p.Name, Octave: p.Octave, Effect: block(p.Effect), LFO: block(p.LFO)}
	if p.Kind() == op1.Drum {
		v.DrumEnvelope = p.Envelope[:4]
	} else {
		v.Knobs, v.KnobsShift, v.ADSR, v.ADSRShift = p.Knobs[:4], p.Knobs[4:], p.Envelope[:4], p.Envelope[4:]
	}
	switch p.Type {
	case preset.TypeSampler:
		v.Root, v.BaseFreq = p.Root().String(), p.BaseFreq
	case preset.TypeKit:
		v.BankSeconds = frameSeconds(p.Frames())
		v.KeysUsed = len(slices.DeleteFunc(viewSlices(p), func(s sliceView) bool { return s.Start == s.End }))
	}
	return v
}

// frameSeconds is at the unit's rate, whatever a file claims.
func frameSeconds(frames int) float64 { return dsp.Round(float64(frames)/op1.SampleRate, 4) }

func viewRegion(p *preset.Preset) *regionView {
	if p.Type != preset.TypeSampler {
		return nil
	}
	m := p.Markers()
	return &regionView{frameSeconds(m.Start), frameSeconds(m.LoopIn), frameSeconds(m.LoopOut), frameSeconds(m.End), m.LoopOut > m.LoopIn, p.Direction().String()}
}

func viewSlices(p *preset.Preset) (views []sliceView) {
	if p.Type != preset.TypeKit {
		return nil
	}
	for i, k := range p.Keys {
		first, last := p.Slice(i)
		views = append(views, sliceView{int(drums.LowKey) + i, frameSeconds(first), frameSeconds(last), dsp.Round(k.Semitones(), 2), k.Mode.String(), k.Direction.String(), k.Volume, k.Pan})
	}
	return views
}

func problemLines(problems preset.Problems) (lines []string) {
	const most = 20
	lines = lenient.Lines(problems[:min(len(problems), most)])
	if len(problems) > most {
		lines = append(lines, "and more")
	}
	return lines
}

type (
	pathArgs struct {
		Path string `json:"path" required:"true"`
	}
	readPresetResult struct {
		Path       string `json:"path"`
		Type       string `json:"type"`
		Version    int    `json:"version"`
		Channels   int    `json:"channels"`
		SampleRate int    `json:"sample_rate"`
		Frames     int    `json:"frames"`
		presetView
		Voicing  string          `json:"voicing"`
		Region   *regionView     `json:"region,omitempty"`
		Slices   []sliceView     `json:"slices,omitempty"`
		DBox     []preset.Params `json:"dbox_data,omitempty"`
		Problems []string        `json:"problems"`
		Warnings []string        `json:"warnings"`
	}
)

func openPreset(ctx context.Context, name string) (p *preset.Preset, path string, err error) {
	path, err = mcp.ReadPath(ctx, name)
	if err == nil {
		p, err = preset.Open(path)
	}
	return p, path, err
}

func readPreset(ctx context.Context, in pathArgs) (readPresetResult, error) {
	p, path, err := openPreset(ctx, in.Path)
	if err != nil {
		return readPresetResult{}, err
	}
	out := readPresetResult{
		Path: path, Type: p.Type, Version: p.Version, Channels: p.Channels(), SampleRate: p.Rate(), Frames: p.Frames(),
		presetView: *viewPreset(p), Voicing: p.Voicing(), Region: viewRegion(p), Slices: viewSlices(p),
		Problems: problemLines(p.Problems()), Warnings: problemLines(p.Warnings()),
	}
	out.Effect.Params, out.LFO.Params = p.Effect.Params[:], p.LFO.Params[:]
	if p.Type == preset.TypeDBox {
		out.DBox = p.DBox[:]
	}
	return out, nil
}
