// Package mlptest holds a model's features to those that its weights were fitted to.
package mlptest

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/mlp"
)

var refitted = flag.Bool("refitted", false, "record the features, because the weights have just been fitted to them")

// CheckFeatures compares the features of some fixed input with the record at
// path, which has a line for each: its name, its mean and its root mean square.
func CheckFeatures(t *testing.T, path string, model *mlp.MLP, names []string, rows [][]float32) {
	t.Helper()
	const stale = "the features differ from those that the weights were fitted to; see Method in docs/listening.md"
	require.Len(t, names, model.Inputs(), stale)
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), len(names), "two features share a name")
	means, sizes := make([]float64, len(names)), make([]float64, len(names))
	var record []byte
	for i, name := range names {
		for _, row := range rows {
			means[i] += float64(row[i]) / float64(len(rows))
			sizes[i] = math.Hypot(sizes[i], float64(row[i])/math.Sqrt(float64(len(rows))))
		}
		assert.NotZero(t, sizes[i], "the input does not exercise %s", name)
		record = fmt.Appendf(record, "%s %.5g %.5g\n", name, means[i], sizes[i])
	}
	if *refitted {
		require.NoError(t, os.WriteFile(path, record, 0o644))
	}
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := slices.Collect(strings.Lines(string(data)))
	require.Len(t, lines, len(names), stale)
	for i, line := range lines {
		var name string
		var mean, size float64
		_, err := fmt.Sscan(line, &name, &mean, &size)
		require.NoError(t, err)
		require.Equal(t, name, names[i], stale)
		// Processors that fuse a multiply and an add round differently.
		assert.InDeltaSlice(t, []float64{mean, size}, []float64{means[i], sizes[i]}, size/200, "%s: %s", name, stale)
	}
}
