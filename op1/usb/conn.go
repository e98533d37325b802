package usb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backline/backline/internal/portname"
	"github.com/backline/backline/internal/soundcard"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/usb/internal/midiport"
)

const (
	// spin is the end of a wait that is spent watching the clock. Go's timers
	// wake up to a millisecond late.
	spin = 1500 * time.Microsecond
	// longestSleep keeps a long wait in touch with the card's clock.
	longestSleep = 100 * time.Millisecond
	// pollInterval is how often a connection without audio looks for its MIDI
	// port: no system says when one is unplugged.
	pollInterval = 500 * time.Millisecond
	// inboxSize is how many incoming messages may wait for a slow Config.MIDI.
	inboxSize = 4096
)

var errClosed = fmt.Errorf("usb: the connection is closed: %w", os.ErrClosed)

type conn struct {
	out    *midiport.Out
	in     io.Closer         // nil unless listening
	stream *soundcard.Stream // nil without audio
	opened time.Time
	latest atomic.Int64 // the highest time reported, so that it never runs back

	ended   context.Context // its cause is what Wait returns
	end     context.CancelCauseFunc
	closing chan struct{}
	workers sync.WaitGroup
	close   func() error
}

func newConn(out *midiport.Out) *conn {
	c := &conn{out: out, opened: time.Now(), closing: make(chan struct{})}
	c.ended, c.end = context.WithCancelCause(context.Background())
	c.close = sync.OnceValue(c.release)
	return c
}

func (c *conn) Info() op1.Info {
	info := op1.Info{Name: c.out.Name()}
	if c.stream != nil {
		info.Channels = c.stream.Card().Channels
		info.Lookahead = soundcard.Lookahead
		info.SilenceHint = soundcard.PermissionHint()
	}
	return info
}

// Send still tries after the audio has failed: the notes have to be ended.
func (c *conn) Send(msg []byte) error {
	err := c.out.Send(msg)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrClosed):
		return errClosed
	case errors.Is(err, midiport.ErrMalformed):
		return fmt.Errorf("usb: %w", err)
	}
	return c.unplugged(err)
}

func (c *conn) unplugged(reason error) error {
	err := fmt.Errorf("usb: %w (%w); check the cable and try again", op1.ErrUnplugged, reason)
	c.out.Abandon()
	c.end(err)
	return err
}

func (c *conn) origin() time.Time {
	if c.stream != nil {
		return c.stream.Origin()
	}
	return c.opened
}

func (c *conn) now() time.Duration {
	now := int64(time.Since(c.origin()))
	for {
		latest := c.latest.Load()
		if now <= latest || c.latest.CompareAndSwap(latest, now) {
			return time.Duration(max(now, latest))
		}
	}
}

func (c *conn) Wait(ctx context.Context, t time.Duration) (time.Duration, error) {
	for {
		now := c.now()
		switch {
		case ctx.Err() != nil:
			return now, context.Cause(ctx)
		case c.ended.Err() != nil:
			return now, context.Cause(c.ended)
		case now >= t:
			return now, nil
		case t-now > spin:
			select {
			case <-time.After(min(t-now-spin, longestSleep)):
			case <-ctx.Done():
			case <-c.ended.Done():
			}
		}
	}
}

// listen stamps messages as they arrive and hands them on from a goroutine of ours.
func (c *conn) listen(d midiport.Driver, name string, receive func(at time.Duration, msg []byte)) (err error) {
	type arrival struct {
		at  time.Duration
		msg []byte
	}
	inbox := make(chan arrival, inboxSize)
	c.in, err = midiport.Listen(d, name, func(msg []byte) {
		select {
		case inbox <- arrival{c.now(), msg}:
		default:
			c.end(errors.New("usb: incoming MIDI was lost because Config.MIDI does not keep up"))
		}
	})
	if err != nil {
		return err
	}
	c.workers.Go(func() {
		for {
			select {
			case a := <-inbox:
				receive(a.at, a.msg)
			case <-c.closing:
				for range len(inbox) {
					a := <-inbox
					receive(a.at, a.msg)
				}
				return
			}
		}
	})
	return nil
}

// watch ends the connection when the unit goes away or Capture fails.
func (c *conn) watch(d midiport.Driver, name string) {
	var poll <-chan time.Time
	var failed <-chan struct{}
	if c.stream != nil {
		failed = c.stream.Failed()
	} else {
		poll = time.Tick(pollInterval)
	}
	for c.ended.Err() == nil {
		select {
		case <-c.ended.Done():
		case <-failed:
			if err := c.stream.Err(); errors.Is(err, soundcard.ErrStalled) {
				_ = c.unplugged(err)
			} else {
				c.end(err)
			}
		case <-poll:
			if _, err := midiport.Find(d, name); errors.Is(err, portname.ErrNotFound) {
				_ = c.unplugged(errors.New("its MIDI port has gone"))
			}
		}
	}
}

func (c *conn) Close() error { return c.close() }

func (c *conn) release() error {
	c.end(errClosed)
	var errs []error
	if c.in != nil {
		errs = append(errs, c.in.Close())
	}
	if c.stream != nil {
		errs = append(errs, c.stream.Close())
	}
	close(c.closing)
	c.workers.Wait()
	if err := errors.Join(append(errs, c.out.Close())...); err != nil {
		return fmt.Errorf("usb: closing: %w", err)
	}
	return nil
}
