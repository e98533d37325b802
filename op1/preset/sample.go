package preset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// A Sample is one sound for [NewKit].
type Sample struct {
	// Path is its file. A word in the file's name, such as "kick", "BD" or
	// "open hat", says what it is.
	Path string
	// Audio, if set, is used in place of the file's, and Path is only a name.
	Audio *take.Audio
	// Key, from [drums.LowKey] to [drums.HighKey], is where it goes. 0 leaves that to [NewKit].
	Key score.Pitch
	KeyOptions

	// leftOut names what else is in the folder that it was found in.
	leftOut error
}

func (s Sample) name() string { return filepath.Base(s.Path) }

// The limits of [KeyOptions].
const (
	minKeyGain   take.DB = -60
	maxKeyGain   take.DB = 24
	maxSemitones         = 48
)

// KeyOptions say how a kit plays one sound. They are stored as the key's own
// settings, so that they can be changed on the unit, and leave the audio as it is.
type KeyOptions struct {
	// Gain is from -60 to 24 dB, and Semitones from -48 to 48.
	Gain take.DB
	// Pan runs from -1 (left) to 1 (right). A mono kit has none.
	Pan       float64
	Semitones float64
	Reverse   bool
}

func (o KeyOptions) apply(k *Key) {
	// op-bridge measured that a key's level moves by 42 log10(volume / 8192) dB.
	k.Volume = roundInt(unityGain * math.Pow(10, float64(o.Gain)/42))
	k.Pan = min(roundInt(centrePan*(1+o.Pan)), full-1)
	k.Pitch = roundInt(512 * o.Semitones)
	if o.Reverse {
		k.Direction = Reverse
	}
}

func (b *builder) checkSamples(samples []Sample, o KitOptions) {
	if len(samples) == 0 {
		b.problems.add("samples", "there are none")
	}
	if o.Slices != 0 {
		b.problems.add("slices", "applies to a loop, not to samples")
	}
	holders := map[score.Pitch]string{}
	for _, s := range samples {
		b.within(s.name()+": gain_db", float64(s.Gain), float64(minKeyGain), float64(maxKeyGain))
		b.within(s.name()+": semitones", s.Semitones, -maxSemitones, maxSemitones)
		if b.within(s.name()+": pan", s.Pan, -1, 1) && s.Pan != 0 && o.Mono {
			b.problems.add(s.name()+": pan", "a mono kit has none; leave out one or the other")
		}
		if s.Key == 0 {
			continue
		}
		b.within(s.name()+": key", float64(s.Key), float64(drums.LowKey), float64(drums.HighKey))
		if other, taken := holders[s.Key]; taken {
			b.problems.add(s.name()+": key", "%d is also given to %s, and a key holds one sound", s.Key, other)
		}
		holders[s.Key] = s.name()
	}
}

// listNames names as many samples as fit in room, which is in bytes.
func listNames(samples []Sample, room int) string {
	var names []string
	size := 0
	for i, s := range samples {
		size += len(s.name()) + len(", ")
		if size > room {
			return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(samples)-i)
		}
		names = append(names, s.name())
	}
	return strings.Join(names, ", ")
}

// Formats that need ffmpeg are listed too, so that without it they are skipped
// with a warning and not silently.
var audioExtensions = []string{
	".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".flac", ".mp3", ".mp2", ".m4a", ".mp4", ".aac",
	".ogg", ".oga", ".opus", ".caf", ".webm", ".wma", ".wv", ".ape", ".au", ".snd", ".amr",
}

// FindSamples turns paths into samples. A folder stands for the audio files
// directly in it, in the order that a file browser shows. [NewKit] names the
// rest of it, such as subfolders, in [Draft.Skipped].
func FindSamples(paths ...string) ([]Sample, error) {
	var samples []Sample
	for _, path := range paths {
		found, err := Sample{Path: path}.Expand()
		if err != nil {
			return nil, err
		}
		samples = append(samples, found...)
	}
	return samples, nil
}

// Expand is [FindSamples] for one path with options. Each file of a folder gets
// them all, and if there is a key, the files go on the keys from there up.
func (s Sample) Expand() ([]Sample, error) {
	info, err := os.Stat(s.Path)
	if err != nil {
		return nil, fmt.Errorf("preset: %w", err)
	}
	if !info.IsDir() {
		return []Sample{s}, nil
	}
	samples, others, err := readFolder(s.Path)
	if err != nil {
		return nil, err
	}
	var leftOut error
	if len(others) > 0 {
		leftOut = fmt.Errorf("left out of %s, as folders or files not named as audio: %s; to use one, give its own path", s.name(), listNames(others, 300))
	}
	if len(samples) == 0 {
		return nil, errors.Join(fmt.Errorf("preset: %s has no WAV, AIFF, FLAC, MP3 or other audio files directly in it; name the folder that holds them", s.Path), leftOut)
	}
	for i := range samples {
		samples[i].KeyOptions, samples[i].leftOut = s.KeyOptions, leftOut
		if s.Key != 0 {
			samples[i].Key = s.Key + score.Pitch(i)
		}
	}
	return samples, nil
}

// readFolder returns a folder's audio files, and whatever else a person sees in it.
func readFolder(dir string) (audio, others []Sample, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("preset: %w", err)
	}
	order := map[string]string{}
	for _, e := range entries {
		s := Sample{Path: filepath.Join(dir, e.Name())}
		switch {
		case strings.HasPrefix(e.Name(), ".") || strings.HasPrefix(e.Name(), "~"):
			// macOS leaves "._kick.wav" beside a file, and an OP-Z "~kick.aif".
		case !e.IsDir() && slices.Contains(audioExtensions, strings.ToLower(filepath.Ext(e.Name()))):
			audio = append(audio, s)
			order[s.Path] = sortKey(e.Name())
		default:
			others = append(others, s)
		}
	}
	slices.SortStableFunc(audio, func(a, b Sample) int { return cmp.Compare(order[a.Path], order[b.Path]) })
	return audio, others, nil
}

var digits = regexp.MustCompile(`\d+`)

// sortKey puts "kick" before "Kick 2" before "kick 10".
func sortKey(file string) string {
	stem := text.Fold(strings.TrimSuffix(file, filepath.Ext(file)))
	return digits.ReplaceAllStringFunc(stem, func(n string) string { return fmt.Sprintf("%020s", n) })
}
