package tape

import (
	"cmp"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
)

const (
	// dryReturn is how long op-bridge measured audio to take to the unit's input and back.
	dryReturn = 200 * time.Millisecond
	// dryTail keeps the tape recording for a unit that takes longer.
	dryTail = 200 * time.Millisecond
)

// dry reports whether the part is only audio.
func (p *Plan) dry() bool { return p.Score == nil }

// compileAudio plans a dry part: a silent note starts the tape, and the audio
// is sent early by as long as it takes to get there.
func (p *Plan) compileAudio(dev *op1.Device) error {
	const middleC, velocity = 60, 90
	tempo := cmp.Or(p.Tempo, dev.Beliefs().Tempo.Value)
	switch {
	case p.FromBar == 1:
		tempo = 0 // no bars are counted, so the unit's is left alone
	case !(tempo >= 20 && tempo <= 300):
		return refuse("tempo", "give the tempo, from 20 to 300, at which to count to bar %d", p.FromBar)
	}
	limits, err := dev.Constraints()
	p.first = score.Event{Kind: score.NoteOn, Number: int(limits.NearestAllowed(middleC)), Value: velocity, Source: "starter"}
	p.timeline = &score.Timeline{Tempo: tempo, Length: p.Audio.Duration() + dryTail}
	p.AudioAt = dev.Latency() - dryReturn
	return err
}

// firstDrySound returns when the audio should first be heard, from the head's place.
func (p *Plan) firstDrySound() (time.Duration, error) {
	const step, plainLevel = 100 * time.Millisecond, 0.01
	at := time.Duration(0)
	for ; at < p.Audio.Duration(); at += step {
		levels, err := p.Audio.Slice(at, at+step).Levels()
		if err != nil {
			return 0, err
		}
		if levels.Peak.Amplitude() > plainLevel {
			break
		}
	}
	return p.lead + at + step, nil
}
