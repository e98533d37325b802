package seed

import (
	"iter"
	"math"
	"time"
)

// FromMIDI returns the seed in messages that a unit sent, each with its time.
func FromMIDI(messages iter.Seq2[time.Duration, []byte]) Seed {
	l := listener{Options: Options{Wait: math.MaxInt64, Max: math.MaxInt64, Silence: math.MaxInt64}}
	for at, msg := range messages {
		l.hear(at, msg)
	}
	return l.seed(l.last)
}
