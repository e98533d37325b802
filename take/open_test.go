package take

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/take/internal/audiofile"
)

func openedFile(tb testing.TB, path string) *Audio {
	tb.Helper()
	a, err := Open(path)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = a.Close() })
	return a
}

func decodeBytes(data []byte) (*Audio, error) { return Decode(bytes.NewReader(data), int64(len(data))) }

func TestWithNoConverterAnErrorSaysWhatToInstall(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("Homebrew's ffmpeg is found whatever the PATH")
	}
	t.Setenv("PATH", t.TempDir())
	for head, name := range map[string]string{"OggS\x00\x02": "Ogg", "\x00\x00\x00\x20ftypM4A ": "M4A", "caff\x00\x01": "CAF"} {
		path := filepath.Join(t.TempDir(), "song.wav")
		require.NoError(t, os.WriteFile(path, []byte(head), 0o600))
		_, err := Open(path)
		require.ErrorIs(t, err, ErrFormat)
		assert.ErrorContains(t, err, name)
		assert.ErrorContains(t, err, "install ffmpeg")
	}
}

func TestACancelStopsOpeningAndReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	const path = "internal/audiofile/testdata/sweep.mp3"
	audio, err := OpenContext(ctx, path)
	require.NoError(t, err)
	defer audio.Close()
	cancel()
	assert.Len(t, samplesOf(t, audio), 2*88200, "what is open stays readable")
	assert.ErrorIs(t, audio.WithContext(ctx).WriteWAV(filepath.Join(t.TempDir(), "a.wav")), context.Canceled)
	for _, path := range []string{path, "internal/audiofile/testdata/tones.flac"} {
		_, err = OpenContext(ctx, path)
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestAnErrorQuotesNothingFromTheFile(t *testing.T) {
	_, err := decodeBytes([]byte("GEMINI_API_KEY=hunter2\n"))
	assert.EqualError(t, err, "take: the input is not an audio file; WAV, AIFF, FLAC and MP3 are read directly, and M4A, Ogg and Opus through ffmpeg")
}

func TestOpenRefusesWhatIsNotAFile(t *testing.T) {
	_, err := Open(t.TempDir())
	assert.ErrorContains(t, err, "folder")
	_, err = Open(filepath.Join(t.TempDir(), "gone.wav"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestAFileCutShortKeepsWhatItHoldsAndSaysSo(t *testing.T) {
	whole := wavOf(t, audioOf(t, 1, sineOf(440, 0.5)), PCM16)
	a, err := decodeBytes(whole[:44+cdRate+1])
	require.NoError(t, err)
	assert.Equal(t, cdRate/2, a.Frames())
	assert.Equal(t, []string{"the file is cut short or damaged: its header promises 1.000 s and 0.500 s can be read"}, a.Mono().Warnings())

	for size := 4; size <= 45; size++ {
		_, err := decodeBytes(whole[:size])
		assert.ErrorIs(t, err, ErrDamaged, "%d bytes", size)
	}
}

func TestAHeaderThatClaimsGigabytesAllocatesNothing(t *testing.T) {
	file := slices.Clone(wavOf(t, audioOf(t, 0.01, sineOf(440, 0.5)), PCM16))
	binary.LittleEndian.PutUint32(file[40:], 3<<30)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	a, err := decodeBytes(file)
	require.NoError(t, err)
	assert.Len(t, samplesOf(t, a), 441)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
	assert.Len(t, a.Warnings(), 1)
}

func TestTooMuchAudioIsNotReadIntoMemory(t *testing.T) {
	layout := audiofile.WAVLayout{Rate: 48000, Channels: 2, Bits: 16}
	const frames = maxSamples/2 + 1
	header := layout.Header(frames)
	audio, err := Decode(bytes.NewReader(header), int64(len(header))+layout.DataSize(frames))
	require.NoError(t, err)
	_, err = audio.Samples()
	require.ErrorContains(t, err, "46m36s of audio is too much")
}
