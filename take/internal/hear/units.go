package hear

import "math"

// quiet is an amplitude below any converter's noise. It keeps ratios finite.
const quiet = 1e-7

// hertz returns the frequency of a MIDI pitch, whole or not.
func hertz(pitch float64) float64 { return 440 * math.Exp2((pitch-69)/12) }

// pitchOf is the inverse of hertz.
func pitchOf(hz float64) float64 { return 69 + 12*math.Log2(hz/440) }

// centsOf returns a frequency ratio in cents.
func centsOf(ratio float64) float64 { return 1200 * math.Log2(ratio) }

func decibels(amplitude float64) float64 { return 20 / math.Ln10 * math.Log(amplitude+quiet) }

func amplitudeOf(db float64) float64 { return math.Exp(db * math.Ln10 / 20) }

// over returns how many decibels a stands above b, within ±40: past that, more says nothing new.
func over(a, b float64) float64 { return clamp(decibels((a+quiet)/(b+quiet)), -40, 40) }

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }

func square(x float64) float64 { return x * x }

// A mean is a weighted average in the making.
type mean struct{ sum, weight float64 }

func (m *mean) add(x, weight float64) { m.sum, m.weight = m.sum+x*weight, m.weight+weight }

// value returns the average, drawn towards 0 as if by a zero of the given weight.
func (m mean) value(doubt float64) float64 { return m.sum / (m.weight + doubt + 1e-12) }
