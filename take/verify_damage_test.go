package take_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/taketest"
)

func TestAPairWiredOutOfPhaseIsHeard(t *testing.T) {
	audio := perform(t, tune(), taketest.Options{})
	left, err := audio.Samples()
	require.NoError(t, err)
	right, err := altered(t, audio, func(_ time.Duration, x float32) float32 { return -x }).Samples()
	require.NoError(t, err)
	pair, err := take.New(taketest.Rate, left, right)
	require.NoError(t, err)
	assert.Empty(t, exceptions(verify(t, pair, tune())))
}

func TestWhatWasNotRecordedIsUnsure(t *testing.T) {
	gap := take.Span{Start: preroll + 480*msec, End: preroll + 800*msec}
	audio := altered(t, perform(t, tune(), taketest.Options{}), func(at time.Duration, x float32) float32 {
		if at >= gap.Start && at < gap.End {
			return 0
		}
		return x
	})
	opts := &take.VerifyOptions{Beat0: new(preroll), Dropouts: []take.Span{gap}}
	r := verifyWith(t, audio.Slice(0, preroll+2400*msec), tune(), opts)
	assert.Equal(t, map[int]take.Verdict{2: take.Unsure, 3: take.Unsure, 10: take.Unsure, 11: take.Unsure}, exceptions(r))
	assert.Contains(t, r.Notes[2].Reason, "dropped out")
	assert.Contains(t, remarksOf(r), "ends at 2.70 s")
	assert.Empty(t, r.Unexplained)
}

func TestNothingIsHeardInWhatHasNoNotes(t *testing.T) {
	const length = 4 * time.Second
	noise := taketest.Noise(1, -20, length)
	var rumble float32
	for name, audio := range map[string]*take.Audio{
		"silence":     altered(t, noise, func(time.Duration, float32) float32 { return 0 }),
		"DC":          altered(t, noise, func(time.Duration, float32) float32 { return 0.5 }),
		"NaN":         altered(t, noise, func(time.Duration, float32) float32 { return float32(math.NaN()) }),
		"white noise": noise,
		"brown noise": altered(t, noise, func(_ time.Duration, x float32) float32 { rumble += 0.02 * (x - rumble); return rumble }),
		"mains hum":   taketest.Sine(50, -30, length),
		"no frames":   noise.Slice(0, 0),
	} {
		t.Run(name, func(t *testing.T) {
			for _, opts := range []*take.VerifyOptions{nil, {Beat0: new(preroll)}, {Beat0: new(preroll), Drums: true}} {
				r := verifyWith(t, audio, tune(), opts)
				assert.Zero(t, r.NotesHeard, opts)
				assert.Nil(t, r.Timing)
				assert.Zero(t, r.Alignment.Transposed)
				assert.Equal(t, name == "silence" || name == "NaN" || name == "no frames", r.Silent)
				assert.NotEmpty(t, r.Remarks)
			}
		})
	}
}

func TestBurstsOfNoiseInPlaceOfNotesAreNeverHeard(t *testing.T) {
	s := &score.Score{Tempo: 60}
	for i := range 170 {
		s.Notes = append(s.Notes, score.Note{Start: float64(i) / 4, Duration: 0.03 + float64(i%5)*0.04, Pitch: score.Pitch(24 + i%85)})
	}
	audio := altered(t, taketest.Noise(2, -20, 43*time.Second), func(at time.Duration, x float32) float32 {
		if (at+time.Second-preroll)%(250*msec) > 190*msec {
			return 0
		}
		return x
	})
	r := verify(t, audio, s)
	assert.Zero(t, r.NotesHeard)
	assert.False(t, slices.ContainsFunc(r.Notes, func(n take.NoteResult) bool { return n.Sounded != nil }))
}

