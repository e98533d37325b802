package voice_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1/voice"
)

func speak(t *testing.T, text string, opts *voice.SpeakOptions) []float32 {
	t.Helper()
	testenv.Program(t, "espeak-ng")
	audio, err := voice.Speak(t.Context(), text, opts)
	require.NoError(t, err)
	samples, err := audio.Samples()
	require.NoError(t, err)
	return samples
}

func TestSpeechStartsAtOnceAndPausesAsAsked(t *testing.T) {
	word := speak(t, "go", nil)
	assert.Positive(t, max(word[0], -word[0]))
	assert.Len(t, speak(t, "go [[slnc 300]] go", nil), 2*len(word)+13230)
	assert.Less(t, len(speak(t, "go", &voice.SpeakOptions{Rate: 300})), len(word))
}

func TestTextIsNeverAnOptionOrACommand(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.NotEmpty(t, speak(t, "-w out.wav --version; $(touch out)", nil))
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
	assert.Equal(t, speak(t, "rate 80 50S go", nil), speak(t, "[[rate 80]] \x0150S\r\ngo", nil))

	for _, name := range []string{"--version", "../en"} {
		_, err = voice.Speak(t.Context(), "go", &voice.SpeakOptions{Voice: name})
		assert.ErrorContains(t, err, "has no voice")
	}
}

func TestAListedVoiceIsFoundByNameOrLanguage(t *testing.T) {
	testenv.Program(t, "espeak-ng")
	_, voices, err := voice.Voices(t.Context())
	require.NoError(t, err)
	last := voices[len(voices)-1]
	byName := speak(t, "12", &voice.SpeakOptions{Voice: strings.ToUpper(last.Name)})
	assert.NotEqual(t, speak(t, "12", &voice.SpeakOptions{Voice: "en"}), byName)
	assert.NotEmpty(t, speak(t, "12", &voice.SpeakOptions{Voice: last.Language}))
}

func TestWithNoSpeechProgramTheErrorNamesOneToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := voice.Speak(t.Context(), "hello", nil)
	require.ErrorIs(t, err, voice.ErrNoSpeech)
	assert.ErrorContains(t, err, "espeak-ng")
}

func TestTooMuchSpeechIsRefusedWithoutAProgram(t *testing.T) {
	t.Setenv("PATH", "")
	for _, text := range []string{strings.Repeat("a", 4001), strings.Repeat("[[slnc 1]]", voice.MaxPhrases), "[[slnc 99999999999999999999]]"} {
		_, err := voice.Speak(t.Context(), text, nil)
		assert.ErrorContains(t, err, "over the limit")
	}
	pause, err := voice.Speak(t.Context(), "[[ SLNC 250 ]]", nil)
	require.NoError(t, err)
	assert.Equal(t, 250*time.Millisecond, pause.Duration())
}
