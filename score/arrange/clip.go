package arrange

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/score"
)

const longestChain = 5

var errNoForm = errors.New(`is empty; give it one of "chords", "pattern", "score", "as" or "rest"`)

// A phrase is a clip written out as a score, ready to be placed.
type phrase struct {
	*score.Score
	beats     float64
	transpose int
	once      bool
}

// size counts what one pass of the phrase adds to a score.
func (p *phrase) size() int {
	size := len(p.Notes) + len(p.Sustain) + len(p.CC) + len(p.Bends)
	for _, lane := range p.CC {
		size += len(lane.Points)
	}
	for _, bend := range p.Bends {
		size += len(bend.Points)
	}
	return size
}

// A clipBook writes out one part's clips.
type clipBook struct {
	*compiler
	part     *Part
	clips    *directory
	written  map[string]*phrase
	borrowed map[string]bool // by another clip's As
}

// phrases returns a part's phrase for each section, or nil where it is silent.
func (c *compiler) phrases(part *Part) []*phrase {
	b := clipBook{compiler: c, part: part, written: map[string]*phrase{}, borrowed: map[string]bool{}}
	b.clips = newDirectory("clip", slices.Sorted(maps.Keys(part.Clips)))
	bySection := make([]*phrase, len(c.Sections))
	for _, name := range b.clips.names {
		if c.stopped() {
			return bySection
		}
		if p, i := b.resolve(name), c.sections.find(name); i >= 0 && p != nil && b.fits(name, p, i) {
			bySection[i] = p
		}
	}
	for _, name := range b.clips.names {
		if c.sections.find(name) < 0 && !b.borrowed[name] && len(c.warnings) <= lenient.MaxProblems {
			c.warnings.Add(b.path(name), "never plays, since %s", c.sections.missing(name))
		}
	}
	return bySection
}

func (b *clipBook) path(clip string, keys ...string) string {
	return lenient.Place(nodePath(b.part.Name, "clips", clip), keys...)
}

// resolve follows a clip's chain of As to the one with the notes.
func (b *clipBook) resolve(name string) *phrase {
	chain, clip := []string{name}, b.part.Clips[name]
	transpose := 0
	for {
		if !b.problems.Within(b.path(name, "transpose"), float64(clip.Transpose), -127, 127) {
			return nil
		}
		transpose += clip.Transpose
		if clip.Rest || clip.As == "" {
			break
		}
		i := b.clips.find(clip.As)
		if i < 0 {
			if len(chain) == 1 { // otherwise the clip at fault reports it
				b.problems.Add(b.path(name, "as"), "%s", b.clips.missing(clip.As))
			}
			return nil
		}
		next := b.clips.names[i]
		if circular := slices.Contains(chain, next); circular || len(chain) > longestChain {
			b.problems.Add(b.path(name, "as"), "the chain %s must reach a clip with notes within %d steps", strings.Join(append(chain, next), " > "), longestChain)
			return nil
		}
		chain, clip, b.borrowed[next] = append(chain, next), b.part.Clips[next], true
	}
	source := b.write(chain[len(chain)-1])
	if source == nil {
		return nil
	}
	if b.part.Clips[name].Once && !source.once {
		b.warnings.Add(b.path(name, "loop"), "has no effect; a borrowed clip loops as its source does")
	}
	p := *source
	p.transpose = transpose
	return &p
}

// write returns a clip that has its own notes, or nil for a rest or a faulty one.
func (b *clipBook) write(name string) *phrase {
	if p, done := b.written[name]; done {
		return p
	}
	b.written[name] = nil
	clip := b.part.Clips[name]
	if clip.Rest {
		return nil
	}
	form, s, err := b.scoreOf(name, clip)
	if err == nil {
		s.Tempo = b.Tempo
		err = s.Validate()
	}
	if err != nil {
		b.problems.Nest(b.path(name, form), err)
		return nil
	}
	p := &phrase{Score: s, beats: cmp.Or(s.LengthBeats, loopLength(s.Beats(), b.BeatsPerBar)), once: clip.Once}
	if b.spend(&b.writtenSize, float64(p.size())) {
		b.written[name] = p
	}
	return b.written[name]
}

