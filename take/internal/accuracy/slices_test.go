package accuracy

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/take/internal/labelled"
)

// The aim is each of the first 24 labels on its own key. Two takes fall short of
// it: a ghost note within 65 ms of a loud hit is not heard, so the slices after
// it are one key early.
func TestEverySliceOfARealDrumTakeStartsOnALabelledOnset(t *testing.T) {
	if testing.Short() {
		t.Skip("seconds of single-threaded audio")
	}
	corpus, err := labelled.Open(testenv.Corpus(t, "listening"))
	require.NoError(t, err)
	takes, keyForKey, labels, missed := 0, 0, 0, 0
	require.NoError(t, corpus.EachDrums(t.Context(), func(d *labelled.DrumTake) error {
		draft, err := preset.SliceKit(t.Context(), "x", d.Audio, nil)
		require.NoError(t, err)
		onsets, sliced := d.Times(), map[int]bool{}
		worst := 0.0 // ms
		for key := range min(len(onsets), 24) {
			first, _ := draft.Slice(key)
			worst = max(worst, 1000*math.Abs(float64(first)/44100-onsets[key]))
			i := slices.IndexFunc(onsets, func(at float64) bool { return math.Abs(float64(first)/44100-at) < 0.01 })
			assert.GreaterOrEqual(t, i, 0, "%s, key %d", d.File, key)
			sliced[i] = true
		}
		for i := range min(len(onsets), 24) {
			labels++
			if !sliced[i] {
				missed++
			}
		}
		assert.Equal(t, len(onsets) > 24, strings.Contains(strings.Join(draft.Notes, ""), "left over"))
		takes++
		if worst < 10 {
			keyForKey++
		}
		t.Logf("%s: the slice furthest from its own label is %.1f ms off", d.File, worst)
		return nil
	}))
	t.Logf("%d of %d labels start a slice; %d of %d takes are sliced key for key", labels-missed, labels, keyForKey, takes)
	assert.Less(t, float64(missed), 0.03*float64(labels))
	assert.GreaterOrEqual(t, 4*keyForKey, 3*takes)
}
