package midiport_test

import (
	"io"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/portname"
	"github.com/backline/backline/internal/rig"
	"github.com/backline/backline/op1/usb/internal/midiport"
	"github.com/backline/backline/op1/usb/internal/midirig"
)

func read(t *testing.T, r io.Reader, n int) []byte {
	data := make([]byte, n)
	_, err := io.ReadFull(r, data)
	require.NoError(t, err)
	return data
}

func TestConcurrentSendersLoseAndMixNothing(t *testing.T) {
	cable := midirig.New(t)
	var senders sync.WaitGroup
	for channel := range byte(4) {
		senders.Go(func() {
			out, err := midiport.Open(cable.Driver, "BACKLINE-RIG")
			if !assert.NoError(t, err) {
				return
			}
			for i := range 500 {
				assert.NoError(t, out.Send([]byte{0x90 | channel, byte(i / 128), byte(i % 128)}))
			}
			assert.NoError(t, out.Close())
		})
	}
	senders.Wait()
	var next [4]int
	for range 2000 {
		msg := read(t, cable.Far, 3)
		require.Equal(t, next[msg[0]&3], int(msg[1])*128+int(msg[2]))
		next[msg[0]&3]++
	}
}

func TestHalfAMessageIsNeverSent(t *testing.T) {
	cable := midirig.New(t)
	out, err := midiport.Open(cable.Driver, rig.Name)
	require.NoError(t, err)
	for _, msg := range [][]byte{nil, {0x90, 60}, {0x90, 200, 1}, {60, 1}, {0xF0}, {0xF0, 1}, {0xF8, 0xF8}} {
		assert.ErrorIs(t, out.Send(msg), midiport.ErrMalformed, "% X", msg)
	}
	require.NoError(t, out.Send([]byte{0xFA}))
	assert.Equal(t, []byte{0xFA}, read(t, cable.Far, 1))

	require.NoError(t, out.Close())
	assert.NoError(t, out.Close())
	assert.ErrorIs(t, out.Send([]byte{0xFA}), os.ErrClosed)
}

// exclusive opens a port only once at a time, as Windows does.
type exclusive struct {
	midiport.Raw
	opened int
}

func (e *exclusive) OpenOut(name string) (io.WriteCloser, error) {
	e.opened++
	return e.Raw.OpenOut(name)
}

func TestASecondOpenerSharesTheHandleAndOutlivesTheFirst(t *testing.T) {
	cable := midirig.New(t)
	driver := &exclusive{Raw: cable.Driver}
	first, err := midiport.Open(driver, rig.Name)
	require.NoError(t, err)
	second, err := midiport.Open(driver, rig.Name)
	require.NoError(t, err)
	defer second.Close()
	require.NoError(t, first.Close())

	require.NoError(t, second.Send([]byte{0xFC}))
	assert.Equal(t, []byte{0xFC}, read(t, cable.Far, 1))
	assert.Equal(t, 1, driver.opened)
}

func TestAReplugIsFoundWhileTheDeadHandleIsStillOpen(t *testing.T) {
	for _, card := range []string{"1", "3"} {
		cable := midirig.New(t)
		dead, err := midiport.Open(cable.Driver, rig.Name)
		require.NoError(t, err)
		defer dead.Close()
		cable.Unplug()
		require.Error(t, dead.Send([]byte{0xF8}))
		_, err = midiport.Open(cable.Driver, rig.Name)
		require.ErrorIs(t, err, portname.ErrNotFound)

		cable.Plug(card)
		out, err := midiport.Open(cable.Driver, rig.Name)
		require.NoError(t, err)
		defer out.Close()
		require.NoError(t, out.Send([]byte{0xFB}))
		assert.Equal(t, []byte{0xFB}, read(t, cable.Far, 1))
	}
}

func TestListenGivesWholeMessages(t *testing.T) {
	cable := midirig.New(t)
	got := make(chan []byte, 3)
	in, err := midiport.Listen(cable.Driver, rig.Name, func(msg []byte) { got <- msg })
	require.NoError(t, err)
	_, err = cable.Far.Write([]byte{0x90, 60, 0xF8, 127, 62, 127})
	require.NoError(t, err)
	assert.Equal(t, [][]byte{{0xF8}, {0x90, 60, 127}, {0x90, 62, 127}}, [][]byte{<-got, <-got, <-got})
	assert.NoError(t, in.Close())
}
