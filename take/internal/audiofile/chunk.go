package audiofile

import (
	"encoding/binary"
	"io"
	"strings"
)

// maxChunks ends the walk through a file that is mostly zeros, which read as empty chunks.
const maxChunks = 4096

// A chunk is one section of a RIFF or IFF file. Its size is as claimed.
type chunk struct {
	id          string
	start, size int64
}

// findChunks walks the file until it has the first chunk of each wanted id, or the
// file ends. It ignores the outer size, which streaming writers leave wrong.
func findChunks(file *io.SectionReader, order binary.ByteOrder, wanted ...string) (map[string]chunk, error) {
	found := map[string]chunk{}
	offset := int64(12)
	for range maxChunks {
		c, ok, err := chunkAt(file, order, offset)
		if !ok {
			return found, err
		}
		if _, seen := found[c.id]; !seen {
			found[c.id] = c
		}
		if hasAll(found, wanted) {
			break
		}
		offset = c.start + c.size
		if c.size%2 == 1 {
			// A pad byte follows, unless the writer forgot it and the next id starts here.
			if next, ok, _ := chunkAt(file, order, offset); !ok || !isID(next.id) {
				offset++
			}
		}
	}
	return found, nil
}

func chunkAt(file *io.SectionReader, order binary.ByteOrder, offset int64) (c chunk, ok bool, err error) {
	head, err := readUpTo(file, offset, 8)
	if err != nil || len(head) < 8 {
		return chunk{}, false, err
	}
	return chunk{string(head[:4]), offset + 8, int64(order.Uint32(head[4:]))}, true, nil
}

func hasAll(found map[string]chunk, ids []string) bool {
	for _, id := range ids {
		if _, ok := found[id]; !ok {
			return false
		}
	}
	return true
}

func isID(id string) bool {
	return id[0] != ' ' && !strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r > '~' })
}

// head returns the chunk's first bytes, up to n.
func (c chunk) head(file *io.SectionReader, n int64) ([]byte, error) {
	return readUpTo(file, c.start, min(n, c.size))
}

// isPlaceholder reports whether size is what a writer puts in a header that it
// cannot come back to: ffmpeg writes all ones, and SoX and arecord about 2 GiB.
func isPlaceholder(size int64) bool {
	return size == 0xffffffff || size >= 0x7effff00 && size <= 0x80000000
}
