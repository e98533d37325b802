package audiofile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/mewkiz/flac/frame"
)

// flacFile decodes blocks on demand.
type flacFile struct {
	file *io.SectionReader
	layout
	bits   int
	blocks []flacBlock
	raw    []byte
}

type flacBlock struct {
	offset      int64
	size, frame int
}

func decodeFLAC(ctx context.Context, file *io.SectionReader) (*File, error) {
	if file.Size() > maxCompressedBytes {
		return nil, errTooLong
	}
	// The stream information is always the first metadata block.
	head, err := readUpTo(file, 4, 22)
	if err != nil {
		return nil, err
	}
	if len(head) < 22 || head[0]&0x7f != 0 {
		return nil, damaged("its FLAC header is missing or cut short")
	}
	packed := binary.BigEndian.Uint64(head[14:])
	rate, claimed := int(packed>>44), int64(packed&(1<<36-1))
	f := &flacFile{file: file, layout: layout{rate, int(packed>>41&7) + 1}, bits: int(packed>>36&31) + 1}
	if err := CheckLayout(rate, f.channels); err != nil {
		return nil, damaged("%v", err)
	}
	if f.bits > 24 {
		return nil, &UnsupportedError{What: "a FLAC file of more than 24 bits", demuxer: "flac"}
	}
	offset, err := skipFLACMetadata(file)
	if err != nil {
		return nil, err
	}

	cache := &blockCache{channels: f.channels}
	cache.decode = func(dst []float32, block int) ([]float32, error) { return f.decodeBlock(dst, f.blocks[block]) }
	decoded := &File{Samples: cache, Rate: rate, Channels: f.channels}
	if err := f.index(ctx, offset, decoded); err != nil {
		return nil, err
	}
	for _, block := range f.blocks {
		cache.starts = append(cache.starts, block.frame)
	}
	if claimed > int64(decoded.Frames) {
		decoded.Promised, decoded.Warnings = claimed, nil // the shortfall says more
	}
	return decoded, nil
}

// skipFLACMetadata returns the offset of the first audio block.
func skipFLACMetadata(file *io.SectionReader) (int64, error) {
	offset := int64(4)
	for range maxChunks {
		head, err := readUpTo(file, offset, 4)
		if err != nil {
			return 0, err
		}
		if len(head) < 4 {
			break
		}
		offset += 4 + int64(binary.BigEndian.Uint32(head)&0xffffff)
		if head[0]&0x80 != 0 {
			return offset, nil
		}
	}
	return 0, damaged("it ends before its audio begins")
}

// decodeBlock decodes a block, reusing dst.
func (f *flacFile) decodeBlock(dst []float32, at flacBlock) (samples []float32, err error) {
	bad := func() error { return damaged("the FLAC block at byte %d cannot be decoded", at.offset) }
	defer func() {
		// The library indexes by what a block claims, and panics on some damaged ones.
		if recover() != nil {
			err = bad()
		}
	}()
	f.raw = slices.Grow(f.raw[:0], at.size)[:at.size]
	if _, err := f.file.ReadAt(f.raw, at.offset); err != nil {
		return nil, bad()
	}
	hideRate(f.raw)
	block, err := frame.New(bytes.NewReader(f.raw))
	if err != nil {
		return nil, bad()
	}
	block.BitsPerSample = cmp.Or(block.BitsPerSample, uint8(f.bits))
	if block.Parse() != nil || len(block.Subframes) != f.channels || block.BlockSize == 0 {
		return nil, bad()
	}
	n := int(block.BlockSize)
	samples = slices.Grow(dst[:0], n*f.channels)[:n*f.channels]
	scale := 1 / float32(int64(1)<<(block.BitsPerSample-1))
	for c, sub := range block.Subframes {
		for i, v := range sub.Samples[:n] {
			samples[i*f.channels+c] = float32(v) * scale
		}
	}
	return samples, nil
}
