package tape

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/backline/backline/op1"
)

// overrun is the least time that a copy listens past the end of the tape. Sound
// in its second half shows that the tape has not stopped.
const overrun = time.Second

// A copier plays the tape from its start into stems. It never takes silence for
// the end: the unit cannot be asked how long its recordings are, and a rest may
// last for minutes.
type copier struct {
	stems  stemSet
	length time.Duration // 0 for all of the tape

	// These are frames of the tape.
	now, lastSound, longestRest int
	gaps                        []time.Duration // where audio was lost
	pair                        []float32
}

func (c *copier) run(ctx context.Context, dev *op1.Device) error {
	program := playback(0, cmp.Or(c.length, op1.MaxLength-time.Minute))
	rolls := frameOf(program.Length + dev.Latency())
	program.Record = false
	program.Watch = func(b op1.Block) error { return c.hear(int(b.Frame)-rolls, b) }
	if c.length == 0 {
		program.Until = func(time.Duration) bool { return c.loops() || c.stopped() }
	}
	_, err := dev.Run(ctx, program)
	switch {
	case err != nil:
		return err
	case c.length == 0 && c.loops():
		return ErrLooping
	case c.now < c.limit():
		c.gaps = append(c.gaps, timeOf(int64(c.now)))
	}
	return nil
}

func (c *copier) limit() int { return frameOf(cmp.Or(c.length, MaxLength)) }

// copied returns how many frames of the tape have gone to the stems.
func (c *copier) copied() int { return min(c.now, c.limit()) }

// loops reports whether there was sound after the tape should have run out.
func (c *copier) loops() bool { return c.lastSound > frameOf(MaxLength+overrun/2) }

// stopped reports whether the tape has run out. A loop comes round within the longest of its rests.
func (c *copier) stopped() bool {
	return c.now > max(frameOf(MaxLength), c.lastSound+c.longestRest)+frameOf(overrun)
}

// hear takes a block that starts at a frame of the tape, which is negative before the tape rolls.
func (c *copier) hear(frame int, b op1.Block) (err error) {
	if b.Channels < 2*op1.Tracks {
		return errors.New("tape: the unit no longer sends its tracks over USB; set it to 10CH (hand step usb_audio_mode)")
	}
	end := frame + len(b.Samples)/b.Channels
	if end <= 0 {
		return nil
	}
	if frame > c.now && c.now < c.limit() {
		c.gaps = append(c.gaps, timeOf(int64(c.now)))
	}
	c.now = end
	if allZero(b.Samples) {
		return nil
	}
	if tracksSound(b) {
		c.longestRest, c.lastSound = max(c.longestRest, frame-c.lastSound), end
	}
	from, to := max(frame, 0), min(end, c.limit())
	for place, stem := range c.stems {
		left := b.Channels - 2*(op1.Tracks-place) - 2
		if stem == nil || left < 0 {
			continue
		}
		c.pair = c.pair[:0]
		for i := from - frame; i < to-frame; i++ {
			c.pair = append(c.pair, b.Samples[i*b.Channels+left], b.Samples[i*b.Channels+left+1])
		}
		err = cmp.Or(err, stem.write(from, c.pair)) // the other stems still get their part
	}
	return err
}
