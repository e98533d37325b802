package patch

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	beginWord  = "begin_max5_patcher"
	endWord    = "end_max5_patcher"
	digits     = ".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+"
	lineLength = 60
)

var errClipboardDamaged = fmt.Errorf("%w: the compressed text is cut short or damaged; copy all of it again, with its begin and end lines", ErrFormat)

// inflate finds a Copy Compressed block in data and returns its JSON.
func inflate(data []byte) ([]byte, error) {
	_, rest, found := bytes.Cut(data, []byte(beginWord))
	if !found {
		return nil, fmt.Errorf("%w: expected a .maxpat, .maxhelp, .gendsp or .amxd file, or the text of Copy Compressed", ErrFormat)
	}
	body, _, found := bytes.Cut(rest, []byte(endWord))
	// Forums and mail indent the block or quote it with ">".
	packed, ok := decodeSixBit(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Dash, r) || r == '>' {
			return -1
		}
		return r
	}, string(body)))
	if !found || !ok {
		return nil, errClipboardDamaged
	}
	z, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, errClipboardDamaged
	}
	out, err := io.ReadAll(io.LimitReader(z, maxJSONSize+1))
	if err != nil {
		return nil, errClipboardDamaged
	}
	return out, nil
}

// decodeSixBit reads "COUNT.DIGITS". It is not base64: the bits of each byte are
// filled from the low end.
func decodeSixBit(s string) ([]byte, bool) {
	count, body, _ := strings.Cut(s, ".")
	size, err := strconv.Atoi(count)
	if err != nil || size < 0 || size > len(body)*6/8 {
		return nil, false
	}
	out := make([]byte, 0, size+1)
	held, bits := 0, 0
	for i := range len(body) {
		digit := strings.IndexByte(digits, body[i])
		if digit < 0 {
			return nil, false
		}
		held |= digit << bits
		bits += 6
		if bits >= 8 {
			out = append(out, byte(held))
			held, bits = held>>8, bits-8
		}
	}
	return out[:size], true
}

func encodeSixBit(data []byte) []byte {
	out := []byte(strconv.Itoa(len(data)) + ".")
	held, bits := 0, 0
	for _, b := range data {
		held |= int(b) << bits
		bits += 8
		for ; bits >= 6; held, bits = held>>6, bits-6 {
			out = append(out, digits[held&63])
		}
	}
	if bits > 0 {
		out = append(out, digits[held])
	}
	return out
}

func deflate(data []byte) []byte {
	var packed bytes.Buffer
	// The level is valid and the writer is a buffer, so none of these can fail.
	z, _ := zlib.NewWriterLevel(&packed, zlib.BestCompression)
	_, _ = z.Write(data)
	_ = z.Close()

	out := []byte("----------" + beginWord + "----------\n")
	for line := range slices.Chunk(encodeSixBit(packed.Bytes()), lineLength) {
		out = append(append(out, line...), '\n')
	}
	return append(out, "-----------"+endWord+"-----------\n"...)
}
