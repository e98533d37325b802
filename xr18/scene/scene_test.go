package scene_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/param"
	"github.com/backline/backline/xr18/scene"
	"github.com/backline/backline/xr18/xr18test"
)

func parse(tb testing.TB, text string) *scene.Scene {
	tb.Helper()
	s, err := scene.Parse([]byte(text))
	require.NoError(tb, err)
	return s
}

func encode(tb testing.TB, s *scene.Scene, format scene.Format) string {
	data, err := s.Encode(format)
	require.NoError(tb, err)
	return string(data)
}

func values(s *scene.Scene) map[string]string {
	all := map[string]string{}
	for p, v := range s.Board.All() {
		all[p.Address] = p.Format(v, param.Plain)
	}
	return all
}

func withMixer(t *testing.T, dir string, test func(*testing.T, *xr18test.Mixer, *xr18.Client)) {
	synctest.Test(t, func(t *testing.T) {
		sim := xr18test.New(nil)
		defer sim.Close()
		client, err := sim.Client(&xr18.Options{Dir: dir})
		require.NoError(t, err)
		defer client.Close()
		test(t, sim, client)
	})
}

func load(t *testing.T, client *xr18.Client, s *scene.Scene, part *scene.Part) (addresses []string) {
	t.Helper()
	plan, err := client.Plan(t.Context(), s.Load(part))
	require.NoError(t, err)
	assert.Equal(t, len(plan.Changes()) > 0, len(plan.Risks()) > 0)
	plan.Confirm()
	result, err := client.Apply(t.Context(), plan)
	require.NoError(t, err)
	for _, c := range result.Changes {
		addresses = append(addresses, c.Address)
	}
	return addresses
}

// fileLines returns the last line for each node, with single spaces.
func fileLines(file string) map[string]string {
	lines := map[string]string{}
	for line := range strings.Lines(file) {
		lines[strings.Fields(line)[0]] = strings.Join(strings.Fields(line), " ")
	}
	return lines
}

func TestRealScenesLoadAndAreWrittenBackWithTheSameValues(t *testing.T) {
	if testing.Short() {
		t.Skip("long, and of no use to the race detector")
	}
	for _, name := range []string{"initialized", "meeting", "overflow", "mute-partial"} {
		path := testenv.Corpus(t, "xr18", name+".scn")
		s, err := scene.ReadFile(path)
		require.NoError(t, err)
		withMixer(t, "", func(t *testing.T, sim *xr18test.Mixer, client *xr18.Client) {
			before := sim.Board()
			require.NotEmpty(t, load(t, client, s, nil))
			onMixer := &scene.Scene{Board: sim.Board()}
			assert.Empty(t, scene.Diff(onMixer, s))
			assert.Empty(t, load(t, client, s, nil))

			original, _ := os.ReadFile(path)
			written := encode(t, onMixer, scene.SCN)
			got := fileLines(written)
			assert.Len(t, got, 693)
			for node, line := range fileLines(string(original)) {
				if !strings.HasSuffix(node, "/par") { // whose digits are our own
					assert.True(t, strings.HasPrefix(got[node]+" ", line+" "), "%s\n%s", line, got[node])
				}
			}
			assert.Empty(t, parse(t, written).Board.Diff(s.Board))

			undo, err := client.PlanUndo(t.Context(), 1)
			require.NoError(t, err)
			undo.Confirm()
			_, err = client.Apply(t.Context(), undo)
			require.NoError(t, err)
			assert.Empty(t, before.Diff(sim.Board()))
		})
	}
}

func TestARealBoardAsAnXR18MCPPresetLoadsExactly(t *testing.T) {
	state, err := os.ReadFile(testenv.Corpus(t, "xr18", "x18-state.json"))
	require.NoError(t, err)
	var raw map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(state, &raw))
	delete(raw, "/status")
	state, _ = json.Marshal(raw)
	s := parse(t, `{"name": "x", "saved_at": "2025-01-02 03:04:05", "mixer": "X18", "values": `+string(state)+`}`)
	assert.Greater(t, len(values(s)), 2550)
	withMixer(t, "", func(t *testing.T, sim *xr18test.Mixer, client *xr18.Client) {
		load(t, client, s, nil)
		assert.Empty(t, sim.Board().Diff(s.Board))
	})
}

