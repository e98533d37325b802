package voice

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/tape"
)

const (
	// rewindWait is what op-bridge found to be enough after a rewind.
	rewindWait = 200 * time.Millisecond
	// samePlace is how far from a place some audio may still seem to match.
	samePlace = 200 * time.Millisecond
	// onTheBar is how far from a bar line still counts as on it.
	onTheBar = 30 * time.Millisecond
	// mostlyAlike allows for two hearings of one sound whose steps fall differently.
	mostlyAlike = 0.75
	// mostSightings is how many are kept.
	mostSightings = 200
)

// A sighting is a place at which some audio has been found on the tape.
type sighting struct {
	Audio string        `json:"audio"` // a fingerprint
	Track int           `json:"track"`
	At    time.Duration `json:"at_ns"`
}

type sightings struct {
	Places []sighting `json:"places"`
}

// fromTheStart plays all of the tape.
func fromTheStart() op1.Program {
	return op1.Program{Cues: []op1.Cue{
		{Action: op1.TapeStop}, {Action: op1.TapeRewind},
		{At: rewindWait, Action: op1.TapePlay}, {At: rewindWait + tape.MaxLength + time.Second, Action: op1.TapeStop},
	}}
}

// locate plays the tape from its start, since the head's place cannot be read,
// until a pair of channels holds all that was heard live. It passes over the
// places at which the same audio was found before.
func (s *Stream) locate(ctx context.Context, dev *op1.Device, live *ear, pair int, result *Streamed) error {
	var seen sightings
	path := filepath.Join(s.opts.Dir, "streamed.json")
	if s.opts.Dir != "" {
		if err := store.IgnoreMissing(store.ReadJSON(path, &seen)); err != nil {
			return fmt.Errorf("voice: %w", err)
		}
	}
	this := sighting{Audio: fmt.Sprintf("%x", s.landmark.fingerprint()), Track: result.Track}
	f := finder{landmark: &s.landmark, pair: pair, rolls: rewindWait + dev.Latency()}
	heard, begins := &live.pairs[pair], s.landmark.loudAt-margin
	f.whole = heard.excerpt(s.opts.Delay+result.Lag, begins, s.landmark.end())
	f.opening = heard.excerpt(s.opts.Delay+result.Lag, begins, min(begins+4*margin, s.landmark.end()))
	for _, old := range seen.Places {
		if old.Audio == this.Audio && old.Track == this.Track {
			f.old = append(f.old, old.At)
		}
	}
	program := fromTheStart()
	program.Watch, program.Until = f.tape.hear, f.found
	result.Reason = "playing the tape back showed the audio, but the search for its place was cut short"
	if _, err := dev.Run(ctx, program); err != nil {
		return err
	}
	switch {
	case f.at == nil && f.metOld:
		result.Reason = "the tape holds the audio only where it was put before, so it may be that copy; listen to the tape"
		return nil
	case f.at == nil:
		result.Recorded = new(false)
		result.Reason = "the end of the audio is on the tape, but playing from the start did not show all of it; the recording may have begun late, or the tape may be looping"
		return nil
	}
	result.Recorded, result.At = new(true), f.at
	result.Reason = "playing the tape back showed the audio; the tape stands at its end"
	if s.opts.Dir == "" {
		return nil
	}
	this.At = *f.at
	seen.Places = append(seen.Places[max(0, len(seen.Places)-mostSightings):], this)
	return store.WriteJSON(path, seen)
}

// A finder looks through a playback for audio as it was heard live.
type finder struct {
	landmark *landmark
	// A loop matches itself a bar early, but for its opening.
	whole, opening landmark
	pair           int
	rolls          time.Duration // when the tape's start is heard
	old            []time.Duration

	tape   ear
	next   time.Duration // the start to try, in the playback
	metOld bool
	at     *time.Duration
}

func (f *finder) found(time.Duration) bool {
	if f.pair >= len(f.tape.pairs) {
		return false
	}
	c := &f.tape.pairs[f.pair]
	for ; f.next+f.landmark.end()+samePlace < time.Duration(len(c.level)-2)*contourStep; f.next += contourStep {
		if f.opening.likeness(c, f.next) < mostlyAlike || f.whole.likeness(c, f.next) < mostlyAlike {
			continue
		}
		lag, _ := f.landmark.lagIn(c, f.next, samePlace)
		at := f.next + lag - f.rolls
		if !slices.ContainsFunc(f.old, func(old time.Duration) bool { return (at - old).Abs() < samePlace }) {
			f.at = &at
			return true
		}
		f.metOld = true
	}
	return false
}

// Landing says in a sentence where the audio starts on the tape, or is "" if that is not known.
func (s *Streamed) Landing() string {
	if s.At == nil {
		return ""
	}
	where := fmt.Sprintf("it starts %.3f s into the tape", max(0, s.At.Seconds()))
	bar, beat, ok := s.Position()
	if !ok {
		return where
	}
	where += fmt.Sprintf(", at bar %d, beat %g, at %g BPM", bar, beat, s.Tempo)
	barSeconds := 4 * 60 / s.Tempo
	if duration(math.Remainder(s.At.Seconds(), barSeconds)).Abs() > onTheBar {
		where += fmt.Sprintf(", which is %.0f ms after the bar line; from_bar puts audio on a bar", 1000*math.Mod(s.At.Seconds(), barSeconds))
	}
	return where
}
