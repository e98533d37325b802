package voice

import (
	"cmp"
	"context"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/tape"
)

// A Place is where on the tape a stream goes. Its fields are as in a [tape.Part].
type Place struct {
	Name           string
	Track, FromBar int
	Overdub        bool
}

func (s *Stream) part(at Place) tape.Part {
	return tape.Part{
		Name: at.Name, Track: at.Track, FromBar: at.FromBar, Overdub: at.Overdub,
		Audio: s.audio, Tempo: s.opts.Tempo, SkipProof: s.opts.SkipProof,
	}
}

// EstimatePlace is [tape.Deck.Estimate] for [Stream.Place].
func (s *Stream) EstimatePlace(deck *tape.Deck, at Place) (time.Duration, error) {
	return deck.Estimate(s.part(at))
}

// Place records the audio so that it starts on a bar. It takes the steps of
// [tape.Deck.Record], and has its errors: the track is checked, a person switches
// the input on and arms, and a silent note starts the tape. The options Play and
// Delay play no part.
func (s *Stream) Place(ctx context.Context, deck *tape.Deck, at Place) (*Streamed, error) {
	taken, err := deck.Record(ctx, s.part(at))
	if taken == nil {
		return nil, err
	}
	taken.Warnings = append(taken.Warnings, s.warnings...)
	result := &Streamed{Recording: taken.Recording, Track: taken.Track, Recorded: taken.Recorded, Reason: taken.Reason, Tempo: cmp.Or(s.opts.Tempo, taken.Tempo)}
	if err != nil {
		return result, err
	}
	result.Heard = true

	// The live sound is what went to the tape. It is read from early on, since the unit may be quicker than was allowed for.
	const early = 2 * margin
	from := taken.Beat0 + taken.Latency - early - margin
	samples, err := taken.Live().Slice(from, taken.Live().Duration()).Samples()
	if err != nil {
		return result, err
	}
	var live contour
	for i := range len(samples) / 2 {
		live.add(i, samples[2*i], samples[2*i+1])
	}
	live.add(len(samples)/2+op1.SampleRate, 0, 0)
	lag, likeness := s.landmark.lagIn(&live, margin, early+longestReturn)
	if likeness >= partlyAlike && result.Recorded != nil && *result.Recorded {
		result.At = new(taken.Start + lag - early)
	}
	return result, nil
}
