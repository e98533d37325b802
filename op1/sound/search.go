package sound

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score"
)

// maxRolls is the most settings that one search tries.
const maxRolls = 40

// SearchOptions adjust [NewSearch].
type SearchOptions struct {
	// Rolls is how many settings are tried; 0 means 6.
	Rolls int
	// Note is played for each. The default is in the lower half of the profile's
	// ideal range, and at its bottom for a bass.
	Note *score.Pitch
	// Hold is as in a [Probe].
	Hold time.Duration
	// KeepLast leaves the last roll on the unit, and not the best.
	KeepLast bool
	// Seed decides the rolls: the same seed on the same sound gives the same search.
	Seed uint64
}

// A Roll is one setting of the knobs, and what it sounded like.
type Roll struct {
	// Knobs plays it again, through [op1.Device.Set].
	Knobs  map[string]int `json:"knobs"`
	Silent bool           `json:"silent,omitempty"`
	Description
	// Score is how well it answers the description, from 0 to 1, and Missing is
	// what it lacks.
	Score   float64  `json:"score"`
	Missing []string `json:"missing,omitempty"`
}

// A SearchResult is every roll that was tried, in order.
type SearchResult struct {
	Rolls []Roll
	// Best is the index of the best roll, or -1 if all were silent.
	Best int
	// Loaded is the index of the roll that is on the unit now.
	Loaded int
	// Replay is the best roll as it was heard again after being put back. It is
	// nil if it was never left.
	Replay *Roll
}

// A Search turns a synth slot's engine and envelope knobs toward a description.
// It sends values of its own choosing and never the unit's randomize, so any roll
// can be played again. The sound that the slot had is lost: see [BackupOf].
type Search struct {
	want  query
	opts  SearchOptions
	probe Probe
	spans map[string]span
}

// A span is the values between which a knob is rolled.
type span struct{ lo, hi int }

// NewSearch plans a search and checks it against the device's constraints. It
// sends nothing.
func NewSearch(dev *op1.Device, profile Profile, want string, opts *SearchOptions) (*Search, error) {
	s := &Search{}
	if opts != nil {
		s.opts = *opts
	}
	s.opts.Rolls = cmp.Or(s.opts.Rolls, 6)
	q, err := readQuery(want)
	s.want = slices.DeleteFunc(q, func(t term) bool { return t.quality == "" })
	switch {
	case err != nil:
		return nil, err
	case len(s.want) == 0:
		return nil, fmt.Errorf("sound: none of those words can be measured; use some of %s", strings.Join(Vocabulary(), ", "))
	case profile.Slot.Kind != op1.Synth:
		return nil, fmt.Errorf("sound: only a synth slot can be searched, not %q", profile.Slot)
	case s.opts.Rolls < 1 || s.opts.Rolls > maxRolls:
		return nil, fmt.Errorf("sound: a search tries 1 to %d rolls, not %d", maxRolls, s.opts.Rolls)
	}
	r := profile.Range
	note := allowed(dev, (2*r.IdealLow+r.IdealHigh)/3)
	if s.opts.Note != nil {
		note = *s.opts.Note
	} else if s.want.wants("bass", "sub-heavy") {
		note = allowed(dev, r.IdealLow)
	}
	s.probe = Probe{Slot: profile.Slot, Pitches: []score.Pitch{note}, Hold: s.opts.Hold}
	s.spans = spansFor(s.want, profile)
	_, err = s.Estimate(dev)
	return s, err
}

