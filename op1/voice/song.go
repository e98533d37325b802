package voice

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

const (
	// vocoderLatency is how long the computer's audio takes to come back through
	// the vocoder, as op-bridge measured it.
	vocoderLatency = 100 * time.Millisecond
	// carrierHang keeps the chord down past the last word, so that it is not cut off.
	carrierHang = 0.4 // seconds

	shortestChord, longestChord = 1.0 / 16, 10_000 // beats
)

// defaultChords are C major and A minor, voiced low and open as suits a vocoder.
var defaultChords = [][]score.Pitch{{48, 55, 60, 64}, {45, 52, 57, 60}}

// A Song is words over chords. The zero value of a field means its default.
type Song struct {
	// Tempo is in beats a minute. The default is 90.
	Tempo float64
	Lines []Line
	// SpeakOptions are for the lines that have no audio of their own.
	SpeakOptions
	// Gain is applied to all the speech, as far as it can be without clipping.
	Gain take.DB

	// Chords are the vocoder's carrier, and cycle from beat 0 to just past the
	// last word. Three or four notes, the lowest from Bb2 to F3, are clearest.
	// An empty chord is a rest. The default is C major and A minor.
	Chords [][]score.Pitch
	// BeatsPerChord is 2 by default.
	BeatsPerChord float64
	// Restrike plays a repeated chord again, instead of holding it.
	Restrike bool
	// Velocity is 100 by default.
	Velocity int
	// MinBeats is the least length of the chords.
	MinBeats  float64
	SendClock bool

	// Latency is how early the speech is sent, from 0 to 1 s. Nil means the
	// 100 ms that it takes to come back through the vocoder.
	Latency *time.Duration
}

// A Line is some words that start on a beat.
type Line struct {
	Beat float64
	Text string
	// Audio, if set, is used as it is, and Text only describes it.
	Audio *take.Audio
}

