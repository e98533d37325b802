package sound_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/score/arrange"
)

func write(t *testing.T, data []byte, elem ...string) string {
	path := filepath.Join(elem...)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, data, 0o644))
	return path
}

func find(t *testing.T, index *sound.Index, query string, opts *sound.FindOptions) (ids []string) {
	found, err := index.Find(query, opts)
	require.NoError(t, err)
	for _, m := range found.Matches {
		ids = append(ids, m.ID)
	}
	return ids
}

// The slots' names are unknown here, so only the sound can decide.
func TestPlainWordsFindTheSlotsThatAreSo(t *testing.T) {
	if testing.Short() {
		t.Skip("audits seven sounds")
	}
	_, dev := newUnit(t, nil)
	index := sound.NewIndex(disk.NewStore(t.TempDir()))
	for n := 1; n <= 7; n++ {
		entry, err := sound.Audit(t.Context(), dev, sound.NewProfile(synth(n), nil), nil)
		require.NoError(t, err)
		require.NoError(t, index.Add(t.Context(), entry))
	}
	for query, want := range map[string]int{
		"dark bass": 2, "bright pluck": 3, "warm slow pad": 4, "a mellow Rhodes, please": 5, "deep bassline": 2, "PLUCKS": 3,
	} {
		found, err := index.Find(query, nil)
		require.NoError(t, err)
		assert.Equal(t, synth(want), found.Matches[0].Slot(), query)
		assert.Empty(t, found.Matches[0].Missing, query)
	}
}

const opBridgeIndex = `{"sounds": {
 "synth-1-dark-bass": {"kind": "synth", "slot": 1, "engine": "pulse", "name": "dark bass", "root": null, "playable": ["C1", "C7"],
  "tags": ["very bright", "noisy"], "roles": ["fx"], "descriptors": ["reedy"], "effect": null, "updated": "2026-09-27 10:00:00",
  "summary": {"brightness_hz": 5000, "attack_ms": null, "sustain_db": -1.0, "release_ms": null, "peak_db": -12.0},
  "per_register": {"low": ["reedy"]}, "per_note": {"E2": {"features": {"flatness": 0.3}}}},
 "old": {"kind": "synth", "slot": 2, "engine": "fm", "name": "was here", "tags": ["dark"], "roles": ["bass"], "updated": "2026-09-26 10:00:00"},
 "synth-2-boom": {"kind": "synth", "slot": 2, "engine": "dna", "name": "boom", "tags": ["dark", "harmonic"], "roles": ["bass"],
  "summary": {"brightness_hz": 250, "attack_ms": 5.0, "sustain_db": -3.0, "release_ms": 80.0, "peak_db": -9.0}, "updated": "2026-09-27 10:00:00"}}}`

func TestAnIndexFromOpBridgeIsSearchedByItsSoundsAndLosesNothing(t *testing.T) {
	store := disk.NewStore(t.TempDir())
	path := write(t, []byte(opBridgeIndex), store.Dir(), "sounds", "index.json")
	index := sound.NewIndex(store)
	assert.Equal(t, []string{"synth-2-boom", "old"}, find(t, index, "dark bass", nil), "a name is not a sound, and a stale entry comes last")
	assert.Equal(t, []string{"synth-1-dark-bass"}, find(t, index, "reedy", nil))
	assert.Equal(t, []string{"synth-1-dark-bass"}, find(t, index, "not dark", nil))
	assert.Empty(t, find(t, index, "dark", &sound.FindOptions{Kind: op1.Drum}))
	assert.Equal(t, []string{"synth-1-dark-bass"}, find(t, index, "caf\u00e9", &sound.FindOptions{Notes: map[op1.Slot]string{synth(1): "CAFE\u0301 intro"}}))
	_, err := index.Find("the, a...", nil)
	assert.ErrorContains(t, err, "slow attack")

	require.NoError(t, index.Add(t.Context(), &sound.Entry{Kind: op1.Synth, Number: 3}))
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(saved), `"flatness": 0.3`)

	write(t, []byte(`{"format": 2}`), path)
	assert.ErrorContains(t, index.Add(t.Context(), &sound.Entry{Kind: op1.Synth, Number: 3}), "newer")
}

func TestAProfileAndAnEntryFollowTheSlotsNewestFile(t *testing.T) {
	store := disk.NewStore(t.TempDir())
	write(t, []byte(opBridgeIndex), store.Dir(), "sounds", "index.json")
	profile, err := sound.LoadProfile(store, synth(2))
	require.NoError(t, err)
	assert.Equal(t, arrange.Range{Low: 24, High: 96, IdealLow: 40, IdealHigh: 84}, profile.Range)

	draft, err := preset.NewSynth("sampler", "new", nil)
	require.NoError(t, err)
	data, err := draft.MarshalBinary()
	require.NoError(t, err)
	write(t, data, store.Dir(), "field-backup", "2026-10-01-090000-installed", "synth", "user", "2.aif")
	profile, err = sound.LoadProfile(store, synth(2))
	require.NoError(t, err)
	assert.Equal(t, arrange.Range{Low: 57, High: 81, IdealLow: 62, IdealHigh: 76}, profile.Range)

	entries, err := sound.NewIndex(store).Entries()
	require.NoError(t, err)
	for _, e := range entries {
		assert.Equal(t, e.Number == 2, e.Stale, e.ID)
	}
	for slot, want := range map[op1.Slot]string{synth(2): "2026-10-01-090000-installed", synth(1): "", {}: ""} {
		backup, err := sound.BackupOf(store, slot)
		require.NoError(t, err)
		assert.Equal(t, want, backup)
	}
}

func FuzzFind(f *testing.F) {
	f.Add("not very bright, slow attack pads")
	f.Add("s es no")
	store := disk.NewStore(f.TempDir())
	index := sound.NewIndex(store)
	require.NoError(f, index.Add(f.Context(), &sound.Entry{Kind: op1.Synth, Number: 1, Description: sound.Description{
		Tags: []string{"dark"}, Summary: sound.Summary{BrightnessHz: 200},
	}}))
	f.Fuzz(func(t *testing.T, query string) {
		if found, err := index.Find(query, nil); err == nil && len(found.Matches) > 0 {
			require.True(t, found.Matches[0].Score >= 0 && found.Matches[0].Score <= 1)
		}
	})
}
