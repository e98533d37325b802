package audiofile

import (
	"encoding/binary"
	"io"
)

// An Instrument is what a file tells a sampler.
type Instrument struct {
	// Root is the MIDI note of the recording, with a fraction if it is between two.
	Root float64
	// LoopStart is the first frame of the loop, and LoopEnd the one after its
	// last. They are as claimed, and both 0 with no loop.
	LoopStart, LoopEnd int64
}

// wavInstrument reads a smpl chunk. It only adds to the audio, so one that cannot be read counts as none.
func wavInstrument(file *io.SectionReader) *Instrument {
	le := binary.LittleEndian
	chunks, _ := findChunks(file, le, "smpl")
	const header, loop = 36, 24
	b, _ := chunks["smpl"].head(file, header+loop)
	if len(b) < header {
		return nil
	}
	in := &Instrument{Root: float64(le.Uint32(b[12:])) + float64(le.Uint32(b[16:]))/(1<<32)}
	if le.Uint32(b[28:]) > 0 && len(b) == header+loop {
		in.LoopStart, in.LoopEnd = int64(le.Uint32(b[header+8:])), int64(le.Uint32(b[header+12:]))+1
	}
	return in
}

// aiffInstrument reads an INST chunk, and the markers that bound its sustain loop.
func aiffInstrument(file *io.SectionReader) *Instrument {
	be := binary.BigEndian
	chunks, _ := findChunks(file, be, "INST", "MARK")
	b, _ := chunks["INST"].head(file, 14)
	if len(b) < 14 {
		return nil
	}
	// The detuning is what playback must add, in cents.
	in := &Instrument{Root: float64(b[0]) - float64(int8(b[1]))/100}
	if be.Uint16(b[8:]) == 0 {
		return in
	}
	markers, _ := chunks["MARK"].head(file, bufferSize)
	// After their count, each has an id, a frame, and a name that is padded to an even length.
	for at := 2; at+7 <= len(markers); at += 6 + (int(markers[at+6])+2)&^1 {
		switch frame := int64(be.Uint32(markers[at+2:])); be.Uint16(markers[at:]) {
		case be.Uint16(b[10:]):
			in.LoopStart = frame
		case be.Uint16(b[12:]):
			in.LoopEnd = frame
		}
	}
	return in
}
