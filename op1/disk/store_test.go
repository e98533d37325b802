package disk

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
)

var synth1, synth3 = op1.Slot{Kind: op1.Synth, Number: 1}, op1.Slot{Kind: op1.Synth, Number: 3}

const oldSound = "what the slot held"

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, data, 0o644))
}

// folders is a drive whose volumes are plain folders.
type folders struct {
	dirs  func() []string
	eject error
}

func (f folders) Mounts(context.Context) ([]string, error) { return f.dirs(), nil }
func (f folders) Eject(context.Context, string) error      { return f.eject }

func mounted(dirs ...string) folders { return folders{dirs: func() []string { return dirs }} }

func newVolume(t *testing.T) *Volume {
	dir := t.TempDir()
	write(t, filepath.Join(dir, slotFile(synth1)), []byte(oldSound))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "drum"), 0o755))
	v, err := Find(t.Context(), mounted(dir))
	require.NoError(t, err)
	return v
}

func synth(t *testing.T, engine, name string) (*preset.Preset, []byte) {
	draft, err := preset.NewSynth(engine, name, nil)
	require.NoError(t, err)
	data, err := draft.MarshalBinary()
	require.NoError(t, err)
	return draft.Preset, data
}

func stage(t *testing.T, s *Store, slot op1.Slot, name string) []byte {
	p, data := synth(t, "fm", name)
	_, err := s.Stage(t.Context(), slot, p, nil)
	require.NoError(t, err)
	return data
}

func mustInstall(t *testing.T, s *Store, v *Volume) *Report {
	t.Helper()
	report, err := s.Install(t.Context(), v, nil)
	require.NoError(t, err)
	return report
}

func TestOnlyOneFolderWithSynthAndDrumIsTheVolume(t *testing.T) {
	unit, other, stick := newVolume(t).Dir, newVolume(t).Dir, t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(stick, "synth"), 0o755))

	v, err := Find(t.Context(), mounted(stick, unit, unit+string(filepath.Separator)))
	require.NoError(t, err)
	assert.Equal(t, unit, v.Dir)
	assert.False(t, v.Original)

	_, err = Find(t.Context(), mounted(unit, other))
	require.ErrorIs(t, err, ErrAmbiguous)
	assert.ErrorContains(t, err, other)

	_, err = Find(t.Context(), mounted(stick))
	require.ErrorIs(t, err, ErrNotMounted)
	hands, _ := errors.AsType[*op1.HandsError](err)
	assert.Equal(t, "disk_mode", hands.Steps[0].ID)

	_, err = Find(t.Context(), At(stick))
	assert.ErrorContains(t, err, "not an OP-1's disk")
}

func TestWaitReturnsWhenTheVolumeAppearsOrTheTimeIsUp(t *testing.T) {
	dir := newVolume(t).Dir
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		late := folders{dirs: func() []string { return []string{dir}[:min(1, time.Since(start)/time.Minute)] }}
		_, err := Wait(t.Context(), late, 20*time.Second)
		require.ErrorIs(t, err, ErrNotMounted)
		assert.Equal(t, 20*time.Second, time.Since(start))

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = Wait(ctx, late, time.Hour)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		_, err = Wait(t.Context(), late, time.Hour)
		require.NoError(t, err)
		assert.Equal(t, time.Minute, time.Since(start))
	})
}

func TestOneInvalidFileStopsTheWholeInstall(t *testing.T) {
	s, v := NewStore(t.TempDir()), newVolume(t)
	stage(t, s, synth1, "good")
	bad, _ := synth(t, "string", "bad")
	bad.Knobs[0] = 32767
	_, err := s.Stage(t.Context(), synth3, bad, nil)
	require.ErrorIs(t, err, ErrInvalid)
	assert.ErrorContains(t, err, "tension is 32767")
	_, err = s.Stage(t.Context(), op1.Slot{Kind: op1.Drum, Number: 1}, must(synth(t, "fm", "x")), nil)
	assert.ErrorContains(t, err, "belongs in a synth slot")

	// Being asked for vouches for that file, and not for another that takes its place.
	staged, err := s.Stage(t.Context(), synth3, bad, &StageOptions{Force: true})
	require.NoError(t, err)
	assert.True(t, staged.Ready())
	forced := read(staged.Path)
	write(t, staged.Path, []byte("plain audio, say"))
	_, err = s.Install(t.Context(), v, nil)
	require.ErrorIs(t, err, ErrInvalid)
	assert.ErrorContains(t, err, "synth 3")
	assert.Equal(t, oldSound, string(read(filepath.Join(v.Dir, slotFile(synth1)))))

	write(t, staged.Path, forced)
	assert.Len(t, mustInstall(t, s, v).Slots, 2)
	_, err = s.Install(t.Context(), v, nil)
	assert.ErrorIs(t, err, ErrNothingStaged)
}

