// Package deck is the simulated OP-1 field's tape: four stereo tracks, and a
// head that plays and overdubs them at any speed.
package deck

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/backline/backline/op1/op1test/internal/signal"
)

// Frames is the length of the tape: six minutes.
const Frames = 6 * 60 * signal.Rate

// A Deck is a tape and its head. The zero value is a blank tape in memory.
type Deck struct {
	Tracks [4]Track

	head   float64 // in frames
	writer recordHead
}

// A recordHead resamples the sound being recorded onto the frames of a track.
type recordHead struct {
	track    *Track
	previous signal.Frame // the last input
	at       float64      // and where the head was then

	// The newest frame is held back until the head has passed it, or slow
	// tape would play what is only now being recorded.
	wet   signal.Frame
	wetAt int
}

// Open returns the tape that is kept in dir, which need not exist yet.
func Open(dir string) (*Deck, error) {
	d := new(Deck)
	for n := range d.Tracks {
		if err := d.Tracks[n].open(filepath.Join(dir, fmt.Sprintf("track%d.f32", n+1))); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Save writes what has changed since Open, and reports any earlier failure to read.
func (d *Deck) Save() (err error) {
	for n := range d.Tracks {
		err = errors.Join(err, d.Tracks[n].save())
	}
	return err
}

// Head returns the frame under the head.
func (d *Deck) Head() int { return int(math.Round(d.head)) }

// Seek moves the head, and ends any recording that was under way.
func (d *Deck) Seek(frame int) {
	if d.writer.track != nil {
		d.writer.track.Overdub(d.writer.wetAt, d.writer.wet)
	}
	d.head, d.writer = float64(min(max(frame, 0), Frames)), recordHead{}
}

// End returns the frame after the last one recorded on any track.
func (d *Deck) End() (end int) {
	for n := range d.Tracks {
		end = max(end, d.Tracks[n].length)
	}
	return end
}

// Play fills out with one track from the head on, without moving the head.
func (d *Deck) Play(out []signal.Frame, track int, speed float64) {
	t := &d.Tracks[track]
	if int(d.head) >= t.length {
		clear(out)
		return
	}
	if speed == 1 && d.head == math.Floor(d.head) {
		t.read(out, int(d.head))
		return
	}
	for i := range out {
		position := d.head + float64(i)*speed
		frame := int(position)
		out[i] = t.At(frame)
		if between := position - float64(frame); between > 0 {
			out[i] = out[i].Toward(t.At(frame+1), between)
		}
	}
}

// Record adds in to one track from the head on, without moving the head.
func (d *Deck) Record(in []signal.Frame, track int, speed, gain float64) {
	p := &d.writer
	if p.track != &d.Tracks[track] {
		d.Seek(d.Head())
		p.track, p.at = &d.Tracks[track], d.head-speed
	}
	for i, x := range in {
		x = x.Times(gain)
		position := d.head + float64(i)*speed
		for frame := math.Floor(p.at) + 1; frame <= position; frame++ {
			p.track.Overdub(p.wetAt, p.wet)
			p.wet, p.wetAt = x.Toward(p.previous, (position-frame)/(position-p.at)), int(frame)
		}
		p.previous, p.at = x, position
	}
}

// Advance moves the head on by the tape that passes in so many frames.
func (d *Deck) Advance(frames int, speed float64) { d.head += float64(frames) * speed }
