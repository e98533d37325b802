package preset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/take"
)

const (
	// maxFileSize is the largest file that is read as a preset, in bytes. The
	// largest that a unit writes, a full stereo kit, has 3.5 million.
	maxFileSize = 8 << 20

	maxChunks = 1024
	// The room that a unit has for the JSON and its line feed.
	maxSynthSettings = 1024
	maxDrumSettings  = 4096
)

// ErrNotPreset reports a file with no OP-1 settings in it, such as plain audio.
var ErrNotPreset = errors.New("preset: the file is not a preset")

// A Preset is one sound: its settings, which may be changed, and its audio.
// It comes from [Open], [Parse] or one of the authoring functions.
type Preset struct {
	Settings

	data []byte // the file as it was read
	file container
	doc  document
	read Settings // what doc says
}

var errTooLarge = fmt.Errorf("%w: no preset is larger than %d MiB", ErrNotPreset, maxFileSize>>20)

// Open reads the preset in a file.
func Open(path string) (p *Preset, err error) {
	data, err := store.ReadFile(path, maxFileSize)
	switch {
	case errors.Is(err, store.ErrTooLarge):
		err = errTooLarge
	case err != nil:
		return nil, fmt.Errorf("preset: %w", err)
	default:
		p, err = parse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%s)", err, path)
	}
	return p, nil
}

// Parse reads a preset from the bytes of a file. Wrong or missing settings are
// no error here: [Preset.Problems] lists them.
func Parse(data []byte) (*Preset, error) {
	if len(data) > maxFileSize {
		return nil, errTooLarge
	}
	return parse(bytes.Clone(data))
}

func parse(data []byte) (*Preset, error) {
	file, err := parseContainer(data)
	if err != nil {
		return nil, err
	}
	at := file.settingsChunk()
	if at < 0 {
		return nil, fmt.Errorf("%w: it is plain audio, with no OP-1 settings; author a sampler or a kit from it", ErrNotPreset)
	}
	doc, err := parseDocument(file.chunks[at].data[len(signature):])
	if err != nil {
		return nil, err
	}
	settings, _ := doc.settings()
	return &Preset{Settings: settings, data: data, file: file, doc: doc, read: settings}, nil
}

var errNoFile = errors.New("preset: the Preset is empty; get one from Open, Parse or an authoring function")

// MarshalBinary returns the file. An unchanged preset gives the bytes that it
// was read from; a changed one keeps its unknown keys and chunks.
func (p *Preset) MarshalBinary() ([]byte, error) {
	switch {
	case p.doc == nil:
		return nil, errNoFile
	case p.Settings == p.read:
		return bytes.Clone(p.data), nil
	}
	settings, err := p.document().encode()
	if err != nil {
		return nil, err
	}
	return p.file.encode(settings), nil
}

func (p *Preset) document() document { return p.doc.with(p.read, p.Settings) }

// Channels returns the number of channels of the audio.
func (p *Preset) Channels() int { return p.file.format().channels }

// Rate returns the sample rate of the audio, in Hz.
func (p *Preset) Rate() int { return p.file.format().rate }

// Frames returns the length of the audio.
func (p *Preset) Frames() int { return p.file.format().frames }

// Audio returns a sampler's sample or a kit's bank. Other presets carry audio
// too, which they do not play.
func (p *Preset) Audio() (*take.Audio, error) {
	f, sound := p.file.format(), p.file.sound()
	if !f.isPCM16() || f.channels < 1 || f.channels > 2 {
		return nil, errors.New("preset: the audio is not 16-bit mono or stereo, as a unit's is")
	}
	var order binary.ByteOrder = binary.BigEndian
	if f.encoding == "sowt" {
		order = binary.LittleEndian
	}
	channels := make([][]float32, f.channels)
	for c := range channels {
		channels[c] = make([]float32, min(f.frames, len(sound)/2/f.channels))
		for i := range channels[c] {
			channels[c][i] = float32(int16(order.Uint16(sound[2*(i*f.channels+c):]))) / 32768
		}
	}
	return take.New(f.rate, channels...)
}
