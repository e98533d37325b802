package xr18

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backline/backline/xr18/internal/wire"
	"github.com/backline/backline/xr18/param"
)

// NominalLevel is the peak in dBFS that the guards assume of a source which is not
// sounding. It is the level that a gain check aims for.
const NominalLevel DB = -12

const (
	inputCount    = 36
	firstUSBMeter = 18
	inputsAddress = "/meters/2"

	// soundingAbove is the peak below which an input may hold only spill and hum.
	soundingAbove = -40
	// peakHold is how long an input's peak is remembered.
	peakHold = 10 * time.Second
	// listenTime is how long it takes to catch a peak: a bar of music. Until then
	// an input may be unheardPeak dB louder than it has shown.
	listenTime  = 2 * time.Second
	unheardPeak = 6
	// hiddenPeak is how far past full scale a clipping input may be.
	hiddenPeak = 30
	// frameWait is how long a frame is waited for before the meters are given up.
	frameWait = 6 * MeterInterval
)

// inputLog keeps the latest frames of the input meters, which run for as long as
// the client is connected, so that a plan seldom has to wait for them.
type inputLog struct {
	mu      sync.Mutex
	frames  []inputFrame
	count   int                 // of all frames so far
	first   [inputCount]int     // the first of them that still counts, for each input
	loudest [inputCount]float64 // the highest power since then
	arrived chan struct{}       // closed by the next frame, if somebody waits
}

type inputFrame struct {
	at     time.Time
	levels []float64
}

func (s *session) watchInputs(ctx context.Context) error {
	return s.send(ctx, wire.Encode("/meters", param.String(inputsAddress)))
}

func (l *inputLog) add(levels []float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frames = append(l.frames, inputFrame{time.Now(), levels})
	l.count++
	for meter := range l.loudest {
		l.loudest[meter] = max(l.loudest[meter], toPower(levels[meter]))
	}
	for time.Since(l.frames[0].at) > peakHold {
		l.frames = l.frames[1:]
	}
	if l.arrived != nil {
		close(l.arrived)
		l.arrived = nil
	}
}

// forget drops what the inputs behind a headamp's node have shown, or with "" all of them.
func (l *inputLog) forget(model, node string) {
	b := Board{Model: model}
	l.mu.Lock()
	defer l.mu.Unlock()
	for meter := range l.first {
		if strings.HasPrefix(b.meterGain(meter), node) {
			l.first[meter], l.loudest[meter] = l.count, 0
		}
	}
}

// meterGain returns the address of the gain that an input meter comes after, or "".
func (b *Board) meterGain(meter int) string {
	if meter >= firstUSBMeter {
		return ""
	}
	return b.socket(meter).Gain
}

// next returns the time of the latest frame, and a channel that the next one closes.
func (l *inputLog) next() (latest time.Time, arrived <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.arrived == nil {
		l.arrived = make(chan struct{})
	}
	if len(l.frames) > 0 {
		latest = l.frames[len(l.frames)-1].at
	}
	return latest, l.arrived
}

// listen waits for a frame from after a time. It gives up if none comes, and
// when a mute or a cut waits behind t, which may be nil.
func (c *Client) listen(ctx context.Context, s *session, until time.Time, t *ticket) error {
	var hurry <-chan struct{}
	if t != nil {
		hurry = t.hurry
	}
	for missed := 0; missed < 2; {
		latest, arrived := c.inputs.next()
		if latest.After(until) {
			return nil
		}
		select {
		case <-arrived:
			missed = 0
		case <-time.After(frameWait):
			missed++
			if err := s.watchInputs(ctx); err != nil {
				return err
			}
		case <-hurry:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// inputPeaks is what one input has shown, in dBFS.
type inputPeaks struct {
	listened     time.Duration
	recent, held float64 // within listenTime, and within peakHold
	ever         float64 // at its present gain
	steady       bool
}

func (l *inputLog) peaks() []inputPeaks {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := make([]inputPeaks, inputCount)
	now := time.Now()
	for meter := range all {
		p := inputPeaks{recent: closed, held: closed, ever: toDB(l.loudest[meter]), steady: true}
		frames := l.frames[max(len(l.frames)-(l.count-l.first[meter]), 0):]
		for _, frame := range frames {
			age, level := now.Sub(frame.at), frame.levels[meter]
			if age > peakHold {
				continue
			}
			p.steady = p.steady && (p.listened == 0 || level == p.held)
			p.listened = max(p.listened, age+MeterInterval)
			p.held = max(p.held, level)
			switch {
			case level < soundingAbove && p.recent >= soundingAbove: // it has stopped
				p.recent = level
			case age <= listenTime:
				p.recent = max(p.recent, level)
			}
		}
		all[meter] = p
	}
	return all
}

func shortestListen(peaks []inputPeaks) time.Duration {
	return slices.MinFunc(peaks, func(a, b inputPeaks) int { return cmp.Compare(a.listened, b.listened) }).listened
}

// bounds returns the levels that the source may have, from the lowest up. quiet
// is the one to assume if it is not sounding. With doubt, they allow for a peak
// that has not been heard yet.
func (p inputPeaks) bounds(quiet float64, doubt bool) []float64 {
	if p.listened == 0 {
		return []float64{closed, soundingAbove, 2 * float64(NominalLevel), float64(NominalLevel), max(quiet, 0)}
	}
	margin := 0.0
	switch {
	case doubt && p.listened < listenTime:
		margin = unheardPeak
	case !p.steady:
		margin = 1 // for a peak between two frames
	}
	// What is heard between songs may be spill, from a source that has been louder.
	top := max(p.held+margin, min(p.ever, float64(NominalLevel)))
	switch {
	case p.held < soundingAbove:
		top = max(top, quiet)
	case Verdict(DB(p.held)) == "clipping":
		top += hiddenPeak
	}
	return []float64{p.recent, p.held, p.held + margin/2, p.held + margin, top}
}

// sourceLevels turns the peaks that were seen on a board into levels for
// [trials]. A source that is not sounding is taken to reach NominalLevel at the
// lowest gain that it has on that board or the earlier ones, so that a gain which
// was raised in silence counts.
func sourceLevels(peaks []inputPeaks, doubt bool, b *Board, earlier []*Board) [][]float64 {
	levels := make([][]float64, len(peaks))
	for meter, p := range peaks {
		address := b.meterGain(meter)
		gain := zeroIfUnknown(b.Number(address))
		gains := []float64{gain}
		for _, old := range earlier {
			gains = append(gains, zeroIfUnknown(old.Number(address)))
		}
		for _, level := range p.bounds(float64(NominalLevel)+gain-slices.Min(gains), doubt) {
			levels[meter] = append(levels[meter], level-gain)
		}
	}
	return levels
}
