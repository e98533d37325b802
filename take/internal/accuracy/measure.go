package accuracy

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/take"
)

// withAudio opens a file of the corpus for the length of a call.
func withAudio[T any](corpus Corpus, file string, use func(*take.Audio) (T, error)) (result T, err error) {
	audio, err := take.Open(corpus.Path(file))
	if err != nil {
		return result, err
	}
	defer audio.Close()
	result, err = use(audio)
	if err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	return result, err
}

func measureFile(ctx context.Context, corpus Corpus, file string, opts *take.MeasureOptions) (*take.Measurement, error) {
	return withAudio(corpus, file, func(a *take.Audio) (*take.Measurement, error) { return take.Measure(ctx, a, opts) })
}

// errorTally keeps the size of the worst of some errors.
type errorTally struct {
	worst float64
	count int
}

func (t *errorTally) add(err float64) { t.worst, t.count = max(t.worst, math.Abs(err)), t.count+1 }

func (t *errorTally) row(name string, target float64, format string) Row {
	row := Row{Name: name + ", worst error", Value: t.worst, Target: target, AtMost: true, Format: format, Detail: fmt.Sprintf("%d files", t.count)}
	if t.count == 0 {
		row.Value = math.Inf(1)
	}
	return row
}

func pitchAndVibrato(ctx context.Context, corpus Corpus) ([]Row, error) {
	var manifest struct {
		Pitch []struct {
			File    string
			F0      float64 `json:"f0_hz"`
			From    float64 `json:"from_s"`
			To      float64 `json:"to_s"`
			Vibrato *struct {
				Depth float64 `json:"depth_cents_pp"`
			}
		}
	}
	if err := corpus.Manifest(&manifest); err != nil {
		return nil, err
	}
	var (
		steady, depth  errorTally
		frames, astray int
	)
	for _, note := range manifest.Pitch {
		window := take.Span{Start: time.Duration(note.From * float64(time.Second)), End: time.Duration(note.To * float64(time.Second))}
		m, err := measureFile(ctx, corpus, note.File, &take.MeasureOptions{Window: window})
		if err != nil {
			return nil, err
		}
		if m.Pitch == nil {
			return nil, fmt.Errorf("%s: no pitch was found", note.File)
		}
		cents := func(hz float64) float64 { return 1200 * math.Log2(hz/note.F0) }
		switch {
		case note.Vibrato == nil:
			steady.add(cents(m.Pitch.F0))
		case m.Pitch.Vibrato == nil:
			depth.add(100)
		default:
			depth.add(100 * (m.Pitch.Vibrato.Depth/note.Vibrato.Depth - 1))
		}
		for _, hz := range m.PitchTrack {
			frames++
			if hz != 0 && math.Abs(cents(hz)) > 600 {
				astray++
			}
		}
	}
	return []Row{
		steady.row("Steady pitch", 1, "%.2f cent"),
		{Name: "Pitch frames in the wrong octave", Value: float64(astray), AtMost: true, Format: "%.0f", Detail: fmt.Sprintf("of %d", frames)},
		depth.row("Vibrato depth", 6, "%.1f%%"),
	}, nil
}

func intelligibility(ctx context.Context, corpus Corpus) ([]Row, error) {
	var manifest struct {
		Speech []struct {
			Clean, Degraded string
			STOI            float64
		}
	}
	if err := corpus.Manifest(&manifest); err != nil {
		return nil, err
	}
	var tally errorTally
	for _, pair := range manifest.Speech {
		got, err := withAudio(corpus, pair.Clean, func(clean *take.Audio) (*take.Intelligibility, error) {
			return withAudio(corpus, pair.Degraded, func(degraded *take.Audio) (*take.Intelligibility, error) {
				return take.MeasureIntelligibility(ctx, clean, degraded)
			})
		})
		if err != nil {
			return nil, err
		}
		tally.add(got.STOI - pair.STOI)
	}
	return []Row{tally.row("STOI against pystoi", 0.005, "%.4f")}, nil
}

func loudness(ctx context.Context, corpus Corpus) ([]Row, error) {
	var manifest struct {
		Loudness []struct {
			File       string
			Integrated take.DB `json:"integrated_lufs"`
			TruePeak   take.DB `json:"true_peak_dbtp"`
		}
	}
	if err := corpus.Manifest(&manifest); err != nil {
		return nil, err
	}
	var integrated, peak errorTally
	for _, want := range manifest.Loudness {
		m, err := measureFile(ctx, corpus, want.File, nil)
		if err != nil {
			return nil, err
		}
		if m.Loudness.Integrated == nil {
			return nil, fmt.Errorf("%s: no loudness was found", want.File)
		}
		integrated.add(float64(*m.Loudness.Integrated - want.Integrated))
		peak.add(float64(m.Loudness.TruePeak - want.TruePeak))
	}
	return []Row{integrated.row("Loudness against ffmpeg", 0.1, "%.2f LU"), peak.row("True peak against ffmpeg", 0.2, "%.2f dB")}, nil
}