// Render speaks the lines, places them, and writes the chords under them. It
// touches no device. The error for a faulty song holds [score.Problems].
func (s Song) Render(ctx context.Context) (*Vocal, error) {
	s.Tempo, s.BeatsPerChord, s.Velocity = cmp.Or(s.Tempo, 90), cmp.Or(s.BeatsPerChord, 2), cmp.Or(s.Velocity, 100)
	s.Latency = cmp.Or(s.Latency, new(vocoderLatency))
	if len(s.Chords) == 0 {
		s.Chords = defaultChords
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	v := &Vocal{SpeechAt: -*s.Latency}
	mix, err := s.speak(ctx, v)
	if err != nil {
		return nil, err
	}
	end := float64(len(mix))/op1.SampleRate + carrierHang
	v.Score = s.carrier(max(end*s.Tempo/60, s.MinBeats))
	v.Warnings = slices.Concat(v.Warnings, amplify(s.Gain, mix), overlaps(v.Lines))
	v.Speech, err = take.New(op1.SampleRate, append(mix, make([]float32, frames(carrierHang))...))
	return v, err
}

func (s *Song) check() error {
	var problems lenient.Problems
	lastBeat := math.Inf(1)
	if problems.Within("tempo", s.Tempo, 20, 300) {
		lastBeat = maxLength.Minutes() * s.Tempo
	}
	problems.Within("beats_per_chord", s.BeatsPerChord, shortestChord, longestChord)
	problems.Within("velocity", float64(s.Velocity), 1, 127)
	problems.Within("min_beats", s.MinBeats, 0, lastBeat)
	problems.Within("speech_gain_db", float64(s.Gain), minGain, maxGain)
	problems.Within("input_latency_ms", s.Latency.Seconds()*1000, 0, 1000)
	for i, chord := range s.Chords {
		if len(chord) > op1.MaxVoices {
			problems.Add(fmt.Sprintf("chords[%d]", i), "has %d notes, and the unit %d voices; three or four are clearest", len(chord), op1.MaxVoices)
		}
	}
	if !slices.ContainsFunc(s.Lines, Line.sounds) {
		problems.Add("lines", "there are no words; give some text, or lines with text")
	}
	texts := make([]string, len(s.Lines))
	for i, line := range s.Lines {
		texts[i] = line.Text
		problems.Within(fmt.Sprintf("lines[%d].beat", i), line.Beat, 0, lastBeat)
	}
	if len(problems) > 0 {
		return fmt.Errorf("voice: %w", problems)
	}
	return checkAmount(texts...)
}

func (l Line) sounds() bool { return l.Audio != nil || strings.TrimSpace(l.Text) != "" }

func monoSamples(ctx context.Context, audio *take.Audio) ([]float32, error) {
	if audio.Duration() > maxLength {
		return nil, errTooLong
	}
	mono, err := audio.Downmix(ctx)
	if err != nil {
		return nil, err
	}
	return samplesOf(mono)
}

// speak mixes the lines from beat 0, and lists them in v.
func (s *Song) speak(ctx context.Context, v *Vocal) (mix []float32, err error) {
	speaker := speaker{SpeakOptions: s.SpeakOptions}
	for i, line := range s.Lines {
		var samples []float32
		switch {
		case line.Audio != nil:
			samples, err = monoSamples(ctx, line.Audio)
			for _, w := range line.Audio.Warnings() {
				v.Warnings = append(v.Warnings, fmt.Sprintf("lines[%d]: %s", i, w))
			}
		case line.sounds():
			samples, err = speaker.speak(ctx, line.Text)
		default:
			continue
		}
		start := frames(line.Beat * 60 / s.Tempo)
		end := start + len(samples)
		if end > frames(maxLength.Seconds()) {
			err = errTooLong
		}
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return nil, err
		}
		mix = append(mix, make([]float32, max(0, end-len(mix)))...)
		for j, x := range samples {
			mix[start+j] += x
		}
		v.Lines = append(v.Lines, PlacedLine{Index: i, Text: line.Text, Beat: line.Beat, Span: take.Span{
			Start: duration(float64(start) / op1.SampleRate), End: duration(float64(end) / op1.SampleRate),
		}})
	}
	return mix, nil
}

func overlaps(lines []PlacedLine) (warnings []string) {
	const mostListed = 5
	lines = slices.SortedFunc(slices.Values(lines), func(a, b PlacedLine) int { return cmp.Compare(a.Beat, b.Beat) })
	for i := 1; i < len(lines) && len(warnings) < mostListed; i++ {
		over := lines[i-1].Span.End - lines[i].Span.Start
		if over > 0 {
			warnings = append(warnings, fmt.Sprintf("lines[%d] runs %.2f s into lines[%d], and both are heard at once; space them out or raise the rate",
				lines[i-1].Index, over.Seconds(), lines[i].Index))
		}
	}
	return warnings
}

// carrier cycles the chords for some beats.
func (s *Song) carrier(beats float64) *score.Score {
	beats = math.Ceil(beats*1000) / 1000
	c := &score.Score{Tempo: s.Tempo, SendClock: new(s.SendClock), TailSeconds: new(1.0), LengthBeats: beats}
	var held []score.Pitch
	for i := 0; float64(i)*s.BeatsPerChord < beats; i++ {
		chord, start := s.Chords[i%len(s.Chords)], float64(i)*s.BeatsPerChord
		end := min(start+s.BeatsPerChord, beats)
		if s.Restrike || !slices.Equal(chord, held) {
			for _, pitch := range chord {
				c.Notes = append(c.Notes, score.Note{Start: start, Pitch: pitch, Velocity: s.Velocity})
			}
		}
		held = chord
		for j := len(c.Notes) - len(held); j < len(c.Notes); j++ {
			c.Notes[j].Duration = math.Round((end-c.Notes[j].Start)*1e12) / 1e12
		}
	}
	return c
}
