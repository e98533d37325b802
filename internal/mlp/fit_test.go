package mlp

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestScoresAreWeightedSumsOfRectifiedSums(t *testing.T) {
	net := MLP{Hidden: []Neuron{{1, 2, 3}, {-1, 0, 0}}, Out: []Neuron{{2, 100, 1}}}
	assert.Equal(t, []float64{2*(4+10+3) + 1}, net.Scores(nil, []float32{4, 5}))
}

func TestSoftmaxGivesProbabilitiesOfLargeScores(t *testing.T) {
	p := []float64{1000, 1000 + math.Log(3)}
	assert.InDelta(t, 1000+math.Log(4), Softmax(p), 1e-9)
	assert.InDeltaSlice(t, []float64{0.25, 0.75}, p, 1e-9)
}

func TestFitLearnsThatOneInputMattersOnlyWithAnother(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// The inputs are far from 0 and of unlike sizes, as decibels and shares are.
	evidence := func(x, y float64) []float32 { return []float32{float32(100 + 20*x), float32(y / 100)} }
	var examples []Example
	for range 1000 {
		x, y := random.NormFloat64(), random.NormFloat64()
		want := []float32{0, 1} // "none of these"
		if x*y > 0 {
			want = []float32{1, 0}
		}
		examples = append(examples, Example{Rows: [][]float32{evidence(x, y)}, Want: want})
	}
	net, loss := Fit(examples, Hyperparameters{Hidden: 8, Outputs: 1, Epochs: 80})
	assert.Less(t, loss, 0.2)
	for _, at := range [][2]float64{{1, 1}, {-1, -1}, {1, -1}, {-1, 1}} {
		assert.Greater(t, at[0]*at[1]*net.Scores(nil, evidence(at[0], at[1]))[0], 2.0, at)
	}
}
