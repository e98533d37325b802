package op1_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

func TestAScoreGoesOutAsItsBytesOnTime(t *testing.T) {
	b := newBench(t, op1.Options{})
	rec, err := b.play(t, threeNotes, &op1.PlayOptions{Slot: synth2})
	require.NoError(t, err)
	assert.Equal(t, [][]byte{
		{0xC0, 1}, {0xB0, 80, 74},
		{0x90, 60, 96}, {0x80, 60, 0}, {0x90, 64, 96}, {0x80, 64, 0}, {0x90, 67, 96}, {0x80, 67, 0},
	}, b.received())
	assert.Equal(t, 8, rec.Events)

	var ticks, starts []time.Duration
	for _, m := range b.sim.Log() {
		switch m.Data[0] {
		case 0xF8:
			ticks = append(ticks, m.At)
		case 0x90:
			require.Len(t, ticks, 24*len(starts)+1, "a beat's tick comes just before its note")
			starts = append(starts, m.At)
		}
	}
	assert.Len(t, ticks, 82, "1.7 s at 48 ticks a second")
	assert.InDelta(t, 1, (starts[2] - starts[0]).Seconds(), 1e-4)
	assert.GreaterOrEqual(t, starts[0]-b.sim.Log()[0].At, 399*time.Millisecond, "the sound has time to load")
}

func TestCancellingLeavesTheRoomQuietAndKeepsTheAudio(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b := newBench(t, op1.Options{Progress: func(done, _ time.Duration) {
		if done >= time.Second {
			cancel()
		}
	}})
	song, err := score.Parse([]byte(heldWithEverything))
	require.NoError(t, err)
	rec, err := b.Play(ctx, song, nil)
	defer rec.Close()
	require.ErrorIs(t, err, context.Canceled)
	assert.InDelta(t, 1.5, rec.Live().Duration().Seconds(), 0.15)
	b.assertQuiet(t)
	assert.False(t, b.Beliefs().Unclean)
}

func TestAfterAnUnplugTheNextRunSilencesTheUnitFirst(t *testing.T) {
	b := newBench(t, op1.Options{})
	b.sim.SetFaults(op1test.Faults{UnplugAt: 2 * time.Second})
	rec, err := b.play(t, heldWithEverything, nil)
	require.ErrorIs(t, err, op1.ErrUnplugged)
	assert.InDelta(t, 2, rec.Live().Duration().Seconds(), 0.1)
	require.Equal(t, []int{60}, b.sim.State().Held)

	require.NoError(t, b.sim.Replug())
	later := op1.New(b.sim, &op1.Options{Beliefs: b.Beliefs()})
	require.NoError(t, later.Set(t.Context(), map[string]int{"fx1": 3}))
	b.assertQuiet(t)
	assert.False(t, later.Beliefs().Unclean)
}

func TestABendLeftByAScoreIsCentredButAKnobStays(t *testing.T) {
	b := newBench(t, op1.Options{})
	_, err := b.play(t, `{"tail_seconds":0,"notes":[{"start":0,"duration":0.2,"pitch":60}],"bends":[{"points":[[0,3000]]}],
		"cc":[{"param":"sustain_pedal","points":[[0,127]]},{"param":"attack","points":[[0,9]]}]}`, nil)
	require.NoError(t, err)
	b.assertQuiet(t)
	assert.Equal(t, 9, b.sim.State().Synths[0].Envelope[0])
}

func TestTighteningInMidTakeStopsBeforeTheForbiddenNote(t *testing.T) {
	limits := &op1.Constraints{}
	cMinor := constraintsOf(t, `{"key":"C minor"}`)
	b := newBench(t, op1.Options{
		Constraints: func() (*op1.Constraints, error) { return limits, nil },
		Progress:    func(time.Duration, time.Duration) { limits = &cMinor },
	})
	_, err := b.play(t, threeNotes, nil)
	require.ErrorIs(t, err, op1.ErrRefused)
	assert.Contains(t, b.received(), []byte{0x90, 60, 96})
	assert.NotContains(t, b.received(), []byte{0x90, 64, 96})
	b.assertQuiet(t)
}

func TestAudioIsSentFromItsPlaceAtTheUnitsRate(t *testing.T) {
	b := newBench(t, op1.Options{})
	require.NoError(t, b.sim.Update(func(s *op1test.State) { s.Input = op1test.InputToTape }))
	burst, err := take.New(22050, slices.Repeat([]float32{0.3, 0.3, 0.3, -0.3, -0.3, -0.3}, 400))
	require.NoError(t, err)
	rec, err := b.Run(t.Context(), op1.Program{Audio: burst, AudioAt: -100 * time.Millisecond, Length: 500 * time.Millisecond, Record: true})
	require.NoError(t, err)
	defer rec.Close()
	samples, err := rec.Main().Mono().Samples()
	require.NoError(t, err)
	first := slices.IndexFunc(samples, func(v float32) bool { return v > 0.05 })
	// The dry input comes back after 200 ms.
	assert.InDelta(t, rec.Beat0.Seconds()+0.1, float64(first)/op1.SampleRate, 0.012)
}