func TestAPresetIsExactAndASceneFileOnlyPrintsAlike(t *testing.T) {
	withMixer(t, "", func(t *testing.T, sim *xr18test.Mixer, client *xr18.Client) {
		require.NoError(t, sim.Set("/ch/01/mix/fader", "-3.04"))
		require.NoError(t, sim.Set("/ch/01/eq/1/q", "0.33"))
		require.NoError(t, sim.Set("/ch/01/config/name", `12" "Tom"`))
		s := &scene.Scene{Name: "Zoë", Notes: "n", SavedAt: time.Now().Local(), Mixer: xr18.Info{Name: "m"}, Board: sim.Board()}

		exact := parse(t, encode(t, s, scene.JSON))
		assert.Empty(t, exact.Board.Diff(s.Board))
		assert.Equal(t, []any{"Zoë", "n", s.SavedAt.Unix(), 2900}, []any{exact.Name, exact.Notes, exact.SavedAt.Unix(), len(values(exact))})

		rounded := parse(t, encode(t, s, scene.SCN))
		assert.NotEmpty(t, rounded.Board.Diff(s.Board))
		assert.Empty(t, scene.Diff(rounded, s))
		assert.Empty(t, load(t, client, rounded, nil))
		_, err := s.Encode("xml")
		assert.Error(t, err)
	})
}

func TestEveryAlgorithmSurvivesASceneFile(t *testing.T) {
	for i, algorithm := range param.Lookup("/fx/1/type").Labels {
		board := &xr18.Board{}
		require.NoError(t, board.Set("/fx/1/type", param.Int(i)))
		for _, p := range param.EffectParams(1, algorithm) {
			require.NoError(t, board.Set(p.Address, p.At(p.Steps*2/3)))
		}
		s := &scene.Scene{Board: board}
		file := encode(t, s, scene.SCN)
		assert.Len(t, strings.Fields(file), 2+1+64, algorithm)
		assert.Equal(t, values(s), values(parse(t, file)), algorithm)
	}
}

func TestTheWaysThatScenesAreSavedAllReadAlike(t *testing.T) {
	const clean = "/ch/01/config \"Zoë B\" 1\n/ch/01/mix ON  -3.5 ON -34\n/ch/01/eq/3 PEQ 1k97 +0.00 2.0\n/fx/3 MODD\n/fx/3/par 300 1 30.0 97 9k5 20 1.08 SER CLUB\n"
	want := values(parse(t, clean))
	assert.Equal(t, []string{"Zoë B", "-3.5 dB", "1977 Hz", "CLUB"}, []string{want["/ch/01/config/name"], want["/ch/01/mix/fader"], want["/ch/01/eq/3/f"], want["/fx/3/par/09"]})
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, variant := range map[string]string{
		"windows":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old mac":   strings.ReplaceAll(clean, "\n", "\r"),
		"utf-16":    wide,
		"header":    "#2.1# \"name\" \"note\" %000000000 1\n\n" + clean + "/-prefs/is WPA2 \"x\" \"y\"",
		"firmware":  strings.NewReplacer("-34", "-34.0000", "1k97", "1k98", "+0.00", "0.00", "CLUB", "SML").Replace(clean),
		"repeated":  "/ch/01/mix OFF -oo\n/fx/3 HALL\n/fx/3/par 20 1.57 60 5k74 25 0.0 83 7k2 0.95 25 50 30\n" + clean,
		"hand-made": strings.NewReplacer("-3.5", "-3,5", "PEQ", "peq", "/ch/01/mix ", "  /CH/01/Mix\t", "ë", "e\u0308").Replace(clean) + "/ch/01/mix/on on",
	} {
		assert.Equal(t, want, values(parse(t, variant)), name)
	}
}

