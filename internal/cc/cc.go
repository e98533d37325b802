// Package cc is the OP-1 field's table of MIDI controllers, from Teenage
// Engineering's MIDI reference. The names are those that scores use.
package cc

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/backline/backline/internal/text"
)

// Controller numbers. A name that ends in 1 is the first of four.
const (
	MIDILFO1       = 1
	MixerVolume    = 7
	MixerMute      = 9
	MixerPan       = 10
	Engine1        = 46
	Attack         = 50
	Decay          = 51
	Sustain        = 52
	Release        = 53
	FX1            = 54
	LFO1           = 58
	Randomize      = 62
	Reset          = 63
	SustainPedal   = 64
	MasterFX1      = 70
	Master1        = 74
	TapeRecLevel   = 78
	Octave         = 79
	Tempo          = 80
	Metronome      = 81
	TapePrevBar    = 82
	TapeNextBar    = 83
	TapeStart      = 84
	TapeEnd        = 85
	TapeLoopIn     = 86
	TapeLoopOut    = 87
	TapeLoopToggle = 88
	EQLow          = 90
	EQMid          = 91
	EQHigh         = 92
	Mode           = 93
	SlotSelect     = 102
	TapeStop       = 104
	TapePlay       = 105
	AllNotesOff    = 123
)

// On is the lowest value at which a switch is on or a trigger acts.
const On = 64

// A Group is the part of the instrument that a controller belongs to.
type Group int

// The groups.
const (
	Playing Group = iota
	Sound
	Select
	Mixer
	Master
	Transport
)

// A Control is one row of the table.
type Control struct {
	Number int
	Name   string
	Group  Group
	// Trigger marks a controller that acts on every message, so that it must
	// never be ramped, repeated or dropped as a duplicate.
	Trigger bool
	// Channels, if not 0, says that the MIDI channel (1 to Channels) chooses
	// a tape track or a slot.
	Channels int
	Doc      string
}

