package audiofile

import "encoding/binary"

// An mp3Header is the four bytes that start each frame of MPEG audio.
type mp3Header uint32

// The versions, as a header codes them.
const (
	mpeg25 = 0 // 8 to 12 kHz
	mpeg2  = 2 // 16 to 24 kHz
	mpeg1  = 3 // 32 to 48 kHz
)

const (
	mp3HeaderSize = 4
	// maxMP3Frame is the size of a frame of 320 kbit/s at 32 kHz.
	maxMP3Frame = 1441
)

// readMP3Header returns the header of the layer III frame that data starts with.
func readMP3Header(data []byte) (h mp3Header, ok bool) {
	if len(data) < mp3HeaderSize {
		return 0, false
	}
	h = mp3Header(binary.BigEndian.Uint32(data))
	synced, layer3 := h>>21 == 0x7ff, h>>17&3 == 1
	return h, synced && layer3 && h.version() != 1 && h>>10&3 != 3 && h.kbps() > 0
}

func (h mp3Header) version() int { return int(h >> 19 & 3) }

func (h mp3Header) kbps() int {
	if h.version() == mpeg1 {
		return [16]int{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}[h>>12&15]
	}
	return [16]int{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}[h>>12&15]
}

func (h mp3Header) rate() int {
	return [4]int{44100, 48000, 32000}[h>>10&3] / [4]int{mpeg1: 1, mpeg2: 2, mpeg25: 4}[h.version()]
}

func (h mp3Header) channels() int {
	if h>>6&3 == 3 {
		return 1
	}
	return 2
}

// samples returns how many a frame holds for each channel: 576 in each granule.
func (h mp3Header) samples() int { return 576 * h.granules() }

func (h mp3Header) granules() int {
	if h.version() == mpeg1 {
		return 2
	}
	return 1
}

// size returns the frame's length in bytes.
func (h mp3Header) size() int { return h.samples()/8*h.kbps()*1000/h.rate() + int(h>>9&1) }

// sideSize returns the length of the side information, which says how to read the frame's data.
func (h mp3Header) sideSize() int {
	return [2][2]int{{9, 17}, {17, 32}}[h.granules()-1][h.channels()-1]
}

// dataStart returns where the frame's room for data begins: after the header,
// the checksum if there is one, and the side information.
func (h mp3Header) dataStart() int { return mp3HeaderSize + 2*int(^h>>16&1) + h.sideSize() }

// room returns the number of bytes that the frame has for data.
func (h mp3Header) room() int { return h.size() - h.dataStart() }

// maxBack is how far a frame's data may begin before the frame's own room, in
// what earlier frames left unused. That space is called the bit reservoir.
func (h mp3Header) maxBack() int { return 256*h.granules() - 1 }

// side returns the side information of a whole frame.
func (h mp3Header) side(frame []byte) []byte {
	return frame[h.dataStart()-h.sideSize() : h.dataStart()]
}

// locate reads side information: the data begins back bytes before the frame's
// own room, and has size bytes. It is not ok if no encoder could have written it.
func (h mp3Header) locate(side []byte) (back, size int, ok bool) {
	back = bitsAt(side, 0, 7+h.granules())
	at, step := 8+h.channels(), 63
	if h.version() == mpeg1 {
		at, step = 16+2*h.channels(), 59
	}
	const maxPairs = 288
	bits := 0
	for range h.granules() * h.channels() {
		if bitsAt(side, at+12, 9) > maxPairs {
			return 0, 0, false
		}
		bits += bitsAt(side, at, 12)
		at += step
	}
	size = (bits + 7) / 8
	return back, size, size <= back+h.room()
}

// setBack changes where side information says that the data begins.
func (h mp3Header) setBack(side []byte, back int) {
	rest := 9 - h.granules()
	kept := binary.BigEndian.Uint16(side) & (1<<rest - 1)
	binary.BigEndian.PutUint16(side, uint16(back)<<rest|kept)
}

// widest returns the header at the highest bit rate, with no checksum. The
// decoder does not know 11.025 and 12 kHz, but they are coded exactly as 16 kHz is.
func (h mp3Header) widest() mp3Header {
	const padding, noChecksum, emphasis = 1 << 9, 1 << 16, 3
	if h.version() == mpeg25 {
		h = h&^(3<<10) | 2<<10 | mpeg2<<19
	}
	h = h&^(15<<12|padding|emphasis) | 14<<12 | noChecksum
	if h.version() == mpeg1 {
		h |= padding
	}
	return h
}

func bitsAt(data []byte, at, n int) (v int) {
	for i := at; i < at+n; i++ {
		v = v<<1 | int(data[i/8]>>(7-i%8)&1)
	}
	return v
}
