package maxtest

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/maxmsp"
	"github.com/backline/backline/maxmsp/patch"
)

func TestMax8TakesTextFromTheSavedFile(t *testing.T) {
	m, before := drone(t, &Options{Max8: true})
	canvas, err := m.Client().Canvas(t.Context())
	require.NoError(t, err)
	assert.Equal(t, maxmsp.TextFromFile, canvas.Text)
	assert.Empty(t, patch.Diff(before, canvas.Patcher))

	staged := stage(t, m, append(script(t, "newdefault r 300 20 route a b"), patch.Op{Op: patch.SetText, Name: "amp", Text: "*~ 0.5"})...)
	assert.Contains(t, strings.Join(staged.Review, "\n"), "undo cannot take this batch back")
	click(t, m, Apply)
	assert.Len(t, snapshot(t, m).Patcher.Cords, len(before.Cords))
	assert.Contains(t, click(t, m, Undo).Notice, "refused")
	require.NoError(t, os.Remove(m.Path))
	canvas, err = m.Client().Canvas(t.Context())
	require.NoError(t, err)
	assert.Equal(t, maxmsp.TextMissing, canvas.Text)
	assert.Equal(t, "route …", canvas.Patcher.Box("r").Text)
}

func TestMax8Conforms(t *testing.T) {
	if testing.Short() {
		t.Skip("600 boxes in the interpreter are slow under the race detector")
	}
	m, _ := drone(t, &Options{Max8: true})
	report, err := Conform(t.Context(), m.Client(), clicker(m))
	require.NoError(t, err)
	assert.Contains(t, report.String(), "skip  self-test, a whole float")
}