func TestADamagedSceneIsRefusedWithEveryLine(t *testing.T) {
	_, err := scene.Parse([]byte("/ch/01/mix ON -3\n/ch/01/mix ON loud\n/ch/01/mixx ON\n/ch/01/eq ON OFF\n/ch/01/config Kick\n/fx/1/par 1\n/lr/mix ON +11\n/lr/eq\n"))
	damage, ok := errors.AsType[*scene.DamageError](err)
	require.True(t, ok)
	for i, p := range damage.Problems {
		assert.Equal(t, fmt.Sprint("line ", i+2), p.Path)
	}
	assert.Len(t, damage.Problems, 7)
	assert.ErrorContains(t, err, `line 2: /ch/01/mix/fader takes -90 to +10 dB, or -inf, not "loud"`)

	for input, want := range map[string]string{
		strings.Repeat("/lr/mix x\n", 25):                   "and 5 more",
		`{"values": {"/lr/mix/fader": 2}}`:                  "from 0 to 1",
		`{"values": {"/lr/mix/fader": null}}`:               "from 0 to 1",
		`{"values": {"/lr/mix/fader": [1]}}`:                "neither a number",
		`{"values": {"/lr/mix/fadr": 1, "/-prefs/x": 1}}`:   "/lr/mix/fadr",
		`{"format": 2, "values": {"/lr/mix/fader": "0,5"}}`: "newer",
		`{"values": {`: "damaged",
	} {
		_, err := scene.Parse([]byte(input))
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, "-10 dB", parse(t, `{"values": {"/lr/mix/fader": "0,5"}}`).Board.Text("/lr/mix/fader"))
}

