package op1test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/backline/backline/internal/conform"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test/internal/signal"
)

const (
	// probePitch is middle C, which is also a drum key.
	probePitch = 60
	// probeLevel, -80 dBFS, counts as sound.
	probeLevel = 1e-4
	maxLatency = 250 * time.Millisecond
	maxRinging = 20 * time.Second
)

// A recorder notes when there was sound, and on which pairs of channels.
type recorder struct {
	mu          sync.Mutex
	first, last int64 // frames; 0 for none
	pairs       [5]bool
}

func (e *recorder) capture(b op1.Block) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i, x := range b.Samples {
		if math.Abs(float64(x)) > probeLevel {
			e.last = b.Frame + int64(i/b.Channels)
			e.pairs[min(i%b.Channels/2, len(e.pairs)-1)] = true
			if e.first == 0 {
				e.first = e.last
			}
		}
	}
	return nil
}

// recall returns what has been heard since it was last called.
func (e *recorder) recall() (first time.Duration, pairs [5]bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	first, pairs = signal.Duration(e.first), e.pairs
	e.first, e.pairs = 0, [5]bool{}
	return first, pairs
}

// awaitQuiet waits for a moment with no sound in it.
func (e *recorder) awaitQuiet(ctx context.Context, conn op1.Conn) error {
	e.recall()
	for range maxRinging / glance {
		if _, err := pause(ctx, conn, glance); err != nil {
			return err
		}
		if first, _ := e.recall(); first == 0 {
			return nil
		}
	}
	return fmt.Errorf("the unit is still sounding after %v", maxRinging)
}

// strike plays one note, ends it whatever happens, and returns when it was sent.
func strike(ctx context.Context, conn op1.Conn, channel int) (sent time.Duration, err error) {
	sent, err = pause(ctx, conn, time.Millisecond)
	if err != nil {
		return 0, err
	}
	err = conn.Send([]byte{noteOn | byte(channel-1), probePitch, unity})
	if err == nil {
		_, err = conn.Wait(ctx, sent+maxLatency+glance/2)
	}
	return sent, errors.Join(err, conn.Send([]byte{noteOff | byte(channel-1), probePitch, 0}))
}

func (s *suite) findsChannel(ctx context.Context) (string, error) {
	if !s.opts.Play {
		return "", conform.Skip("it would play notes")
	}
	var e recorder
	err := s.with(ctx, op1.Config{Capture: e.capture}, func(conn op1.Conn) error {
		const tapeStop = 104
		if err := errors.Join(conn.Send([]byte{controlChange, tapeStop, 127}), e.awaitQuiet(ctx, conn)); err != nil {
			return err
		}
		for channel := 1; channel <= 16; channel++ {
			if _, err := strike(ctx, conn, channel); err != nil {
				return err
			}
			if first, _ := e.recall(); first != 0 {
				s.report.MIDIChannel = channel
				return nil
			}
		}
		return errors.New("no channel gave a sound; check that notes are enabled (hand step midi_settings), that the track is not muted, and that the sound is not a vocoder")
	})
	return fmt.Sprintf("channel %d", s.report.MIDIChannel), err
}

func (s *suite) hearsNote(ctx context.Context) (string, error) {
	if s.report.MIDIChannel == 0 {
		return "", conform.Skip("it needs the MIDI channel")
	}
	var e recorder
	err := s.with(ctx, op1.Config{Capture: e.capture}, func(conn op1.Conn) error {
		if err := e.awaitQuiet(ctx, conn); err != nil {
			return err
		}
		sent, err := strike(ctx, conn, s.report.MIDIChannel)
		if err != nil {
			return err
		}
		first, pairs := e.recall()
		if first == 0 || (first-sent).Abs() > maxLatency {
			return fmt.Errorf("it was not heard within %v of being sent", maxLatency)
		}
		s.report.Latency = first - sent
		return errors.Join(s.placeNote(pairs), e.awaitQuiet(ctx, conn))
	})
	detail := fmt.Sprintf("after %.1f ms", s.report.Latency.Seconds()*1000)
	if s.report.Track != 0 {
		detail += fmt.Sprintf(", on track %d", s.report.Track)
	}
	return detail, err
}

// placeNote checks the order of the channels: the live sound belongs on one
// track's pair, and on the main mix if there is one.
func (s *suite) placeNote(pairs [5]bool) error {
	channels := s.info.Channels
	if channels == 2 {
		return nil
	}
	first, tracks := channels/2-op1.Tracks, 0
	for n, heard := range pairs[first : first+op1.Tracks] {
		if heard {
			s.report.Track, tracks = n+1, tracks+1
		}
	}
	if tracks != 1 || first > 0 && !pairs[0] {
		s.report.Track = 0
		return fmt.Errorf("the pairs with sound were %v, and not the main mix and one track; the system may be mixing or reordering the channels", pairs[:channels/2])
	}
	return nil
}
