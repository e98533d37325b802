package audiofile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
)

const (
	// maxFLACBlock is more bytes than the largest block takes uncompressed.
	maxFLACBlock = 1 << 21
	// maxFLACBlocks bounds the index. Encoders put 192 frames or more in a block, and mostly 4,096.
	maxFLACBlocks = 1 << 22
)

// index finds where the blocks from an offset on start, and counts into out the
// frames of those that are whole; the header's count is only a claim. A block does not
// give its size, but need not be decoded: it ends where its checksum holds and another starts.
func (f *flacFile) index(ctx context.Context, offset int64, out *File) error {
	buffer := make([]byte, min(2*maxFLACBlock, f.file.Size()))
	var data []byte // from offset on
	for offset < f.file.Size() {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if len(data) < maxFLACBlock && offset+int64(len(data)) < f.file.Size() {
			n, err := f.file.ReadAt(buffer, offset)
			if err != nil && !errors.Is(err, io.EOF) {
				return fmt.Errorf("reading audio: %w", err)
			}
			data = buffer[:n]
		}
		size, header := blockSize(data), readBlockHeader(data)
		header.rate = cmp.Or(header.rate, f.rate)
		if header.size > 0 && header.layout != f.layout {
			return changesFormat(out.Frames, f.layout, header.layout)
		}
		if size == 0 || header.size == 0 {
			return f.indexLast(offset, data, out)
		}
		f.blocks = append(f.blocks, flacBlock{offset, size, out.Frames})
		out.Frames += header.frames
		if out.Frames*f.channels > maxCompressedSamples || len(f.blocks) > maxFLACBlocks {
			return errTooLong
		}
		offset, data = offset+int64(size), data[size:]
	}
	return nil
}

// indexLast adds the block that has none after it, which data starts with.
func (f *flacFile) indexLast(offset int64, data []byte, out *File) error {
	block := flacBlock{offset, int(min(f.file.Size()-offset, maxFLACBlock)), out.Frames}
	last, err := f.decodeBlock(nil, block)
	out.Frames += len(last) / f.channels
	seconds := float64(out.Frames) / float64(f.rate)
	switch {
	case err == nil:
		f.blocks = append(f.blocks, block)
	case out.Frames == 0:
		return err
	default:
		out.Warnings = append(out.Warnings, fmt.Sprintf("the file is cut short or damaged: %.3f s can be read", seconds))
	}
	// Where two files were joined end to end, the second one's signature and stream information follow.
	if at := bytes.Index(data, []byte("fLaC")); at >= 0 && has(data, at+5, "\x00\x00\x22") {
		return damaged("a second FLAC file begins inside it at %.3f s, where it may change format; bring each part as a file of its own", seconds)
	}
	return nil
}
