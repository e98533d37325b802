package midiport

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(chunks ...[]byte) (msgs [][]byte) {
	var p Parser
	for _, chunk := range chunks {
		p.Feed(chunk, func(msg []byte) { msgs = append(msgs, msg) })
	}
	return msgs
}

func TestParserFollowsTheMIDISpecification(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"running status":               {"\x90\x3c\x40\x3e\x41", "[903c40 903e41]"},
		"two-byte running status":      {"\xc0\x01\x02", "[c001 c002]"},
		"clock inside a message":       {"\x90\x3c\xf8\x40\x3e\x00", "[f8 903c40 903e00]"},
		"status cuts a message short":  {"\x90\x3c\x80\x3c\x00", "[803c00]"},
		"sysex with clock inside":      {"\xf0\x7e\xf8\x01\xf7", "[f8 f07e01f7]"},
		"sysex ends running status":    {"\x90\x3c\x40\xf0\xf7\x3e\x41", "[903c40 f0f7]"},
		"unfinished sysex":             {"\xf0\x01\xb0\x07\x64", "[b00764]"},
		"song position does not run":   {"\xf2\x01\x02\x03\x04", "[f20102]"},
		"joined in mid-message":        {"\x3c\x40\xf7\xf4\x01\xf6", "[f6]"},
		"pitch bend, then quarter frm": {"\xe0\x00\x40\xf1\x10", "[e00040 f110]"},
	} {
		assert.Equal(t, c.want, fmt.Sprintf("%x", parse([]byte(c.in))), name)
	}
}

func TestParserDropsOnlySysExPastTheLimit(t *testing.T) {
	sysEx := func(size int) []byte { return append(append([]byte{0xF0}, make([]byte, size-2)...), 0xF7) }
	msgs := parse(sysEx(MaxSysEx), sysEx(MaxSysEx+1), []byte{0x90, 60, 1})
	require.Len(t, msgs, 2)
	assert.Len(t, msgs[0], MaxSysEx)
	assert.Equal(t, []byte{0x90, 60, 1}, msgs[1])
}

func FuzzParser(f *testing.F) {
	f.Add([]byte("\x90\x3c\xf8\x40\x3e\x00\xf0\x01\xf7\xc0\x01"), 3)
	f.Fuzz(func(t *testing.T, data []byte, cut int) {
		msgs := parse(data)
		for _, msg := range msgs {
			require.True(t, whole(msg), "% X", msg)
		}
		cut = min(max(cut, 0), len(data))
		require.Equal(t, msgs, parse(data[:cut], data[cut:]), "where the stream is cut matters")
		require.Equal(t, msgs, parse(bytes.Join(msgs, nil)))
	})
}
