package hear

import "github.com/backline/backline/internal/dsp"

// Resampled returns a Source at Rate, made from one at another rate. Its filters
// are short: what they let alias is far below any partial that a verdict rests on.
func Resampled(source Source, rate int) Source {
	switch rate {
	case Rate:
		return source
	case 2 * Rate:
		return halved(source)
	}
	filter := dsp.NewResampler(rate, Rate, 24, 55)
	var input []float32
	return func(dst []float32, first int) error {
		lead := min(max(-first, 0), len(dst))
		clear(dst[:lead])
		dst, first = dst[lead:], first+lead
		if len(dst) == 0 {
			return nil
		}
		start, count := filter.Needs(first, len(dst))
		input = dsp.Resize(input, count)
		if err := source(input, start); err != nil {
			return err
		}
		filter.Fill(dst, first, input)
		return nil
	}
}

// halved is the usual case, and five times as fast as the general one: a
// half-band filter is symmetric, and every other tap of it is zero.
func halved(source Source) Source {
	const centre = 9
	var k [2*centre + 2]float32
	dsp.SincKernel(k[:], 0, 0.25, 4.5)
	var input []float32
	return func(dst []float32, first int) error {
		input = dsp.Resize(input, 2*(len(dst)+centre))
		if err := source(input, 2*first-centre); err != nil {
			return err
		}
		for i := range dst {
			x := input[2*i:][:2*centre+1]
			dst[i] = k[9]*x[9] + k[8]*(x[8]+x[10]) + k[6]*(x[6]+x[12]) + k[4]*(x[4]+x[14]) + k[2]*(x[2]+x[16]) + k[0]*(x[0]+x[18])
		}
		return nil
	}
}
