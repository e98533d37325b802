package taketools

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp/tooltest"
	"github.com/backline/backline/session"
	"github.com/backline/backline/take"
)

// A bench is a client of these tools, with a way to store sounds for them.
type bench struct {
	*tooltest.Client
	t    *testing.T
	home *session.Home
}

func newBench(t *testing.T) bench {
	home := tooltest.Home(t)
	return bench{tooltest.New(t, home, Toolsets(home), nil), t, home}
}

// sound samples a function of time for each channel.
func (b bench) sound(seconds float64, channels ...func(float64) float64) *take.Audio {
	const rate = 16000
	samples := make([][]float32, len(channels))
	for c, f := range channels {
		for i := range int(seconds * rate) {
			samples[c] = append(samples[c], float32(f(float64(i)/rate)))
		}
	}
	audio, err := take.New(rate, samples...)
	require.NoError(b.t, err)
	return audio
}

func (b bench) store(audio *take.Audio, draft session.Draft) string {
	stored, err := b.home.SaveAudio(b.t.Context(), audio, draft, nil)
	require.NoError(b.t, err)
	return stored.ID
}

// chime strikes a sine twice a second, from the given time on.
func chime(hz, amplitude, from float64) func(float64) float64 {
	return func(t float64) float64 {
		if t < from {
			return 0
		}
		since := math.Mod(t-from, 0.5)
		return amplitude * math.Exp(-10*since) * math.Sin(2*math.Pi*hz*since)
	}
}

func TestMeasureTakeGivesOpBridgesFieldsForAWindow(t *testing.T) {
	b := newBench(t)
	id := b.store(b.sound(4, chime(440, 0.5, 0.25)), session.Draft{Simulated: true})
	r := b.Call("measure_take", `{"id": %q, "start_s": "1,0", "end_s": 99}`, id)
	for path, want := range map[string]any{
		"seconds": 4.0, "window": []any{1.0, 4.0}, "pitch.note": "A4", "pitch.vibrato": nil,
		"onsets.count": 6.0, "harmonics_db_rel_h1.#": 12.0, "pitch_track_hz.#": 100.0, "simulated": true,
	} {
		assert.EqualValues(t, want, r.Get(path), path)
	}
	assert.InDelta(t, -6.07, r.Get("peak_db"), 0.1)
	assert.InDelta(t, -6.07, r.Get("loudness.true_peak_dbtp"), 0.1)
	assert.InDelta(t, r.Get("rms_db"), r.Get("bands_dbfs.low_mid"), 0.1)
	assert.InDelta(t, 440, r.Get("pitch.f0_hz"), 0.2)
	assert.InDelta(t, 1.25, r.Get("onsets.first_s"), 0.01)
	assert.InDelta(t, 2, r.Get("modulation.rate_hz"), 0.03)

	assert.Contains(t, b.Fail("measure_take", `{"id": %q, "start_s": 5}`, id).Text, "lasts 4.000 s")
	assert.Contains(t, b.Fail("measure_take", `{"id": "nothing"}`).Text, "nothing")
}

func TestMeasureTakeCallsSilenceSilent(t *testing.T) {
	b := newBench(t)
	r := b.Call("measure_take", `{"id": %q}`, b.store(b.sound(1, chime(440, 0, 0)), session.Draft{}))
	assert.Equal(t, true, r.Get("silent"))
	assert.Equal(t, "-inf", r.Get("peak_db"))
	assert.Equal(t, "-inf", r.Get("loudness.integrated_lufs"))
	assert.Nil(t, r.Get("pitch"))
}

func TestCompareTakesGivesBLessA(t *testing.T) {
	b := newBench(t)
	first, second := b.store(b.sound(2.2, chime(300, 0.4, 0.2)), session.Draft{}), b.store(b.sound(2.3, chime(600, 0.2, 0.3)), session.Draft{})
	r := b.Call("compare_takes", `{"a": %q, "b": %q}`, first, second)
	assert.InDelta(t, -6, r.Get("loudness_lu"), 0.5)
	assert.InDelta(t, 1200, r.Get("pitch_cents"), 1)
	assert.InDelta(t, 100, r.Get("timing.offset_ms"), 5)
	assert.EqualValues(t, 4, r.Get("timing.onsets_matched"))
	assert.Positive(t, r.Get("bands_db.mid"))
}

func TestSpeechIsScoredAgainstWhatTheTakeWasMadeFrom(t *testing.T) {
	b := newBench(t)
	words := func(delay float64) func(float64) float64 {
		return func(t float64) float64 {
			t = max(0, t-delay)
			return 0.3 * math.Sin(3*t*t) * math.Tanh(9*math.Sin(2*math.Pi*(110*t+9*t*t)))
		}
	}
	clean := filepath.Join(t.TempDir(), "speech.wav")
	require.NoError(t, b.sound(2, words(0)).WriteWAV(clean))
	late := b.sound(2.5, words(0.2))

	r := b.Call("speech_intelligibility", `{"id": %q}`, b.store(late, session.Draft{Origin: session.Origin{SpeechWAV: clean}}))
	assert.InDelta(t, 1, r.Get("stoi"), 0.005)
	assert.InDelta(t, 200, r.Get("lag_ms"), 0.1)
	assert.InDelta(t, 2, r.Get("seconds_compared"), 0.01)

	imported := b.store(late, session.Draft{Kind: "import", Origin: session.Origin{SourceWAV: clean}})
	assert.Contains(t, b.Fail("speech_intelligibility", `{"id": %q}`, imported).Text, "speech_wav")
	assert.InDelta(t, 1, b.Call("speech_intelligibility", `{"id": %q, "speech_wav": %q}`, imported, clean).Get("stoi"), 0.005)
}
