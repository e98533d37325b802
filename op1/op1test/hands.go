package op1test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backline/backline/op1"
)

// handSteps has what each simulated step does. By then the step's track, if it names one, is selected.
var handSteps = map[string]func(*State){
	"select_track":  func(*State) {},
	"arm_recording": func(s *State) { s.Tape.Armed, s.Tape.Playing, s.Tape.Recording = true, false, false },
	"clear_track":   func(s *State) { s.Tape.Playing, s.Tape.Recording = false, false }, // and see Do
	"input_on":      func(s *State) { s.Input = InputToTape },
	"input_to_tape": func(s *State) { s.Input, s.Tape.Armed, s.Tape.Recording = InputToTape, false, true },

	"sync_mode":      func(s *State) { s.Settings.Sync = MIDISync },
	"usb_audio_mode": func(s *State) { s.Settings.USBChannels = 10 },
	"midi_settings":  func(s *State) { s.Settings.Clock, s.Settings.Notes, s.Settings.Other = true, true, true },

	"disk_mode":      func(s *State) { s.Disk = DiskMounted },
	"exit_disk_mode": func(s *State) { s.Disk = DiskOff },

	"load_preset":   loadLibrarySound,
	"revert_preset": revertSound,
	"randomize":     func(s *State) { s.active().randomize(s.Mode) },
	"toggle_effect": func(s *State) { s.active().Effect.On = !s.active().Effect.On },
	"vocoder_setup": setUpVocoder,

	"enable_endless":    enable(endless),
	"endless_setup":     enable(endless),
	"arpeggio_setup":    enable(arpeggio),
	"hold_setup":        enable(hold),
	"select_sequencer":  func(s *State) { s.sequencer().Type = endless },
	"enable_sequencer":  func(s *State) { s.sequencer().On = true },
	"disable_sequencer": func(s *State) { s.sequencer().On, s.Held = false, nil },
	"clear_sequencer":   func(s *State) { s.sequencer().Steps, s.Held = nil, nil },
}

// Do does a hand step at once, as a careful person would. A step about a track
// that names none is done on the selected track. A step that is not simulated,
// such as a mixdown, is declined with [op1.ErrDeclined].
func (s *Sim) Do(ctx context.Context, step op1.Step) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	change := handSteps[step.ID]
	if change == nil {
		return fmt.Errorf("op1test: %w: %q is not simulated; these are: %s",
			op1.ErrDeclined, step.ID, strings.Join(slices.Sorted(maps.Keys(handSteps)), ", "))
	}
	if step.Track < 0 || step.Track > op1.Tracks {
		return errNoTrack(step.Track)
	}
	return s.edit(func(state *State) error {
		if step.Track != 0 {
			state.Tape.Track = step.Track
		}
		change(state)
		if step.ID == "clear_track" {
			s.unit.stop()
			s.unit.deck.Tracks[state.Tape.Track-1].Clear()
		}
		return nil
	})
}

func loadLibrarySound(s *State) { *s.active() = factorySound(s.Slot()) }

// revertSound takes back the live edits of a sound from the library, and does nothing to any other.
func revertSound(s *State) {
	for n := 1; n <= op1.SlotsPerKind; n++ {
		if original := factorySound(op1.Slot{Kind: s.Mode, Number: n}); original.Name == s.active().Name && s.active().File == "" {
			*s.active() = original
		}
	}
}

// setUpVocoder goes to a slot that holds a vocoder, or else loads one into the
// selected synth slot, and switches the input on.
func setUpVocoder(s *State) {
	s.Mode, s.Input = op1.Synth, InputToSynth
	isVocoder := func(sound Sound) bool { return sound.Engine == factoryVocoder.Engine }
	if isVocoder(*s.active()) {
		return
	}
	if n := slices.IndexFunc(s.Synths[:], isVocoder); n >= 0 {
		s.SynthSlot, s.Held = n+1, nil
		return
	}
	*s.active() = withDefaults(factoryVocoder)
}

func enable(sequencer string) func(*State) {
	return func(s *State) {
		*s.sequencer() = Sequencer{Type: sequencer, On: true, NoteValue: s.sequencer().NoteValue}
	}
}
