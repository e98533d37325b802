package taketools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/session"
	"github.com/backline/backline/take"
)

// These keep the result for a long take small. A narrower window shows the rest.
const (
	mostTrackPoints = 100
	mostOnsets      = 500
)

func (t tools) measureTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("measure_take", "Measure a take, seed, sample or stem, or a stretch of it: levels, loudness, bands, brightness, "+
			"pitch, vibrato, harmonics, periodic movement and onsets. Pitch and harmonics need one note at a time.", t.prepareMeasure).ReadOnly(),
		mcp.Long("compare_takes", "Say how take b differs from take a in loudness, bands, brightness, pitch and timing. "+
			"Every difference is b less a.", t.prepareCompare).ReadOnly(),
		mcp.Reads("speech_intelligibility", "Score how well the words of a vocoder or speech take can be made out: "+
			"STOI against the clean speech, from 0 to 1. Under about 0.6 is hard to follow.", t.intelligibility),
	}
}

// measuring makes a job of a measurement if its takes are very long.
func measuring[Out any](home *session.Home, run func(context.Context) (Out, error), ids ...string) (mcp.Work[Out], error) {
	const speed = 30 // times real time, on a slow machine
	work := mcp.Work[Out]{Name: strings.Join(ids, " and "), Run: func(ctx context.Context) (Out, error) {
		mcp.Progress(ctx, "measuring", 0)
		return run(ctx)
	}}
	for _, id := range ids {
		audio, err := home.Audio(id)
		if err != nil {
			return work, err
		}
		work.Expected += audio.Duration() / speed
		audio.Close()
	}
	return work, nil
}

// provenance marks a result about a take that a simulator made.
type provenance struct {
	Simulated bool `json:"simulated,omitempty"`
}

func (t tools) provenanceOf(ids ...string) provenance {
	return provenance{slices.ContainsFunc(ids, t.home.IsSimulated)}
}

func milliseconds(d time.Duration) float64 { return dsp.Round(d.Seconds()*1000, 1) }

func windowSeconds(s take.Span) [2]float64 {
	return [2]float64{arg.Seconds(s.Start), arg.Seconds(s.End)}
}

type measureArgs struct {
	ID    string  `json:"id" required:"true"`
	F0    float64 `json:"f0_hz" doc:"the fundamental for the harmonics; by default the measured pitch"`
	Start float64 `json:"start_s" default:"0" doc:"from the file's first sample"`
	End   float64 `json:"end_s" doc:"by default the end"`
}

type measured struct {
	ID      string     `json:"id"`
	Seconds float64    `json:"seconds"`
	Window  [2]float64 `json:"window"`
	Silent  bool       `json:"silent,omitempty"`
	take.Levels
	Loudness    take.Loudness    `json:"loudness"`
	Bands       take.Bands       `json:"bands_dbfs"`
	Brightness  take.Brightness  `json:"brightness_hz,omitzero"`
	Flatness    float64          `json:"flatness"`
	Harmonicity float64          `json:"harmonicity"`
	Width       float64          `json:"stereo_width"`
	Pitch       *namedPitch      `json:"pitch"`
	Track       []float64        `json:"pitch_track_hz,omitempty"`
	TrackStep   float64          `json:"pitch_track_step_s,omitempty"`
	Harmonics   []take.DB        `json:"harmonics_db_rel_h1,omitempty"`
	Modulation  *take.Modulation `json:"modulation"`
	Onsets      onsetList        `json:"onsets"`
	Warnings    []string         `json:"warnings,omitempty"`
	provenance
}

type namedPitch struct {
	Name string `json:"note"`
	take.PitchSummary
}

type onsetList struct {
	Count     int       `json:"count"`
	First     *float64  `json:"first_s"`
	Times     []float64 `json:"times_s"`
	NotListed int       `json:"not_listed,omitempty"`
}

func (t tools) prepareMeasure(_ context.Context, in measureArgs) (mcp.Work[*measured], error) {
	return measuring(t.home, func(ctx context.Context) (*measured, error) { return t.measure(ctx, in) }, in.ID)
}

func (t tools) measure(ctx context.Context, in measureArgs) (*measured, error) {
	audio, err := t.home.Audio(in.ID)
	if err != nil {
		return nil, err
	}
	defer audio.Close()
	got, err := take.Measure(ctx, audio, &take.MeasureOptions{F0: in.F0, Window: take.Span{Start: arg.Duration(in.Start), End: arg.Duration(in.End)}})
	if err != nil {
		return nil, err
	}
	out := &measured{
		ID: in.ID, Seconds: arg.Seconds(audio.Duration()), Window: windowSeconds(got.Window), Silent: got.Silent,
		Levels: got.Levels, Loudness: got.Loudness, Bands: got.Bands, Brightness: got.Brightness,
		Flatness: got.Flatness, Harmonicity: got.Harmonicity, Width: got.Width,
		Harmonics: got.Harmonics, Modulation: got.Modulation, Onsets: listOnsets(got.Onsets),
		Warnings: got.Warnings, provenance: t.provenanceOf(in.ID),
	}
	if got.Pitch != nil {
		out.Pitch = &namedPitch{got.Pitch.Note.String(), *got.Pitch}
		every := (len(got.PitchTrack) + mostTrackPoints - 1) / mostTrackPoints
		out.TrackStep = arg.Seconds(time.Duration(every) * take.PitchTrackStep)
		for steps := range slices.Chunk(got.PitchTrack, every) {
			out.Track = append(out.Track, dsp.Round(steps[0], 2))
		}
	}
	return out, nil
}

