package multitrack

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/rig"
	"github.com/backline/backline/internal/store/storetest"
	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/take"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

const rate = 48000

func band(tb testing.TB, opts *xr18test.Options) (*xr18test.Mixer, *xr18.Client) {
	sim := xr18test.New(opts)
	client, err := sim.Client(&xr18.Options{Timeout: rig.Patience})
	require.NoError(tb, err)
	tb.Cleanup(func() { _, _ = client.Close(), sim.Close() })
	return sim, client
}

func bandLayout(tb testing.TB) Layout {
	_, client := band(tb, nil)
	layout, err := ReadLayout(tb.Context(), client)
	require.NoError(tb, err)
	return layout
}

func samplesOf(t *testing.T, path string) []float32 {
	audio, err := take.Open(path)
	require.NoError(t, err)
	defer audio.Close()
	samples, err := audio.Samples()
	require.NoError(t, err)
	return samples
}

// blocks is a Source of a tenth of a second of rig.Levels at each of some frames.
type blocks struct {
	channels int
	at       []int64
	then     error
}

func (b blocks) Capture(_ context.Context, _ int, deliver func(int64, int, []float32) error) error {
	for _, frame := range b.at {
		if err := deliver(frame, b.channels, rig.Levels(rate/10, b.channels)); err != nil {
			return err
		}
	}
	return b.then
}

func TestEachStripGetsAFileThatCanBeMeasured(t *testing.T) {
	sim, client := band(t, nil)
	sim.Plug(xr18test.Socket(7), xr18test.Noise(-40))
	sim.Plug(xr18test.Socket(6), xr18test.Noise(0))
	layout, err := ReadLayout(t.Context(), client)
	require.NoError(t, err)
	var progress []time.Duration
	rec, err := Record(t.Context(), sim.USBCable(0), layout, &Options{
		Dir: t.TempDir(), Length: 1250 * time.Millisecond, Progress: func(d time.Duration) { progress = append(progress, d) },
	})
	require.NoError(t, err)
	require.Len(t, rec.Files, 17)
	assert.Equal(t, []time.Duration{time.Second}, progress)
	assert.Equal(t, "17-playback.wav", filepath.Base(rec.Files[16].Path))
	assert.Len(t, samplesOf(t, rec.Files[16].Path), 2*60000)
	assert.Positive(t, rec.Files[5].Clipped)

	guitar := rec.Files[6]
	assert.Equal(t, "07-guitar.wav", filepath.Base(guitar.Path))
	assert.InDelta(t, -40+28, float64(guitar.Peak), 0.1)
	assert.Zero(t, guitar.Clipped)
	audio, err := take.Open(guitar.Path)
	require.NoError(t, err)
	defer audio.Close()
	measured, err := take.Measure(t.Context(), audio, nil)
	require.NoError(t, err)
	assert.InDelta(t, 770, float64(measured.Pitch.F0), 2)
}

func TestNothingButZerosSaysWhatToCheck(t *testing.T) {
	sim, client := band(t, nil)
	require.NoError(t, sim.Set("/ch/01/config/insrc", "OFF"))
	for target, silent := range map[string]bool{"Kick": true, "Talkback": false} {
		layout, err := ReadLayout(t.Context(), client, target)
		require.NoError(t, err)
		rec, err := Record(t.Context(), sim.USBCable(0), layout, &Options{Dir: t.TempDir(), Length: time.Millisecond})
		require.NoError(t, err)
		assert.Equal(t, silent, rec.Hint != "", target)
	}
}

func TestEighteenChannelsComeThroughTheRealBackEndInOrder(t *testing.T) {
	rig.ALSA(t, rig.Levels(rate, Channels))
	rec, err := Record(t.Context(), USB(&USBOptions{Name: rig.Name}), bandLayout(t), &Options{Dir: t.TempDir(), Length: 100 * time.Millisecond})
	require.NoError(t, err)
	var frame []float32
	for _, f := range rec.Files {
		frame = append(frame, samplesOf(t, f.Path)[:len(f.Channels)]...)
	}
	assert.Equal(t, rig.Levels(1, Channels), frame)
}

func TestAnUnplugKeepsTheAudioAndADropoutKeepsItsPlace(t *testing.T) {
	gone := errors.New("gone")
	rec, err := Record(t.Context(), blocks{Channels, []int64{0, rate / 2}, gone}, bandLayout(t), &Options{Dir: t.TempDir()})
	require.ErrorIs(t, err, gone)
	assert.Equal(t, 600*time.Millisecond, rec.Duration)
	assert.Equal(t, []take.Span{{Start: 100 * time.Millisecond, End: 500 * time.Millisecond}}, rec.Dropouts)
	samples := samplesOf(t, rec.Files[2].Path)
	assert.Equal(t, []float32{rig.Level(2), 0, 0, rig.Level(2)}, []float32{samples[4799], samples[4800], samples[23999], samples[24000]})
}

