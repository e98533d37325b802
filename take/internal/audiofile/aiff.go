package audiofile

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"strings"
)

// aifcCodings holds AIFF-C's uncompressed types. Where bytes is 0, the header's sample size decides.
var aifcCodings = map[string]coding{
	"none": {bigEndian: true},
	"twos": {bigEndian: true},
	"sowt": {},
	"raw ": {bytes: 1, unsigned: true},
	"in24": {bytes: 3, bigEndian: true},
	"in32": {bytes: 4, bigEndian: true},
	"42ni": {bytes: 3},
	"23ni": {bytes: 4},
	"fl32": {bytes: 4, float: true, bigEndian: true},
	"fl64": {bytes: 8, float: true, bigEndian: true},
}

var aifcCodecs = map[string]string{"ulaw": "µ-law", "alaw": "A-law", "ima4": "ADPCM"}

func decodeAIFF(file *io.SectionReader, aifc bool) (*File, error) {
	be := binary.BigEndian
	chunks, err := findChunks(file, be, "COMM", "SSND")
	if err != nil {
		return nil, err
	}
	common, err := chunks["COMM"].head(file, 22)
	if err != nil {
		return nil, err
	}
	if len(common) < 18 {
		return nil, damaged("its AIFF format chunk is missing or cut short")
	}
	channels, frames, bits := int(be.Uint16(common)), int64(be.Uint32(common[2:])), int(be.Uint16(common[6:]))
	kind := "none"
	if aifc && len(common) == 22 {
		kind = strings.ToLower(string(common[18:]))
	}
	c, ok := aifcCodings[kind]
	if !ok {
		what := "a compressed AIFF-C file"
		if name, ok := aifcCodecs[kind]; ok {
			what = "an AIFF-C file compressed with " + name
		}
		return nil, &UnsupportedError{What: what, demuxer: "aiff"}
	}
	c.bytes = cmp.Or(c.bytes, (bits+7)/8)

	sound, ok := chunks["SSND"]
	prefix, err := readUpTo(file, sound.start, 8)
	if err != nil {
		return nil, err
	}
	if !ok || len(prefix) < 8 {
		return nil, damaged("it ends before its audio begins")
	}
	skip := 8 + int64(be.Uint32(prefix))
	size := frames * int64(channels*c.bytes)
	switch {
	case sound.size == 0 || isPlaceholder(sound.size) && sound.start+sound.size > file.Size():
		size = -1
	case frames == 0 || size > sound.size-skip:
		size = max(0, sound.size-skip)
	}
	f, err := newPCM(file, c, extendedToInt(common[8:18]), channels, sound.start+skip, size)
	if err == nil && size >= 0 {
		f.Instrument = aiffInstrument(file)
	}
	return f, err
}

// extendedToInt rounds the 80-bit float in which AIFF stores its rate. A negative
// or enormous one comes out as the largest 32-bit integer.
func extendedToInt(b []byte) int {
	exponent, mantissa := int(binary.BigEndian.Uint16(b)), binary.BigEndian.Uint64(b[2:])
	return int(math.Round(min(math.MaxInt32, math.Ldexp(float64(mantissa), exponent-16383-63))))
}
