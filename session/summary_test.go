package session_test

import (
	"bytes"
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
		"30 cents flat":               func(t *session.Take) { t.Analysis.Alignment.Detuned = -30 },
		"4.0% fast":                   func(t *session.Take) { t.Analysis.Alignment.Speed = 1.04 },
		"120 ms late":                 func(t *session.Take) { t.Analysis.Timing = &take.Timing{Median: 120 * time.Millisecond} },
		"clipped":                     func(t *session.Take) { t.Analysis.Clipping = 0.01 },
		"clipped in the main mix":     func(t *session.Take) { t.Analysis.MainMix = &take.Levels{Clipping: 0.01} },
		"with 1 dropout(s)":           func(t *session.Take) { t.Dropouts = make([]take.Span, 1) },
		"with 5 more left out to fit": func(t *session.Take) { t.Fitted = score.Changes{LeftOut: 2, Dropped: 3} },

		"with 9 sounds that no note explains": func(t *session.Take) { t.Analysis.Unexplained = make([]take.Sound, 9) },
	} {
		stored := &session.Take{Analysis: &session.Analysis{Report: take.Report{NotesChecked: 30, NotesHeard: 30}}}
		change(stored)
		assert.Equal(t, "heard 30 of 30 notes, but "+want, stored.Outcome())
	}
}

func TestANoteThatCouldNotBeJudgedIsNotSummedUpAsMissing(t *testing.T) {
	report := take.Report{NotesChecked: 3, NotesHeard: 1, Notes: []take.NoteResult{{Verdict: take.Heard}, {Verdict: take.Unsure}, {Verdict: take.Missing}}}
	assert.Equal(t, "heard 1 of 3 notes (1 unsure)", (&session.Take{Analysis: &session.Analysis{Report: report}}).Outcome())
}

func TestTheSummaryOfAnImportSaysThatItsFileIsCutShort(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, taketest.Sine(440, -6, time.Second).EncodeWAV(&file, take.PCM16))
	half, err := take.Decode(bytes.NewReader(file.Bytes()), int64(file.Len()/2))
	require.NoError(t, err)
	saved, err := openHome(t, t.TempDir()).SaveAudio(t.Context(), half, session.Draft{}, nil)
	require.NoError(t, err)
	assert.Contains(t, saved.Outcome(), "cut short")
}