func TestTheCableReportsACancelAnUnplugAndAMissingCard(t *testing.T) {
	layout := Layout{Rate: rate, Tracks: []Track{{Channels: []int{18}}}}
	ctx, cancel := context.WithCancel(t.Context())
	rec, err := Record(ctx, &usb{driver: &rig.Card{Speed: 10}}, layout, &Options{Dir: t.TempDir(), Progress: func(time.Duration) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.GreaterOrEqual(t, len(samplesOf(t, rec.Files[0].Path)), rate)

	dying := &rig.Card{Speed: 10, Before: func(at time.Duration) bool { return at < time.Second }}
	rec, err = Record(t.Context(), &usb{driver: dying}, layout, &Options{Dir: t.TempDir()})
	require.ErrorIs(t, err, ErrNoAudio)
	assert.NotEmpty(t, samplesOf(t, rec.Files[0].Path))

	dir := t.TempDir()
	rec, err = Record(t.Context(), USB(&USBOptions{Name: "a card that is elsewhere"}), layout, &Options{Dir: dir})
	require.ErrorIs(t, err, ErrNoAudio)
	assert.Nil(t, rec)
	left, _ := os.ReadDir(dir)
	assert.Empty(t, left)
}

func TestWhatCannotBeRecordedIsRefused(t *testing.T) {
	layout, source := bandLayout(t), blocks{2, []int64{0}, nil}
	_, err := Record(t.Context(), source, layout, &Options{Dir: t.TempDir()})
	assert.ErrorContains(t, err, "has 2 channels")
	_, err = Record(t.Context(), source, layout, &Options{Length: MaxLength + 1})
	assert.ErrorContains(t, err, "up to 12h")
	_, err = Record(t.Context(), source, Layout{}, nil)
	assert.ErrorContains(t, err, "ReadLayout")
	_, err = Record(t.Context(), source, Layout{Rate: rate, Tracks: []Track{{Channels: []int{0}}}}, nil)
	assert.ErrorContains(t, err, "from 1")
}

const childDir = "MULTITRACK_TEST_DIR"

// recordInChild runs the calling test again in a process that only records, after a shell command.
func recordInChild(t *testing.T, first string) (cmd *exec.Cmd, dir string) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a Unix shell")
	}
	if dir := os.Getenv(childDir); dir != "" {
		_, err := Record(t.Context(), &usb{driver: &rig.Card{}}, bandLayout(t), &Options{Dir: dir, Length: time.Minute})
		t.Skip(err)
	}
	dir = t.TempDir()
	cmd = exec.Command(testenv.Program(t, "sh"), "-c", first+`; exec "$0" -test.v -test.run "^$1\$"`, os.Args[0], t.Name())
	cmd.Env = append(os.Environ(), childDir+"="+dir)
	return cmd, dir
}

func requirePlayable(t *testing.T, dir string) {
	files, err := filepath.Glob(filepath.Join(dir, "*.wav"))
	require.NoError(t, err)
	require.Len(t, files, 17)
	for i, file := range files {
		samples := samplesOf(t, file)
		require.GreaterOrEqual(t, len(samples), rate/10)
		assert.Equal(t, rig.Level(i), samples[2])
	}
}

func TestAKillLeavesPlayableFiles(t *testing.T) {
	cmd, dir := recordInChild(t, "true")
	require.NoError(t, cmd.Start())
	assert.Eventually(t, func() bool {
		info, err := os.Stat(filepath.Join(dir, "17-playback.wav"))
		return err == nil && info.Size() > 100_000
	}, rig.Patience, 7*time.Millisecond)
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	requirePlayable(t, dir)
}

func TestAFullDiskStopsCleanly(t *testing.T) {
	// A limit on the size of files fails a write part of the way, as a full disk does.
	cmd, dir := recordInChild(t, "ulimit -f 200")
	out, _ := cmd.CombinedOutput()
	assert.Contains(t, string(out), "if the disk is full, make room")
	requirePlayable(t, dir)
}

// BenchmarkAnHour records 18 channels from a card that runs as fast as the disk
// allows. It needs 13 GB of room.
func BenchmarkAnHour(b *testing.B) {
	layout := bandLayout(b)
	for b.Loop() {
		recorded := make(chan time.Duration, 4000)
		var done time.Duration
		card := &rig.Card{Speed: math.MaxInt32, Before: func(at time.Duration) bool {
			for at > done+4*time.Second && done < time.Hour {
				done = <-recorded
			}
			return true
		}}
		rec, err := Record(b.Context(), &usb{driver: card}, layout, &Options{Dir: b.TempDir(), Length: time.Hour, Progress: func(d time.Duration) { recorded <- d }})
		require.NoError(b, err)
		b.ReportMetric(rec.Duration.Seconds(), "s-recorded")
		b.ReportMetric(float64(len(rec.Dropouts)), "dropouts")
	}
	rig.ReportPeakMemory(b)
}

func TestARecordingThatWouldNotFitIsRefusedWithTheLengthThatWould(t *testing.T) {
	dir := t.TempDir()
	storetest.Space(t, dir, 100e6+18*4*rate*600) // the reserve, and ten minutes
	_, err := Record(t.Context(), blocks{channels: Channels, at: []int64{0}}, bandLayout(t), &Options{Dir: dir, Length: MaxLength})
	require.ErrorContains(t, err, "no space left for 149.3 GB")
	assert.ErrorContains(t, err, "at most 600 seconds")
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestAnOpenEndedRecordingStopsAtTheReserveWithItsAudio(t *testing.T) {
	sim, _ := band(t, nil)
	dir := t.TempDir()
	free := storetest.Space(t, dir, 1e9)
	rec, err := Record(t.Context(), sim.USBCable(0), bandLayout(t), &Options{Dir: dir, Progress: func(time.Duration) { free.Store(99e6) }})
	require.ErrorContains(t, err, "no space left")
	for _, f := range rec.Files {
		assert.InDelta(t, 2*rate, len(samplesOf(t, f.Path))/len(f.Channels), rate/10)
	}
}
