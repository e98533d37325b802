// Package slotfile is the simulated unit's own reader, writer and judge of
// preset files. It shares only the table of limits with package preset, so that
// a mistake there shows up as a rejected file here.
package slotfile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/bits"
)

// A File is a preset as the unit sees it.
type File struct {
	Settings Settings
	// Audio has one slice for each channel.
	Audio [][]float32
	Rate  int

	// What only the verdict needs.
	json     []byte
	unitCOMM bool // whether COMM has the size that a unit writes
	whole    bool // whether all the audio that COMM promises is there
}

// Settings are the keys of the JSON, in the order that a unit writes them.
type Settings struct {
	ADSR         []int   `json:"adsr,omitempty"`
	Attack       []int   `json:"attack,omitempty"`
	BaseFreq     Decimal `json:"base_freq,omitempty"`
	DBox         [][]int `json:"dbox_data,omitempty"`
	DrumVersion  int     `json:"drum_version,omitempty"`
	DynaEnv      []int   `json:"dyna_env,omitempty"`
	End          []int   `json:"end,omitempty"`
	FXActive     bool    `json:"fx_active"`
	FXParams     []int   `json:"fx_params"`
	FXType       string  `json:"fx_type"`
	Knobs        []int   `json:"knobs,omitempty"`
	LFOActive    bool    `json:"lfo_active"`
	LFOParams    []int   `json:"lfo_params"`
	LFOType      string  `json:"lfo_type"`
	Name         string  `json:"name"`
	Octave       int     `json:"octave"`
	Pan          []int   `json:"pan,omitempty"`
	Pitch        []int   `json:"pitch,omitempty"`
	PlayMode     []int   `json:"playmode,omitempty"`
	Reverse      []int   `json:"reverse,omitempty"`
	Start        []int   `json:"start,omitempty"`
	Stereo       bool    `json:"stereo,omitempty"`
	SynthVersion int     `json:"synth_version,omitempty"`
	Type         string  `json:"type"`
	Volume       []int   `json:"volume,omitempty"`
}

// A Decimal is a number that is written with a decimal point.
type Decimal float64

// MarshalJSON implements [json.Marshaler].
func (d Decimal) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(float64(d))
	if !bytes.ContainsAny(text, ".e") {
		text = append(text, ".0"...)
	}
	return text, err
}

// header is the start of an AIFF file's COMM chunk.
type header struct {
	Channels uint16
	Frames   uint32
	Bits     uint16
	Exponent uint16 // of the rate, an 80-bit float
	Mantissa uint64
}

const (
	commTail     = "sowt\x29Signed integer (little-endian) linear PCM"
	commSize     = 64
	exponentBias = 16383 + 63
)

// ErrUnreadable means that a file has no audio that the unit could fall back on.
var ErrUnreadable = errors.New("not 16-bit AIFF audio")

// Read decodes a file's audio, and keeps its settings for [File.Accept].
func Read(data []byte) (*File, error) {
	chunks := split(data)
	comm, sound := chunks["COMM"], chunks["SSND"]
	var h header
	if _, err := binary.Decode(comm, binary.BigEndian, &h); err != nil || h.Bits != 16 || h.Channels < 1 || h.Channels > 2 || len(sound) < 8 {
		return nil, ErrUnreadable
	}
	sound = sound[8:]
	channels := int(h.Channels)
	frames := int(min(int64(h.Frames), int64(len(sound)/2/channels)))
	if frames == 0 {
		return nil, ErrUnreadable
	}
	f := &File{
		Audio:    make([][]float32, channels),
		Rate:     int(min(math.Ldexp(float64(h.Mantissa), int(h.Exponent)-exponentBias), math.MaxInt32)),
		json:     chunks["op-1"],
		unitCOMM: len(comm) == commSize,
		whole:    int64(len(sound)) >= 2*int64(channels)*int64(h.Frames), // real kits have 2 or 16 bytes more
	}
	var order binary.ByteOrder = binary.BigEndian
	if bytes.HasPrefix(comm[18:], []byte("sowt")) {
		order = binary.LittleEndian
	}
	for c := range f.Audio {
		f.Audio[c] = make([]float32, frames)
		for i := range frames {
			f.Audio[c][i] = float32(int16(order.Uint16(sound[(i*channels+c)*2:]))) / (1 << 15)
		}
	}
	return f, nil
}

// split returns the chunks by name, an APPL chunk under its signature.
func split(data []byte) map[string][]byte {
	chunks := map[string][]byte{}
	if !bytes.HasPrefix(data, []byte("FORM")) {
		return chunks
	}
	for at := int64(12); at+8 <= int64(len(data)); {
		name, size := string(data[at:at+4]), int64(binary.BigEndian.Uint32(data[at+4:]))
		body := data[at+8 : min(at+8+size, int64(len(data)))]
		if name == "APPL" && len(body) >= 4 {
			name, body = string(body[:4]), body[4:]
		}
		if name == "COMM" || name == "SSND" || name == "op-1" {
			chunks[name] = body
		}
		at += 8 + size + size%2
	}
	return chunks
}

// Bytes writes the file as a field does in disk mode.
func (f *File) Bytes() []byte {
	settings, _ := json.Marshal(f.Settings) // numbers, text and lists of them
	settings = append(append([]byte("op-1"), settings...), '\n')
	if len(settings)%2 == 1 {
		settings = append(settings, ' ')
	}
	zeros := bits.LeadingZeros64(uint64(f.Rate))
	comm, _ := binary.Append(nil, binary.BigEndian, header{
		uint16(len(f.Audio)), uint32(len(f.Audio[0])), 16, uint16(exponentBias - zeros), uint64(f.Rate) << zeros,
	})
	sound := make([]byte, 8, 8+2*len(f.Audio)*len(f.Audio[0]))
	for i := range f.Audio[0] {
		for _, channel := range f.Audio {
			sound = binary.LittleEndian.AppendUint16(sound, uint16(int16(min(max(channel[i]*(1<<15), math.MinInt16), math.MaxInt16))))
		}
	}
	form := join([]byte("AIFC"), "FVER", []byte{0xA2, 0x80, 0x51, 0x40})
	form = join(form, "COMM", append(comm, commTail...))
	return join(nil, "FORM", join(join(form, "APPL", settings), "SSND", sound))
}

func join(to []byte, name string, body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(to, name...), uint32(len(body))), body...)
}
