package main

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

// lineLevel is what the mixer's meter shows, with no gain, for the synth's full scale.
const lineLevel = -14

// A cable is a simulated OP-1 whose main output also goes to two sockets of a
// simulated mixer, which knows signals by their level.
type cable struct {
	op1.Port

	mu    sync.Mutex
	peaks [2]float64
	at    time.Time
}

func plug(synth op1.Port, mixer *xr18test.Mixer, sockets ...int) *cable {
	c := &cable{Port: synth}
	for side, socket := range sockets {
		mixer.Plug(xr18test.Socket(socket), func(time.Duration) xr18test.Sound {
			c.mu.Lock()
			defer c.mu.Unlock()
			return xr18test.Sound{Level: lineLevel + 20*math.Log10(c.peak(side))}
		})
	}
	return c
}

// peak falls back as a meter's does, so that no peak is missed between two frames.
func (c *cable) peak(side int) float64 {
	return c.peaks[side] * math.Pow(0.9, float64(time.Since(c.at))/float64(xr18.MeterInterval/2))
}

func (c *cable) Open(ctx context.Context, cfg op1.Config) (op1.Conn, error) {
	capture := cfg.Capture
	cfg.Capture = func(b op1.Block) error {
		c.carry(b)
		if capture != nil {
			return capture(b)
		}
		return nil
	}
	return c.Port.Open(ctx, cfg)
}

func (c *cable) carry(b op1.Block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.peaks, c.at = [2]float64{c.peak(0), c.peak(1)}, time.Now()
	for i, sample := range b.Samples {
		if side := i % b.Channels; side < len(c.peaks) {
			c.peaks[side] = max(c.peaks[side], math.Abs(float64(sample)))
		}
	}
}
