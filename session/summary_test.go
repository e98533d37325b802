package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/score"
	"github.com/backline/backline/session"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/taketest"
)

func TestATakesLevelsCountEveryChannel(t *testing.T) {
	left := samplesOf(t, taketest.Sine(440, -0.1, time.Second/2))
	for name, gain := range map[string]float32{"one side": 0, "opposite phase": -1} {
		right := make([]float32, len(left))
		for i, v := range left {
			right[i] = gain * v
		}
		audio, err := take.New(taketest.Rate, left, right)
		require.NoError(t, err)
		saved, err := openHome(t, t.TempDir()).SaveAudio(t.Context(), audio, session.Draft{}, nil)
		require.NoError(t, err)
		assert.Equal(t, "sound peaking at -0.1 dB, with no notes to check", saved.Outcome(), name)
	}
}

func TestASummaryAndTheListSayThatATakeIsTransposed(t *testing.T) {
	build := func(pitches string) *score.Score {
		song, err := score.Build(score.Score{Tempo: 160, TailSeconds: new(0.2)}).Notes(1, pitches).Score()
		require.NoError(t, err)
		return song
	}
	played, err := build("D4 F#4 A4 E4 B4 G4").Compile()
	require.NoError(t, err)
	home := openHome(t, t.TempDir())
	saved, err := home.SaveAudio(t.Context(), taketest.Render(played, nil), session.Draft{Score: build("C4 E4 G4 D4 A4 F4")}, nil)
	require.NoError(t, err)
	assert.Equal(t, "heard 6 of 6 notes, but transposed 2 semitones up", saved.Outcome())
	list, _, err := home.Takes(0, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{"transposed 2 semitones up"}, list[0].Caveats)
}

func TestASummaryCarriesWhatTheCountHides(t *testing.T) {
	for want, change := range map[string]func(*session.Take){
		"30 cents flat":           func(t *session.Take) { t.Analysis.Alignment.Detuned = -30 },
		"4.0% fast":               func(t *session.Take) { t.Analysis.Alignment.Speed = 1.04 },
		"120 ms late":             func(t *session.Take) { t.Analysis.Timing = &take.Timing{Median: 120 * time.Millisecond} },
		"clipped":                 func(t *session.Take) { t.Analysis.Clipping = 0.01 },
		"clipped in the main mix": func(t *session.Take) { t.Analysis.MainMix = &take.Levels{Clipping: 0.01} },
		"with 1 dropout(s)":       func(t *session.Take) { t.Dropouts = make([]take.Span, 1) },

		"with 9 sounds that no note explains": func(t *session.Take) { t.Analysis.Unexplained = make([]take.Sound, 9) },
	} {
		stored := &session.Take{Analysis: &session.Analysis{Report: take.Report{NotesChecked: 30, NotesHeard: 30}}}
		change(stored)
		assert.Equal(t, "heard 30 of 30 notes, but "+want, stored.Outcome())
	}
}
