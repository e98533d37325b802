package voice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/take"
)

const (
	// longestReturn is well past the 200 ms that audio takes to come back dry.
	longestReturn = 600 * time.Millisecond
	// patience is how long a stream goes on with nothing at all coming back.
	patience = 1500 * time.Millisecond
	// silentPower is -100 dBFS. An idle channel of the unit is exact zero.
	silentPower = 1e-10
)

// StreamOptions adjust [NewStream].
type StreamOptions struct {
	// Gain is applied as far as it can be without clipping.
	Gain take.DB
	// Play presses play first. That does not start a recording, which only a
	// person can, by holding record and pressing play.
	Play bool
	// Delay is the time before the audio starts, such as a count-in.
	Delay time.Duration
	// Tempo is that of the tape's bars. The default is the unit's, if that is known.
	Tempo float64
	// SkipProof saves playing the tape back, and leaves it unknown whether and where the audio is on it.
	SkipProof bool
	// Dir is a folder in which to note what has been found on the tape. Without
	// one, an earlier copy of the same audio can be mistaken for the new one.
	Dir string
}

// A Streamed is audio that was sent to the tape. Beat 0 of its recording is
// where the audio began to be sent.
type Streamed struct {
	*op1.Recording
	// Heard says that the audio came back, and Track on which tape track; that
	// is 0 in the unit's 2-channel mode. Lag is how long it took.
	Heard bool
	Track int
	Lag   time.Duration
	// Recorded is true if playing the tape back showed the audio, false if it
	// is not there, and nil if that could not be told. Reason says it in words.
	Recorded *bool
	Reason   string
	// At is where on the tape the audio starts, or nil if that was not observed.
	At *time.Duration
	// Tempo is that of the tape's bars, or 0 if it is not known.
	Tempo float64
}

// Position returns the bar and the beat at which the audio starts, both from 1,
// to a hundredth of a beat. ok is false if the place or the tempo is not known.
func (s *Streamed) Position() (bar int, beat float64, ok bool) {
	const hundredthsPerBar = 400
	if s.At == nil || s.Tempo == 0 {
		return 0, 0, false
	}
	hundredths := int(math.Round(max(0, s.At.Minutes()) * s.Tempo * 100))
	return hundredths/hundredthsPerBar + 1, float64(hundredths%hundredthsPerBar+100) / 100, true
}

// Close removes the recording. It may be called on nil.
func (s *Streamed) Close() error {
	if s == nil {
		return nil
	}
	return s.Recording.Close()
}

// A Stream is audio that is ready to go onto the tape, dry.
type Stream struct {
	opts     StreamOptions
	audio    *take.Audio
	landmark landmark
	warnings []string
}

// NewStream prepares mono or stereo audio. It makes a copy, so the audio may be closed.
func NewStream(audio *take.Audio, opts *StreamOptions) (*Stream, error) {
	s := &Stream{opts: *cmp.Or(opts, new(StreamOptions))}
	switch {
	case audio == nil:
		return nil, errors.New("voice: there is no audio to stream")
	case audio.Channels() > 2:
		return nil, fmt.Errorf("voice: the unit takes mono or stereo audio, not %d channels; pick one or two", audio.Channels())
	case s.opts.Delay < 0 || s.opts.Delay > time.Minute:
		return nil, fmt.Errorf("voice: a count-in of %v is out of range; use up to a minute", s.opts.Delay)
	}
	if err := checkGain(s.opts.Gain); err != nil {
		return nil, err
	}
	channels := make([][]float32, audio.Channels())
	for i := range channels {
		one, err := audio.Pick(i + 1)
		if err == nil {
			channels[i], err = samplesOf(one)
		}
		if err != nil {
			return nil, err
		}
	}
	s.warnings = append(audio.Warnings(), amplify(s.opts.Gain, channels...)...)
	var err error
	s.landmark, err = findLandmark(channels)
	if err != nil {
		return nil, err
	}
	s.audio, err = take.New(op1.SampleRate, channels...)
	return s, err
}

