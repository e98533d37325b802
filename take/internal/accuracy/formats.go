package accuracy

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/backline/backline/take"
)

type formatFile struct {
	File             string
	Channels, Frames int
	Rate             int       `json:"sample_rate"`
	Peaks            []float64 `json:"channel_peaks"`
}

func formats(_ context.Context, corpus Corpus) ([]Row, error) {
	var manifest struct{ Formats []formatFile }
	if err := corpus.Manifest(&manifest); err != nil {
		return nil, err
	}
	var wrong []string
	for _, want := range manifest.Formats {
		if right, err := withAudio(corpus, want.File, want.matches); err != nil || !right {
			wrong = append(wrong, want.File)
		}
	}
	total := len(manifest.Formats)
	row := Row{Name: "File formats read correctly", Value: float64(total - len(wrong)), Target: float64(max(1, total)), Format: "%.0f"}
	if len(wrong) > 0 {
		row.Detail = fmt.Sprint("not ", strings.Join(wrong, ", "))
	}
	return []Row{row}, nil
}

func (f formatFile) matches(a *take.Audio) (bool, error) {
	samples, err := a.Samples()
	peaks := make([]float64, a.Channels())
	for i, v := range samples {
		peaks[i%len(peaks)] = max(peaks[i%len(peaks)], math.Abs(float64(v)))
	}
	near := func(x, y float64) bool { return math.Abs(x-y) < 1e-6 }
	return a.Rate() == f.Rate && a.Channels() == f.Channels && a.Frames() == f.Frames &&
		len(a.Warnings()) == 0 && slices.EqualFunc(peaks, f.Peaks, near), err
}
