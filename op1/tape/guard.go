package tape

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/take"
)

// Errors that stop a take.
var (
	// ErrWrongTrack means that the sound came out on a track that it must not be recorded on.
	ErrWrongTrack = errors.New("tape: the wrong track is selected")
	// ErrSilent means that the part made no sound on its track.
	ErrSilent = errors.New("tape: the part cannot be heard")
)

const (
	guardWindow = 1024
	guardHop    = guardWindow / 2

	// patience is how long a part may stay silent once it should be sounding.
	patience = time.Second
	// scrutiny is for how long from then the tracks that hold something are
	// compared with what they held. Blank ones are watched throughout.
	scrutiny = 4 * time.Second
	// audible, -100 dBFS, is above rounding noise. An idle channel is exact zero.
	audible = 1e-5
)

// A guard listens to a take as it is played. The other tracks play along with
// it, so it looks for sound that they did not hold.
type guard struct {
	before  before
	gaps    []take.Span
	allowed [op1.Tracks]bool
	latency int           // in frames
	due     time.Duration // when the part should first be heard

	// What it has found.
	track    int  // that the part goes to
	settled  bool // whether the part has been seen on that track
	selected int  // where new sound last came out, or 0
	heard    bool

	recent         [op1.Tracks][]float32 // in mono, up to one window
	next           int64
	analyser       *analyser
	now, old, most spectrum
}

func (d *Deck) newGuard(p *Plan, ready *preparation, old before) (*guard, error) {
	g := &guard{before: old, gaps: ready.Gaps, track: ready.Track, latency: frameOf(d.dev.Latency()), analyser: newAnalyser(guardWindow)}
	for n := range g.allowed {
		g.allowed[n] = n+1 == ready.Track || p.Track == 0 && !ready.Taken[n]
	}
	var err error
	g.due, err = p.firstSound()
	return g, err
}

// firstSound returns when the part should first be heard, from the head's
// place. With audio, that is when a note and the voice first come together.
func (p *Plan) firstSound() (time.Duration, error) {
	const step, voiceLevel = 50 * time.Millisecond, 0.02
	if p.Audio == nil {
		return p.lead + p.first.At, nil
	}
	if p.dry() {
		return p.firstDrySound()
	}
	for _, span := range p.playing() {
		for at := span.Start; at < span.End; at += step {
			from := at - p.lead - p.AudioAt
			levels, err := p.Audio.Slice(from-3*step, from-2*step).Levels() // the input arrives 100 ms late
			if err != nil || levels.Peak.Amplitude() > voiceLevel {
				return at, err
			}
		}
	}
	return p.lead + p.length(), nil
}

// watch takes each captured block, and stops the take with its error.
func (g *guard) watch(b op1.Block) error {
	if b.Channels < 2*op1.Tracks {
		return errors.New("tape: the unit no longer sends its tracks over USB; set it to 10CH (hand step usb_audio_mode)")
	}
	if b.Frame != g.next {
		g.recent = [op1.Tracks][]float32{} // a dropout would look like a click
	}
	g.next = b.Frame
	for frame := b.Samples; len(frame) >= b.Channels; frame = frame[b.Channels:] {
		pairs := frame[b.Channels-2*op1.Tracks:]
		for n := range g.recent {
			g.add(n, pairs[2*n], pairs[2*n+1])
		}
		g.next++
		if len(g.recent[0]) < guardWindow {
			continue
		}
		if err := g.inspect(int(g.next) - guardWindow - g.latency); err != nil {
			return err
		}
		for n, window := range g.recent {
			g.recent[n] = window[:copy(window, window[guardHop:])]
		}
	}
	return nil
}

// add takes a track's next frame. Sides in opposite phase cancel in their
// average, so that serves only to compare with what the track held.
func (g *guard) add(n int, left, right float32) {
	louder := left
	if right*right > left*left {
		louder = right
	}
	if g.allowed[n] && g.next > int64(g.latency) && louder*louder > audible*audible {
		g.heard = true
	}
	if g.before[n] == nil {
		g.recent[n] = append(g.recent[n], louder)
	} else {
		g.recent[n] = append(g.recent[n], (left+right)/2)
	}
}

// inspect looks at the latest window, which starts at the given frame since the tape started.
func (g *guard) inspect(frame int) error {
	at := timeOf(int64(frame + guardWindow))
	if at <= 0 {
		return nil
	}
	for n, window := range g.recent {
		if !sounds(window) {
			continue
		}
		known := g.settled && n+1 == g.track || g.before[n] != nil && at > g.due+scrutiny
		if known || !g.exceeds(n, frame) {
			continue
		}
		g.selected = n + 1
		if !g.allowed[n] || g.settled {
			return fmt.Errorf("%w: the sound came out on track %d, not %d, so the take was stopped %.2f s in; if that track was armed, the first instant of a note is on it. Record the part again",
				ErrWrongTrack, n+1, g.track, at.Seconds())
		}
		g.track, g.settled = n+1, true
	}
	if !g.heard && at > g.due+patience {
		return g.silent()
	}
	return g.analyser.err
}

func (g *guard) silent() error {
	return fmt.Errorf("%w on track %d, so the take was stopped. Check that the track is selected and not muted, the unit's MIDI channel (hand step midi_settings), and for a vocoder or dry audio the input (hand step vocoder_setup or input_on). A muted track may have recorded the start of the part",
		ErrSilent, g.track)
}

func sounds(window []float32) bool {
	for _, x := range window {
		if math.Abs(float64(x)) > audible {
			return true
		}
	}
	return false
}

// exceeds reports whether a track's latest window has sound beyond what the
// track held around that place.
func (g *guard) exceeds(n, frame int) bool {
	const reach, headroom, share = 3 * guardHop, 1.4, 0.01
	if touches(g.gaps, frame-reach, frame+guardWindow+reach) {
		return false
	}
	a := g.analyser
	g.now = a.of(g.now, g.recent[n])
	g.most = append(g.most[:0], make(spectrum, len(g.now))...)
	for shift := -reach; shift <= reach && g.before[n] != nil; shift += guardHop / 2 {
		g.old = a.of(g.old, a.read(g.before[n], frame+shift))
		for i, level := range g.old {
			g.most[i] = max(g.most[i], level)
		}
	}
	for i, level := range g.now {
		g.now[i] = max(0, level-headroom*g.most[i])
	}
	return g.now.dot(g.now) > share*g.most.dot(g.most)+blankLevel*blankLevel
}
