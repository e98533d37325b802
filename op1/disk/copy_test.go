package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/store/storetest"
)

var overMTP = map[string]string{
	"synth/user/1.aif":              "a sound",
	"tapes/2026-220#02/track_1.wav": "a track",
	"tapes/2026-220#02/tape.json":   "{}",
	"mixdown/side_a.wav":            "a mixdown",
}

func folderOf(t *testing.T, files map[string]string) *Volume {
	dir := t.TempDir()
	for name, content := range files {
		write(t, filepath.Join(dir, name), []byte(content))
	}
	v, err := Folder(dir)
	require.NoError(t, err)
	return v
}

func TestAFolderFromTheUnitIsCopiedWithItsTapesAndMixdowns(t *testing.T) {
	v := folderOf(t, overMTP)
	const fullTrack = 44 + 8*15_876_000
	require.NoError(t, os.Truncate(filepath.Join(v.Dir, "tapes/2026-220#02/track_1.wav"), fullTrack))
	c, err := NewStore(t.TempDir()).BackUp(t.Context(), v, nil)
	require.NoError(t, err)
	assert.Equal(t, len(overMTP), c.Files)
	assert.Empty(t, c.Missed)
	assert.Empty(t, c.Absent)
	assert.Equal(t, "a mixdown", string(read(filepath.Join(c.Dir, "mixdown/side_a.wav"))))
	track, err := os.Stat(filepath.Join(c.Dir, "tapes/2026-220#02/track_1.wav"))
	require.NoError(t, err)
	assert.EqualValues(t, fullTrack, track.Size())
}

func TestABackupSaysWhatItCouldNotReach(t *testing.T) {
	s := NewStore(t.TempDir())
	c, err := s.BackUp(t.Context(), newVolume(t), nil)
	require.NoError(t, err)
	assert.Regexp(t, "tapes.*mtp_mode.*mixdowns.*mtp_mode", fmt.Sprint(c.Absent))

	v := folderOf(t, map[string]string{"sketch/tape.json": "{}", "private.txt": "no"})
	c, err = s.BackUp(t.Context(), v, &BackUpOptions{Allow: func(path string) error {
		if strings.HasSuffix(path, "private.txt") {
			return errInjected
		}
		return nil
	}})
	require.NoError(t, err)
	assert.Equal(t, []Miss{{"private.txt", errInjected}}, c.Missed)
	assert.Regexp(t, "presets.*disk_mode.*mixdowns", fmt.Sprint(c.Absent))
	assert.NotContains(t, fmt.Sprint(c.Absent), "tapes")

	latest, err := s.Latest(synth1)
	require.NoError(t, err)
	assert.Equal(t, oldSound, string(read(latest.Path)), "a backup of tapes alone hides no preset")

	_, err = Folder(t.TempDir())
	assert.ErrorContains(t, err, "not from an OP-1")
}

func TestATapeThatDoesNotFitIsNamedAndThePresetsAreKept(t *testing.T) {
	v, s := folderOf(t, overMTP), NewStore(t.TempDir())
	require.NoError(t, os.Truncate(filepath.Join(v.Dir, "mixdown/side_a.wav"), 60e6))
	storetest.Space(t, s.dir, 120e6)
	c, err := s.BackUp(t.Context(), v, nil)
	require.NoError(t, err)
	require.Len(t, c.Missed, 1)
	assert.ErrorContains(t, c.Missed[0].Err, "no space left")
	assert.Equal(t, len(overMTP)-1, c.Files)
}

func TestAFolderThatHoldsTheStoreIsNotCopiedIntoItself(t *testing.T) {
	v := folderOf(t, overMTP)
	c, err := NewStore(filepath.Join(v.Dir, "home")).BackUp(t.Context(), v, nil)
	require.NoError(t, err)
	assert.Equal(t, len(overMTP), c.Files)
}

func TestAFaultAtAnyFileOperationOfABackupLosesNothingWithoutAWord(t *testing.T) {
	v := folderOf(t, overMTP)
	for _, fault := range []fault{killed, pulled, failsOnce, failsAfter, fills, corrupts} {
		for n := 0; ; n++ {
			files := &faultyFiles{fault: fault, left: n, volume: v.Dir}
			s := &Store{t.TempDir(), files}
			c, err := s.BackUp(t.Context(), v, nil)
			when := fmt.Sprintf("when %s %s", files.struck, fault)
			backups, listErr := NewStore(s.dir).Backups()
			require.NoError(t, listErr)
			require.True(t, err != nil || len(backups) == 1, when)
			for name, content := range overMTP {
				require.Equal(t, content, string(read(filepath.Join(v.Dir, name))), when)
				for _, b := range backups {
					copied, missing := os.ReadFile(filepath.Join(b.Dir, name))
					if !errors.Is(missing, os.ErrNotExist) {
						require.Equal(t, content, string(copied), when)
						continue
					}
					named := err != nil || slices.ContainsFunc(c.Missed, func(m Miss) bool { return strings.HasPrefix(name, filepath.ToSlash(m.Name)) })
					require.True(t, named, "%s is missing %s", name, when)
				}
			}
			if files.struck == "" {
				require.Equal(t, len(overMTP), c.Files)
				require.Greater(t, n, 3)
				break
			}
		}
	}
}
