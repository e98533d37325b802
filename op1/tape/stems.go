package tape

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/backline/backline/internal/spool"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/take"
)

// ringOut is kept after the last sound.
const ringOut = 250 * time.Millisecond

// Stems are stereo WAV files that all start at the start of the tape, and are equally long.
type Stems struct {
	Tracks [op1.Tracks]Stem
	// Main is the main mix. It has no path if the unit is in 8CH mode, or if
	// the stems come from a folder.
	Main     Stem
	Duration time.Duration
	// Ended says why the stems end where they do.
	Ended    End
	Warnings []string
}

// A Stem is one file of a backup.
type Stem struct {
	Path string
	take.Levels
	// Blank says that it holds no sound.
	Blank bool
}

// An End is the reason that a copy of the tape is as long as it is.
type End string

// The ends of a copy. Only the first two say that it holds the whole tape.
const (
	EndOfTape  End = "all six minutes were played, and the silence after the last sound was trimmed"
	EndOfFiles End = "the tape's files were read whole, and the silence after the last sound was trimmed"
	AtLength   End = "the length that was asked for was reached; the tape may hold more"
	CutShort   End = "the copy was cut short; the tape may hold more"
	Looping    End = "the tape loops or runs slow, so it did not come to its end; it may hold more"
)

// newBase returns the start of the paths of one backup's files, which no other
// backup has. Call release once they exist.
func newBase(dir, name string) (base string, release func(), err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", nil, fmt.Errorf("tape: %w", err)
	}
	name, release, err = store.Reserve(dir, store.Slug(name, "tape")+time.Now().Format("-20060102-150405"), func(name string) bool {
		for track := 1; track <= op1.Tracks; track++ {
			stem := trackBase(filepath.Join(dir, name), track)
			if store.Exists(stem+".wav") || store.Exists(stem+spool.Unfinished) {
				return true
			}
		}
		return false
	})
	if err != nil {
		return "", nil, fmt.Errorf("tape: making the folder for the stems: %w", err)
	}
	return filepath.Join(dir, name), release, nil
}

func trackBase(base string, track int) string { return fmt.Sprintf("%s-track%d", base, track) }

// A stemWriter stores one stem as its audio arrives. It writes silence only once
// sound follows, so blank tape takes no room.
type stemWriter struct {
	base    string
	file    *take.Writer
	written int // frames
	end     int // the frame after the last audible one
}

func createStem(base string) (*stemWriter, error) {
	file, err := take.Create(base+spool.Unfinished, op1.SampleRate, 2)
	if err != nil {
		return nil, fmt.Errorf("tape: saving a stem: %w", err)
	}
	return &stemWriter{base: base, file: file}, nil
}

// write stores interleaved stereo audio that starts at a frame. Frames come in order.
func (w *stemWriter) write(frame int, stereo []float32) error {
	if allZero(stereo) {
		return nil
	}
	if err := w.pad(frame); err != nil {
		return err
	}
	for i, x := range slices.Backward(stereo) {
		if math.Abs(float64(x)) > audible {
			w.end = frame + i/2 + 1
			break
		}
	}
	w.written += len(stereo) / 2
	return w.file.Write(stereo)
}

func allZero(samples []float32) bool {
	for _, x := range samples {
		if x != 0 {
			return false
		}
	}
	return true
}

var silence [2 * 4096]float32

func (w *stemWriter) pad(to int) error {
	for w.written < to {
		frames := min(to-w.written, len(silence)/2)
		if err := w.file.Write(silence[:2*frames]); err != nil {
			return err
		}
		w.written += frames
	}
	return nil
}

// finish pads or trims the stem to a length and, if it is whole, gives it its
// proper name. Whatever fails, the Stem names the file that holds the audio.
func (w *stemWriter) finish(frames int, whole bool) (Stem, error) {
	stem := Stem{Path: w.base + spool.Unfinished}
	err := errors.Join(w.pad(frames), w.file.Close())
	if err == nil && w.written > frames {
		err = trim(stem.Path, timeOf(int64(frames)))
	}
	if err == nil {
		err = stem.measure()
	}
	if err == nil && whole {
		err = commit(stem.Path, w.base+".wav")
	}
	if err != nil {
		return stem, fmt.Errorf("tape: saving a stem: %w", err)
	}
	if whole {
		stem.Path = w.base + ".wav"
	}
	return stem, nil
}

// discard removes a stem that holds nothing.
func (w *stemWriter) discard() {
	_ = w.file.Close()
	_ = store.Remove(w.base + spool.Unfinished)
}

func trim(path string, length time.Duration) error {
	audio, err := take.Open(path)
	if err != nil {
		return err
	}
	// Not straight over the file, which Windows refuses while it is open.
	trimmed := path + ".trimmed"
	if err := errors.Join(audio.Slice(0, length).WriteWAV(trimmed), audio.Close()); err != nil {
		return err
	}
	return store.Move(trimmed, path)
}

// commit renames a file that is known to have reached the disk.
func commit(from, to string) error {
	f, err := os.OpenFile(from, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return store.Move(from, to)
}

// measure reads the file back.
func (s *Stem) measure() error {
	audio, err := take.Open(s.Path)
	if err != nil {
		return err
	}
	defer audio.Close()
	s.Levels, err = audio.Levels()
	s.Blank = err == nil && s.Peak.Amplitude() < blankLevel
	return err
}

// mainMix is the place of the main mix in a stemSet.
const mainMix = 0

// A stemSet is the stems of one copy: the main mix, and then each track at its
// number. Those that are not wanted are nil.
type stemSet [1 + op1.Tracks]*stemWriter

// createStems starts the stems at the given places of a set.
func createStems(dir, name string, places ...int) (set stemSet, err error) {
	base, release, err := newBase(dir, name)
	if err != nil {
		return set, err
	}
	defer release()
	for _, place := range places {
		path := trackBase(base, place)
		if place == mainMix {
			path = base + "-main"
		}
		set[place], err = createStem(path)
		if err != nil {
			set.discard()
			return stemSet{}, err
		}
	}
	return set, nil
}

func (set stemSet) discard() {
	for _, w := range set {
		if w != nil {
			w.discard()
		}
	}
}

// soundLength returns the frames up to just after the last sound. The master
// effect may ring on after the tracks, but the metronome, which is also in the
// main mix, never ends.
func (set stemSet) soundLength() int {
	var end int
	for _, w := range set[1:] {
		if w != nil {
			end = max(end, w.end)
		}
	}
	main := set[mainMix]
	if main != nil && end > 0 {
		end = max(end, min(main.end, end+frameOf(maxRinging)))
	}
	return min(end+frameOf(ringOut), frameOf(MaxLength))
}

// finish makes the stems equally long. They come with any error, since they hold what could be stored.
func (set stemSet) finish(frames int, ended End) (stems *Stems, err error) {
	stems = &Stems{Duration: timeOf(int64(frames)), Ended: ended}
	for place, w := range set {
		if w == nil {
			continue
		}
		stem, failure := w.finish(frames, ended != CutShort && ended != Looping)
		err = errors.Join(err, failure)
		if place == mainMix {
			stems.Main = stem
		} else {
			stems.Tracks[place-1] = stem
		}
	}
	if err != nil {
		stems.Ended = CutShort
	}
	return stems, err
}

func (s *Stems) allBlank() bool {
	return !slices.ContainsFunc(s.Tracks[:], func(stem Stem) bool { return !stem.Blank })
}
