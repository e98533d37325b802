package take

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/take/internal/stoi"
)

var (
	// ErrSilent marks audio that holds nothing to measure.
	ErrSilent = errors.New("the audio is silent")
	// ErrTooShort marks audio that is too short for the measure asked for.
	ErrTooShort = errors.New("the audio is too short")
)

const (
	// maxSpeechLag is how far apart, either way, MeasureIntelligibility looks for the same speech.
	maxSpeechLag = 3 * time.Second
	// minSpeechOverlap is how much of the two recordings must then coincide.
	minSpeechOverlap = time.Second
)

// Intelligibility says how well speech survived a vocoder, a tape or any other process.
type Intelligibility struct {
	// STOI is the short-time objective intelligibility. It is 1 for a perfect copy,
	// and speech under about 0.6 is hard to follow.
	STOI float64
	// Lag is how much later the speech comes in the degraded audio.
	Lag time.Duration
	// EnvelopeMatch is the correlation of the two loudness contours at that lag.
	// A low one means that the recordings may not hold the same speech.
	EnvelopeMatch float64
	// Compared is the length of the overlap.
	Compared time.Duration
}

// MeasureIntelligibility finds the clean speech in the degraded audio and scores
// it. The two may differ in rate, channels, level and length.
func MeasureIntelligibility(ctx context.Context, clean, degraded *Audio) (*Intelligibility, error) {
	x, err := prepareSpeech(ctx, clean)
	if err != nil {
		return nil, fmt.Errorf("take: the clean speech: %w", err)
	}
	y, err := prepareSpeech(ctx, degraded)
	if err != nil {
		return nil, fmt.Errorf("take: the degraded speech: %w", err)
	}
	lag, err := x.sharpenLag(y, x.envelopeLag(y))
	if err != nil {
		return nil, err
	}
	from, to := max(0, -lag), min(x.audio.frames, y.audio.frames-lag)
	a, b := x.audio.sliceFrames(from, to), y.audio.sliceFrames(from+lag, to+lag)
	if a.Duration() < minSpeechOverlap {
		return nil, fmt.Errorf("take: %w: the recordings overlap for %.2f s, and %v is needed", ErrTooShort, a.Duration().Seconds(), minSpeechOverlap)
	}
	score, err := alignedSTOI(ctx, a, b)
	if err != nil {
		return nil, err
	}
	match := dsp.Correlation(overlap(x.loudness, y.loudness, int(math.Round(float64(lag)/speechHop))))
	return &Intelligibility{STOI: score, Lag: x.audio.timeAt(lag), EnvelopeMatch: match, Compared: a.Duration()}, nil
}

// speechHop is the step of the envelopes that speech is aligned by: 10 ms.
const speechHop = stoi.Rate / 100

// speech is a recording at STOI's rate, with its envelopes.
type speech struct {
	audio    *Audio
	bands    [stoi.Bands][]float32 // each with its mean taken away
	loudness []float32
}

func prepareSpeech(ctx context.Context, a *Audio) (*speech, error) {
	if a.Duration() < minSpeechOverlap {
		return nil, fmt.Errorf("%w: it lasts %.2f s, and %v is needed", ErrTooShort, a.Duration().Seconds(), minSpeechOverlap)
	}
	sound, err := a.inspect(ctx)
	if err != nil {
		return nil, err
	}
	if sound.silent {
		return nil, ErrSilent
	}
	s := &speech{audio: sound.mono.resample(stoi.Rate, 64, 60)}
	var envelopes stoi.Envelopes
	err = s.audio.eachWindow(ctx, stoi.Frame, speechHop, func(frame []float32) {
		envelopes.Add(frame)
		s.loudness = append(s.loudness, float32(math.Sqrt(stoi.Energy(frame))))
	})
	s.bands = envelopes.Band
	for _, band := range s.bands {
		mean := float32(dsp.Mean(band))
		for i := range band {
			band[i] -= mean
		}
	}
	return s, err
}

// overlap returns the parts of x and y that coincide when y comes lag steps later.
func overlap(x, y []float32, lag int) (_, _ []float32) {
	from, to := max(0, -lag), min(len(x), len(y)-lag)
	if to <= from {
		return nil, nil
	}
	return x[from:to], y[from+lag : to+lag]
}

// envelopeLag returns the lag, in samples, at which the bands rise and fall together.
// Every band has an equal say, so that a loud chord in one cannot decide.
func (s *speech) envelopeLag(other *speech) int {
	reach := s.audio.frameAt(maxSpeechLag) / speechHop
	match := make([]float64, 2*reach+3)
	for b, x := range s.bands {
		y := other.bands[b]
		scale := math.Sqrt(dsp.Energy(x)*dsp.Energy(y)) + 1e-20
		for i := range match {
			match[i] += float64(dsp.Dot(overlap(x, y, i-reach-1))) / scale
		}
	}
	best := 1 + dsp.ArgMax(match[1:len(match)-1])
	offset, _ := dsp.Vertex(match[best-1], match[best], match[best+1])
	return int(math.Round((float64(best-reach-1) + offset) * speechHop))
}

// sharpenLag moves a lag to the exact sample, if the waveforms themselves match
// around the loudest moment. A vocoder keeps only the envelopes, and then the lag stays.
func (s *speech) sharpenLag(other *speech, lag int) (int, error) {
	const (
		length   = stoi.Rate
		reach    = speechHop
		coherent = 0.3 // unrelated speech and chords stay well under this for a second
	)
	start := dsp.ArgMax(s.loudness)*speechHop - length/2
	x, y := make([]float32, length), make([]float32, length+2*reach)
	if err := errors.Join(s.audio.readPadded(x, start), other.audio.readPadded(y, start+lag-reach)); err != nil {
		return 0, err
	}
	match := make([]float64, 2*reach+1)
	for i := range match {
		match[i] = math.Abs(float64(dsp.Dot(x, y[i:])))
	}
	if slices.Max(match) <= coherent*math.Sqrt(dsp.Energy(x)*dsp.Energy(y)) {
		return lag, nil
	}
	return lag - reach + dsp.ArgMax(match), nil
}

// alignedSTOI scores two mono signals of one length, at STOI's rate.
func alignedSTOI(ctx context.Context, clean, degraded *Audio) (float64, error) {
	x, y := clean.cursor(), degraded.cursor()
	var loudest float64
	for start := 0; start+stoi.Frame < clean.frames; start += stoi.Hop {
		frame, err := x.window(start, stoi.Frame)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return 0, err
		}
		loudest = max(loudest, stoi.Energy(frame))
	}
	scorer := stoi.NewScorer(loudest)
	for start := 0; start+stoi.Frame < clean.frames; start += stoi.Hop {
		a, errA := x.window(start, stoi.Frame)
		b, errB := y.window(start, stoi.Frame)
		if err := errors.Join(errA, errB, ctx.Err()); err != nil {
			return 0, err
		}
		scorer.Add(a, b)
	}
	score, ok := scorer.Score()
	if !ok {
		return 0, fmt.Errorf("take: %w: without its pauses there is less than 0.4 s of speech", ErrTooShort)
	}
	return score, nil
}
