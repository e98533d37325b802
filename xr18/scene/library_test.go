package scene_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/scene"
)

// marked returns a scene whose first channel is called mark.
func marked(t *testing.T, name, mark string) *scene.Scene {
	t.Helper()
	s := parse(t, `/ch/01/config "`+mark+`"`)
	s.Name = name
	return s
}

func markOf(t *testing.T, library *scene.Library, name string) string {
	t.Helper()
	path, err := library.Find(name, xr18.Info{})
	require.NoError(t, err)
	s, err := scene.ReadFile(path)
	require.NoError(t, err)
	return s.Board.Get("/ch/01/config/name").Value.String()
}

func TestEachNameLoadsItsOwnMix(t *testing.T) {
	long := strings.Repeat("Saturday at the Crown, ", 3)
	names := []string{"Blues in B", "Blues in B♭", "Blues in B#", "Cm7 vamp", "CM7 vamp", long + "set 1", long + "set 2", "Why?", "Why!"}
	for _, format := range []scene.Format{scene.JSON, scene.SCN} {
		library := scene.NewLibrary(t.TempDir())
		for i, name := range names {
			_, err := library.Save(marked(t, name, string(rune('a'+i))), format)
			require.NoError(t, err)
		}
		var listed []string
		for _, item := range library.List() {
			listed = append(listed, item.Name)
		}
		assert.ElementsMatch(t, names, listed)
		for i, name := range names {
			assert.Equal(t, string(rune('a'+i)), markOf(t, library, name), name)
		}
		assert.Equal(t, "b", markOf(t, library, "BLUES IN B♭"))
		_, err := library.Find("cm7 vamp", xr18.Info{})
		require.ErrorContains(t, err, "exactly")
		_, err = library.Find("Blues in B♮", xr18.Info{})
		require.ErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestPresetsOfTheFirstReleaseAndOfXR18MCPKeepTheirNames(t *testing.T) {
	dir := t.TempDir()
	library := scene.NewLibrary(dir)
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "presets"), 0o755))
	for file, s := range map[string]*scene.Scene{
		"blues-in-b.json": marked(t, "Blues in B♭", "flat"),
		"waltz-in-f.scn":  marked(t, "", "sharp"),
		"Rock-Roll.json":  marked(t, "Rock & Roll", "theirs"),
		"renamed.json":    marked(t, "Its old name", "by hand"),
	} {
		data, err := s.Encode(scene.Format(filepath.Ext(file)[1:]))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "presets", file), data, 0o600))
	}
	_, err := library.Find("Blues in B", xr18.Info{})
	require.ErrorIs(t, err, fs.ErrNotExist, "that would be the wrong mix")
	_, err = library.Save(marked(t, "Blues in B", "natural"), scene.JSON)
	require.NoError(t, err)
	for name, want := range map[string]string{
		"Blues in B♭": "flat", "Blues in B": "natural", "Waltz in F#": "sharp", "rock & roll": "theirs", "Rock-Roll": "theirs", "Renamed": "by hand",
	} {
		assert.Equal(t, want, markOf(t, library, name), name)
	}
	path, err := library.Save(marked(t, "Blues in B♭", "again"), scene.JSON)
	require.NoError(t, err)
	assert.Equal(t, "blues-in-b.json", filepath.Base(path))
}

func TestSavingNeverTakesThePlaceOfASceneWhoseNameIsNotKnown(t *testing.T) {
	dir := t.TempDir()
	library := scene.NewLibrary(dir)
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "presets"), 0o755))
	for file, mark := range map[string]string{"blues-in-b.scn": "flat", "gig.scn": "old gig", "Encore Set.scn": "copied in"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "presets", file), []byte(`/ch/01/config "`+mark+`"`), 0o600))
	}
	for range 2 {
		for name, mark := range map[string]string{"Blues in B": "natural", "Gig": "new gig", "Encore Set": "saved over"} {
			_, err := library.Save(marked(t, name, mark), scene.SCN)
			require.NoError(t, err)
		}
	}
	for name, want := range map[string]string{
		"Blues in B♭": "flat", "blues-in-b~": "flat", "Blues in B": "natural", "blues in b": "natural",
		"Gig": "new gig", "gig": "new gig", "gig~": "old gig", "Encore Set": "saved over",
	} {
		assert.Equal(t, want, markOf(t, library, name), name)
	}
	var listed []string
	for _, item := range library.List() {
		listed = append(listed, item.Name)
	}
	assert.ElementsMatch(t, []string{"Blues in B", "blues-in-b~", "Gig", "gig~", "Encore Set"}, listed)
}

func TestANameCutInsideACharacterOpensAsTheMixerHeldIt(t *testing.T) {
	for _, name := range []string{"Backing vocal Zë"[:16], "Trumpet part B♭"[:16], "Clarinet part B♭"[:16], "Trumpet 2 B♭"[:12], "Вокал Ани"[:12], "Zoë"[:3]} {
		s := parse(t, "/ch/01/config \""+name+"\" 3 In01 U01\n/lr/mix ON -3\n")
		assert.Equal(t, name, s.Board.Get("/ch/01/config/name").Value.String())
		assert.Equal(t, "ON", s.Board.Text("/lr/mix/on"))

		saved, err := s.Encode(scene.SCN)
		require.NoError(t, err)
		assert.True(t, utf8.Valid(saved))
		assert.Empty(t, scene.Diff(s, parse(t, string(saved))), "%q", name)
	}
	for _, name := range []string{"Caf\xe9", "Zo\xeb", "Vocals Andr\xe9", "JOS\xc9", "Zo\xeb backing vo\xc3", "Backing vox Men\xfc"} {
		_, err := scene.Parse([]byte("/ch/01/config \"" + name + "\" 3 In01 U01\n"))
		require.ErrorContains(t, err, "line 1: it is not in UTF-8, but perhaps in Latin-1", name)
	}
}

func TestANameInAnotherEncodingNeverReachesTheMixerSpoilt(t *testing.T) {
	for _, file := range []string{"/lr/mix ON -3\r\n/ch/01/config \"Zo\xeb vox\" 3 In01 U01\r\n", "{\"values\":\n{\"/ch/01/config/name\":\"Zo\xeb vox\"}}"} {
		_, err := scene.Parse([]byte(file))
		require.ErrorContains(t, err, "line 2: it is not in UTF-8, but perhaps in Latin-1")
	}
	const line = "/ch/01/config \"Zoë vox\"\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line)
	require.NoError(t, err)
	for _, file := range []string{line, utf16, "# caf\xe9\n" + line} {
		assert.Equal(t, "Zoë vox", parse(t, file).Board.Get("/ch/01/config/name").Value.String())
	}
}

func TestOnlyAnX32PresetIsCalledOne(t *testing.T) {
	read := func(profile string) error {
		_, err := scene.Parse([]byte(`{"profile":"` + profile + `","values":{"/ch/01/mix/on":1}}`))
		return err
	}
	require.NoError(t, read(" XAir "))
	require.ErrorIs(t, read("x32"), scene.ErrX32)
	require.ErrorContains(t, read("xair."), `its profile is "xair."`)
}