func TestOtherKindsOfFileAreRecognisedAndNotQuoted(t *testing.T) {
	for input, want := range map[string]error{
		"#4.0# \"x\" \"\" %000000000 1\n/ch/01/mix ON -oo ON +0 OFF -oo": scene.ErrX32,
		"/ch/01/eq ON\n/main/st/mix ON 0.0 +0":                           scene.ErrX32,
		`{"profile": "x32", "values": {"/main/st/mix/on": 1}}`:           scene.ErrX32,
		"password=secret": scene.ErrNotAScene, `{"key": "secret"}`: scene.ErrNotAScene, "": scene.ErrNotAScene,
		strings.Repeat(" ", 4<<20+1): scene.ErrNotAScene,
	} {
		_, err := scene.Parse([]byte(input))
		require.ErrorIs(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestPartOfASceneCanBeLoaded(t *testing.T) {
	withMixer(t, "", func(t *testing.T, sim *xr18test.Mixer, client *xr18.Client) {
		s := &scene.Scene{Board: sim.Board()}
		for _, address := range []string{"/ch/06/mix/fader", "/headamp/06/gain", "/ch/07/mix/fader", "/ch/07/mix/01/level", "/ch/07/mix/02/level", "/bus/1/mix/fader", "/ch/10/mix/fader"} {
			require.NoError(t, sim.Set(address, "-11"))
		}
		require.NoError(t, sim.Set("/ch/06/config/name", "Tuba"))
		time.Sleep(time.Second)
		assert.ElementsMatch(t, []string{"/ch/06/mix/fader", "/headamp/06/gain", "/ch/06/config/name"}, load(t, client, s, &scene.Part{Strips: []string{"bass"}}))
		assert.ElementsMatch(t, []string{"/ch/07/mix/01/level", "/bus/1/mix/fader"}, load(t, client, s, &scene.Part{Mixes: []string{"anna"}}))
		assert.ElementsMatch(t, []string{"/ch/09/mix/fader", "/ch/10/mix/fader"}, load(t, client, s, &scene.Part{Strips: []string{"keys l"}}))
		assert.ElementsMatch(t, []string{"/ch/09/mix/on", "/ch/10/mix/on"}, load(t, client, parse(t, "/ch/09/mix OFF"), nil))

		_, err := client.Plan(t.Context(), s.Load(&scene.Part{Strips: []string{"nobody"}}))
		assert.ErrorContains(t, err, "names no strip")
		_, err = client.Plan(t.Context(), parse(t, "/lr/mix ON").Load(&scene.Part{Strips: []string{"bass"}}))
		assert.ErrorContains(t, err, "holds nothing")
	})
}

func TestALibraryFindsPresetsByNameAndLosesNone(t *testing.T) {
	dir, further := t.TempDir(), t.TempDir()
	library := scene.NewLibrary(dir, further)
	_, err := library.Find("x", xr18.Info{})
	require.ErrorIs(t, err, fs.ErrNotExist)

	s := parse(t, "/lr/mix ON -3")
	s.Name, s.Notes = "../Gig Night", "first"
	first, err := library.Save(s, scene.JSON)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(dir, "presets", "gig-night.json"), first)
	s.Notes = "second"
	_, err = library.Save(s, scene.JSON)
	require.NoError(t, err)
	replaced, err := scene.ReadFile(filepath.Join(dir, "presets", "replaced", "gig-night.json"))
	require.NoError(t, err)
	assert.Equal(t, "first", replaced.Notes)
	text, err := library.Save(s, scene.SCN)
	require.NoError(t, err)

	theirs := filepath.Join(further, "presets", "Old-Show.json")
	require.NoError(t, os.MkdirAll(filepath.Dir(theirs), 0o755))
	require.NoError(t, os.WriteFile(theirs, []byte("{"), 0o600))
	for name, want := range map[string]string{"GIG night": first, "gig night.scn": text, "old show": theirs} {
		path, err := library.Find(name, xr18.Info{})
		require.NoError(t, err)
		assert.Equal(t, want, path)
	}
	_, err = library.Find("gig nite", xr18.Info{})
	assert.ErrorContains(t, err, "Gig Night")
	for _, s.Name = range []string{"..", "Session start"} {
		_, err = library.Save(s, scene.JSON)
		assert.Error(t, err)
	}
	_, err = scene.ReadFile(filepath.Join(dir, "missing.scn"))
	assert.ErrorIs(t, err, fs.ErrNotExist)

	withMixer(t, dir, func(t *testing.T, sim *xr18test.Mixer, client *xr18.Client) {
		load(t, client, s, nil)
		info, _ := client.Info(t.Context())
		path, err := library.Find(scene.SessionStart, info)
		require.NoError(t, err)
		start, err := scene.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "[lr fader: -6 dB -> -3 dB]", fmt.Sprint(scene.Diff(start, &scene.Scene{Board: sim.Board()})))
		_, err = library.Find(scene.SessionStart, xr18.Info{Name: "another"})
		assert.Error(t, err)
	})
	kinds := map[string]int{}
	for _, item := range library.List() {
		kinds[fmt.Sprint(item.Automatic, item.Problem != "")]++
	}
	assert.Equal(t, map[string]int{"false false": 2, "true false": 2, "false true": 1}, kinds)
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"/ch/01/config \"a b\" 1 In01 U01\n/ch/01/grp %0101 %0000", "/fx/1 DLY OFF\n/fx/1/par 100 223 X 1/4", "#2.1# \"a\" \"b\"\n/lr/mix ON -oo",
		`{"values": {"/fx/1/type": 0, "/fx/1/par/01": 0.5, "/fx/1/par/64": null, "/lr/config/name": "x"}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := scene.Parse(data)
		if err == nil && len(values(s)) > 0 {
			require.Equal(t, values(s), values(parse(t, encode(t, s, scene.JSON))))
			encode(t, s, scene.SCN)
		}
	})
}

func ExampleDiff() {
	before, _ := scene.Parse([]byte("/ch/01/config \"Kick\"\n/ch/01/mix ON -6.0"))
	after, _ := scene.Parse([]byte("/ch/01/mix OFF -3.0"))
	for _, change := range scene.Diff(before, after) {
		fmt.Println(change)
	}
	// Output:
	// ch1 "Kick" on: ON -> OFF
	// ch1 "Kick" fader: -6 dB -> -3 dB
}
