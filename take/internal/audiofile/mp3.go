package audiofile

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/hajimehoshi/go-mp3"
)

const (
	// mp3Run is the number of frames that are decoded together.
	mp3Run = 64
	// mp3Overlap is the number of frames before a run whose sound reaches into it.
	mp3Overlap = 2
)

// mp3File decodes runs of frames on demand.
type mp3File struct {
	file   *io.SectionReader
	frames []mp3Frame
}

func decodeMP3(ctx context.Context, file *io.SectionReader) (*File, error) {
	if file.Size() > maxCompressedBytes {
		return nil, errTooLong
	}
	index, err := indexMP3(ctx, file)
	if err != nil {
		return nil, err
	}
	if len(index.frames) == 0 {
		return nil, damaged("it ends before its audio begins")
	}
	h, tag := index.frames[0].header, index.tag
	if h.rate() == 8000 {
		return nil, &UnsupportedError{What: "an MP3 file at 8 kHz", demuxer: "mp3"}
	}
	f := &File{Rate: h.rate(), Channels: h.channels()}
	if tag.delay == 0 && tag.padding == 0 {
		tag.delay = usualDelay
		f.Warnings = append(f.Warnings, "the MP3 file does not say where its audio starts, so its times may be some milliseconds out")
	}
	start, end := tag.delay+decoderDelay, len(index.frames)*h.samples()
	padding := max(0, tag.padding-decoderDelay)
	switch {
	case tag.frames == len(index.frames):
		end -= padding
	case tag.frames > len(index.frames):
		f.Promised = int64(tag.frames)*int64(h.samples()) - int64(start+padding)
	case index.cut:
		f.Warnings = append(f.Warnings, "the file is cut short: it ends inside an MP3 frame")
	}
	if index.damagedAt >= 0 {
		at := float64(max(0, index.damagedAt*h.samples()-start)) / float64(f.Rate)
		f.Warnings = append(f.Warnings, fmt.Sprintf("the file is damaged at %.3f s: some sound is missing there, and what follows may be early", at))
	}
	f.Frames = max(0, end-start)

	run := mp3Run * h.samples()
	blocks := &blockCache{channels: f.Channels, decode: (&mp3File{file, index.frames}).decodeRun}
	for at := 0; at < end; at += run {
		blocks.starts = append(blocks.starts, at-start)
	}
	f.Samples = blocks
	return f, nil
}

// decodeRun decodes one run of frames, reusing dst.
func (f *mp3File) decodeRun(dst []float32, run int) ([]float32, error) {
	from, to := run*mp3Run, min((run+1)*mp3Run, len(f.frames))
	packets, err := f.packets(max(0, from-mp3Overlap), to)
	if err != nil {
		return nil, err
	}
	lead := 1 + min(from, mp3Overlap) // with the frame that repack adds
	h := f.frames[0].header
	const frameSize = 4 // the decoder gives 16-bit stereo, whatever the file holds
	raw := make([]byte, (lead+to-from)*h.samples()*frameSize)
	if n, ok := decodeMP3Stream(raw, repack(packets)); !ok {
		at := max(0, (from-lead)*h.samples()+n/frameSize)
		return nil, damaged("the MP3 frame at %.1f s cannot be decoded", float64(at)/float64(h.rate()))
	}
	dst = dst[:0]
	for frame := range slices.Chunk(raw[lead*h.samples()*frameSize:], frameSize) {
		for c := range h.channels() {
			dst = append(dst, float32(int16(binary.LittleEndian.Uint16(frame[2*c:])))/(1<<15))
		}
	}
	return dst, nil
}

// decodeMP3Stream fills dst, or says how many bytes of it could be filled.
func decodeMP3Stream(dst, stream []byte) (n int, ok bool) {
	// The library indexes by what a frame claims, and panics on some damaged ones.
	defer func() { _ = recover() }()
	decoder, err := mp3.NewDecoder(bytes.NewBuffer(stream))
	for err == nil && n < len(dst) {
		var got int
		got, err = decoder.Read(dst[n:])
		n += got
	}
	return n, n == len(dst)
}

// An mp3Packet is a frame with its data in one piece.
type mp3Packet struct {
	header     mp3Header
	side, data []byte
}

// packets reads a range of frames. One whose data is lost is made silent.
func (f *mp3File) packets(from, to int) ([]mp3Packet, error) {
	first := from
	for reach := f.frames[0].header.maxBack(); first > 0 && reach > 0; {
		first--
		reach -= f.frames[first].header.room()
	}
	var packets []mp3Packet
	var rooms []byte // of all the frames so far, joined
	for _, at := range f.frames[first:to] {
		h := at.header
		frame := make([]byte, h.size())
		if n, _ := f.file.ReadAt(frame, at.offset); n < len(frame) {
			return nil, damaged("it has become shorter since it was opened")
		}
		p, before := mp3Packet{header: h, side: h.side(frame)}, len(rooms)
		rooms = append(rooms, frame[h.dataStart():]...)
		back, size, ok := h.locate(p.side)
		if ok && back <= before && !at.lost {
			p.data = rooms[before-back:][:size]
		} else {
			clear(p.side)
		}
		packets = append(packets, p)
	}
	return packets[from-first:], nil
}

// repack makes a stream that stands on its own, for a new decoder. It starts
// with a silent frame, into which the next can reach back. All its frames have
// the highest bit rate, since the decoder gets some sizes wrong at 22.05 kHz.
func repack(packets []mp3Packet) (stream []byte) {
	wide := packets[0].header.widest()
	packets = slices.Insert(packets, 0, mp3Packet{header: wide, side: make([]byte, wide.sideSize())})
	rooms, end := make([]byte, len(packets)*wide.room()), 0
	for i, p := range packets {
		own := i * wide.room()
		at := max(end, own-wide.maxBack())
		end = at + copy(rooms[at:own+wide.room()], p.data)
		wide.setBack(p.side, own-at)
	}
	for i, p := range packets {
		stream = binary.BigEndian.AppendUint32(stream, uint32(p.header.widest()))
		stream = append(stream, p.side...)
		stream = append(stream, rooms[i*wide.room():][:wide.room()]...)
	}
	return stream
}
