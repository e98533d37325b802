package audiofile

import (
	"encoding/binary"
	"math/bits"
)

// A blockHeader is what starts each block of a FLAC file (RFC 9639 calls them frames).
type blockHeader struct {
	size, frames int
	layout       // with a rate of 0 if the block leaves that to the file's header
}

// readBlockHeader returns the header that data starts with, or the zero one.
func readBlockHeader(data []byte) blockHeader {
	var b [20]byte // room for whatever the codes claim
	copy(b[:], data)
	if b[0] != 0xff || b[1]&0xfe != 0xf8 {
		return blockHeader{}
	}
	// The block's number is coded as in UTF-8, and the last channel codes are kinds of stereo.
	h := blockHeader{size: 4 + max(1, bits.LeadingZeros8(^b[4]))}
	h.channels = int(b[3]>>4) + 1
	if h.channels > 8 {
		h.channels = 2
	}
	switch code := b[2] >> 4; code {
	case 1:
		h.frames = 192
	case 2, 3, 4, 5:
		h.frames = 144 << code
	case 6:
		h.frames, h.size = int(b[h.size])+1, h.size+1
	case 7:
		h.frames, h.size = int(binary.BigEndian.Uint16(b[h.size:]))+1, h.size+2
	default:
		h.frames = 1 << code
	}
	switch code := b[2] & 0xf; code {
	case 12:
		h.rate, h.size = 1000*int(b[h.size]), h.size+1
	case 13:
		h.rate, h.size = int(binary.BigEndian.Uint16(b[h.size:])), h.size+2
	case 14:
		h.rate, h.size = 10*int(binary.BigEndian.Uint16(b[h.size:])), h.size+2
	default:
		h.rate = [16]int{0, 88200, 176400, 192000, 8000, 16000, 22050, 24000, 32000, 44100, 48000, 96000}[code]
	}
	h.size++
	if h.size > len(data) || crc8(b[:h.size]) != 0 {
		return blockHeader{}
	}
	return h
}

// blockSize returns the bytes of the block that data starts with, or 0 if it is damaged or no other follows it.
func blockSize(data []byte) int {
	var sum crc16
	for i, b := range data[:min(len(data), maxFLACBlock)] {
		if sum == 0 && i > 0 && readBlockHeader(data[i:]).size > 0 {
			return i
		}
		sum = sum.add(b)
	}
	return 0
}

// hideRate takes the rate out of a whole block at 24 or 176.4 kHz, of which the
// decoder would write a line to the program's log for every block.
func hideRate(block []byte) {
	h, end := readBlockHeader(block), len(block)-2
	if h.size == 0 || h.size > end || block[2]&0xf != 2 && block[2]&0xf != 7 || sum16(block) != 0 {
		return
	}
	block[2] &^= 0xf
	block[h.size-1] = crc8(block[:h.size-1])
	binary.BigEndian.PutUint16(block[end:], uint16(sum16(block[:end])))
}

// crc8 is the checksum that ends a block's header.
func crc8(data []byte) (sum byte) {
	for _, b := range data {
		sum ^= b
		for range 8 {
			sum = sum<<1 ^ sum>>7*0x07
		}
	}
	return sum
}

// A crc16 is the checksum that ends a block. With that included, it is 0.
type crc16 uint16

var crc16Table = func() (table [256]crc16) {
	for i := range table {
		table[i] = crc16(i) << 8
		for range 8 {
			table[i] = table[i]<<1 ^ table[i]>>15*0x8005
		}
	}
	return table
}()

func (sum crc16) add(b byte) crc16 { return sum<<8 ^ crc16Table[byte(sum>>8)^b] }

func sum16(data []byte) (sum crc16) {
	for _, b := range data {
		sum = sum.add(b)
	}
	return sum
}
