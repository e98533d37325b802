package usb

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/backline/backline/internal/rig"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/usb/internal/midirig"
	"github.com/backline/backline/score"
)

func TestWaitIsNeverEarlyAndCloseDeliversUpToIt(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	p, _ := rigged(t, &rig.Card{Channels: 10})
	var end int64
	c, err := p.Open(t.Context(), op1.Config{Capture: func(b op1.Block) error {
		end = b.Frame + int64(len(b.Samples)/b.Channels)
		return nil
	}})
	require.NoError(t, err)
	assert.Equal(t, 10, c.Info().Channels)
	for at := time.Duration(0); at <= 100*time.Millisecond; at += 5 * time.Millisecond {
		now, err := c.Wait(t.Context(), at)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, now, at)
	}
	require.NoError(t, c.Close())
	assert.GreaterOrEqual(t, end, int64(op1.SampleRate/10))

	assert.NoError(t, c.Close())
	assert.ErrorIs(t, c.Send([]byte{0xFC}), os.ErrClosed)
	_, err = c.Wait(t.Context(), time.Hour)
	assert.ErrorIs(t, err, os.ErrClosed)
}

func TestTimeIsTheCardsNotTheHosts(t *testing.T) {
	p, _ := rigged(t, &rig.Card{Channels: 2, Speed: 200})
	c, err := p.Open(t.Context(), op1.Config{Capture: discard})
	require.NoError(t, err)
	defer c.Close()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	_, err = c.Wait(ctx, 2*rig.Patience)
	assert.NoError(t, err)
}

func TestWaitEndsWithWhatWentWrong(t *testing.T) {
	full := errors.New("disk full")
	var gone atomic.Bool
	for name, c := range map[string]struct {
		cfg  op1.Config
		then func(*midirig.Cable, context.CancelFunc)
		want error
	}{
		"cancel":          {then: func(_ *midirig.Cable, cancel context.CancelFunc) { cancel() }, want: context.Canceled},
		"MIDI port goes":  {then: func(m *midirig.Cable, _ context.CancelFunc) { m.Unplug() }, want: op1.ErrUnplugged},
		"audio ceases":    {op1.Config{Capture: discard}, func(*midirig.Cable, context.CancelFunc) { gone.Store(true) }, op1.ErrUnplugged},
		"Capture refuses": {op1.Config{Capture: func(op1.Block) error { return full }}, func(*midirig.Cable, context.CancelFunc) {}, full},
	} {
		t.Run(name, func(t *testing.T) {
			gone.Store(false)
			p, cable := rigged(t, &rig.Card{Channels: 10, Before: func(time.Duration) bool { return !gone.Load() }})
			conn, err := p.Open(t.Context(), c.cfg)
			require.NoError(t, err)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c.then(cable, cancel)
			_, err = conn.Wait(ctx, rig.Patience)
			assert.ErrorIs(t, err, c.want)
			assert.NoError(t, conn.Close())
		})
	}
}

func TestAPanicGetsThroughWhileATakePlays(t *testing.T) {
	p, cable := rigged(t, &rig.Card{Channels: 10})
	take, err := p.Open(t.Context(), op1.Config{Capture: discard})
	require.NoError(t, err)
	defer take.Close()
	quiet, err := p.Open(t.Context(), op1.Config{})
	require.NoError(t, err)
	require.NoError(t, quiet.Send([]byte{0xB0, 123, 0}))
	require.NoError(t, quiet.Close())
	require.NoError(t, take.Send([]byte{0xFC}))

	sent := make([]byte, 4)
	_, err = io.ReadFull(cable.Far, sent)
	require.NoError(t, err)
	assert.Equal(t, []byte{0xB0, 123, 0, 0xFC}, sent)

	cable.Unplug()
	assert.ErrorIs(t, take.Send([]byte{0xFC}), op1.ErrUnplugged)
}

func TestKeysArriveStampedOnTheConnectionsClock(t *testing.T) {
	p, cable := rigged(t, nil)
	stamps := make(chan time.Duration, 1)
	c, err := p.Open(t.Context(), op1.Config{MIDI: func(at time.Duration, msg []byte) {
		assert.Equal(t, []byte{0x90, 60, 127}, msg)
		stamps <- at
	}})
	require.NoError(t, err)
	defer c.Close()
	before, err := c.Wait(t.Context(), 20*time.Millisecond)
	require.NoError(t, err)
	_, err = cable.Far.Write([]byte{0x90, 60, 127})
	require.NoError(t, err)
	at := <-stamps
	after, err := c.Wait(t.Context(), 0)
	require.NoError(t, err)
	assert.True(t, before <= at && at <= after, "%v is not between %v and %v", at, before, after)
}

// A stopwatch is a port that notes how long after its deadline each message had
// been handed to the MIDI driver.
type stopwatch struct {
	op1.Port
	op1.Conn
	deadline time.Duration
	late     []time.Duration
}

func (s *stopwatch) Open(ctx context.Context, cfg op1.Config) (_ op1.Conn, err error) {
	s.Conn, err = s.Port.Open(ctx, cfg)
	return s, err
}

func (s *stopwatch) Wait(ctx context.Context, until time.Duration) (time.Duration, error) {
	s.deadline = until
	return s.Conn.Wait(ctx, until)
}

func (s *stopwatch) Send(msg []byte) error {
	if err := s.Conn.Send(msg); err != nil {
		return err
	}
	now, err := s.Conn.Wait(context.Background(), 0)
	s.late = append(s.late, now-s.deadline)
	return err
}

// BenchmarkLateness has a Device send messages 5.2 ms apart while ten channels
// stream from a card that is 100 ppm fast, and while it looks at a file for its
// constraints, as it does with a home. The device and a plain sleep take turns
// of 100 deadlines, so that both meet the same load.
func BenchmarkLateness(b *testing.B) {
	const step = 5200 * time.Microsecond
	p, cable := rigged(b, &rig.Card{Channels: 10, Speed: 1 + 100e-6})
	go func() { _, _ = io.Copy(io.Discard, cable.Far) }()
	watch, home := &stopwatch{Port: p}, b.TempDir()
	dev := op1.New(watch, &op1.Options{Constraints: func() (*op1.Constraints, error) {
		_, err := os.Stat(home)
		return nil, err
	}})
	timeline := new(score.Timeline)
	for i := range 100 {
		timeline.Events = append(timeline.Events, score.Event{At: time.Duration(i+1) * step, Kind: score.Control, Number: 1, Value: i})
	}
	var sleeps []time.Duration
	for b.Loop() {
		rec, err := dev.Run(b.Context(), op1.Program{Timeline: timeline, Watch: discard})
		require.NoError(b, err)
		require.NoError(b, rec.Close())
		deadline := time.Now()
		for range 100 {
			deadline = deadline.Add(step)
			time.Sleep(time.Until(deadline))
			sleeps = append(sleeps, time.Since(deadline))
		}
	}
	sends := watch.late
	require.Len(b, sends, len(sleeps))
	slices.Sort(sends)
	slices.Sort(sleeps)
	for name, percent := range map[string]int{"p50": 50, "p99": 99} {
		send, sleep := sends[len(sends)*percent/100], sleeps[len(sleeps)*percent/100]
		b.ReportMetric(send.Seconds()*1e6, "send-"+name+"-µs")
		b.ReportMetric(sleep.Seconds()*1e6, "sleep-"+name+"-µs")
		b.ReportMetric(float64(send)/float64(sleep), name+"-ratio")
	}
}
