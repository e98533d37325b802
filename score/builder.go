package score

import (
	"fmt"
	"strings"

	"github.com/backline/backline/internal/lenient"
)

// A Builder writes a score from left to right. It keeps a cursor, which
// [Builder.Notes], [Builder.Chord] and [Builder.Rest] move on, and saves any
// mistakes for [Builder.Score] to report.
type Builder struct {
	score    *Score
	cursor   float64
	velocity int
	problems lenient.Problems
}

// Build starts a score with the given settings, such as Score{Tempo: 84}, and
// the cursor on beat 0. Any notes that it already holds stay.
func Build(settings Score) *Builder {
	return &Builder{score: settings.clone()}
}

// At moves the cursor to a beat, for instance back to 0 for a second voice.
func (b *Builder) At(beat float64) *Builder {
	b.cursor = beat
	return b
}

// Velocity sets the velocity of the notes that follow.
func (b *Builder) Velocity(velocity int) *Builder {
	b.velocity = velocity
	return b
}

// Notes plays a phrase in steps of the given number of beats. Spaces and bar
// lines separate the steps. A step is a pitch, pitches joined by "+", a "." for
// a rest, or a "_" that holds the step before:
//
//	b.Notes(0.5, "C4 D4 E4 _ | G3+C4+E4 _ _ .")
func (b *Builder) Notes(beats float64, phrase string) *Builder {
	start, sounding := b.cursor, len(b.score.Notes)
	steps := strings.Fields(strings.ReplaceAll(phrase, "|", " "))
	for i, step := range steps {
		b.cursor = start + float64(i)*beats
		if step == "_" {
			for j := sounding; j < len(b.score.Notes); j++ {
				b.score.Notes[j].Duration += beats
			}
			continue
		}
		sounding = len(b.score.Notes)
		if step != "." {
			b.strike(beats, strings.Split(step, "+"))
		}
	}
	return b.At(start).Rest(float64(len(steps)) * beats)
}

// Chord holds pitches, separated by spaces, for some beats.
func (b *Builder) Chord(beats float64, pitches string) *Builder {
	b.strike(beats, strings.Fields(pitches))
	return b.Rest(beats)
}

func (b *Builder) strike(beats float64, names []string) {
	for _, name := range names {
		pitch, err := parsePitch(name)
		if err != nil {
			b.problems.Add(fmt.Sprintf("beat %g", b.cursor), "%v", err)
			continue
		}
		b.score.Notes = append(b.score.Notes, Note{Start: b.cursor, Duration: beats, Pitch: pitch, Velocity: b.velocity})
	}
}

// Rest moves the cursor on. A rest at the end lengthens the score.
func (b *Builder) Rest(beats float64) *Builder {
	b.cursor += beats
	if b.cursor > b.score.LengthBeats {
		b.score.LengthBeats = b.cursor
	}
	return b
}

// Set turns a controller, named as in [Lane], to a value at the cursor.
func (b *Builder) Set(param string, value float64) *Builder {
	b.score.CC = append(b.score.CC, Lane{Param: param, Points: []Point{{b.cursor, value}}})
	return b
}

// Ramp moves a controller between two values over the next beats. The cursor
// stays, so the notes that follow sound during the ramp.
func (b *Builder) Ramp(beats float64, param string, from, to float64) *Builder {
	b.score.CC = append(b.score.CC, Lane{Param: param, Points: []Point{{b.cursor, from}, {b.cursor + beats, to}}})
	return b
}

// Bend moves the pitch wheel between two values over the next beats. The cursor stays.
func (b *Builder) Bend(beats, from, to float64) *Builder {
	b.score.Bends = append(b.score.Bends, Bend{Points: []Point{{b.cursor, from}, {b.cursor + beats, to}}})
	return b
}

// Pedal holds the sustain pedal for the next beats. The cursor stays.
func (b *Builder) Pedal(beats float64) *Builder {
	b.score.Sustain = append(b.score.Sustain, Pedal{Start: b.cursor, End: b.cursor + beats})
	return b
}

// Score returns a copy of what has been written, or an error that holds
// [Problems] with every mistake.
func (b *Builder) Score() (*Score, error) {
	problems := append(lenient.Problems{}, b.problems...)
	problems.Merge(b.score.problems())
	if err := lenient.Refusal("score", problems); err != nil {
		return nil, err
	}
	return b.score.clone(), nil
}
