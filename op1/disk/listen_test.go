package disk_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

type rig struct {
	*testing.T
	sim    *op1test.Sim
	dev    *op1.Device
	store  *disk.Store
	limits *op1.Constraints
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, sim: op1test.New(&op1test.Options{Dir: t.TempDir()}), store: disk.NewStore(t.TempDir())}
	r.dev = op1.New(r.sim, &op1.Options{Constraints: func() (*op1.Constraints, error) { return r.limits, nil }})
	return r
}

func synthSlot(n int) op1.Slot { return op1.Slot{Kind: op1.Synth, Number: n} }

func (r *rig) stage(slot op1.Slot, draft *preset.Draft, err error) {
	r.Helper()
	require.NoError(r, err)
	_, err = r.store.Stage(r.Context(), slot, draft.Preset, &disk.StageOptions{Kit: draft.Kit, Force: true})
	require.NoError(r, err)
}

func (r *rig) mount() *disk.Volume {
	require.NoError(r, r.sim.Do(r.Context(), op1.Step{ID: "disk_mode"}))
	v, err := disk.Find(r.Context(), r.sim)
	require.NoError(r, err)
	return v
}

func (r *rig) install() *disk.Report {
	report, err := r.store.Install(r.Context(), r.mount(), &disk.InstallOptions{Device: r.dev, ReturnTimeout: time.Millisecond})
	require.NoError(r, err)
	return report
}

// play returns the sound of one note, from when it arrives.
func (r *rig) play(slot op1.Slot, pitch score.Pitch, seconds float64) *take.Audio {
	song := &score.Score{Tempo: 60, TailSeconds: new(0.1), Notes: []score.Note{{Duration: seconds, Pitch: pitch}}}
	rec, err := r.dev.Play(r.Context(), song, &op1.PlayOptions{Slot: slot})
	require.NoError(r, err)
	r.Cleanup(func() { _ = rec.Close() })
	return rec.Live().Slice(rec.Beat0+rec.Latency, rec.Live().Duration())
}

func (r *rig) centsOff(slot op1.Slot, pitch score.Pitch) float64 {
	// Three seconds are longer than the sample, so its loop is heard too.
	m, err := take.Measure(r.Context(), r.play(slot, pitch, 3), &take.MeasureOptions{Window: take.Span{End: 3 * time.Second}})
	require.NoError(r, err)
	require.NotNil(r, m.Pitch)
	assert.Greater(r, m.Pitch.Voiced, 0.9)
	return 1200 * math.Log2(m.Pitch.F0/(440*math.Exp2(float64(pitch-69)/12)))
}

func TestATakeBecomesASamplerThatPlaysInTuneAnOctaveEitherSide(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	r := newRig(t)
	sources := []int{2, 3, 4, 5} // a bass, a pluck, a pad and keys
	for _, n := range sources {
		// Bent a quarter of a tone, so that only the measured root can put it in tune.
		rec, err := r.dev.Play(t.Context(), &score.Score{
			Tempo: 60, TailSeconds: new(0.3), Notes: []score.Note{{Duration: 1.5, Pitch: 57}},
			Bends: []score.Bend{{Points: []score.Point{{Value: 1500}, {Beat: 1.7, Value: 1500}, {Beat: 1.75}}}},
		}, &op1.PlayOptions{Slot: synthSlot(n)})
		require.NoError(t, err)
		draft, err := preset.NewSampler(t.Context(), "resampled", rec.Live(), nil)
		r.stage(synthSlot(n), draft, err)
		require.NoError(t, rec.Close())
		assert.InDelta(t, 36.6, 1200*math.Log2(draft.BaseFreq/220), 5)
	}
	var worst float64
	for _, o := range r.install().Slots {
		assert.Equal(t, disk.AsExpected, o.Hearing, o.Reason)
		for _, pitch := range []score.Pitch{45, 57, 69} {
			off := r.centsOff(o.Slot, pitch)
			assert.InDelta(t, 0, off, 5, "%s playing %s", o.Slot, pitch)
			worst = max(worst, math.Abs(off))
		}
	}
	t.Logf("worst of %d sounds: %.2f cents", len(sources), worst)
}

func TestARejectedFileIsHeardAsAWrongNoteAndSeenInTheNextRound(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	r := newRig(t)
	good, err := preset.NewSynth("string", "good", nil)
	r.stage(synthSlot(1), good, err)
	bad, err := preset.NewSynth("string", "bad", nil)
	bad.Knobs[0] = 32767
	r.stage(synthSlot(2), bad, err)
	namesake, err := preset.NewSynth("sampler", "3", nil) // named as the unit names a rejected file
	r.stage(synthSlot(3), namesake, err)
	require.NoError(t, r.dev.Select(t.Context(), synthSlot(1)))
	require.NoError(t, r.dev.Set(t.Context(), map[string]int{"engine1": 5}))

	report := r.install()
	assert.True(t, report.Ejected && report.Returned)
	assert.Equal(t, []disk.Hearing{disk.AsExpected, disk.WrongPitch}, []disk.Hearing{report.Slots[0].Hearing, report.Slots[1].Hearing})
	assert.Empty(t, r.dev.Beliefs().Knobs[synthSlot(1)])

	volume := r.mount()
	copies, err := r.store.Slots(volume)
	require.NoError(t, err)
	require.Len(t, copies, 16)
	for _, c := range copies {
		assert.Equal(t, c.Slot == synthSlot(2), c.Rejected, c.Slot)
	}

	_, err = r.store.BackUp(t.Context(), volume, nil)
	require.NoError(t, err)
	restored, err := r.store.Restore(t.Context(), synthSlot(2), "")
	require.NoError(t, err)
	assert.Equal(t, report.Backup.Name, restored.Restored, "the sound from before, and not the sampler in the newer backup")
}

