package take

import (
	"context"
	"fmt"
	"io"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/take/internal/audiofile"
)

// Encoding is how a WAV file stores its samples.
type Encoding int

// The integer encodings round without dither, and clip at full scale.
const (
	Float32 Encoding = iota
	PCM16
	PCM24
)

var encodingBits = map[Encoding]int{Float32: 32, PCM16: 16, PCM24: 24}

// EncodeWAV writes the audio to w as a WAV file, or as RF64 past 4 GiB.
// Float32 copies every sample as it is, invalid ones included.
func (a *Audio) EncodeWAV(w io.Writer, encoding Encoding) error {
	bits, ok := encodingBits[encoding]
	if !ok {
		return fmt.Errorf("take: unknown encoding %d; use Float32, PCM16 or PCM24", encoding)
	}
	layout := audiofile.WAVLayout{Rate: a.rate, Channels: a.channels, Bits: bits}
	write := func(b []byte) error {
		if _, err := w.Write(b); err != nil {
			return fmt.Errorf("take: writing WAV: %w", err)
		}
		return nil
	}
	if err := write(layout.Header(a.frames)); err != nil {
		return err
	}
	var encoded []byte
	err := a.eachRawBlock(context.Background(), func(block []float32) error {
		if encoding != Float32 {
			silenceInvalid(block)
		}
		encoded = layout.AppendSamples(encoded[:0], block)
		return write(encoded)
	})
	if err == nil && layout.DataSize(a.frames)%2 == 1 {
		err = write([]byte{0})
	}
	return err
}

// WriteWAV saves the audio as a 32-bit float WAV file. The file appears, or
// replaces an older one, only once it is whole.
func (a *Audio) WriteWAV(path string) error {
	err := store.Replace(path, 0o644, func(w io.Writer) error { return a.EncodeWAV(w, Float32) })
	if err != nil {
		return fmt.Errorf("take: %w", err)
	}
	return nil
}