func listOnsets(times []time.Duration) onsetList {
	list := onsetList{Count: len(times), Times: []float64{}, NotListed: max(0, len(times)-mostOnsets)}
	for _, at := range times[:min(len(times), mostOnsets)] {
		list.Times = append(list.Times, arg.Seconds(at))
	}
	if len(times) > 0 {
		list.First = &list.Times[0]
	}
	return list
}

type compareArgs struct {
	A string `json:"a" required:"true" doc:"a take's id"`
	B string `json:"b" required:"true" doc:"another"`
}

type compared struct {
	A          comparedTake `json:"a"`
	B          comparedTake `json:"b"`
	Loudness   take.DB      `json:"loudness_lu"`
	TruePeak   take.DB      `json:"true_peak_db"`
	Bands      take.Bands   `json:"bands_db"`
	Balance    take.Bands   `json:"bands_at_equal_loudness_db"`
	Brightness float64      `json:"brightness_octaves"`
	Cents      *float64     `json:"pitch_cents"`
	Timing     *timingMatch `json:"timing"`
	provenance
}

type comparedTake struct {
	ID      string  `json:"id"`
	Seconds float64 `json:"seconds"`
	take.Loudness
	Brightness float64  `json:"brightness_hz"`
	Warnings   []string `json:"warnings,omitempty"`
}

type timingMatch struct {
	Offset    float64 `json:"offset_ms"`
	Matched   int     `json:"onsets_matched"`
	OnlyA     int     `json:"only_in_a"`
	OnlyB     int     `json:"only_in_b"`
	MedianAbs float64 `json:"median_abs_ms"`
	MaxAbs    float64 `json:"max_abs_ms"`
}

func (t tools) prepareCompare(_ context.Context, in compareArgs) (mcp.Work[*compared], error) {
	return measuring(t.home, func(ctx context.Context) (*compared, error) { return t.compare(ctx, in) }, in.A, in.B)
}

func (t tools) compare(ctx context.Context, in compareArgs) (*compared, error) {
	a, err := t.home.Audio(in.A)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	b, err := t.home.Audio(in.B)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	c, err := take.Compare(ctx, a, b)
	if err != nil {
		return nil, err
	}
	side := func(id string, m *take.Measurement) comparedTake {
		return comparedTake{id, arg.Seconds(m.Window.Duration()), m.Loudness, m.Brightness.Median, m.Warnings}
	}
	out := &compared{
		A: side(in.A, c.A), B: side(in.B, c.B), Loudness: c.Loudness, TruePeak: c.TruePeak, Bands: c.Bands, Balance: c.Balance,
		Brightness: c.Brightness, Cents: c.Cents, provenance: t.provenanceOf(in.A, in.B),
	}
	r := c.Rhythm
	if r != nil {
		out.Timing = &timingMatch{milliseconds(r.Offset), r.Matched, r.OnlyA, r.OnlyB, milliseconds(r.MedianAbs), milliseconds(r.MaxAbs)}
	}
	return out, nil
}

type speechArgs struct {
	ID     string `json:"id" required:"true"`
	Speech string `json:"speech_wav" doc:"the path of the clean speech; by default what the take was made from"`
}

type speechScore struct {
	ID            string  `json:"id"`
	STOI          float64 `json:"stoi"`
	Lag           float64 `json:"lag_ms"`
	EnvelopeMatch float64 `json:"envelope_match"`
	Compared      float64 `json:"seconds_compared"`
	provenance
}

func (t tools) intelligibility(ctx context.Context, in speechArgs) (*speechScore, error) {
	degraded, err := t.home.Audio(in.ID)
	if err != nil {
		return nil, err
	}
	defer degraded.Close()
	clean, err := t.cleanSpeech(ctx, in)
	if err != nil {
		return nil, err
	}
	defer clean.Close()
	got, err := take.MeasureIntelligibility(ctx, clean, degraded)
	if err != nil {
		return nil, err
	}
	return &speechScore{
		ID: in.ID, STOI: dsp.Round(got.STOI, 4), Lag: milliseconds(got.Lag), EnvelopeMatch: dsp.Round(got.EnvelopeMatch, 3),
		Compared: arg.Seconds(got.Compared), provenance: t.provenanceOf(in.ID),
	}, nil
}

func (t tools) cleanSpeech(ctx context.Context, in speechArgs) (*take.Audio, error) {
	in.Speech = cmp.Or(in.Speech, t.home.CleanSpeech(in.ID))
	if in.Speech == "" {
		return nil, fmt.Errorf("%s was not made from speech; give the clean speech as speech_wav", in.ID)
	}
	path, err := mcp.ReadPath(ctx, in.Speech)
	if err != nil {
		return nil, err
	}
	return take.OpenContext(ctx, path)
}