func TestAUnitThatDoesNotComeBackNeedsHandsAndIsNotSaidToSound(t *testing.T) {
	r := newRig(t)
	r.sim.SetFaults(op1test.Faults{StayInDiskMode: true})
	draft, err := preset.NewSynth("fm", "x", nil)
	r.stage(synthSlot(1), draft, err)
	report := r.install()
	assert.True(t, report.Ejected && !report.Returned)
	assert.Equal(t, "exit_disk_mode", report.Hands[0].ID)
	assert.Equal(t, disk.Unchecked, report.Slots[0].Hearing)
}

func TestConstraintsRefuseAnInstallOrOnlyItsListening(t *testing.T) {
	r := newRig(t)
	draft, err := preset.NewSynth("fm", "x", nil)
	r.stage(synthSlot(1), draft, err)
	v := r.mount()
	for _, r.limits = range []*op1.Constraints{{NoSoundDesign: true}, {Slots: []op1.Slot{synthSlot(2)}}} {
		_, err := r.store.Install(t.Context(), v, &disk.InstallOptions{Device: r.dev})
		require.ErrorIs(t, err, op1.ErrRefused)
	}
	r.limits = &op1.Constraints{NoSoundSelect: true}
	o := r.install().Slots[0]
	assert.Equal(t, disk.Unchecked, o.Hearing)
	assert.Contains(t, o.Reason, "allow_sound_select")
	assert.Empty(t, r.sim.Log())
}

// likeness is the best correlation of the first 100 ms of two sounds, over 30 ms of delay.
func likeness(played, source []float32) (best float64) {
	const window, delay = 4410, 1400
	for lag := range delay {
		part := source[lag : lag+window]
		best = max(best, float64(dsp.Dot(played[:window], part))/math.Sqrt(float64(dsp.Dot(part, part))+1e-12))
	}
	return best / math.Sqrt(dsp.Energy(played[:window]))
}

func mono(t *testing.T, a *take.Audio) []float32 {
	x, err := a.Mono().Samples()
	require.NoError(t, err)
	return x
}

func (r *rig) requireEachOnItsKey(samples []preset.Sample) {
	slot := op1.Slot{Kind: op1.Drum, Number: 3}
	draft, err := preset.NewKit(r.Context(), "full", samples, nil)
	r.stage(slot, draft, err)
	assert.Equal(r, disk.AsExpected, r.install().Slots[0].Hearing)
	kit, err := drums.LoadKit(r.store.KitDir(), 3)
	require.NoError(r, err)
	least, files := 1.0, map[string]bool{}
	for key, about := range kit.Keys {
		i := slices.IndexFunc(samples, func(s preset.Sample) bool { return filepath.Base(s.Path) == about.Notes })
		require.GreaterOrEqual(r, i, 0, "key %d", key)
		least = min(least, likeness(mono(r.T, r.play(slot, key, 0.1)), mono(r.T, samples[i].Audio)))
		files[about.Notes] = true
	}
	r.Logf("the least like its file of %d keys: %.4f", len(files), least)
	assert.Len(r, files, 24)
	assert.Greater(r, least, 0.99)
}

func TestAKitOfTwentyFourTonesPlaysEachOnItsKey(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	var samples []preset.Sample
	for n := range 24 {
		x := make([]float32, 8820)
		for i := range x {
			x[i] = float32(math.Sin(2*math.Pi*float64((n+2)*100*i)/44100) * math.Exp(-float64(i)/2000))
		}
		audio, err := take.New(44100, x)
		require.NoError(t, err)
		samples = append(samples, preset.Sample{Path: string(rune('a' + n)), Audio: audio})
	}
	newRig(t).requireEachOnItsKey(samples)
}

func TestAKitOfTwentyFourRealHitsPlaysEachOnItsKeyAndTheWholeFolderIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	samples, err := preset.FindSamples(testenv.Corpus(t, "listening", "drums", "hits"))
	require.NoError(t, err)
	_, err = preset.NewKit(t.Context(), "all", samples, nil)
	require.ErrorContains(t, err, "there are 37, and a kit holds 24 sounds and 20 s")
	for i := range samples[:24] {
		samples[i].Audio, err = take.Open(samples[i].Path)
		require.NoError(t, err)
		defer samples[i].Audio.Close()
	}
	newRig(t).requireEachOnItsKey(samples[:24])
}
