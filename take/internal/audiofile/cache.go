package audiofile

import (
	"sort"
	"sync"
)

// cachedBlocks is the number of decoded blocks kept, so that overlapping windows decode each block once.
const cachedBlocks = 16

// A blockCache gives random access to audio that is decoded a block at a time.
type blockCache struct {
	channels int
	// starts holds the first frame of each block, in order.
	starts []int
	// decode returns a block's samples, reusing dst. Only one call runs at a time.
	decode func(dst []float32, block int) ([]float32, error)

	mu    sync.Mutex
	slots [cachedBlocks]struct {
		block   int
		samples []float32
	}
}

func (c *blockCache) ReadFrames(dst []float32, frame int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := sort.SearchInts(c.starts, frame+1) - 1; len(dst) > 0; i++ {
		slot := &c.slots[i%cachedBlocks]
		if slot.samples == nil || slot.block != i {
			samples, err := c.decode(slot.samples, i)
			slot.block, slot.samples = i, samples
			if err != nil {
				return err
			}
		}
		skip := (frame - c.starts[i]) * c.channels
		if skip < 0 || skip >= len(slot.samples) || i+1 == len(c.starts) && len(slot.samples)-skip < len(dst) {
			return damaged("it has changed since it was opened")
		}
		n := copy(dst, slot.samples[skip:])
		dst, frame = dst[n:], frame+n/c.channels
	}
	return nil
}
