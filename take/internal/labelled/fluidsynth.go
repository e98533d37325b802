package labelled

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"gitlab.com/gomidi/midi/v2"
	"gitlab.com/gomidi/midi/v2/smf"

	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/taketest"
)

// ErrNoFont marks a set whose SoundFont is not installed.
var ErrNoFont = errors.New("labelled: a SoundFont is not installed")

// A part is a timeline for one General MIDI program, or for one drum kit.
type part struct {
	timeline *score.Timeline
	program  int
	reverb   bool
}

const (
	// partGap lets one part's reverb die before the next part starts.
	partGap = 1500 * time.Millisecond
	// fluidDelay is how late FluidSynth sounds an event, on average: it waits
	// for the next block of 64 samples, and a new voice for one more.
	fluidDelay = 2500 * time.Microsecond

	drumChannel                       = 9
	ccReverb, ccSoundOff, ticksPerSec = 91, 120, 2000
)

// playFont renders the parts one after another in a single run of FluidSynth,
// since loading a SoundFont costs more than playing it. It passes each to visit as mono samples.
func playFont(ctx context.Context, font string, parts []part, visit func(i int, samples []float32) error) error {
	// FluidSynth would fall back on the system's default font.
	if _, err := os.Stat(font); err != nil {
		return fmt.Errorf("%w: %w", ErrNoFont, err)
	}
	dir, err := os.MkdirTemp("", "labelled")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	song, wav := filepath.Join(dir, "parts.mid"), filepath.Join(dir, "parts.wav")
	starts, err := writeParts(song, parts)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "fluidsynth", "-niq", "-C0", "-g0.5", "-r", fmt.Sprint(taketest.Rate),
		"-o", "synth.lock-memory=0", "-O", "float", "-T", "wav", "-F", wav, font, song)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("labelled: fluidsynth: %w: %s", err, out)
	}
	audio, err := take.Open(wav)
	if err != nil {
		return err
	}
	defer audio.Close()
	for i, p := range parts {
		from := starts[i] + fluidDelay
		samples, err := audio.Mono().Slice(from, from+p.timeline.Length).Samples()
		if err != nil {
			return err
		}
		if err := visit(i, samples); err != nil {
			return err
		}
	}
	return nil
}

// writeParts writes a MIDI file, and returns where each part starts in it.
func writeParts(path string, parts []part) (starts []time.Duration, err error) {
	var track smf.Track
	var last uint32
	add := func(at time.Duration, message midi.Message) {
		tick := uint32(at.Seconds()*ticksPerSec + 0.5)
		track.Add(tick-last, message)
		last = tick
	}
	var now time.Duration
	for _, p := range parts {
		var channel, reverb uint8
		if p.timeline.Drums {
			channel = drumChannel
		}
		if p.reverb {
			reverb = 80
		}
		starts = append(starts, now)
		add(now, midi.ProgramChange(channel, uint8(p.program)))
		add(now, midi.ControlChange(channel, ccReverb, reverb))
		for _, e := range p.timeline.Events {
			add(now+e.At, message(channel, e))
		}
		add(now+p.timeline.Length+10*time.Millisecond, midi.ControlChange(channel, ccSoundOff, 0))
		now += (p.timeline.Length + partGap).Round(time.Millisecond)
	}
	track.Close(0)
	file := smf.New()
	file.TimeFormat = smf.MetricTicks(ticksPerSec / 2) // at the default 120 BPM
	if err := file.Add(track); err != nil {
		return nil, err
	}
	return starts, file.WriteFile(path)
}

func message(channel uint8, e score.Event) midi.Message {
	switch e.Kind {
	case score.NoteOn:
		return midi.NoteOn(channel, uint8(e.Number), uint8(e.Value))
	case score.NoteOff:
		return midi.NoteOff(channel, uint8(e.Number))
	case score.PitchBend:
		return midi.Pitchbend(channel, int16(e.Value))
	default:
		return midi.ControlChange(channel, uint8(e.Number), uint8(e.Value))
	}
}
