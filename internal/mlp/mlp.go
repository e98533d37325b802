// Package mlp is a multilayer perceptron with one small hidden layer, and its
// training. It turns features into log odds, and is enough to learn that one
// feature counts only when another is weak.
package mlp

import (
	"math"

	"github.com/backline/backline/internal/dsp"
)

// A Neuron is a weighted sum. Its last number is the constant term.
type Neuron []float32

func (u Neuron) sum(x []float32) float32 { return u[len(x)] + dsp.Dot(x, u) }

// An MLP maps features to one score for each outcome.
type MLP struct {
	Hidden []Neuron `json:"hidden"`
	Out    []Neuron `json:"out"`
}

// maxHidden lets the hidden layer live on the stack.
const maxHidden = 64

// Inputs returns the number of features that the network takes.
func (n *MLP) Inputs() int { return len(n.Hidden[0]) - 1 }

// Scores appends the score of each outcome to dst.
func (n *MLP) Scores(dst []float64, features []float32) []float64 {
	var hidden [maxHidden]float32
	return n.forward(dst, features, hidden[:len(n.Hidden)])
}

func (n *MLP) forward(dst []float64, features, hidden []float32) []float64 {
	for i, u := range n.Hidden {
		hidden[i] = max(0, u.sum(features))
	}
	for _, u := range n.Out {
		dst = append(dst, float64(u.sum(hidden)))
	}
	return dst
}

// Softmax turns scores into probabilities in place, and returns the logarithm
// of the sum that it divided by.
func Softmax(scores []float64) (logSum float64) {
	top, sum := scores[dsp.ArgMax(scores)], 0.0
	for i, s := range scores {
		scores[i] = math.Exp(s - top)
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
	return top + math.Log(sum)
}
