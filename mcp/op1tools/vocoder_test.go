package op1tools_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/take"
)

// syllablesFile holds 1.5 s of a buzz in uneven bursts, at 22.05 kHz.
func syllablesFile(t *testing.T) string {
	t.Helper()
	const rate = 22050
	samples := make([]float32, rate*3/2)
	for i := range samples {
		at := float64(i) / rate
		samples[i] = float32(max(0, math.Sin(14*at+5*at*at)) * (math.Mod(130*at, 1) - 0.5))
	}
	audio, err := take.New(rate, samples)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "syllables.wav")
	require.NoError(t, audio.WriteWAV(path))
	return path
}

func TestASilentVocoderAsksForItsSetupAndThenSpeaks(t *testing.T) {
	c, sim, home, _ := tapeRig(t)
	const call = `{"slot": 8, "lines": [{"seconds": 0.5, "text": "la la", "wav_path": %q}]}`
	file := syllablesFile(t)
	silent := c.Call("op1_speak_through_vocoder", call, file)
	assert.Equal(t, []any{true, false, "vocoder_setup"}, []any{silent.Get("analysis.silent"), silent.Get("spoken"), silent.Get("needs_hands.0.id")})

	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "vocoder_setup"}))
	assert.Equal(t, "vocoder", c.Call("op1_probe_usb_input", `{"seconds": 0.5}`).Get("route"))
	r := c.Call("op1_speak_through_vocoder", call, file)
	assert.Equal(t, true, r.Get("spoken"))
	assert.InDelta(t, 0.75, r.Get("lines.0.beat"), 0)
	assert.InDelta(t, 8, r.Get("on_beat_error_ms"), 15)
	stored, err := home.Take(r.Get("take_id").(string))
	require.NoError(t, err)
	assert.Equal(t, []string{"vocoder", "la la"}, []string{stored.Kind, stored.Text})
	assert.FileExists(t, stored.SpeechWAV)
}

func TestTheVocoderIsPlayedInSynthModeAfterDrums(t *testing.T) {
	c, sim, _, _ := tapeRig(t)
	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "vocoder_setup"}))
	c.Call("op1_select_sound", `{"kind": "drum", "slot": 1}`)
	r := c.Call("op1_speak_through_vocoder", `{"lines": [{"wav_path": %q}]}`, syllablesFile(t))
	assert.Equal(t, true, r.Get("spoken"))
	assert.Empty(t, r.Get("warnings"))
}

func TestSpokenWordsReachTheTapeThroughTheVocoder(t *testing.T) {
	testenv.Program(t, "espeak-ng")
	c, sim, _, arm := tapeRig(t)
	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "vocoder_setup"}))
	c.Call("op1_set_parameters", `{"values": {"engine1": 0, "engine2": 64, "engine3": 120, "engine4": 0}}`)
	const call = `{"text": "stay a while, the rain is slow", "voice": "en-us", "to_tape": true, "track": 2}`
	require.NotEmpty(t, c.Call("op1_speak_through_vocoder", call).Get("needs_hands"))
	arm(2)
	r := c.Call("op1_speak_through_vocoder", call)
	assert.Equal(t, true, r.Get("recorded"))
	assert.GreaterOrEqual(t, r.Get("intelligibility.stoi"), 0.7)
	assert.Contains(t, c.Call("op1_list_voices", `{"language": "EN"}`).Text, "en-us")
}

func TestAStreamAsksForHandsUntilItIsFoundOnTheTape(t *testing.T) {
	c, sim, _, _ := tapeRig(t)
	const call = `{"wav_path": %q, "count_in_beats": 1}`
	file := syllablesFile(t)
	first := c.Call("op1_stream_to_tape", call, file)
	assert.Equal(t, []any{false, false, "input_to_tape"}, []any{first.Get("streamed"), first.Get("recorded"), first.Get("needs_hands.0.id")})

	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "input_to_tape", Track: 2}))
	done := c.Call("op1_stream_to_tape", call, file)
	assert.Equal(t, []any{true, true, 2.0}, []any{done.Get("streamed"), done.Get("recorded"), done.Get("track")})
	assert.Equal(t, "now", done.Get("start"))
	assert.Contains(t, done.Get("summary"), "starts 0.69")
	assert.Contains(t, c.Fail("op1_stream_to_tape", `{}`).Text, "either text or wav_path")
}

func TestAStreamWithABarAsksForHandsAndLandsOnIt(t *testing.T) {
	c, sim, _, arm := tapeRig(t)
	const call = `{"wav_path": %q, "from_bar": 9, "tempo": 120, "track": 4}`
	file := syllablesFile(t)
	first := c.Call("op1_stream_to_tape", call, file)
	assert.Equal(t, []any{"input_on", "arm_recording"}, []any{first.Get("needs_hands.0.id"), first.Get("needs_hands.1.id")})
	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "input_on"}))
	arm(4)
	done := c.Call("op1_stream_to_tape", call, file)
	assert.Equal(t, []any{true, 9.0, 1.0}, []any{done.Get("recorded"), done.Get("landed.bar"), done.Get("landed.beat")})
	assert.InDelta(t, 16, done.Get("landed.seconds"), 0.003)
}