// spansFor narrows the envelope to what the words call for. Which way the release
// knob runs on a real unit is not known, so that one is left to the ear.
func spansFor(want query, profile Profile) map[string]span {
	spans := map[string]span{"attack": {0, 60}, "decay": {20, 110}, "sustain": {0, 127}, "release": {10, 100}}
	switch {
	case want.wants("slow attack", "pad"):
		spans["attack"] = span{70, 95}
	case want.wants("instant attack", "pluck", "percussive", "keys", "bass", "lead"):
		spans["attack"] = span{0, 15}
	}
	switch {
	case want.wants("short", "pluck", "percussive"):
		spans["sustain"], spans["decay"] = span{0, 4}, span{20, 80}
	case want.wants("decaying", "keys"):
		spans["sustain"], spans["decay"] = span{8, 40}, span{50, 95}
	case want.wants("sustained", "pad", "lead", "drone", "bass"):
		spans["sustain"] = span{105, 127}
	}
	// A sampler's knobs are places in its audio, and most of them would be silent.
	if profile.Preset == nil || profile.Preset.Type != preset.TypeSampler {
		for n := 1; n <= 4; n++ {
			spans[fmt.Sprintf("engine%d", n)] = span{0, 127}
		}
	}
	return spans
}

// Wants lists the tags and roles that the description was understood as.
func (s *Search) Wants() []string { return s.want.names() }

// Estimate is [Estimate] for the search.
func (s *Search) Estimate(dev *op1.Device) (time.Duration, error) {
	anyRoll, err := Estimate(dev, s.with(s.explore(rand.New(rand.NewPCG(0, 0)))))
	return time.Duration(s.opts.Rolls+1) * anyRoll, err
}

func (s *Search) with(knobs map[string]int) Probe {
	p := s.probe
	p.Knobs = knobs
	return p
}

// Run tries the rolls: the first half anywhere, and the rest near the best so far.
// After an error the result holds the rolls that were heard, and the knobs are
// wherever the search had got to.
func (s *Search) Run(ctx context.Context, dev *op1.Device) (*SearchResult, error) {
	dice := rand.New(rand.NewPCG(s.opts.Seed, 0))
	result := &SearchResult{Best: -1}
	for i := range s.opts.Rolls {
		knobs := s.explore(dice)
		switch {
		case result.Best >= 0 && i >= (s.opts.Rolls+1)/2:
			knobs = s.refine(dice, result.Rolls[result.Best].Knobs)
		case i%2 == 1:
			knobs = s.mirror(result.Rolls[i-1].Knobs)
		}
		roll, err := s.try(ctx, dev, knobs)
		if err != nil {
			return result, err
		}
		result.Rolls, result.Loaded = append(result.Rolls, roll), i
		if !roll.Silent && (result.Best < 0 || roll.Score > result.Rolls[result.Best].Score) {
			result.Best = i
		}
	}
	if s.opts.KeepLast || result.Best < 0 || result.Best == result.Loaded {
		return result, nil
	}
	replay, err := s.try(ctx, dev, result.Rolls[result.Best].Knobs)
	if err == nil {
		result.Loaded, result.Replay = result.Best, &replay
	}
	return result, err
}

func (s *Search) try(ctx context.Context, dev *op1.Device, knobs map[string]int) (Roll, error) {
	f, err := listen(ctx, dev, s.with(knobs))
	roll := Roll{Knobs: knobs, Silent: f == nil}
	if f != nil {
		roll.Description = f.Describe()
		roll.Score, roll.Missing = s.want.fit(roll.Description, "", "")
		roll.Score = dsp.Round(roll.Score, 3)
	}
	return roll, err
}

func (s *Search) explore(dice *rand.Rand) map[string]int {
	knobs := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(s.spans)) {
		knobs[name] = s.spans[name].lo + dice.IntN(s.spans[name].hi-s.spans[name].lo+1)
	}
	return knobs
}

// mirror turns every knob to the other side of its span. With few rolls, that
// makes sure that each is heard both low and high.
func (s *Search) mirror(from map[string]int) map[string]int {
	knobs := map[string]int{}
	for name, span := range s.spans {
		knobs[name] = span.lo + span.hi - from[name]
	}
	return knobs
}

func (s *Search) refine(dice *rand.Rand, from map[string]int) map[string]int {
	knobs := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(s.spans)) {
		span := s.spans[name]
		step := dice.NormFloat64() * float64(span.hi-span.lo) / 5
		knobs[name] = min(max(from[name]+int(step), span.lo), span.hi)
	}
	return knobs
}