// loopLength returns how often a clip of no stated length repeats. Its last note
// seldom ends right on a bar line, and repeats from there would drift off the
// beat, so it is rounded up to what divides a bar, or else to whole bars.
func loopLength(beats float64, beatsPerBar int) float64 {
	bar := float64(beatsPerBar)
	if beats <= beatTolerance {
		return beats
	}
	for _, length := range []float64{beats, math.Ceil(beats - beatTolerance)} {
		if math.Abs(math.Remainder(bar, length)) < beatTolerance {
			return length
		}
	}
	return math.Ceil(beats/bar-beatTolerance) * bar
}

func (b *clipBook) scoreOf(name string, clip Clip) (form string, s *score.Score, err error) {
	switch {
	case clip.Pattern != nil:
		grid := *clip.Pattern
		b.checkTempo(name, "pattern", grid.Tempo)
		grid.Tempo, grid.BeatsPerBar = b.Tempo, cmp.Or(grid.BeatsPerBar, b.BeatsPerBar)
		grid.Kit = cmp.Or(grid.Kit, b.kitOf(b.part.Sound))
		beat, err := grid.Compile()
		if err != nil {
			return "pattern", nil, err
		}
		b.spend(&b.writtenSize, float64(beat.Bars)) // bars of rest take time too
		ofKit := b.kitOf(b.part.Sound).Warnings()   // the part gives those once
		own := slices.DeleteFunc(beat.Warnings, func(w score.Problem) bool { return slices.Contains(ofKit, w) })
		b.warnings.Nest(b.path(name, "pattern"), score.Problems(own))
		if b.part.Sound.Kind != drumKind && b.part.Sound != (Sound{}) {
			b.warnings.Add(b.path(name), `is a drum grid, but the part's sound is a synth; set its kind to "drum"`)
		}
		return "pattern", beat.Score, nil
	case clip.Chords != nil:
		b.warnings.Nest(b.path(name, "chords"), skippedCells(clip.Chords))
		s, err := chordScore(clip.Chords, b.BeatsPerBar)
		return "chords", s, err
	case clip.Score != nil:
		b.warnings.Nest(b.path(name, "score"), score.Problems(clip.Score.Warnings))
		b.checkTempo(name, "score", clip.Score.Tempo)
		b.checkBars(name, clip.Score)
		placed, lacking := b.kitOf(b.part.Sound).Place(clip.Score)
		for _, warning := range lacking {
			b.warnings.Add(b.path(name, "score"), "%s", warning)
		}
		return "score", placed, nil
	}
	return "", nil, errNoForm
}

func (b *clipBook) checkTempo(name, form string, tempo float64) {
	if tempo != 0 && tempo != b.Tempo {
		b.warnings.Add(b.path(name, form, "tempo"), "has no effect; the clip plays at the piece's %g BPM", b.Tempo)
	}
}

// checkBars warns of the bar lines that a clip's score draws for itself.
func (b *clipBook) checkBars(name string, s *score.Score) {
	warn := func(field string, differs bool) {
		if differs {
			b.warnings.Add(b.path(name, "score", field), "has no effect; the clip's beat 0 starts its section, in the piece's bars of %d beats", b.BeatsPerBar)
		}
	}
	warn("beats_per_bar", s.BeatsPerBar != 0 && s.BeatsPerBar != b.BeatsPerBar)
	warn("meter", s.Meter != score.Meter{} && s.Meter.Beats() != float64(b.BeatsPerBar))
	warn("meter_changes", len(s.MeterChanges) > 0)
	warn("pickup_beats", s.PickupBeats != 0)
}

// fits checks a phrase against its section, and reports whether it has anything to play there.
func (b *clipBook) fits(name string, p *phrase, section int) bool {
	room := b.beatsOf(section)
	if p.beats > room+beatTolerance {
		b.problems.Add(b.path(name), "is %g beats long, and its section only %g; shorten it, or give the section more bars", tidy(p.beats), room)
		return false
	}
	for _, n := range p.Notes {
		if moved := n.Pitch + score.Pitch(p.transpose); moved < 0 || moved > 127 {
			b.problems.Add(b.path(name, "transpose"), "moves %v to %d, outside 0 to 127", n.Pitch, moved)
			return false
		}
	}
	if p.size() == 0 {
		return false
	}
	if left := room - p.passes(room)*p.beats; left > beatTolerance && !p.once && p.beats > 0 {
		b.warnings.Add(b.path(name), "is %g beats long, so the last %g of its section's %g stay empty", tidy(p.beats), tidy(left), room)
	}
	return true
}
