// Package wire is OSC as the X AIR mixers speak it: one message a datagram,
// and a few departures from the standard.
package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/hypebeast/go-osc/osc"

	"github.com/backline/backline/xr18/param"
)

const (
	// Port is the mixer's UDP port.
	Port = 10024
	// MaxDatagram is the most that is read of a packet. The mixer's largest is
	// about 550 bytes.
	MaxDatagram = 2048
	// Silence is the meters' reading, in dB, of digital silence.
	Silence = -128
)

// ErrMalformed reports a datagram that the mixer would neither send nor take.
var ErrMalformed = errors.New("not an X AIR message")

// Message is an address with values, or with a blob of meter readings.
type Message struct {
	Address string
	Values  []param.Value
	Blob    []byte
}

// Encode returns the datagram for an address and its values.
func Encode(address string, values ...param.Value) []byte {
	m := osc.NewMessage(address)
	for _, v := range values {
		switch v.Tag() {
		case 'i':
			m.Append(int32(v.Raw()))
		case 'f':
			m.Append(float32(v.Raw()))
		default:
			m.Append(v.String())
		}
	}
	return marshal(m)
}

func marshal(m *osc.Message) []byte {
	data, _ := m.MarshalBinary() // fails only for types that are never appended here
	return data
}

// Decode reads a datagram. Bundles and types that the mixer does not use are
// errors.
func Decode(data []byte) (Message, error) {
	end := bytes.IndexByte(data, 0)
	if end < 1 || len(data)%4 != 0 || data[0] == '#' {
		return Message{}, ErrMalformed
	}
	// The mixer sends "node" and meter aliases with no slash, and some clients
	// leave out the type tags of a read. The library refuses both, so it is
	// given the arguments behind an address of our own.
	message := Message{Address: string(data[:end])}
	arguments := data[end/4*4+4:]
	if len(arguments) == 0 || string(arguments) == ",\x00\x00\x00" {
		return message, nil
	}
	packet, err := osc.ParsePacket("/\x00\x00\x00" + string(arguments))
	parsed, ok := packet.(*osc.Message)
	if err != nil || !ok {
		return Message{}, ErrMalformed
	}
	for _, argument := range parsed.Arguments {
		switch a := argument.(type) {
		case int32:
			message.Values = append(message.Values, param.Int(int(a)))
		case float32:
			message.Values = append(message.Values, param.Float(a))
		case string:
			message.Values = append(message.Values, param.String(a))
		case []byte:
			message.Blob = a
		default:
			return Message{}, ErrMalformed
		}
	}
	return message, nil
}

// EncodeMeters returns a frame of levels in dB. Inside the blob everything is
// little-endian: a count, then each level in 1/256 dB.
func EncodeMeters(address string, levels []float64) []byte {
	blob := binary.LittleEndian.AppendUint32(nil, uint32(len(levels)))
	for _, db := range levels {
		blob = binary.LittleEndian.AppendUint16(blob, uint16(int16(math.Round(StepsPerDB*min(max(db, Silence), 0)))))
	}
	return marshal(osc.NewMessage(address, blob))
}

// StepsPerDB is the resolution of a meter.
const StepsPerDB = 256

// DecodeMeters reads the blob of a frame.
func DecodeMeters(blob []byte) ([]float64, error) {
	if len(blob) < 4 {
		return nil, ErrMalformed
	}
	count := int64(binary.LittleEndian.Uint32(blob))
	if int64(len(blob)) < 4+2*count {
		return nil, ErrMalformed
	}
	levels := make([]float64, 0, count)
	for level := range slices.Chunk(blob[4:4+2*count], 2) {
		levels = append(levels, float64(int16(binary.LittleEndian.Uint16(level)))/StepsPerDB)
	}
	return levels, nil
}
