package multitrack

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/backline/backline/internal/soundcard"
)

// Channels is the number of channels that the mixer sends over USB.
const Channels = 18

// ErrNoAudio means that the mixer's USB audio could not be started, or stopped arriving.
var ErrNoAudio = errors.New("multitrack: no USB audio from the mixer")

// A Source gives the mixer's USB audio.
type Source interface {
	// Capture passes blocks of interleaved frames to deliver, one at a time,
	// until ctx ends, deliver fails or the audio stops; it returns that error.
	// Frames are numbered from 0, and a jump is a dropout. samples is valid only
	// during the call.
	Capture(ctx context.Context, rate int, deliver func(frame int64, channels int, samples []float32) error) error
}

// USBOptions choose a sound card.
type USBOptions struct {
	// Name is the system's name for the card, or whole words of it. By default
	// a card called XR18, X18 or MR18 is looked for.
	Name string
}

// USB returns the Source that is the mixer's USB cable. It opens nothing yet,
// and opts may be nil. It needs a build with cgo.
func USB(opts *USBOptions) Source {
	u := &usb{names: []string{"XR18", "X18", "MR18", "X18XR18", "XR18V2", "MR18V2", "X-AIR"}}
	if opts != nil && opts.Name != "" {
		u.names = []string{opts.Name}
	}
	u.driver, u.unsupported = soundcard.System()
	return u
}

type usb struct {
	names       []string
	driver      soundcard.Driver
	unsupported error
}

func (u *usb) Capture(ctx context.Context, rate int, deliver func(frame int64, channels int, samples []float32) error) error {
	if u.unsupported != nil {
		return fmt.Errorf("%w: %w", ErrNoAudio, u.unsupported)
	}
	card, err := soundcard.Find(ctx, u.driver, u.names...)
	if err != nil {
		return noAudio(ctx, err)
	}
	card.Channels = cmp.Or(card.Channels, Channels)
	stream, err := soundcard.Open(ctx, u.driver, card, soundcard.Config{Rate: rate, Capture: func(frame int64, samples []float32) error {
		return deliver(frame, card.Channels, samples)
	}})
	if err != nil {
		return noAudio(ctx, err)
	}
	select {
	case <-ctx.Done():
	case <-stream.Failed():
	}
	_ = stream.Close() // Err has all that it could say
	err = stream.Err()
	if errors.Is(err, soundcard.ErrStalled) {
		return noAudio(ctx, err)
	}
	return cmp.Or(err, context.Cause(ctx))
}

func noAudio(ctx context.Context, err error) error {
	return cmp.Or(context.Cause(ctx),
		fmt.Errorf("%w: %w; audio does not travel over the network, so check the USB cable (without a mixer, use --sim)", ErrNoAudio, err))
}