func must(p *preset.Preset, _ []byte) *preset.Preset { return p }

func TestRestoreTakesBackTheLastInstallOrGoesToANamedBackup(t *testing.T) {
	s, v := NewStore(t.TempDir()), newVolume(t)
	_, err := s.Restore(t.Context(), synth1, "")
	require.ErrorIs(t, err, ErrNoBackup)

	first := stage(t, s, synth1, "first")
	original := mustInstall(t, s, v).Backup
	second := stage(t, s, synth1, "second")
	mustInstall(t, s, v) // within the same second, most likely
	latest, err := s.Latest(synth1)
	require.NoError(t, err)
	assert.Equal(t, "second", latest.Preset.Name)

	for backup, want := range map[string][]byte{"": first, original.Name: []byte(oldSound), latest.Backup.Dir: second} {
		staged, err := s.Restore(t.Context(), synth1, backup)
		require.NoError(t, err)
		assert.Equal(t, want, read(staged.Path))
		assert.True(t, staged.Ready())
	}
	for _, name := range []string{"..", "../staging", v.Dir, original.Name + "/../" + original.Name} {
		_, err := s.Restore(t.Context(), synth1, name)
		assert.ErrorIs(t, err, ErrNoBackup, name)
	}
	_, err = s.Restore(t.Context(), synth3, original.Name)
	assert.ErrorContains(t, err, "name another")
}

