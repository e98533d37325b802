package take_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/internal/labelled"
	"github.com/backline/backline/take/taketest"
)

func benchmarkVerify(b *testing.B, audio *take.Audio, s *score.Score, opts *take.VerifyOptions) {
	path := filepath.Join(b.TempDir(), "take.wav")
	require.NoError(b, audio.WriteWAV(path))
	file, err := take.Open(path)
	require.NoError(b, err)
	defer file.Close()
	timeline, err := s.Compile()
	require.NoError(b, err)
	b.ReportAllocs()
	var report *take.Report
	for b.Loop() {
		report, err = take.Verify(b.Context(), file, timeline, opts)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(report.NotesHeard), "heard")
}

// BenchmarkVerify is the corpus's take of 60 s and 200 notes, read from a WAV file.
func BenchmarkVerify(b *testing.B) {
	var manifest struct{ Long labelled.Take }
	require.NoError(b, store.ReadJSON(testenv.Corpus(b, "listening", "manifest.json"), &manifest))
	audio, err := take.Open(testenv.Corpus(b, "listening", manifest.Long.File))
	require.NoError(b, err)
	defer audio.Close()
	beat0 := time.Duration(manifest.Long.Beat0 * float64(time.Second))
	b.Run("beat0=given", func(b *testing.B) { benchmarkVerify(b, audio, manifest.Long.Score, &take.VerifyOptions{Beat0: &beat0}) })
	b.Run("beat0=found", func(b *testing.B) { benchmarkVerify(b, audio, manifest.Long.Score, nil) })
}

// BenchmarkVerifyLength is 1,000 notes in a minute, and 10,000 in ten.
func BenchmarkVerifyLength(b *testing.B) {
	for _, notes := range []int{1000, 10000} {
		b.Run(fmt.Sprint("notes=", notes), func(b *testing.B) {
			s := &score.Score{Tempo: 60}
			for i := range notes {
				root := 48 + i/2*7%19
				s.Notes = append(s.Notes, score.Note{Start: 0.12 * float64(i/2), Duration: 0.1, Pitch: score.Pitch(root + i%2*9)})
			}
			timeline, err := s.Compile()
			require.NoError(b, err)
			benchmarkVerify(b, taketest.Render(timeline, &taketest.Options{Noise: -70}), s, nil)
		})
	}
}
