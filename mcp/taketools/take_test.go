package taketools_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp/taketools"
	"github.com/backline/backline/mcp/tooltest"
	"github.com/backline/backline/take"
)

func connect(t *testing.T) *tooltest.Client {
	t.Helper()
	home := tooltest.Home(t)
	return tooltest.New(t, home, taketools.Toolsets(home), nil)
}

const twoNotes = `{"tempo":60,"notes":[{"start":0,"duration":0.5,"pitch":"A4"},{"start":1,"duration":0.5,"pitch":"D5"}]}`

func TestAnImportedTakeIsJudgedAgainstItsScore(t *testing.T) {
	const rate = 44100
	left := make([]float32, 3*rate)
	for i := range rate / 2 { // only the A sounds, 20 ms late
		left[rate*52/100+i] = float32(0.25 * math.Sin(2*math.Pi*440*float64(i)/rate))
	}
	audio, err := take.New(rate, make([]float32, len(left)), left)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "My Take.bin")
	require.NoError(t, audio.WriteWAV(path))

	c := connect(t)
	c.Call("use_session", `{"name":"Demo"}`)
	r := c.Call("import_take", `{"path":%q,"score":%s,"beat0_s":0.5,"channels":[2]}`, path, twoNotes)
	assert.Contains(t, r.Get("wav"), filepath.Join("demo", "takes", "my-take-"))
	assert.Nil(t, r.Get("simulated"), "the file came from no simulator")
	assert.InDelta(t, -12.04, r.Get("analysis.peak_db"), 0.05)
	notes := c.Call("get_take", `{"take_id":%q,"all_notes":true}`, r.Get("take_id"))
	assert.Equal(t, []any{"heard", "missing"}, []any{notes.Get("analysis.notes.0.verdict"), notes.Get("analysis.notes.1.verdict")})
	assert.InDelta(t, 20, notes.Get("analysis.notes.0.onset_offset_ms"), 5)

	assert.Equal(t, true, c.Call("import_take", `{"path":%q,"channels":1}`, path).Get("analysis.silent"))
	assert.InDelta(t, 2, c.Call("list_takes", `{"limit":1}`).Get("total"), 0)
	assert.Equal(t, []any{"demo"}, c.Call("list_sessions", "").Get("sessions"))
}

func TestAScoreComesBackFromItsMIDIFile(t *testing.T) {
	c := connect(t)
	path := c.Call("export_midi", `{"score":%s,"arrangement":"","name":"../Two.MID"}`, twoNotes).Get("path").(string)
	assert.Equal(t, filepath.Join("exports", "two.mid"), filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)))
	imported := c.Call("import_midi", `{"path":%q}`, path)
	assert.Equal(t, []any{2.0, 1.5}, []any{imported.Get("notes"), imported.Get("seconds")})

	saved := filepath.Join(t.TempDir(), "two.JSON")
	require.NoError(t, os.WriteFile(saved, []byte("\xef\xbb\xbf"+twoNotes+"\r\n"), 0o600))
	for _, reference := range []any{imported.Get("score_id"), path, saved} {
		r := c.Call("validate_score", `{"score":%q}`, reference)
		assert.Equal(t, []any{true, 3.0, 1.0}, []any{r.Get("ok"), r.Get("seconds"), r.Get("max_polyphony")}, reference)
	}
}

func TestAFileOfTheWrongKindIsNotQuoted(t *testing.T) {
	c, path := connect(t), filepath.Join(t.TempDir(), "diary.txt")
	require.NoError(t, os.WriteFile(path, []byte("Zyzzyva is my password"), 0o600))
	for tool, name := range map[string]string{"import_midi": "path", "import_take": "path", "export_midi": "score"} {
		assert.NotContains(t, c.Fail(tool, `{%q:%q}`, name, path).Text, "Zy")
	}
}

func TestATakeStaysSmallHoweverLongItsLanes(t *testing.T) {
	home := tooltest.Home(t)
	c, dir := tooltest.New(t, home, taketools.Toolsets(home), nil), home.Path("sessions", "default", "takes")
	points := strings.Repeat("[0,1],", 2000) + "[1,1]"
	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.json"), []byte(`{"pattern":[`+points+`],"score":{"cc":[{"param":"fx1","points":[`+points+`]}]}}`), 0o600))
	assert.Less(t, len(c.Call("get_take", `{"take_id":"a"}`).Text), 8<<10)
	assert.Equal(t, 2001, c.Call("get_take", `{"take_id":"a","all_notes":true}`).Get("score.cc.0.points.#"))
}
