package xr18

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backline/backline/xr18/internal/wire"
	"github.com/backline/backline/xr18/param"
)

// FuzzAnswer takes any datagram as the mixer's answer, and then uses the board.
func FuzzAnswer(f *testing.F) {
	f.Add(wire.Encode("/ch/01/config", param.String("Kick"), param.Int(99), param.Int(-1), param.Int(40)), "kick")
	f.Add(wire.Encode("/fx/1", param.Int(61), param.Int(0)), "fx 1")
	f.Add(wire.Encode("/ch/01/grp", param.Int(1<<20), param.Int(-1)), "ch/01")
	f.Add(wire.Encode("/-prefs/is/key", param.String("secret")), "monitor 999")
	f.Fuzz(func(t *testing.T, data []byte, word string) {
		m, err := wire.Decode(data)
		if err != nil || !wellFormed(m) {
			return
		}
		var c Client
		c.receive(m, true)
		board := c.live.copy()
		for _, p := range leavesOf(m.Address) {
			require.True(t, p.Scope != param.Prefs || board.peek(p).IsZero())
			_, err := board.reading(p).MarshalJSON()
			require.NoError(t, err)
			require.NotEmpty(t, board.label(p))
		}
		if s, err := board.Resolve(word); err == nil {
			require.NotEmpty(t, s.String())
			require.Len(t, board.heard(0, steady()), len(outputs))
			for _, meter := range board.Input(s).Meters {
				require.Less(t, meter, len(InputMeters.Labels()))
			}
		}
	})
}