func TestDamageThatLeavesTheNotesIsRemarkedOn(t *testing.T) {
	audio := perform(t, without(tune(), 4), taketest.Options{})
	for remark, change := range map[string]func(time.Duration, float32) float32{
		"clipped": func(_ time.Duration, x float32) float32 { return min(max(20*x, -1), 1) },
		"no number": func(at time.Duration, x float32) float32 {
			if at > time.Second && at < time.Second+msec/10 {
				return float32(math.Inf(1))
			}
			return x
		},
		"": func(_ time.Duration, x float32) float32 { return x/100 + 0.3 },
	} {
		r := verify(t, altered(t, audio, change), tune())
		assert.Equal(t, map[int]take.Verdict{4: take.Missing}, exceptions(r), remark)
		assert.Contains(t, remarksOf(r), remark)
	}
}

func TestAnotherPieceIsNotTakenForTheScore(t *testing.T) {
	other := built(t, score.Build(score.Score{Tempo: 97}).Notes(0.5, "F#3 A#3 F3 C#4 G#3 D#4 F#4 B3 G#4 A#3"))
	r := verifyWith(t, perform(t, other, taketest.Options{}), tune(), nil)
	assert.LessOrEqual(t, r.NotesHeard, 3)
	assert.Zero(t, r.Alignment.Transposed)
}

func TestAScoreWithoutNotesGivesAnEmptyReport(t *testing.T) {
	for _, drums := range []bool{false, true} {
		r := verifyWith(t, perform(t, tune(), taketest.Options{}), &score.Score{LengthBeats: 4}, &take.VerifyOptions{Drums: drums})
		assert.Empty(t, r.Notes)
		assert.Len(t, r.Unexplained, 12)
	}
}

func TestVerifyRefusesWhatItCannotUse(t *testing.T) {
	audio, timeline := taketest.Sine(440, -6, time.Second), timelineOf(t, tune())
	refusal := func(ctx context.Context, audio *take.Audio, timeline *score.Timeline, opts *take.VerifyOptions) error {
		_, err := take.Verify(ctx, audio, timeline, opts)
		return err
	}
	assert.ErrorContains(t, refusal(t.Context(), audio, nil, nil), "needs audio and a timeline")
	assert.ErrorContains(t, refusal(t.Context(), audio, timeline, &take.VerifyOptions{BendRange: math.NaN()}), "bend range")
	assert.ErrorContains(t, refusal(t.Context(), audio, timeline, &take.VerifyOptions{Beat0: new(1000 * time.Hour)}), "beat 0")
	assert.ErrorContains(t, refusal(t.Context(), audio, &score.Timeline{Notes: []score.TimedNote{{Pitch: 200}}}, nil), "note 0")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, refusal(ctx, audio, timeline, nil), context.Canceled)
}

func TestAnyScoreAgainstAnyAudioGivesAWholeReport(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	audio := perform(t, tune(), taketest.Options{})
	runs := 40
	if testing.Short() {
		runs = 4
	}
	for range runs {
		s := &score.Score{Tempo: 20 + 280*random.Float64()}
		for range random.IntN(30) {
			s.Notes = append(s.Notes, score.Note{
				Start: float64(random.IntN(24)) / 8, Duration: 0.001 + 2*random.Float64(), Pitch: score.Pitch(random.IntN(128)), Velocity: 1 + random.IntN(127),
			})
		}
		s.Bends = []score.Bend{{Points: []score.Point{{Beat: 0, Value: -8192}, {Beat: random.Float64(), Value: 8191 * random.Float64()}}}}[:random.IntN(2)]
		opts := &take.VerifyOptions{Drums: random.IntN(3) == 0, BendRange: float64(random.IntN(2) * 48)}
		if random.IntN(2) == 0 {
			opts.Beat0 = new(time.Duration(random.NormFloat64() * float64(time.Second)))
		}
		r := verifyWith(t, audio.Slice(0, time.Duration(random.ExpFloat64()*float64(time.Second))), s, opts)
		require.Len(t, r.Notes, len(s.Notes))
		assert.Equal(t, len(s.Notes), r.NotesHeard+len(r.NotHeard()))
		for _, n := range r.Notes {
			assert.Equal(t, n.Verdict == take.Unsure, n.Reason != "")
		}
	}
}
