package taketools_test

import (
	"context"
	"encoding/binary"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp/tooltest"
	"github.com/backline/backline/session"
)

// silence writes a WAV file that takes little room on disk, however long it is.
func silence(t *testing.T, seconds int) string {
	const rate, frame = 48000, 4 // 16-bit stereo
	le, size := binary.LittleEndian, uint32(seconds*rate*frame)
	header := le.AppendUint32([]byte("RIFF"), 36+size)
	header = le.AppendUint32(append(header, "WAVEfmt \x10\x00\x00\x00\x01\x00\x02\x00"...), rate)
	header = le.AppendUint32(header, rate*frame)
	header = le.AppendUint32(append(header, "\x04\x00\x10\x00data"...), size)
	path := filepath.Join(t.TempDir(), "gig.wav")
	require.NoError(t, os.WriteFile(path, header, 0o644))
	require.NoError(t, os.Truncate(path, int64(len(header))+int64(size)))
	return path
}

func TestAnMP3IsImportedFromAPastedAddress(t *testing.T) {
	data, err := os.ReadFile("../../take/internal/audiofile/testdata/sweep.mp3")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "Voice Memo.mp3")
	require.NoError(t, os.WriteFile(path, data, 0o644))
	c := connect(t)
	r := c.Try("import_take", `{"path":%q}`, "file://"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath())
	require.Contains(t, r.Get("take_id"), "voice-memo", "a short file is no job: %s", r.Text)
	assert.Equal(t, 2.0, c.Call("get_take", `{"take_id":%q}`, r.Get("take_id")).Get("seconds"))
}

func TestAQuotedPathIsStillKnownForAMIDIFile(t *testing.T) {
	c := connect(t)
	path := c.Call("export_midi", `{"score":%s,"name":"two"}`, twoNotes).Get("path").(string)
	assert.Equal(t, true, c.Call("validate_score", `{"score":%q}`, `"`+path+`"`).Get("ok"))
	assert.Regexp(t, "^two", c.Call("import_midi", `{"path":%q}`, "file:"+strings.ReplaceAll(path, "two.mid", "t%77o.mid")).Get("score_id"))
}

func TestALongImportIsAJobThatCanBeCancelled(t *testing.T) {
	c := connect(t)
	job := c.Try("import_take", `{"path":%q}`, silence(t, 20*60))
	require.Equal(t, "running", job.Get("status"), job.Text)
	job = c.Call("cancel_job", `{"job_id":%q}`, job.Get("job_id"))
	for job.Get("status") == "running" {
		job = c.Try("job_status", `{"job_id":%q}`, job.Get("job_id"))
	}
	assert.Equal(t, "cancelled", job.Get("status"), job.Text)
}

func TestAnImportCancelledWhileCopyingStoresNothing(t *testing.T) {
	home := tooltest.Home(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = session.WithProgress(ctx, func(stage string, _ float64) {
		if stage == "saving" {
			cancel()
		}
	})
	_, err := home.Import(ctx, silence(t, 5), nil)
	require.ErrorIs(t, err, context.Canceled)
	left, err := filepath.Glob(home.Path("sessions", "*", "takes", "*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}
