package audiofile

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	// decoderDelay is how many samples late every MP3 decoder is.
	decoderDelay = 529
	// usualDelay is how late LAME's encoding is, which stands in where no tag says.
	usualDelay = 576
	// mp3Chain is the number of frames in a row that tell audio from bytes that only look like it.
	mp3Chain = 3
	// mp3Window is enough bytes to see that many frames.
	mp3Window = (mp3Chain + 1) * maxMP3Frame
	// maxMP3Gap is the most bytes that are searched for the next frame.
	maxMP3Gap = 16 << 20
)

// An mp3Frame is where a frame lies in the file.
type mp3Frame struct {
	offset int64
	header mp3Header
	// lost marks a frame whose data is damaged or missing. It plays as silence.
	lost bool
}

// An mp3Tag is what an encoder notes in a first frame that holds no sound.
type mp3Tag struct {
	frames         int // after its own; 0 if unknown
	delay, padding int // the samples that it added at each end; both 0 if unknown
}

// An mp3Index lists the frames of a file.
type mp3Index struct {
	frames []mp3Frame
	tag    mp3Tag
	// damagedAt is the number of frames before the first damage, or -1.
	damagedAt int
	// cut says that the file ends inside a frame.
	cut bool
}

// startsMP3 reports whether data starts with frames that follow one another. A
// shorter chain counts if it ends where the file does.
func startsMP3(data []byte) bool {
	for i := range mp3Chain {
		h, ok := readMP3Header(data)
		if !ok || h.size() > len(data) {
			return i > 0 && (ok || len(data) == 0 || has(data, 0, "TAG"))
		}
		data = data[h.size():]
	}
	return true
}

// holdsMP3 reports whether frames begin near the start of a file. One that was
// saved from a broadcast begins in the middle of a frame.
func holdsMP3(head []byte) bool {
	for at := range min(len(head)-mp3Window, mp3Window) {
		if startsMP3(head[at:]) {
			return true
		}
	}
	return false
}

// indexMP3 walks through the frames, passing over tags and damage.
func indexMP3(ctx context.Context, file *io.SectionReader) (*mp3Index, error) {
	index := &mp3Index{damagedAt: -1}
	r := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), bufferSize)
	var gap, reservoir int
	for offset := int64(0); offset < file.Size() && gap < maxMP3Gap; {
		data, err := r.Peek(mp3Window)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("reading audio: %w", err)
		}
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		h, ok := readMP3Header(data)
		inStep := gap == 0 && len(index.frames) > 0
		size := tagSize(data)
		switch {
		case size > 0:
		case ok && inStep && h.size() > len(data):
			index.cut = true
			return index, nil
		case ok && (inStep && index.continues(h) || startsMP3(data)):
			if gap > 0 && len(index.frames) > 0 {
				index.lose(len(index.frames) - 1) // the damage may have begun inside it
				reservoir = 0
			}
			if err := index.add(offset, h, data, reservoir); err != nil {
				return nil, err
			}
			if len(index.frames) > 0 {
				reservoir += h.room()
			}
			size, gap = h.size(), 0
		default:
			size = 1
			gap++
		}
		offset += int64(size)
		_, _ = r.Discard(size) // a tag may claim more than there is, which ends the walk
	}
	return index, nil
}

// continues reports whether a frame has the format of those before it.
func (x *mp3Index) continues(h mp3Header) bool {
	first := x.frames[0].header
	return h.rate() == first.rate() && h.channels() == first.channels()
}

// add lists a frame. Those before it have left reservoir bytes for it to reach back into.
func (x *mp3Index) add(offset int64, h mp3Header, frame []byte, reservoir int) error {
	if len(x.frames) == 0 {
		if tag, ok := readMP3Tag(h, frame[:h.size()]); ok {
			x.tag = tag
			return nil
		}
	} else if !x.continues(h) {
		first := x.frames[0].header
		return changesFormat(len(x.frames)*first.samples(), layout{first.rate(), first.channels()}, layout{h.rate(), h.channels()})
	}
	if (len(x.frames)+1)*h.samples()*h.channels() > maxCompressedSamples {
		return errTooLong
	}
	back, _, ok := h.locate(h.side(frame))
	// The first frames of a file that was cut from a longer one reach back to data that is gone.
	x.frames = append(x.frames, mp3Frame{offset, h, back > reservoir})
	if !ok {
		x.lose(len(x.frames) - 1)
	}
	return nil
}

func (x *mp3Index) lose(frame int) {
	x.frames[frame].lost = true
	if x.damagedAt < 0 {
		x.damagedAt = frame
	}
}

// readMP3Tag reads a Xing, Info or VBRI frame.
func readMP3Tag(h mp3Header, frame []byte) (tag mp3Tag, ok bool) {
	var b [160]byte // room for every field, however short the frame
	// The tag is in the same place whether or not the frame has a checksum.
	copy(b[:], frame[mp3HeaderSize+h.sideSize():])
	if !has(b[:], 0, "Xing") && !has(b[:], 0, "Info") {
		return tag, has(frame, 36, "VBRI")
	}
	flags, at := b[7], 8
	if flags&1 != 0 {
		tag.frames = int(binary.BigEndian.Uint32(b[at:]))
	}
	for bit, size := range []int{4, 4, 100, 4} { // frames, bytes, a seek table, quality
		at += size * int(flags>>bit&1)
	}
	if isID(string(b[at : at+4])) { // the encoder's name starts LAME's extension
		tag.delay, tag.padding = bitsAt(b[at+21:], 0, 12), bitsAt(b[at+21:], 12, 12)
	}
	return tag, true
}

// tagSize returns the length of the ID3 tag that data starts with, or 0.
func tagSize(data []byte) int {
	if has(data, 0, "TAG") {
		return 128
	}
	return id3Size(data)
}
