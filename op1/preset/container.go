package preset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

const (
	signature = "op-1" // opens the APPL chunk that holds the settings
	// A field was seen to reject a file whose COMM chunk lacked this name.
	compressionName = "Signed integer (little-endian) linear PCM"
	aifcVersion     = 0xA2805140
	soundHeader     = 8 // SSND's offset and block size
)

type chunk struct {
	id   string
	data []byte
}

// A container is an AIFF or AIFF-C file as a list of chunks.
type container struct {
	form   string
	chunks []chunk
}

// parseContainer trusts the length of data and not the FORM size, which
// computer programs get wrong. A last chunk that is cut short is kept as it is.
func parseContainer(data []byte) (container, error) {
	if len(data) < 12 || string(data[:4]) != "FORM" || !slices.Contains([]string{"AIFF", "AIFC"}, string(data[8:12])) {
		return container{}, fmt.Errorf("%w: presets are AIFF files; to use plain audio, author a sampler or a kit from it", ErrNotPreset)
	}
	c := container{form: string(data[8:12])}
	for rest := data[12:]; len(rest) >= 8; {
		if len(c.chunks) == maxChunks {
			return container{}, fmt.Errorf("%w: it has more than %d chunks", ErrNotPreset, maxChunks)
		}
		size := int(min(int64(binary.BigEndian.Uint32(rest[4:])), int64(len(rest)-8)))
		if !bytes.Equal(rest[:4], make([]byte, 4)) {
			c.chunks = append(c.chunks, chunk{string(rest[:4]), rest[8 : 8+size]})
		}
		rest = rest[min(8+size+size&1, len(rest)):]
	}
	return c, nil
}

// newContainer lays out 16-bit audio as both OP-1 models do, with an empty
// settings chunk.
func newContainer(channels, rate int, samples []int16) container {
	be := binary.BigEndian
	comm := be.AppendUint16(nil, uint16(channels))
	comm = be.AppendUint32(comm, uint32(len(samples)/channels))
	comm = be.AppendUint16(comm, 16)
	// The rate is an 80-bit float: a biased exponent and a mantissa with its leading 1.
	shift := bits.LeadingZeros64(uint64(rate))
	comm = be.AppendUint16(comm, uint16(16383+63-shift))
	comm = be.AppendUint64(comm, uint64(rate)<<shift)
	comm = append(append(append(comm, "sowt"...), byte(len(compressionName))), compressionName...)

	sound := make([]byte, soundHeader, soundHeader+2*len(samples))
	for _, s := range samples {
		sound = binary.LittleEndian.AppendUint16(sound, uint16(s))
	}
	return container{"AIFC", []chunk{
		{"FVER", be.AppendUint32(nil, aifcVersion)}, {"COMM", comm}, {"APPL", []byte(signature)}, {"SSND", sound},
	}}
}

func (c container) find(id string) []byte {
	for _, ch := range c.chunks {
		if ch.id == id {
			return ch.data
		}
	}
	return nil
}

// settingsChunk returns the index of the chunk with the JSON, or -1.
func (c container) settingsChunk() int {
	return slices.IndexFunc(c.chunks, func(ch chunk) bool {
		return ch.id == "APPL" && bytes.HasPrefix(ch.data, []byte(signature))
	})
}

// encode writes the file with new settings, in the padding style that it had.
func (c container) encode(settings []byte) []byte {
	out := append([]byte("FORM\x00\x00\x00\x00"), c.form...)
	at := c.settingsChunk()
	for i, ch := range c.chunks {
		if i == at {
			ch.data = padSettings(settings, len(ch.data))
		}
		out = binary.BigEndian.AppendUint32(append(out, ch.id...), uint32(len(ch.data)))
		out = append(out, ch.data...)
		if len(ch.data)%2 == 1 {
			out = append(out, 0)
		}
	}
	binary.BigEndian.PutUint32(out[4:], uint32(len(out)-8))
	return out
}

func padSettings(settings []byte, oldSize int) []byte {
	data := append([]byte(signature), settings...)
	size := len(data) + len(data)%2
	room := oldSize - len(signature)
	if room == maxSynthSettings || room == maxDrumSettings {
		size = max(size, oldSize)
	}
	return append(data, bytes.Repeat([]byte{' '}, size-len(data))...)
}

// A format is what the COMM chunk says of the audio.
type format struct {
	channels, frames, bits, rate int
	encoding                     string // "sowt" is little-endian; "NONE" and "twos" are big-endian
}

func (c container) format() format {
	comm, be := c.find("COMM"), binary.BigEndian
	if len(comm) < 18 {
		return format{}
	}
	f := format{
		channels: int(be.Uint16(comm)),
		frames:   int(min(be.Uint32(comm[2:]), math.MaxInt32)),
		bits:     int(be.Uint16(comm[6:])),
		encoding: "NONE",
	}
	rate := math.Ldexp(float64(be.Uint64(comm[10:])), int(be.Uint16(comm[8:]))-16383-63)
	if rate < math.MaxInt32 {
		f.rate = int(math.Round(rate))
	}
	if c.form == "AIFC" && len(comm) >= 22 {
		f.encoding = string(comm[18:22])
	}
	return f
}

func (f format) isPCM16() bool {
	return f.bits == 16 && slices.Contains([]string{"sowt", "NONE", "twos"}, f.encoding)
}

// sound returns the bytes of the samples.
func (c container) sound() []byte {
	data := c.find("SSND")
	if len(data) < soundHeader {
		return nil
	}
	return data[min(soundHeader+int64(binary.BigEndian.Uint32(data)), int64(len(data))):]
}