func TestUntilEndsARunWithoutAnError(t *testing.T) {
	b := newBench(t, op1.Options{})
	rec, err := b.Run(t.Context(), op1.Program{
		Cues: []op1.Cue{{Action: op1.TapePlay}}, Length: time.Minute,
		Until: func(now time.Duration) bool { return now > time.Second },
	})
	require.NoError(t, err)
	assert.InDelta(t, 1, rec.Elapsed.Seconds(), 0.1)
	b.assertQuiet(t)
}

func TestCancellingStopsATapeThatAnEarlierCallStarted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b := newBench(t, op1.Options{})
	require.NoError(t, b.Tape(t.Context(), op1.TapePlay))
	_, err := b.play(t, threeNotes, nil)
	require.NoError(t, err)
	require.True(t, b.sim.State().Tape.Playing, "playing along leaves the tape running")

	_, err = b.Run(ctx, op1.Program{Length: time.Minute, Until: func(time.Duration) bool { cancel(); return false }})
	require.ErrorIs(t, err, context.Canceled)
	assert.ErrorContains(t, err, "op1: stopped")
	b.assertQuiet(t)
	assert.False(t, b.Beliefs().TapeRunning)
}

func TestAScoreWithoutNotesDoesNotBlameTheChannel(t *testing.T) {
	rec, err := newBench(t, op1.Options{}).play(t, `{"tail_seconds":0.1,"note":[{"start":0,"duration":1,"pitch":60}]}`, nil)
	require.NoError(t, err)
	assert.Contains(t, rec.Hint, "no notes")
	require.Len(t, rec.Warnings, 1)
	assert.Contains(t, rec.Warnings[0], `nothing under "notes"`)
}

func TestAHoldThatConstraintsKeepInPlaceSaysWhoCanEndIt(t *testing.T) {
	b := newBench(t, under(op1.Constraints{NoTransport: true}))
	require.NoError(t, b.SetHold(&op1.Hold{Reason: "a take"}))
	_, err := b.play(t, `{"send_clock":false,"notes":[{"start":0,"duration":1,"pitch":60}]}`, nil)
	assert.ErrorContains(t, err, "allow_transport")
}

func TestAPedalThatWasSetEarlierDoesNotOutlastTheNotes(t *testing.T) {
	b := newBench(t, op1.Options{})
	pedalDown := func() {
		require.NoError(t, b.Set(t.Context(), map[string]int{"sustain_pedal": 127}))
		require.NoError(t, b.Set(t.Context(), map[string]int{"fx1": 1}))
		require.True(t, b.sim.State().Pedal)
	}
	pedalDown()
	_, err := b.play(t, threeNotes, &op1.PlayOptions{NoRecording: true})
	require.NoError(t, err)
	b.assertQuiet(t)

	pedalDown()
	require.NoError(t, b.Close())
	b.assertQuiet(t)
}

func TestABendWithoutNotesIsCentredToo(t *testing.T) {
	b := newBench(t, op1.Options{})
	_, err := b.play(t, `{"tail_seconds":0,"bends":[{"points":[[0,3000]]}]}`, &op1.PlayOptions{NoRecording: true})
	require.NoError(t, err)
	b.assertQuiet(t)
}

func TestACallbackThatPanicsLeavesTheRoomQuiet(t *testing.T) {
	b := newBench(t, op1.Options{Progress: func(time.Duration, time.Duration) { panic("in the caller's code") }})
	require.Panics(t, func() { _, _ = b.play(t, heldWithEverything, &op1.PlayOptions{NoRecording: true}) })
	assert.Contains(t, b.received(), []byte{0x90, 60, 96})
	b.assertQuiet(t)
}

func TestAPlannedStopIsSentHoweverTheRunEnds(t *testing.T) {
	untilStop := op1.Program{Cues: []op1.Cue{{At: time.Second, Action: op1.TapePrevBar}, {At: 5 * time.Second, Action: op1.TapeStop}}}
	startedByHand := func(opts op1.Options) bench {
		b := newBench(t, opts)
		require.NoError(t, b.sim.Do(t.Context(), op1.Step{ID: "input_to_tape"}))
		require.True(t, b.sim.State().Tape.Recording)
		return b
	}
	limits, noTransport := &op1.Constraints{}, &op1.Constraints{NoTransport: true}
	b := startedByHand(op1.Options{
		Constraints: func() (*op1.Constraints, error) { return limits, nil },
		Progress:    func(time.Duration, time.Duration) { limits = noTransport },
	})
	_, err := b.Run(t.Context(), untilStop)
	require.ErrorIs(t, err, op1.ErrRefused)
	assert.False(t, b.sim.State().Tape.Recording)

	b = startedByHand(op1.Options{})
	b.sim.SetFaults(op1test.Faults{UnplugAt: 2 * time.Second})
	_, err = b.Run(t.Context(), untilStop)
	require.ErrorIs(t, err, op1.ErrUnplugged)
	require.NoError(t, b.sim.Replug())
	require.NoError(t, b.Select(t.Context(), synth2))
	assert.False(t, b.sim.State().Tape.Recording, "or the next notes would be recorded")
}