// Table lists every controller the unit takes, by number.
var Table = []Control{
	{MIDILFO1, "midi_lfo1", Playing, false, 0, "input 1 of the midi LFO"},
	{MIDILFO1 + 1, "midi_lfo2", Playing, false, 0, "input 2 of the midi LFO"},
	{MIDILFO1 + 2, "midi_lfo3", Playing, false, 0, "input 3 of the midi LFO"},
	{MIDILFO1 + 3, "midi_lfo4", Playing, false, 0, "input 4 of the midi LFO"},
	{MixerVolume, "mixer_volume", Mixer, false, 4, "level of the tape track given as the channel"},
	{MixerMute, "mixer_mute", Mixer, false, 4, "64 and up mutes the track given as the channel"},
	{MixerPan, "mixer_pan", Mixer, false, 4, "pan of the track given as the channel; 64 is centre"},
	{Engine1, "engine1", Sound, false, 0, "blue engine knob; in drum mode the active key's pitch"},
	{Engine1 + 1, "engine2", Sound, false, 0, "ochre engine knob; in drum mode the in point"},
	{Engine1 + 2, "engine3", Sound, false, 0, "gray engine knob; in drum mode the out point"},
	{Engine1 + 3, "engine4", Sound, false, 0, "orange engine knob; in drum mode the play mode"},
	{Attack, "attack", Sound, false, 0, "envelope attack"},
	{Decay, "decay", Sound, false, 0, "envelope decay; in drum mode gain"},
	{Sustain, "sustain", Sound, false, 0, "envelope sustain level, not the pedal; in drum mode release"},
	{Release, "release", Sound, false, 0, "envelope release; in drum mode smooth"},
	{FX1, "fx1", Sound, false, 0, "blue effect knob"},
	{FX1 + 1, "fx2", Sound, false, 0, "ochre effect knob"},
	{FX1 + 2, "fx3", Sound, false, 0, "gray effect knob"},
	{FX1 + 3, "fx4", Sound, false, 0, "orange effect knob"},
	{LFO1, "lfo1", Sound, false, 0, "blue LFO knob"},
	{LFO1 + 1, "lfo2", Sound, false, 0, "ochre LFO knob"},
	{LFO1 + 2, "lfo3", Sound, false, 0, "gray LFO knob"},
	{LFO1 + 3, "lfo4", Sound, false, 0, "orange LFO knob"},
	{Randomize, "randomize", Sound, true, 0, "randomizes the active sound, for good"},
	{Reset, "reset", Sound, true, 0, "documented to reset the sound; measured to do nothing"},
	{SustainPedal, "sustain_pedal", Playing, false, 0, "64 and up is down"},
	{MasterFX1, "master_fx1", Master, false, 0, "blue master effect knob"},
	{MasterFX1 + 1, "master_fx2", Master, false, 0, "ochre master effect knob"},
	{MasterFX1 + 2, "master_fx3", Master, false, 0, "gray master effect knob"},
	{MasterFX1 + 3, "master_fx4", Master, false, 0, "orange master effect knob"},
	{Master1, "master1", Master, false, 0, "master left level"},
	{Master1 + 1, "master2", Master, false, 0, "master right level"},
	{Master1 + 2, "master3", Master, false, 0, "master drive"},
	{Master1 + 3, "master4", Master, false, 0, "master drive release"},
	{TapeRecLevel, "tape_rec_level", Transport, false, 0, "tape record level"},
	{Octave, "octave", Transport, true, 0, "one octave down (0-63) or up (64-127) per message"},
	{Tempo, "tempo", Transport, false, 0, "song tempo; 6-120 is 52-166 BPM"},
	{Metronome, "metronome", Transport, false, 0, "metronome level"},
	{TapePrevBar, "tape_prev_bar", Transport, true, 0, "moves the tape back one bar"},
	{TapeNextBar, "tape_next_bar", Transport, true, 0, "moves the tape on one bar"},
	{TapeStart, "tape_start", Transport, true, 0, "jumps to the start of the tape, without playing"},
	{TapeEnd, "tape_end", Transport, true, 0, "jumps to the end of the tape"},
	{TapeLoopIn, "tape_loop_in", Transport, true, 0, "sets the start of the loop"},
	{TapeLoopOut, "tape_loop_out", Transport, true, 0, "sets the end of the loop"},
	{TapeLoopToggle, "tape_loop_toggle", Transport, true, 0, "switches looping"},
	{EQLow, "eq_low", Master, false, 0, "master EQ, lows"},
	{EQMid, "eq_mid", Master, false, 0, "master EQ, mids"},
	{EQHigh, "eq_high", Master, false, 0, "master EQ, highs"},
	{Mode, "mode", Select, false, 0, "0-63 is synth mode, 64-127 drum mode"},
	{SlotSelect, "slot_select", Select, true, 8, "selects the slot given as the channel"},
	{TapeStop, "tape_stop", Transport, true, 0, "stops the tape"},
	{TapePlay, "tape_play", Transport, true, 0, "plays the tape"},
	{AllNotesOff, "all_notes_off", Playing, true, 0, "releases every note"},
}

var byNumber = func() (all [128]Control) {
	for n := range all {
		all[n] = Control{Number: n, Name: strconv.Itoa(n)}
	}
	for _, c := range Table {
		all[c.Number] = c
	}
	return all
}()

// ByNumber returns the control with a number from 0 to 127. One that is not in
// the table is named by its number and has no Doc.
func ByNumber(n int) Control { return byNumber[n] }

// Names lists the table's names.
func Names() []string {
	names := make([]string, len(Table))
	for i, c := range Table {
		names[i] = c.Name
	}
	return names
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Parse finds a control by its name, in any case and with any separators, or
// by its number ("74" or "cc74").
func Parse(name string) (Control, error) {
	folded := text.Fold(name)
	if n, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(folded, "cc"))); err == nil {
		if n < 0 || n > 127 {
			return Control{}, fmt.Errorf("%d is not a controller; use 0 to 127", n)
		}
		return byNumber[n], nil
	}
	key := separators.Replace(folded)
	for _, c := range Table {
		if separators.Replace(c.Name) == key {
			return c, nil
		}
	}
	return Control{}, fmt.Errorf("%q is not a control; %s", text.Clip(name, 40), text.Suggest(name, Names()))
}

// Ramps reports whether the values between two others mean anything. A trigger
// would fire at each of them, and a switch has none.
func (c Control) Ramps() bool {
	return !c.Trigger && c.Number != SustainPedal && c.Number != MixerMute && c.Number != Mode
}
