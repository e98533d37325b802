package mlp

import (
	"math"
	"math/rand/v2"
	"slices"
)

// An Example is a choice whose right answer is known. The choices are every
// outcome of every row, in order. If Want is one longer than that, the last
// choice is "none of these", whose score is 0.
type Example struct {
	Rows [][]float32
	Want []float32 // the probability of each choice
}

// Hyperparameters say how a net is fitted.
type Hyperparameters struct {
	Hidden, Outputs, Epochs int
	// WeightDecay pulls the weights towards 0 at each step, so that only
	// features that keep proving useful keep their weight.
	WeightDecay float64
	Seed        uint64
}

const (
	batchSize    = 32
	learningRate = 0.006
)

// Fit returns the net that best predicts the examples, by Adam on their cross
// entropy, and that entropy in the last epoch. It rescales the examples' rows in place.
func Fit(examples []Example, params Hyperparameters) (*MLP, float64) {
	random := rand.New(rand.NewPCG(params.Seed, 0))
	mean, scale := standardise(examples)
	f := newFitter(random, len(mean), params)
	order := random.Perm(len(examples))
	steps := params.Epochs * ((len(order) + batchSize - 1) / batchSize)
	var loss float64
	for range params.Epochs {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		loss = 0
		for batch := range slices.Chunk(order, batchSize) {
			for _, i := range batch {
				loss += f.learn(examples[i])
			}
			f.step(learningRate*(1+math.Cos(math.Pi*float64(f.steps)/float64(steps)))/2, params.WeightDecay)
		}
	}
	// Folding the rescaling into the first layer lets the net take raw evidence.
	for _, u := range f.net.Hidden {
		for i := range mean {
			u[i] *= scale[i]
			u[len(mean)] -= u[i] * mean[i]
		}
	}
	return f.net, loss / float64(len(examples))
}

// standardise gives every input a mean of 0 and a deviation of 1.
func standardise(examples []Example) (mean, scale []float32) {
	inputs := len(examples[0].Rows[0])
	sums, squares, count := make([]float64, inputs), make([]float64, inputs), 0.0
	for _, e := range examples {
		for _, row := range e.Rows {
			count++
			for i, v := range row {
				sums[i] += float64(v)
				squares[i] += float64(v * v)
			}
		}
	}
	for i := range inputs {
		m := sums[i] / count
		mean, scale = append(mean, float32(m)), append(scale, float32(1/math.Sqrt(max(squares[i]/count-m*m, 1e-6))))
	}
	for _, e := range examples {
		for _, row := range e.Rows {
			for i := range row {
				row[i] = (row[i] - mean[i]) * scale[i]
			}
		}
	}
	return mean, scale
}

type fitter struct {
	net, gradient *MLP // gradient gathers a batch's gradient
	// The numbers behind net and gradient, and Adam's running moments of gradients.
	weights, gradients, first, second []float32
	steps                             int
	scores                            []float64
	hidden                            []float32
}

func newFitter(random *rand.Rand, inputs int, params Hyperparameters) *fitter {
	f := &fitter{}
	f.net, f.weights = newMLP(inputs, params)
	f.gradient, f.gradients = newMLP(inputs, params)
	f.first, f.second = slices.Clone(f.gradients), slices.Clone(f.gradients)
	for i := range f.weights {
		f.weights[i] = float32(random.NormFloat64() / math.Sqrt(float64(inputs)))
	}
	return f
}

func newMLP(inputs int, params Hyperparameters) (*MLP, []float32) {
	split := params.Hidden * (inputs + 1)
	numbers := make([]float32, split+params.Outputs*(params.Hidden+1))
	return &MLP{
		Hidden: slices.Collect(slices.Chunk(Neuron(numbers[:split]), inputs+1)),
		Out:    slices.Collect(slices.Chunk(Neuron(numbers[split:]), params.Hidden+1)),
	}, numbers
}

// learn adds one example's gradient to the batch's, and returns its loss.
func (f *fitter) learn(e Example) (loss float64) {
	width, outcomes := len(f.net.Hidden), len(f.net.Out)
	f.hidden, f.scores = slices.Grow(f.hidden[:0], width*len(e.Rows))[:width*len(e.Rows)], f.scores[:0]
	for r, row := range e.Rows {
		f.scores = f.net.forward(f.scores, row, f.hidden[r*width:][:width])
	}
	if len(e.Want) > len(f.scores) {
		f.scores = append(f.scores, 0)
	}
	Softmax(f.scores)
	for i, want := range e.Want {
		if want > 0 {
			loss -= float64(want) * math.Log(f.scores[i]+1e-9)
		}
		f.scores[i] -= float64(want)
	}
	for r, row := range e.Rows {
		f.backpropagate(row, f.hidden[r*width:][:width], f.scores[r*outcomes:][:outcomes])
	}
	return loss
}

// backpropagate carries the errors of one row's outcomes back to the weights.
func (f *fitter) backpropagate(row, hidden []float32, errors []float64) {
	if max(slices.Max(errors), -slices.Min(errors)) < 1e-3 {
		return // most rows are plainly not the answer, and teach nothing
	}
	for o, err := range errors {
		f.gradient.Out[o].add(hidden, float32(err))
	}
	for h, active := range hidden {
		if active == 0 {
			continue
		}
		var err float32
		for o, u := range f.net.Out {
			err += float32(errors[o]) * u[h]
		}
		f.gradient.Hidden[h].add(row, err)
	}
}

func (u Neuron) add(x []float32, times float32) {
	u[len(x)] += times
	for i, v := range x {
		u[i] += times * v
	}
}

func (f *fitter) step(rate, decay float64) {
	f.steps++
	biasCorrection := math.Sqrt(1-math.Pow(0.99, float64(f.steps))) / (1 - math.Pow(0.9, float64(f.steps)))
	stride, keep := float32(rate*biasCorrection), float32(1-rate*decay)
	for i, g := range f.gradients {
		g += 1e-12 // keeps an idle weight's moments clear of slow subnormal numbers
		f.first[i] += 0.1 * (g - f.first[i])
		f.second[i] += 0.01 * (g*g - f.second[i])
		f.weights[i] = keep*f.weights[i] - stride*f.first[i]/(float32(math.Sqrt(float64(f.second[i])))+1e-6)
	}
	clear(f.gradients)
}
