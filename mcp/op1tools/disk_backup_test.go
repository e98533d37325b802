package op1tools_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderFromTheUnitIsBackedUpAndItsTapeReadsAsStems(t *testing.T) {
	c, _, _, _ := tapeRig(t)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "tapes"), os.DirFS("../../op1/tape/testdata")))
	r := c.Call("op1_backup_disk", `{"volume": %q}`, dir)
	assert.Equal(t, []any{true, 5.0}, []any{r.Get("backed_up"), r.Get("files")})
	assert.Contains(t, r.Get("summary"), "the mixdowns are not here")
	assert.InDelta(t, -6.02, c.Call("op1_backup_tape", `{"folder": %q}`, r.Get("tapes.0")).Get("stems.1.peak_db"), 0.01)

	if os.Symlink(filepath.Join(dir, "gone"), filepath.Join(dir, "link.wav")) != nil {
		t.Skip("no links here")
	}
	r = c.Fail("op1_backup_disk", `{"volume": %q}`, dir)
	assert.Equal(t, []any{false, 5.0}, []any{r.Get("backed_up"), r.Get("files")})
	assert.Contains(t, r.Get("not_reached.0"), "link.wav")
}
