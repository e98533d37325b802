package drums_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
)

func TestKitsWithDifferentNamesKeepTheirOwnMaps(t *testing.T) {
	dir, paths := t.TempDir(), map[string]bool{}
	for _, name := range []string{"808", "808!", "808#", "Dub", "dub", "808"} {
		path, err := (&drums.Kit{Slot: 1, Name: name}).Save(dir)
		require.NoError(t, err)
		paths[path] = true
	}
	assert.Len(t, paths, 5)
}