func TestKnobsAreSetAfterTheSlotAndBeforeTheNotes(t *testing.T) {
	b := newBench(t, op1.Options{})
	note := &score.Timeline{Events: []score.Event{{Kind: score.NoteOn, Number: 60, Value: 9}, {Kind: score.NoteOff, Number: 60}}}
	p := op1.Program{Slot: synth2, Knobs: map[string]int{"attack": 1, "randomize": 127}, Timeline: note}
	assert.Equal(t, []op1.Slot{synth2}, b.Randomizes(p))
	_, err := b.Run(t.Context(), p)
	require.NoError(t, err)
	require.Equal(t, [][]byte{{0xC0, 1}, {0xB0, 62, 127}, {0xB0, 50, 1}, {0x90, 60, 9}, {0x80, 60, 0}}, b.received())
	for i, ms := range []float64{400, 250, 100} {
		assert.InDelta(t, ms, (b.sim.Log()[i+1].At - b.sim.Log()[i].At).Milliseconds(), 1)
	}
}

// FuzzARunEndsQuiet plays any events, two bytes each, and cancels at any of them.
func FuzzARunEndsQuiet(f *testing.F) {
	f.Add([]byte{0, 60, 2, 64, 0, 62, 1, 60, 3, 99}, uint8(3))
	f.Add([]byte{2, 105, 0, 53, 2, 93, 2, 104, 0, 70}, uint8(200))
	f.Fuzz(func(t *testing.T, data []byte, cancelAt uint8) {
		var timeline score.Timeline
		for pair := range slices.Chunk(data[:min(len(data), 80)&^1], 2) {
			kind := []score.EventKind{score.NoteOn, score.NoteOff, score.Control, score.PitchBend}[pair[0]%4]
			at := time.Duration(len(timeline.Events)) * 5 * time.Millisecond
			timeline.Events = append(timeline.Events, score.Event{At: at, Kind: kind, Number: int(pair[1] % 128), Value: 127 - int(pair[0]/4)*2})
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		b := newBench(t, op1.Options{Constraints: func() (*op1.Constraints, error) { // asked before every wait
			cancelAt--
			if cancelAt == 0 {
				cancel()
			}
			return nil, nil
		}})
		if _, err := b.Run(ctx, op1.Program{Timeline: &timeline}); err == nil {
			assert.Empty(t, b.sim.State().Held)
			require.NoError(t, b.Close())
		}
		b.assertQuiet(t)
	})
}

// A tracer is a port that writes down, in order, each wait and each send.
type tracer struct {
	op1.Port
	op1.Conn
	steps strings.Builder
	now   time.Duration
}

func (p *tracer) Open(ctx context.Context, cfg op1.Config) (_ op1.Conn, err error) {
	p.Conn, err = p.Port.Open(ctx, cfg)
	return p, err
}

func (p *tracer) Wait(ctx context.Context, until time.Duration) (_ time.Duration, err error) {
	p.steps.WriteString(" wait")
	p.now, err = p.Conn.Wait(ctx, until)
	return p.now, err
}

func (p *tracer) Send(msg []byte) error {
	p.steps.WriteString(" send")
	return p.Conn.Send(msg)
}

func TestNothingOfTheCallersRunsBetweenADeadlineAndItsMessage(t *testing.T) {
	port := &tracer{Port: op1test.New(nil)}
	b := bench{Device: op1.New(port, &op1.Options{
		TempDir:  t.TempDir(),
		Progress: func(_, _ time.Duration) { port.steps.WriteString(" caller") },
		Constraints: func() (*op1.Constraints, error) {
			port.steps.WriteString(" caller")
			return nil, nil
		},
	})}
	_, err := b.play(t, threeNotes, nil)
	require.NoError(t, err)
	assert.Contains(t, port.steps.String(), "caller wait send")
	assert.NotContains(t, port.steps.String(), "caller send")
}

func TestTightenedConstraintsStopARunWithinATenthOfASecond(t *testing.T) {
	const tightenedAt = 2 * time.Second
	port, tight := &tracer{Port: op1test.New(nil)}, &op1.Constraints{MaxTake: time.Second}
	b := bench{Device: op1.New(port, &op1.Options{TempDir: t.TempDir(), Constraints: func() (*op1.Constraints, error) {
		if port.now < tightenedAt {
			return nil, nil
		}
		return tight, nil
	}})}
	_, err := b.play(t, `{"tempo":60,"send_clock":false,"notes":[{"start":0,"duration":10,"pitch":60}]}`, nil)
	require.ErrorIs(t, err, op1.ErrRefused)
	assert.Less(t, port.now, tightenedAt+100*time.Millisecond, "the next message was not due for eight seconds")
}
