package op1test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backline/backline/internal/conform"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test/internal/signal"
)

// The checks in this file send nothing but identity requests and silence.

const glance = 300 * time.Millisecond

func (s *suite) opens(ctx context.Context) (string, error) {
	var used op1.Conn
	err := s.with(ctx, op1.Config{}, func(conn op1.Conn) error {
		used = conn
		if info := conn.Info(); info.Name == "" || info.Channels != 0 {
			return fmt.Errorf("it has the name %q and %d channels; want a name and 0", info.Name, info.Channels)
		}
		return conn.Send(identityRequest)
	})
	if err == nil && used.Send(identityRequest) == nil {
		err = errors.New("a message could be sent after Close")
	}
	return "", err
}

func (s *suite) keepsTime(ctx context.Context) (string, error) {
	return "", s.with(ctx, op1.Config{}, func(conn op1.Conn) error {
		var last time.Duration
		for _, t := range []time.Duration{20 * time.Millisecond, 100*time.Millisecond + 1, 50 * time.Millisecond} {
			now, err := conn.Wait(ctx, t)
			if err != nil {
				return err
			}
			if now < max(t, last) {
				return fmt.Errorf("waiting for %v after %v gave %v", t, last, now)
			}
			last = now
		}
		return nil
	})
}

func (s *suite) cancels(ctx context.Context) (string, error) {
	return "", s.with(ctx, op1.Config{}, func(conn op1.Conn) error {
		ended, cancel := context.WithCancel(ctx)
		cancel()
		if _, err := conn.Wait(ended, 2*time.Second); !errors.Is(err, context.Canceled) {
			return errors.New("it did not return the error of a cancelled context")
		}
		// Notes have to be released after a cancel.
		return conn.Send(identityRequest)
	})
}

func (s *suite) answers(ctx context.Context) (string, error) {
	var reply atomic.Pointer[[]byte]
	listen := func(_ time.Duration, msg []byte) {
		if len(msg) > 5 && bytes.Equal(msg[:2], identityReply[:2]) && bytes.Equal(msg[3:5], identityReply[3:5]) {
			reply.Store(new(slices.Clone(msg)))
		}
	}
	err := s.with(ctx, op1.Config{MIDI: listen}, func(conn op1.Conn) (err error) {
		err = conn.Send(identityRequest)
		for tries := 0; err == nil && reply.Load() == nil && tries < 10; tries++ {
			_, err = pause(ctx, conn, 100*time.Millisecond)
		}
		return err
	})
	if err != nil || reply.Load() == nil {
		return "", cmp.Or[error](err, conform.Skip("no answer in a second, which only one report expects of a unit"))
	}
	return fmt.Sprintf("% X", *reply.Load()), nil
}

// A tally follows the blocks of one capture.
type tally struct {
	mu       sync.Mutex
	next     int64
	channels int
	dropouts int
	fault    error
}

func (t *tally) capture(b op1.Block) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case !slices.Contains([]int{2, 8, 10}, b.Channels) || t.channels != 0 && b.Channels != t.channels:
		t.fault = fmt.Errorf("a block has %d channels", b.Channels)
	case len(b.Samples)%b.Channels != 0:
		t.fault = fmt.Errorf("a block of %d channels has %d samples", b.Channels, len(b.Samples))
	case b.Frame < t.next:
		t.fault = fmt.Errorf("frame %d came after frame %d", b.Frame, t.next-1)
	default:
		if b.Frame > t.next {
			t.dropouts++
		}
		t.next, t.channels = b.Frame+int64(len(b.Samples)/b.Channels), b.Channels
	}
	return nil
}

func (t *tally) frames() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.next
}

func (s *suite) captures(ctx context.Context) (string, error) {
	// A sound card may hold this much that it has not yet handed over.
	const inFlight = 250 * time.Millisecond
	var (
		t   tally
		end time.Duration
	)
	err := s.with(ctx, op1.Config{Capture: t.capture}, func(conn op1.Conn) (err error) {
		end, err = pause(ctx, conn, time.Second)
		return err
	})
	atClose := t.frames()
	time.Sleep(20 * time.Millisecond)
	switch {
	case err != nil:
		return "", err
	case t.frames() != atClose:
		return "", errors.New("a block came after Close")
	case t.fault != nil:
		return "", t.fault
	case t.channels != s.info.Channels:
		return "", fmt.Errorf("the blocks have %d channels, and Info says %d", t.channels, s.info.Channels)
	case signal.Duration(atClose) < end-inFlight:
		return "", fmt.Errorf("only %v of %v had been delivered by Close", signal.Duration(atClose), end)
	}
	return fmt.Sprintf("%d channels, %d dropouts", t.channels, t.dropouts), nil
}

func (s *suite) passesErrorsOn(ctx context.Context) (string, error) {
	full := errors.New("the disk is full")
	var waited, sent error
	err := s.with(ctx, op1.Config{Capture: func(op1.Block) error { return full }}, func(conn op1.Conn) error {
		_, waited = pause(ctx, conn, 2*time.Second)
		sent = conn.Send(identityRequest)
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, full): // Close may report it again
		return "", err
	case err == nil && !errors.Is(waited, full):
		return "", errors.New("waiting did not return it")
	}
	return "", sent
}

func (s *suite) playsBack(ctx context.Context) (string, error) {
	var (
		t      tally
		next   atomic.Int64
		faulty atomic.Bool
		end    time.Duration
	)
	play := func(frame int64, out []float32) {
		if frame < next.Load() || len(out)%2 != 0 || slices.ContainsFunc(out, func(x float32) bool { return x != 0 }) {
			faulty.Store(true)
		}
		next.Store(frame + int64(len(out)/2))
	}
	err := s.with(ctx, op1.Config{Capture: t.capture, Playback: play}, func(conn op1.Conn) (err error) {
		end, err = pause(ctx, conn, 2*glance)
		return err
	})
	switch {
	case err != nil || t.fault != nil:
		return "", cmp.Or(err, t.fault)
	case faulty.Load():
		return "", errors.New("a buffer to fill was out of order, not stereo, or not zeroed")
	case signal.Duration(next.Load()) < end-glance:
		return "", fmt.Errorf("only %v of audio was asked for in %v", signal.Duration(next.Load()), end)
	}
	return "", nil
}

func (s *suite) letsPanicThrough(ctx context.Context) (string, error) {
	var t tally
	return "", s.with(ctx, op1.Config{Capture: t.capture}, func(conn op1.Conn) error {
		sent := make(chan error, 1)
		go func() {
			sent <- errors.Join(conn.Send(identityRequest), s.with(ctx, op1.Config{}, func(second op1.Conn) error {
				return second.Send(identityRequest)
			}))
		}()
		_, during := pause(ctx, conn, glance)
		err := <-sent
		_, after := pause(ctx, conn, glance/3)
		return cmp.Or(err, during, after)
	})
}
