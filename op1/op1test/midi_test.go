package op1test_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/cc"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
)

func TestNotesOnAnotherChannelVanishButControllersDoNot(t *testing.T) {
	r := connect(t, func(s *op1test.State) { s.Settings.Channel = 3 })
	assert.True(t, r.on(60).send(0xC0, 4).cc(46, 99).wait(0.1).live().silent())
	assert.Equal(t, 1, r.sim.State().SynthSlot)
	assert.Equal(t, 99, r.sim.State().Synths[0].Knobs[0])
	assert.False(t, r.send(0x92, 60, 100).wait(0.1).live().silent())
}

func TestEachGroupOfMessagesHasItsSwitch(t *testing.T) {
	r := connect(t, func(s *op1test.State) { s.Settings.Notes = false })
	assert.True(t, r.cc(46, 99).on(60).wait(0.1).live().silent())
	assert.Equal(t, 99, r.sim.State().Synths[0].Knobs[0])
	r.close()

	r = connect(t, func(s *op1test.State) { s.Settings.Other = false })
	before := r.sim.State()
	assert.Equal(t, before, r.cc(46, 99).send(0xC0, 9).send(0xFA).sim.State())
}

func TestModeAndSlotAreSelectedThreeWays(t *testing.T) {
	r := connect(t, nil)
	slot := func() string { s := r.sim.State(); return s.Slot().String() }
	r.send(0xC0, 10)
	assert.Equal(t, "drum 3", slot())
	r.send(0xB5, 102, 127)
	assert.Equal(t, "drum 6", slot())
	r.cc(93, 63)
	assert.Equal(t, "synth 1", slot())
	r.send(0xC0, 16).send(0xB9, 102, 127)
	assert.Equal(t, "synth 1", slot())
}

func TestTheDriversTableAndTheSimulatorAgree(t *testing.T) {
	r := connect(t, nil)
	for value := range byte(128) {
		assert.Equal(t, cc.BPM(int(value)), r.cc(80, value).sim.State().Tempo)
	}
	for _, control := range cc.Table {
		if !control.Trigger && control.Number > 4 { // the midi LFO's inputs are not part of the state
			number := byte(control.Number)
			assert.NotEqual(t, r.cc(number, 0).sim.State(), r.cc(number, 127).sim.State(), control.Name)
		}
	}
}

func TestTheLogHasEveryMessageWithItsTime(t *testing.T) {
	r := connect(t, nil).wait(0.25).send(0x95, 60, 1).wait(0.5).send(0xF8)
	assert.Equal(t, []op1test.Message{
		{Conn: 1, At: 250 * time.Millisecond, Data: []byte{0x95, 60, 1}},
		{Conn: 1, At: 750 * time.Millisecond, Data: []byte{0xF8}},
	}, r.sim.Log())
	for range 100_000 {
		require.NoError(t, r.conn.Send([]byte{0xFE}))
	}
	assert.Len(t, r.sim.Log(), 100_000)
}

func TestOnlyWholeMessagesAreTaken(t *testing.T) {
	r := connect(t, nil)
	for _, msg := range [][]byte{nil, {60}, {0x90, 60}, {0x90, 60, 128}, {0xC0, 1, 2}, {0xF0, 1}, {0xF8, 0xF8}} {
		assert.ErrorContains(t, r.conn.Send(msg), "whole MIDI message")
	}
	assert.Empty(t, r.sim.Log())
}

func TestOnlyBeatMatchSendsClock(t *testing.T) {
	for sync, want := range map[op1test.Sync]int{op1test.BeatMatch: 48, op1test.MIDISync: 0, op1test.Free: 0} {
		sim, ticks := op1test.New(&op1test.Options{Speed: 1000}), 0
		require.NoError(t, sim.Update(func(s *op1test.State) { s.Settings.Sync = sync }))
		connectTo(t, sim, op1.Config{MIDI: func(time.Duration, []byte) { ticks++ }}).wait(0.99)
		assert.Equal(t, want, ticks, sync)
	}
}

// FuzzMessages cuts its input into messages, and plays them to a unit with
// sequencers, effects and the tape in use.
func FuzzMessages(f *testing.F) {
	f.Add([]byte{0x90, 60, 100, 0xB0, 62, 127, 0xE0, 0, 127, 0x90, 127, 127, 0x90, 0, 1})
	f.Add([]byte{0xC0, 9, 0, 0x90, 82, 9, 0xB0, 49, 127, 0xB0, 47, 127, 0xB0, 48, 0, 0x90, 82, 9})
	f.Add([]byte{0x90, 60, 9, 0xB0, 87, 127, 0xB0, 88, 127, 0xF8, 0, 0, 0xF8, 0, 0, 0xF2, 127, 127, 0xFB, 0, 0})
	f.Add([]byte{0xB0, 93, 127, 0x90, 60, 9, 0x90, 64, 9, 0xB0, 93, 0, 0x80, 60, 0, 0x80, 64, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		r := connect(t, func(s *op1test.State) {
			s.Tape.Armed = true
			s.SynthSequencer = op1test.Sequencer{Type: "arpeggio", On: len(data)%2 == 1, NoteValue: 64}
			s.DrumSequencer.On = len(data)%4 > 1
			for n := range s.Synths {
				s.Synths[n].Effect.On, s.Synths[n].LFO.On = true, true
			}
		})
		data = data[:min(len(data), 120)]
		for ; len(data) >= 3; data = data[3:] {
			for size := 1; size <= 3 && r.conn.Send(data[:size]) != nil; size++ {
			}
			r.wait(0.01)
		}
		r.close()
		for _, x := range r.samples {
			if !(math.Abs(float64(x)) <= 1) {
				t.Fatalf("a sample is %v", x)
			}
		}
		require.NoError(t, r.sim.Update(func(*op1test.State) {}), "the state is not one that the unit could be in")
	})
}
