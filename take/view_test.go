package take

import (
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestViewsCompose(t *testing.T) {
	// Each sample tells its channel and frame, and the audio is longer than one block.
	channels := make([][]float32, 10)
	for c := range channels {
		for i := range 8000 {
			channels[c] = append(channels[c], float32(10000*(c+1)+i))
		}
	}
	a, err := New(8000, channels...)
	require.NoError(t, err)

	picked, err := a.Slice(100*time.Millisecond, time.Hour).Pick(10, 4)
	require.NoError(t, err)
	got := samplesOf(t, picked)
	require.Len(t, got, 2*7200)
	assert.Equal(t, []float32{100800, 40800}, got[:2])
	assert.Equal(t, []float32{107999, 47999}, got[len(got)-2:])
	assert.Equal(t, float32(71600), samplesOf(t, picked.Mono().Slice(100*time.Millisecond, math.MaxInt64))[0])

	assert.Zero(t, a.Slice(time.Second, 0).Frames())
	_, err = a.Pick(0)
	assert.ErrorContains(t, err, "counted from 1")
}

func TestResamplingKeepsAToneInPlace(t *testing.T) {
	for _, rate := range []int{16000, 48000, 96000, 44101} {
		resampled, err := audioOf(t, 0.25, sineOf(1000, 0.5), sineOf(6500, 0.25)).Resample(rate)
		require.NoError(t, err)
		assert.InDelta(t, 0.25*float64(rate), resampled.Frames(), 1)
		got, worst := samplesOf(t, resampled), 0.0
		for i := 300; i < resampled.Frames()-300; i++ {
			at := float64(i) / float64(rate)
			worst = max(worst, math.Abs(float64(got[2*i])-sineOf(1000, 0.5)(at)), math.Abs(float64(got[2*i+1])-sineOf(6500, 0.25)(at)))
		}
		assert.Less(t, worst, 1e-4, "%d Hz", rate)
	}
}

func TestOneViewCanBeReadFromManyGoroutines(t *testing.T) {
	view, err := openedFile(t, "internal/audiofile/testdata/tones.flac").Mono().Resample(12000)
	require.NoError(t, err)
	want := samplesOf(t, view)
	var readers sync.WaitGroup
	for i := range 8 {
		readers.Go(func() {
			got := make([]float32, 300)
			_, err := view.Read(got, 100*i)
			assert.NoError(t, err)
			assert.Equal(t, want[100*i:][:300], got)
		})
	}
	readers.Wait()
}

func TestResamplingDoesNotAlias(t *testing.T) {
	for _, hz := range []float64{8100, 12000, 20000} {
		resampled, err := audioOf(t, 0.2, sineOf(hz, 1)).Resample(16000)
		require.NoError(t, err)
		levels, err := resampled.Slice(20*time.Millisecond, 180*time.Millisecond).Levels()
		require.NoError(t, err)
		assert.Less(t, levels.Peak, DB(-88), "%g Hz", hz)
	}
}
