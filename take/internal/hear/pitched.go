package hear

import (
	"context"
	"math"
)

// A transposition is believed only of this many notes or more, of which this share must then be heard.
const (
	minTransposedNotes = 3
	minTransposedShare = 0.6
)

// Pitched judges a part by its notes' pitches. One with no notes needs a take with an origin.
func Pitched(ctx context.Context, source Source, take *Take, part *Part) (*Result, error) {
	s, err := takeSurvey(ctx, source, take.Length)
	if err != nil {
		return nil, err
	}
	c := &court{source: source, take: take, part: part, survey: s}
	t, err := c.tunedTrial(ctx)
	if err == nil && take.Origin == nil && t.heard == 0 {
		// The votes were chance. Some origin must be named, and the first sample hides the fewest notes.
		t, err = c.try(ctx, placing{speed: 1})
	}
	if err != nil {
		return nil, err
	}
	return c.conclude(t)
}

// tunedTrial tries the part at the tuning that the survey shows and, if notes are
// then lacking, at concert pitch too: partials too close to be parted mislead the survey.
func (c *court) tunedTrial(ctx context.Context) (*trial, error) {
	detune := c.survey.detuning()
	first, err := c.bestTrial(ctx, detune)
	if err != nil || 100*math.Abs(detune) < 1.5*inTuneCents || 10*first.heard >= 9*first.judged {
		return first, err
	}
	second, err := c.bestTrial(ctx, 0)
	if err != nil || second.heard > first.heard || first.heard == 0 {
		return second, err
	}
	return first, nil
}

// bestTrial tries the part as written and, if anything suggests it, transposed or at another speed.
func (c *court) bestTrial(ctx context.Context, detune float64) (*trial, error) {
	plain, other := newAligner(c.survey, c.part, c.take, detune).placings()
	if other != plain && len(c.part.Notes) >= minTransposedNotes {
		return c.compare(ctx, nil, plain, other)
	}
	first, err := c.tryAround(ctx, plain)
	if err != nil {
		return nil, err
	}
	// The votes can mistake an octave, which the notes then agree on.
	other.semitones = first.commonError()
	if other.semitones == 0 || first.judged < minTransposedNotes {
		return first, nil
	}
	return c.compare(ctx, first, plain, other)
}

// compare returns the trial of the plain placing, which it holds if first is nil, unless the other is better.
func (c *court) compare(ctx context.Context, first *trial, plain, other placing) (*trial, error) {
	second, err := c.tryAround(ctx, other)
	if err == nil && first == nil {
		first, err = c.tryAround(ctx, plain)
	}
	if err != nil {
		return nil, err
	}
	// A part that sounds lower than written has every partial of the written one, and so may be
	// heard as well either way. One that is said to sound higher must be heard far better for it.
	needed := 0.95 * float64(first.heard)
	if other.semitones > 0 {
		needed = float64(first.heard) + 0.2*float64(second.judged)
	}
	if float64(second.heard) >= max(needed, minTransposedShare*float64(second.judged), minTransposedNotes) {
		return second, nil
	}
	return first, nil
}

// clearAttack is the mean log odds of attacks that leave no doubt about when a part starts.
const clearAttack = 3

// tryAround tries a placing. A given origin stands in for the placing's own,
// unless the attacks are vague there and far clearer where the votes lie.
func (c *court) tryAround(ctx context.Context, p placing) (*trial, error) {
	if c.take.Origin == nil {
		return c.tryEarlier(ctx, p)
	}
	given := p
	given.origin = *c.take.Origin
	first, err := c.try(ctx, given)
	if err != nil || first.clarity > clearAttack || math.Abs(p.origin-given.origin) < 0.05 || first.judged < minTransposedNotes {
		return first, err
	}
	second, err := c.try(ctx, p)
	if err != nil || second.clarity > first.clarity+clearAttack/2.0 && second.heard >= first.heard && 2*second.heard > second.judged {
		return second, err
	}
	return first, nil
}

// tryEarlier tries a placing and, while the attacks are vague, earlier ones:
// the survey notices a note that swells in only once it is well under way.
func (c *court) tryEarlier(ctx context.Context, p placing) (*trial, error) {
	const step, steps = 0.08, 3
	best, err := c.try(ctx, p)
	for range steps {
		if err != nil || best.clarity > clearAttack || best.placing != p || 2*best.heard < best.judged {
			break
		}
		p.origin -= step
		var t *trial
		t, err = c.try(ctx, p)
		if err == nil && t.clarity > best.clarity && 10*t.heard >= 9*best.heard {
			best = t
		}
	}
	return best, err
}

// A court tries a part against a take.
type court struct {
	source Source
	take   *Take
	part   *Part
	survey *survey
}