// Estimate returns about how long [Stream.Send] would take on a real unit, or
// the error with which it would be refused. It sends nothing.
func (s *Stream) Estimate(dev *op1.Device) (time.Duration, error) {
	length := s.program().Duration()
	if !s.opts.SkipProof {
		length += s.search().Duration()/2 + s.audio.Duration()
	}
	return length, s.check(dev)
}

// Send sends the audio to the unit's input while a person has the tape recording
// (the hand step input_to_tape). It lands wherever the tape head is; [Stream.Place]
// puts it on a bar. Send then stops the tape, also on cancel, winds back and plays
// until it finds the audio, and plays from the start to see where that is.
//
// Audio that did not reach the tape is no error: look at Recorded. Once sending
// has begun the result is returned even with an error, and the caller closes it.
func (s *Stream) Send(ctx context.Context, dev *op1.Device) (*Streamed, error) {
	if err := s.check(dev); err != nil {
		return nil, err
	}
	var live ear
	program := s.program()
	program.Watch = live.hear
	program.Until = func(now time.Duration) bool {
		return now > s.opts.Delay+s.landmark.loudAt+patience && live.power(s.opts.Delay, now) < silentPower
	}
	rec, err := dev.Run(ctx, program)
	if rec == nil {
		return nil, err
	}
	rec.Beat0, rec.Warnings = rec.Beat0+s.opts.Delay, append(rec.Warnings, s.warnings...)
	result := &Streamed{Recording: rec, Tempo: cmp.Or(s.opts.Tempo, dev.Beliefs().Tempo.Value), Reason: "it was cut short, so part of it may be on the tape"}
	if err != nil {
		return result, err
	}
	return result, s.judge(ctx, dev, &live, result)
}

func (s *Stream) check(dev *op1.Device) error {
	if s.opts.SkipProof {
		return dev.Check(s.program())
	}
	return dev.Check(s.program(), s.search(), fromTheStart())
}

func (s *Stream) program() op1.Program {
	p := op1.Program{Audio: s.audio, AudioAt: s.opts.Delay, Record: true}
	if s.opts.Play {
		p.Cues = append(p.Cues, op1.Cue{Action: op1.TapePlay})
	}
	end := p.Duration() + longestReturn + margin
	p.Cues, p.Length = append(p.Cues, op1.Cue{At: end, Action: op1.TapeStop}), end+contourStep
	return p
}

// judge finds the audio in what came back, and then on the tape.
func (s *Stream) judge(ctx context.Context, dev *op1.Device, live *ear, result *Streamed) error {
	var best float64
	var pair int
	for p := live.firstTrack(); p < len(live.pairs); p++ {
		lag, likeness := s.landmark.lagIn(&live.pairs[p], s.opts.Delay, longestReturn)
		if likeness > best {
			best, pair, result.Lag = likeness, p, lag
		}
	}
	switch {
	case live.power(s.opts.Delay, maxLength) < silentPower:
		result.Lag, result.Recorded = 0, new(false)
		result.Reason = "nothing came back, so the input is not reaching the tape; it must be switched on in tape mode, on a track that is not muted"
		return nil
	case best < partlyAlike:
		result.Lag = 0
		result.Reason = "the audio could not be made out among the other sound from the unit; either the input is not reaching the tape, or the track already holds something louder"
		return nil
	}
	result.Heard, result.LiveChannels = true, [2]int{2*pair + 1, 2*pair + 2}
	if len(live.pairs) >= op1.Tracks {
		result.Track = pair - live.firstTrack() + 1
		if err := dev.Learn(op1.Detected, op1.State{Track: result.Track}); err != nil {
			return err
		}
	}
	result.Reason = "the tape was not played back"
	if s.opts.SkipProof {
		return nil
	}
	found, err := s.prove(ctx, dev, pair, best, result)
	if err != nil || !found {
		return err
	}
	return s.locate(ctx, dev, live, pair, result)
}