func TestAStagedFileThatIsReplacedOrDiscardedIsKept(t *testing.T) {
	s := NewStore(t.TempDir())
	first := stage(t, s, synth1, "first")
	staged, err := s.Stage(t.Context(), synth1, must(synth(t, "fm", "second")), nil)
	require.NoError(t, err)
	assert.Equal(t, first, read(staged.Displaced))

	third := stage(t, s, synth3, "third")
	none, err := s.Discard(t.Context(), op1.Slot{Kind: op1.Drum, Number: 3})
	require.NoError(t, err)
	assert.Empty(t, none)
	_, err = s.Discard(t.Context(), op1.Slot{})
	require.Error(t, err)
	gone, err := s.Discard(t.Context(), synth3)
	require.NoError(t, err)
	require.Len(t, gone, 1)
	assert.Equal(t, third, read(gone[0].Path))
	left, err := s.Staged()
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestAFailedEjectKeepsThePresetsStagedAndAsksForHands(t *testing.T) {
	s, v := NewStore(t.TempDir()), newVolume(t)
	v.drive = folders{eject: errors.New("busy")}
	data := stage(t, s, synth1, "x")
	report := mustInstall(t, s, v)
	assert.False(t, report.Ejected)
	assert.Equal(t, "exit_disk_mode", report.Hands[0].ID)
	assert.Equal(t, data, read(s.stagedPath(synth1)))

	v.drive = folder{v.Dir, mounted()} // a plain folder has nothing to eject
	assert.False(t, mustInstall(t, s, v).Ejected)
	assert.NoFileExists(t, s.stagedPath(synth1))
}

func TestAnOriginalOP1IsNotGivenWhatOnlyTheFieldHas(t *testing.T) {
	s, dir := NewStore(t.TempDir()), newVolume(t).Dir
	require.NoError(t, os.Mkdir(filepath.Join(dir, "tape"), 0o755))
	v, err := Find(t.Context(), mounted(dir))
	require.NoError(t, err)
	_, err = s.Stage(t.Context(), synth1, must(synth(t, "dimension", "x")), nil)
	require.NoError(t, err)
	_, err = s.Install(t.Context(), v, nil)
	assert.ErrorContains(t, err, "uses dimension, which an original OP-1 lacks")
}

func TestABackupHoldsEveryFileAndNoneOfTheClutter(t *testing.T) {
	s, v := NewStore(t.TempDir()), newVolume(t)
	_, harp := synth(t, "string", "harp")
	write(t, filepath.Join(v.Dir, "drum", "USER", "2.AIF"), []byte("upper case"))
	write(t, filepath.Join(v.Dir, "synth", "my sounds", "harp.aif"), harp)
	write(t, filepath.Join(v.Dir, "synth", "user", "._1.aif"), []byte("macOS"))
	write(t, filepath.Join(v.Dir, "tape", "track_1.aif"), []byte("tape"))
	b, err := s.BackUp(t.Context(), v, nil)
	require.NoError(t, err)
	assert.Equal(t, 4, b.Files)
	assert.Regexp(t, `^\d{4}-\d\d-\d\d-\d{6}-disk$`, b.Name)
	copies, err := s.Slots(nil)
	require.NoError(t, err)
	require.Len(t, copies, 2)
	assert.Equal(t, "upper case", string(read(copies[1].Path)))
	assert.ErrorIs(t, copies[1].Err, preset.ErrNotPreset)

	catalog, learnt, err := s.Learn(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, learnt)
	stored, err := s.Catalog()
	require.NoError(t, err)
	assert.Contains(t, catalog.Synth, "string")
	assert.Contains(t, stored.Synth, "string")
}

func TestWhatOpBridgeLeftOpens(t *testing.T) {
	s, v := NewStore(t.TempDir()), newVolume(t)
	_, factory := synth(t, "dna", "factory")
	_, installed := synth(t, "fm", "installed")
	_, waiting := synth(t, "pulse", "waiting")
	write(t, filepath.Join(s.dir, "field-backup", "2026-09-26-100000-disk", "synth", "user", "3.aif"), factory)
	write(t, filepath.Join(s.dir, "field-backup", "2026-09-27-110000-replaced", "synth", "3.aif"), factory)
	write(t, filepath.Join(s.dir, "field-backup", "2026-09-27-110000-replaced", "synth", "1.aif"), []byte("odd"))
	write(t, filepath.Join(s.dir, "field-backup", "2026-09-27-110000-installed", "synth", "user", "3.aif"), installed)
	write(t, filepath.Join(s.dir, "staging", "synth", "2.aif"), waiting)
	write(t, filepath.Join(s.dir, "staging", "synth", "1.aif"), []byte("odd")) // by its restore_slot

	latest, err := s.Latest(synth3)
	require.NoError(t, err)
	assert.Equal(t, "installed", latest.Preset.Name)
	restored, err := s.Restore(t.Context(), synth3, "")
	require.NoError(t, err)
	assert.Equal(t, "factory", restored.Preset.Name)
	assert.Len(t, mustInstall(t, s, v).Slots, 3)
}

func TestAnyRealFileIsRestoredByteForByteAndThreeAreStagedOnlyOnRequest(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	paths, err := filepath.Glob(filepath.Join(testenv.Corpus(t, "op1"), "*", "*.aif"))
	require.NoError(t, err)
	require.Len(t, paths, 41)
	s, v := NewStore(t.TempDir()), newVolume(t)
	s.files = &faultyFiles{left: 1 << 30} // which does not wait for the disk
	target := filepath.Join(v.Dir, slotFile(synth1))
	var refused []string
	for _, path := range paths {
		if p, err := preset.Open(path); err == nil {
			slot := op1.Slot{Kind: p.Kind(), Number: 2}
			staged, err := s.Stage(t.Context(), slot, p, nil)
			if errors.Is(err, ErrInvalid) {
				refused = append(refused, filepath.Base(path))
				staged, err = s.Stage(t.Context(), slot, p, &StageOptions{Force: true})
			}
			require.NoError(t, err)
			require.Equal(t, read(path), read(staged.Path), path)
		}
		write(t, target, read(path))
		stage(t, s, synth1, "over it")
		mustInstall(t, s, v)
		_, err := s.Restore(t.Context(), synth1, "")
		require.NoError(t, err)
		mustInstall(t, s, v)
		require.Equal(t, read(path), read(target), path)
	}
	assert.Equal(t, []string{"synth-dna-min.aif", "synth-fm-volume0.aif", "synth-unknown-engine.aif"}, refused)
}
