package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// firstHome holds one of each kind of file as the first release stored it,
// made on the simulators, with most of the audio cut short. It never changes:
// a later format gets a home of its own beside it.
const firstHome = "testdata/home-format1"

// storedID returns the id of the one stored file that matches a pattern.
func storedID(t *testing.T, pattern string) string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(firstHome, pattern))
	require.NoError(t, err)
	require.Len(t, found, 1, pattern)
	return strings.TrimSuffix(filepath.Base(found[0]), filepath.Ext(found[0]))
}

func TestAHomeOfTheFirstReleaseOpensWhole(t *testing.T) {
	skipIfShort(t)
	s := newShell(t)
	require.NoError(t, os.CopyFS(s.home, os.DirFS(firstHome)))
	id := func(pattern string) string { return storedID(t, "sessions/song/"+pattern) }
	holds := func(said string, wanted ...string) {
		t.Helper()
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(said)) == nil {
			said = compact.String()
		}
		for _, want := range wanted {
			assert.Contains(t, said, want)
		}
	}
	stored := func(tool, args string) string { return s.succeeds("call", tool, args) }
	simulated := func(tool, args string) string { return s.succeeds("call", tool, args, "--sim") }

	holds(s.succeeds("mode"), "guided")
	holds(s.succeeds("constraints"), `"tempo_range":[60,240]`, `"max_polyphony":5`)
	holds(s.succeeds("settings"), " ears ")
	holds(s.succeeds("config", "cursor", "--devices", "max", "--url", "http://127.0.0.1:1"), "not-a-real-token")

	holds(stored("list_takes", ""), `"session":"song"`, `"total":3`, `"kind":"multitrack"`)
	riff := id("takes/riff-*.json")
	holds(stored("get_take", `{"take_id":"`+riff+`","all_notes":true}`), `"notes_heard":2`, `"verdict":"heard"`, `"slot":"synth 1"`, riff+".main.wav", riff+".png")
	holds(stored("view_spectrogram", `{"id":"`+riff+`"}`), ".png")
	holds(stored("get_take", `{"take_id":"`+id("takes/vocoder-*.json")+`"}`), `"text":"hello"`)
	holds(stored("get_take", `{"take_id":"`+id("takes/vocoder-*.json")+`"}`), `"speech_wav":`+strconv.Quote(filepath.Join(s.home, "sessions", "song", "speech", id("speech/*.wav")+".wav")))
	holds(stored("validate_score", `{"score":"`+id("scores/*.json")+`"}`), `"ok":true`, `"events":2`)
	holds(stored("op1_get_seed", `{"seed_id":"`+id("seeds/*.json")+`"}`), `"progression":["C4","G4"]`)
	for _, audio := range []string{"samples/*.wav", "speech/*.wav", "backups/*-track2.wav"} {
		holds(stored("measure_take", `{"id":"`+id(audio)+`"}`), `"peak_db"`)
	}

	holds(stored("op1_find_sounds", `{"query":"bright"}`), `"id":"plain"`, "plain and dry")
	holds(stored("op1_get_kit_map", `{"slot":1}`), `"label":"boom"`, `"SN":55`)
	holds(stored("op1_list_staged_presets", ""), `"name":"waiting","ready":true`)
	holds(stored("op1_slot_profile", `{"kind":"synth","slot":3}`), `"name":"bell"`)
	holds(stored("op1_restore_slot", `{"kind":"synth","slot":3}`), `"name":"wire pluck"`)
	holds(stored("op1_author_synth_preset", `{"slot":5,"engine":"fm","name":"learnt","fx":"fazer"}`), `"type":"fazer"`)
	holds(simulated("op1_slot_profile", `{"kind":"synth","slot":1}`), `"palette_note":"plain and dry"`)
	holds(simulated("get_status", ""), `"synth_slot":3`, `"tempo_bpm":`)
	holds(simulated("op1_backup_tape", ""), `track2.wav","peak_db":-18.`)

	holds(stored("xr18_list_presets", ""), `"name":"gig","format":"scn"`, `"name":"gig","format":"json"`)
	holds(simulated("xr18_find_channels", `{"query":"chitarra"}`), `"id":"ch7"`)
	holds(simulated("xr18_snapshot_list", ""), `"slot":1,"name":"show"`)
	holds(simulated("xr18_diff_preset", `{"name":"gig.scn"}`), `"differences":2`)
	holds(simulated("xr18_set_send", `{"source":"ch13","dest":"bus1","muted":false}`), `"to":-24`)
	holds(simulated("xr18_undo", `{"steps":3,"confirm":true}`), `"landed":true`)
	holds(simulated("xr18_diff_preset", `{"name":"gig"}`), `"differences":0`)
	holds(s.succeeds("confirm", storedID(t, "sim/confirm/*.json"), "--sim"), `"to":5`)

	holds(simulated("max_read_patch", ""), "osc [cycle~ 220]")

	require.NoError(t, fs.WalkDir(os.DirFS(firstHome), ".", func(name string, _ fs.DirEntry, err error) error {
		if !strings.HasPrefix(name, "sim/confirm/") {
			_, lost := os.Stat(filepath.Join(s.home, name))
			assert.NoError(t, lost)
		}
		return err
	}))
}

func TestAHomeThatIsNoLongerThereIsNotReplacedInSilence(t *testing.T) {
	s := newShell(t)
	s.succeeds("mode", "freeform")
	assert.NotContains(t, s.succeeds("status", "--sim"), "moved or renamed")
	require.NoError(t, os.Rename(s.home, filepath.Join(t.TempDir(), "renamed")))
	assert.Contains(t, s.succeeds("status", "--sim"), "moved or renamed")
}

func TestNothingIsPlayedAtTheOldPathOfAGuidedHome(t *testing.T) {
	s := newShell(t)
	play := []string{"call", "op1_play", `{"score":{"notes":[{"start":0,"duration":0.2,"pitch":60}]}}`, "--sim"}
	s.succeeds("mode", "guided")
	require.NoError(t, os.Rename(s.home, filepath.Join(t.TempDir(), "renamed")))
	assert.Contains(t, s.fails(play...).stderr, "mcpserver mode guided")
	s.succeeds("mode", "guided")
	s.succeeds(play...)
}
