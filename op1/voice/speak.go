package voice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/tape"
	"github.com/backline/backline/take"
)

// Limits on speech.
const (
	// maxText is the most characters that are spoken in one call or one song.
	maxText = 4000
	// MaxPhrases is the most lines and pauses, together, in one call or one song.
	MaxPhrases = 200
	// maxLength is the longest speech, song or stream: the length of a tape.
	maxLength = tape.MaxLength
)

const (
	// defaultRate is slower than talking, which is what a vocoder needs.
	defaultRate      = 140
	minRate, maxRate = 80, 450
	speechPeak       = 0.5 // -6 dBFS, since the unit's main mix runs about 5 dB over its tracks
)

// ErrNoSpeech means that the computer has no speech program.
var ErrNoSpeech = errors.New("voice: no speech program was found; install eSpeak NG " +
	"(apt install espeak-ng, dnf install espeak-ng, brew install espeak-ng), or give an audio file instead of text")

// A Voice is one that the system can speak in.
type Voice struct {
	Name     string `json:"name"`
	Language string `json:"language"`

	id      string   // what the program is given
	aliases []string // other languages that it stands for
}

// Voices lists the system's voices, and names the program that has them.
func Voices(ctx context.Context) (program string, voices []Voice, err error) {
	p, err := findProgram()
	if err != nil {
		return "", nil, err
	}
	voices, err = p.voices(ctx)
	return p.name, voices, err
}

// SpeakOptions adjust [Speak].
type SpeakOptions struct {
	// Voice is a name or a language from [Voices]. The default is the system's.
	Voice string
	// Rate is in words a minute, from 80 to 450. The default is 140.
	Rate int
}

// Speak returns text as mono speech at the unit's sample rate. It starts on its
// first sound and peaks at -6 dBFS. "[[slnc 300]]" is a pause of 300 ms;
// nothing else in the text is ever taken for a command.
func Speak(ctx context.Context, text string, opts *SpeakOptions) (*take.Audio, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("voice: there is no text to speak")
	}
	if err := checkAmount(text); err != nil {
		return nil, err
	}
	s := speaker{SpeakOptions: *cmp.Or(opts, new(SpeakOptions))}
	samples, err := s.speak(ctx, text)
	if err != nil {
		return nil, err
	}
	return take.New(op1.SampleRate, samples)
}

func checkAmount(texts ...string) error {
	characters, phrases := 0, len(texts)
	for _, t := range texts {
		characters, phrases = characters+utf8.RuneCountInString(t), phrases+strings.Count(t, "[[")
	}
	if characters > maxText || phrases > MaxPhrases {
		return fmt.Errorf("voice: the text is over the limit of %d characters, or of %d lines and pauses; split it", maxText, MaxPhrases)
	}
	return nil
}

// A speaker finds its program and its voice when they are first needed.
type speaker struct {
	SpeakOptions
	program *program
	voiceID string
}

var pauseMark = regexp.MustCompile(`(?i)\[\[\s*slnc\s*(\d+)\s*\]\]`)

// speak makes the pauses itself, so that they work with every program.
func (s *speaker) speak(ctx context.Context, text string) ([]float32, error) {
	var samples []float32
	pauses := pauseMark.FindAllStringSubmatch(text, -1)
	for i, phrase := range pauseMark.Split(text, -1) {
		spoken, err := s.phrase(ctx, phrase)
		if err != nil {
			return nil, err
		}
		var pause float64
		if i < len(pauses) {
			pause, _ = strconv.ParseFloat(pauses[i][1], 64)
		}
		if float64(len(samples)+len(spoken))/op1.SampleRate+pause/1000 > maxLength.Seconds() {
			return nil, errTooLong
		}
		samples = append(append(samples, spoken...), make([]float32, frames(pause/1000))...)
	}
	peak := peakOf(samples)
	if peak > 0 {
		scale(samples, speechPeak/peak)
	}
	return samples, nil
}

var errTooLong = fmt.Errorf("voice: it would last over the limit of %g minutes; split it", maxLength.Minutes())

func (s *speaker) phrase(ctx context.Context, phrase string) ([]float32, error) {
	phrase = plainWords(phrase)
	if phrase == "" {
		return nil, nil
	}
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	samples, err := s.program.render(ctx, phrase, s.voiceID, s.Rate)
	return trimSilence(samples), err
}

// plainWords takes out what a speech program would obey: say and eSpeak read
// commands and phonemes in square brackets, and eSpeak after control characters.
func plainWords(s string) string {
	return strings.Join(strings.FieldsFunc(norm.NFC.String(strings.ToValidUTF8(s, " ")), func(r rune) bool {
		return r == '[' || r == ']' || r == '\ufeff' || unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}

func (s *speaker) prepare(ctx context.Context) (err error) {
	if s.program != nil {
		return nil
	}
	s.Rate = cmp.Or(s.Rate, defaultRate)
	if s.Rate < minRate || s.Rate > maxRate {
		return fmt.Errorf("voice: a rate of %d is out of range; use %d to %d words a minute", s.Rate, minRate, maxRate)
	}
	s.program, err = findProgram()
	if err != nil || strings.TrimSpace(s.Voice) == "" {
		return err
	}
	voices, err := s.program.voices(ctx)
	if err == nil {
		s.voiceID, err = chooseVoice(voices, s.Voice)
	}
	return err
}

// chooseVoice returns the id of a listed voice, so that what the caller wrote
// never reaches the program.
func chooseVoice(voices []Voice, wanted string) (string, error) {
	same := func(name string) bool {
		spelling := strings.NewReplacer("_", " ", "-", " ")
		return text.Fold(spelling.Replace(name)) == text.Fold(spelling.Replace(wanted))
	}
	for _, matches := range []func(Voice) bool{
		func(v Voice) bool { return same(v.Name) },
		func(v Voice) bool { return same(v.Language) },
		func(v Voice) bool { return slices.ContainsFunc(v.aliases, same) },
		func(v Voice) bool { return same(baseLanguage.FindString(v.Language)) },
	} {
		i := slices.IndexFunc(voices, matches)
		if i >= 0 {
			return voices[i].id, nil
		}
	}
	hint := `use a name or a language, such as "en-us", from the list of voices`
	var names []string
	for _, v := range voices {
		names = append(names, v.Name)
	}
	near := text.Nearest(wanted, names)
	if near != "" {
		hint = fmt.Sprintf("did you mean %q? Otherwise %s", near, hint)
	}
	return "", fmt.Errorf("voice: this computer has no voice %q; %s", text.Clip(wanted, 40), hint)
}

var baseLanguage = regexp.MustCompile(`^[a-z]+`)

// trimSilence cuts what is 50 dB under the peak from both ends, so that a line
// placed on a beat is heard on it.
func trimSilence(samples []float32) []float32 {
	floor := peakOf(samples) * 0.003
	audible := func(x float32) bool { return math.Abs(float64(x)) > floor }
	for len(samples) > 0 && !audible(samples[len(samples)-1]) {
		samples = samples[:len(samples)-1]
	}
	return samples[max(0, slices.IndexFunc(samples, audible)):]
}
