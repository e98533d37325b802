package tape_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/tape"
)

// fieldTape copies the example's tape to tapes/NAME under root.
func fieldTape(t *testing.T, root, name string) string {
	dir := filepath.Join(root, "tapes", name)
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/2026-220#02")))
	return dir
}

// originalTrack is a mono, 16-bit, little-endian AIFF-C file of 30 s, with a click at each of some seconds.
func originalTrack(clicks ...int) []byte {
	const frames = 30 * op1.SampleRate
	sound := make([]byte, 2*frames)
	for _, at := range clicks {
		binary.LittleEndian.PutUint16(sound[2*at*op1.SampleRate:], 1<<14)
	}
	chunk := func(id, body string) string {
		return id + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)))) + body
	}
	common := "\x00\x01" + string(binary.BigEndian.AppendUint32(nil, frames)) + "\x00\x10\x40\x0e\xac\x44\x00\x00\x00\x00\x00\x00sowt\x00\x00"
	return []byte(chunk("FORM", "AIFC"+chunk("COMM", common)+chunk("SSND", string(make([]byte, 8))+string(sound))))
}

func saveStems(t *testing.T, path string) *tape.Stems {
	folder, err := tape.OpenFolder(path)
	require.NoError(t, err)
	stems, err := folder.SaveStems(t.Context(), t.TempDir(), "")
	require.NoError(t, err)
	return stems
}

func TestAFieldsTapeReadsAsStemsOfOneLength(t *testing.T) {
	root := t.TempDir()
	dir := fieldTape(t, root, "sketch")
	for _, path := range []string{root, dir, filepath.Join(dir, "tape.json")} {
		stems := saveStems(t, path)
		assert.Empty(t, stems.Warnings)
		assert.Equal(t, tape.EndOfFiles, stems.Ended)
		assert.InDelta(t, 0.01, entry(t, open(t, stems.Tracks[1].Path)), 1e-9)
		for n, stem := range stems.Tracks {
			assert.Equal(t, n != 1, stem.Blank)
			assert.Equal(t, 270*time.Millisecond, open(t, stem.Path).Duration())
		}
	}
	fieldTape(t, root, "song")
	_, err := tape.OpenFolder(root)
	assert.ErrorContains(t, err, "holds 2 tapes")
	_, err = tape.OpenFolder(t.TempDir())
	assert.ErrorContains(t, err, "holds no tape")
}

func TestAnOriginalsTapeReadsAsStereoStemsWithItsRests(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tape")
	require.NoError(t, os.Mkdir(dir, 0o755))
	for n, clicks := range [][]int{{1, 22}, nil, {3}, nil} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("TRACK_%d.AIF", n+1)), originalTrack(clicks...), 0o644))
	}
	stems := saveStems(t, filepath.Dir(dir))
	assert.InDelta(t, 22.25, stems.Duration.Seconds(), 0.001)
	frame := make([]float32, 2)
	_, err := open(t, stems.Tracks[0].Path).Read(frame, 22*op1.SampleRate)
	require.NoError(t, err)
	assert.Equal(t, []float32{0.5, 0.5}, frame)
	assert.InDelta(t, 3, entry(t, open(t, stems.Tracks[2].Path)), 1e-9)
}

func TestAFlawedTapeGivesItsAudioAndSaysWhatIsWrong(t *testing.T) {
	for want, spoil := range map[string]func(dir string) error{
		"tape.json is damaged": func(dir string) error { return os.Truncate(filepath.Join(dir, "tape.json"), 40) },
		"no file for track 4":  func(dir string) error { return os.Remove(filepath.Join(dir, "track_4.wav")) },
		"cut short":            func(dir string) error { return os.Truncate(filepath.Join(dir, "track_2.wav"), 44+8*600) },
	} {
		dir := fieldTape(t, t.TempDir(), "sketch")
		require.NoError(t, spoil(dir))
		stems := saveStems(t, dir)
		assert.False(t, stems.Tracks[1].Blank)
		assert.Contains(t, fmt.Sprint(stems.Warnings), want)
	}
}

func TestACancelledReadLeavesNoStems(t *testing.T) {
	folder, err := tape.OpenFolder("testdata")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := t.TempDir()
	_, err = folder.SaveStems(ctx, dir, "")
	require.ErrorIs(t, err, context.Canceled)
	left, _ := os.ReadDir(dir)
	assert.Empty(t, left)
}
