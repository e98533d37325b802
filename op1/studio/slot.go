package studio

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/score"
)

// SlotOf returns the slot with a number or, for 0, whichever of that kind is active.
func SlotOf(kind op1.Kind, number int) op1.Slot {
	if number == 0 {
		return op1.ActiveSlot(kind)
	}
	return op1.Slot{Kind: kind, Number: number}
}

// numberOf returns a slot's number, or 0 for none and for the active one.
func numberOf(slot op1.Slot) int {
	if slot == op1.ActiveSlot(slot.Kind) {
		return 0
	}
	return slot.Number
}

// selection returns what to send so that slot plays.
func selection(dev *op1.Device, slot op1.Slot) op1.Slot {
	inThatMode := slot == op1.ActiveSlot(cmp.Or(dev.Beliefs().Mode.Value, op1.Synth))
	if inThatMode && dev.Check(op1.Program{Slot: slot}) != nil {
		return op1.Slot{}
	}
	return slot
}

// DrumKeys says what becomes of the notes that stand for General MIDI drums.
type DrumKeys int

// The rules for drums.
const (
	// OnKnownKit moves them to the keys of the kit that will play them, if it is known which that is.
	OnKnownKit DrumKeys = iota
	// OnAnyKit takes an unknown kit for a factory one. It suits a MIDI file.
	OnAnyKit
	// KeepKeys leaves them, for a score that was compiled for its kit.
	KeepKeys
)

// Kit returns the map to play a drum slot by: its stored one, or else the factory
// layout. Slot 0 is the kit believed to be loaded; known is false if there is none.
func (s *Studio) Kit(slot int) (kit *drums.Kit, known bool, err error) {
	if slot == 0 {
		dev, err := s.Peek()
		if err != nil {
			return nil, false, err
		}
		slot = dev.Beliefs().DrumSlot.Value
	}
	kit, err = drums.KitIn(s.Store().KitDir(), slot)
	return kit, slot != 0, err
}

// OnKit moves a score's General MIDI drums to their keys on a drum slot, as for
// [Studio.Kit], and warns of those that the kit lacks.
func (s *Studio) OnKit(song *score.Score, slot int) (*score.Score, []string, error) {
	if !namesDrums(song) {
		return song, nil, nil
	}
	return s.onKit(song, slot)
}

func namesDrums(song *score.Score) bool {
	return slices.ContainsFunc(song.Notes, func(n score.Note) bool { return n.GMDrum != 0 })
}

func (s *Studio) onKit(song *score.Score, slot int) (*score.Score, []string, error) {
	kit, _, err := s.Kit(slot)
	if err != nil {
		return nil, nil, err
	}
	placed, warnings := kit.Place(song)
	if namesDrums(song) {
		warnings = append(lenient.Lines(kit.Warnings()), warnings...)
	}
	return placed, warnings, nil
}

func (s *Studio) placeDrums(dev *op1.Device, part *Part) error {
	slot := cmp.Or(numberOf(part.Slot), dev.Beliefs().DrumSlot.Value)
	if part.Slot.Kind == op1.Synth || part.Drums == KeepKeys || part.Drums == OnKnownKit && slot == 0 {
		return nil
	}
	if cmp.Or(part.Slot.Kind, dev.Beliefs().Mode.Value) != op1.Drum && !namesDrums(part.Score) {
		return nil
	}
	placed, warnings, err := s.onKit(part.Score, slot)
	part.Score, part.Warnings = placed, append(part.Warnings, warnings...)
	return err
}

// A RangeRule says what becomes of notes outside the range that suits a slot's sound.
type RangeRule int

// The rules for a range.
const (
	IgnoreRange   RangeRule = iota
	WarnOfRange             // counts them
	MoveIntoRange           // moves the part by octaves, and counts those that are left
)

// A Range says how a part suits the range of its sound.
type Range struct {
	Playable   [2]score.Pitch `json:"playable"`
	Transposed int            `json:"transposed_semitones"`
	OutOfRange int            `json:"notes_out_of_range"`
}

func (s *Studio) applyRange(dev *op1.Device, part *Part) (r Range, err error) {
	if part.Range == IgnoreRange {
		return r, nil
	}
	slot := cmp.Or(part.Slot, dev.Beliefs().Slot())
	profile := sound.NewProfile(op1.Slot{Kind: slot.Kind}, nil)
	if numberOf(slot) != 0 {
		profile, err = sound.LoadProfile(s.Store(), slot)
		if err != nil {
			return r, err
		}
	}
	suits := profile.Range
	if part.Range == MoveIntoRange {
		part.Score, r.Transposed = suits.Move(part.Score)
	}
	r.Playable, r.OutOfRange = [2]score.Pitch{suits.Low, suits.High}, suits.Outside(part.Score)
	if r.Transposed != 0 {
		part.Warnings = append(part.Warnings, fmt.Sprintf("auto_transpose moves the part by %+d semitones, toward its sound's range of %d to %d", r.Transposed, suits.Low, suits.High))
	}
	if r.OutOfRange > 0 {
		part.Warnings = append(part.Warnings, fmt.Sprintf("%d notes are outside the sound's range of %d to %d", r.OutOfRange, suits.Low, suits.High))
	}
	return r, nil
}
