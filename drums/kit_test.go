package drums_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
)

const tinRoof = `{"kit_name": "tin roof", "slot": "drum 3", "clips_dir": "clips", "mood": {"rain": true},
 "keys": {"53": {"field_name": "F2", "label": "kick", "confidence": 0.86, "source": "audio", "region_ms": [0, 210]},
          "70": {"label": "shaker", "notes": "slow, grainy"},
          "71": "vinyl pop"},
 "roles": {"BD": 54, "SH": 70}}`

func loadTinRoof(t *testing.T) (kit *drums.Kit, dir string) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "drum-slot-3-tin-roof.json"), []byte("\ufeff"+tinRoof), 0o600))
	kit, err := drums.LoadKit(dir, 3)
	require.NoError(t, err)
	return kit, dir
}

func TestSavingAKitMapLosesNothing(t *testing.T) {
	kit, dir := loadTinRoof(t)
	path, err := kit.Save(dir)
	require.NoError(t, err)
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "drum-slot-3-tin-roof.json", filepath.Base(path))
	assert.JSONEq(t, `{"format": 1, "kit_name": "tin roof", "slot": 3, "clips_dir": "clips", "mood": {"rain": true},
	 "keys": {"53": {"field_name": "F2", "label": "kick", "confidence": 0.86, "source": "audio", "region_ms": [0, 210]},
	          "70": {"field_name": "A#3", "label": "shaker", "notes": "slow, grainy"},
	          "71": {"field_name": "B3", "label": "vinyl pop"}},
	 "roles": {"BD": 54, "SH": 70}}`, string(saved))
}

func TestALabelWithNoSourceOrConfidenceIsAPersons(t *testing.T) {
	kit, _ := loadTinRoof(t)
	assert.False(t, kit.Keys[53].ByHuman())
	assert.True(t, kit.Keys[70].ByHuman())
	assert.True(t, kit.Keys[71].ByHuman())
	assert.False(t, drums.Key{Label: "tom", Confidence: new(0.0)}.ByHuman())
}

func TestTheLastMapSavedForASlotWins(t *testing.T) {
	_, dir := loadTinRoof(t)
	for _, name := range []string{"zinc", "../../brass", "zinc"} {
		path, err := (&drums.Kit{Name: name, Slot: 3}).Save(dir)
		require.NoError(t, err)
		assert.Equal(t, dir, filepath.Dir(path))
		kit, err := drums.LoadKit(dir, 3)
		require.NoError(t, err)
		assert.Equal(t, name, kit.Name)
	}
	_, err := drums.LoadKit(dir, 4)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestAKitsRolesAndLabelsComeBeforeTheDefaults(t *testing.T) {
	kit, _ := loadTinRoof(t)
	g := drums.Grid{Kit: kit}
	require.NoError(t, json.Unmarshal([]byte(bar(`"kick": [1], "maracas": [2], "Vinyl Pop": [3], "snare": [4]`)), &g))
	c, err := g.Compile()
	require.NoError(t, err)
	assert.Equal(t, []drums.Sound{{"kick", 54}, {"snare", 55}, {"maracas", 70}, {"Vinyl Pop", 71}}, c.Sounds)
}

func TestScreenNamesAreAnOctaveBelowAScores(t *testing.T) {
	for name, want := range map[string]score.Pitch{"F2": 53, "f3": 65, "E4": 76, "65": 65} {
		key, err := drums.ParseScreenKey(name)
		require.NoError(t, err)
		assert.Equal(t, want, key, name)
	}
	for _, name := range []string{"E2", "F4", "36", "kick"} {
		_, err := drums.ParseScreenKey(name)
		assert.ErrorContains(t, err, "F2 to E4", name)
	}
	assert.Contains(t, new(drums.Kit).Sounds(), drums.Sound{Name: "F3", Key: 65})
}

func FuzzKit(f *testing.F) {
	f.Add([]byte(tinRoof))
	f.Fuzz(func(t *testing.T, data []byte) {
		var kit, again drums.Kit
		if kit.UnmarshalJSON(data) != nil {
			return
		}
		saved, err := json.Marshal(kit)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(saved, &again))
		require.Equal(t, kit.Sounds(), again.Sounds())
	})
}

func TestAKitMapTypedByHandIsToldItsFault(t *testing.T) {
	dir := t.TempDir()
	load := func(doc string) (*drums.Kit, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "drum-slot-1-x.json"), []byte(doc), 0o600))
		return drums.LoadKit(dir, 1)
	}
	_, err := load(`{"roles": {"BD": 53,}}`)
	require.ErrorContains(t, err, "comma before")
	_, err = load(`{"format": 2}`)
	require.ErrorContains(t, err, "newer")
	kit, err := load("{\"keys\": {\"71\": {\"label\": \"p\xf6p\", \"source\": \" Human \"}}}")
	require.NoError(t, err)
	assert.True(t, kit.Keys[71].ByHuman())
	assert.Contains(t, kit.Warnings()[0].Message, "Latin-1")
}
