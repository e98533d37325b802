package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/store"
)

func TestDifferentNamesNeverShareAFileOnAnyDisk(t *testing.T) {
	names, long := store.Names{Dir: t.TempDir(), Ext: ".txt"}, strings.Repeat("long ", 60)
	all := []string{"Blues in B", "Blues in B♭", "Blues in B#", "Blues in B-", "blues-in-b", "blues-in-b~2", "Cm7", "CM7", "C/E", "C E",
		long + "one", long + "two", "set 🎸", "set 🥁", "कि", "का", "con", "con_", "../up", "up"}
	holders := map[string]string{}
	for range 2 {
		for _, name := range all {
			path, err := names.Claim(name)
			require.NoError(t, err)
			require.Equal(t, names.Dir, filepath.Dir(path))
			require.NoError(t, os.WriteFile(path, []byte(name), 0o600))
			holders[strings.ToLower(path)] = name
		}
	}
	assert.Len(t, holders, len(all))
	entries, err := names.Entries()
	require.NoError(t, err)
	for _, name := range all {
		found := store.Match(name, entries)
		require.Len(t, found, 1, name)
		content, err := os.ReadFile(found[0].Path)
		require.NoError(t, err)
		assert.Equal(t, name, string(content))
	}
	assert.Len(t, store.Match("cm7", entries), 1, "that is the first one's file name")
	assert.Len(t, store.Match("cM7", entries), 2)
	assert.Empty(t, store.Match("Blues in B♮", entries))
}

func TestSpellingsThatLookAlikeAreOneName(t *testing.T) {
	names := store.Names{Dir: t.TempDir(), Ext: ".txt"}
	first, err := names.Claim("Zo\u00eb's set")
	require.NoError(t, err)
	second, err := names.Claim(" Zoe\u0308's  set ")
	require.NoError(t, err)
	assert.Equal(t, first, second)
}
