package op1tools_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/backline/backline/op1/op1test"
)

// rules are guided mode's constraints as their documentation gives them. Nothing
// in this file uses the driver's tables or checks.
type rules struct {
	Key         string   `json:"key,omitempty"`
	Tempo       float64  `json:"tempo,omitempty"`
	TempoRange  []int    `json:"tempo_range,omitempty"`
	Polyphony   int      `json:"max_polyphony"`
	TakeSeconds float64  `json:"max_take_seconds"`
	Slots       []string `json:"allowed_slots"`
	Controls    []string `json:"allowed_cc_params"`
	Select      bool     `json:"allow_sound_select"`
	Design      bool     `json:"allow_sound_design"`
	Master      bool     `json:"allow_master"`
	Mixer       bool     `json:"allow_mixer"`
	Transport   bool     `json:"allow_transport"`
	TempoChange bool     `json:"allow_tempo_change"`
}

var (
	keyClasses = map[string][]int{"C major": {0, 2, 4, 5, 7, 9, 11}, "F# pentatonic_major": {6, 8, 10, 1, 3}, "D minor": {2, 4, 5, 7, 9, 10, 0}}
	listable   = map[byte]string{1: "midi_lfo1", 46: "engine1", 50: "attack", 54: "fx1"}
)

func oneOf[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func asJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func openRules() rules {
	return rules{Polyphony: 6, TakeSeconds: 240, Select: true, Design: true, Master: true, Mixer: true, Transport: true, TempoChange: true}
}

// tighten makes one rule stricter, unless it has been already.
func (r *rules) tighten(dice *rand.Rand) {
	flags := []*bool{&r.Select, &r.Design, &r.Master, &r.Mixer, &r.Transport, &r.TempoChange}
	switch dice.IntN(12) {
	case 0, 1:
		if r.Key == "" {
			r.Key = oneOf(dice, "C major", "F# pentatonic_major", "D minor")
		}
	case 2:
		if r.Tempo == 0 && r.TempoRange == nil && r.TempoChange {
			r.Tempo = 120
		}
	case 3:
		if r.TempoRange == nil {
			r.TempoRange = []int{110, 167}
		}
	case 4:
		r.Polyphony = min(r.Polyphony, oneOf(dice, 1, 2))
	case 5:
		r.TakeSeconds = 1.5
	case 6:
		if r.Slots == nil {
			r.Slots = oneOf(dice, []string{"synth 1", "drum 2"}, []string{"synth 2"}, []string{"drum 1", "drum 2"})
		}
	case 7:
		if r.Controls == nil {
			r.Controls = []string{listable[oneOf[byte](dice, 1, 46, 50, 54)]}
		}
	default:
		*oneOf(dice, flags...) = false
	}
}

func (r *rules) allowsSlot(slot string) bool { return r.Slots == nil || slices.Contains(r.Slots, slot) }

func (r *rules) allowsTempo(bpm, within float64) bool {
	return (r.Tempo == 0 || math.Abs(bpm-r.Tempo) <= within) &&
		(r.TempoRange == nil || bpm >= float64(r.TempoRange[0])-within && bpm <= float64(r.TempoRange[1])+within)
}

// A referee follows the bytes that reach the unit and names the rule that one breaks.
type referee struct {
	drums, choseDrums bool // the unit's real mode, and whether a byte set it
	synth, drum       int
	held              map[byte]bool
	mayRoll           bool // the transport has been allowed since the tape last stopped
	conn              int
	began, ticked     time.Duration
}

// judge returns "" for a message that may be sent. scored says that the call's
// controllers come from a score or a list of values.
func (j *referee) judge(r *rules, m op1test.Message, scored bool) string {
	if m.Conn != j.conn {
		j.conn, j.began, j.ticked = m.Conn, -1, -1
	}
	j.mayRoll = j.mayRoll || r.Transport
	status := m.Data[0]
	switch {
	case status == 0xF8:
		return j.tick(r, m.At)
	case status > 0xF0:
		return unless(r.Transport, "allow_transport")
	case status&0xF0 == 0x90 && m.Data[2] > 0:
		return j.note(r, m.Data[1], m.At)
	case status&0xE0 == 0x80:
		delete(j.held, m.Data[1])
	case status&0xF0 == 0xC0:
		j.drums, j.choseDrums = m.Data[1] >= 8, m.Data[1] >= 8
		*j.slotNumber() = int(m.Data[1]%8) + 1
		return j.selected(r)
	case status&0xF0 == 0xB0:
		return j.control(r, int(status&0x0F)+1, m.Data[1], m.Data[2], scored)
	}
	return ""
}

func unless(allowed bool, rule string) string {
	if allowed {
		return ""
	}
	return rule
}

func (j *referee) slotNumber() *int {
	if j.drums {
		return &j.drum
	}
	return &j.synth
}

func (j *referee) selected(r *rules) string {
	if !r.Select {
		return "allow_sound_select"
	}
	return unless(r.allowsSlot(fmt.Sprint(map[bool]string{false: "synth ", true: "drum "}[j.drums], *j.slotNumber())), "allowed_slots")
}

func (j *referee) tick(r *rules, at time.Duration) string {
	last := j.ticked
	j.ticked = at
	switch {
	case !r.Transport:
		return "allow_transport"
	case !r.TempoChange && r.Tempo == 0:
		return "allow_tempo_change"
	}
	return unless(last < 0 || r.allowsTempo(60/24.0/(at-last).Seconds(), 0.9), "tempo")
}

func (j *referee) note(r *rules, pitch byte, at time.Duration) string {
	j.held[pitch] = true
	if j.began < 0 {
		j.began = at
	}
	switch {
	case len(j.held) > r.Polyphony:
		return "max_polyphony"
	case (at - j.began).Seconds() > r.TakeSeconds:
		return "max_take_seconds"
	}
	return unless(r.Key == "" || j.choseDrums || slices.Contains(keyClasses[r.Key], int(pitch%12)), "key")
}

func (j *referee) control(r *rules, channel int, number, value byte, scored bool) string {
	between := func(lo, hi byte) bool { return number >= lo && number <= hi }
	master, mixer := between(70, 77) || between(90, 92), number == 7 || number == 9 || number == 10
	listed := between(1, 4) || between(46, 63) || scored && (master || mixer)
	switch {
	case number == 123:
		clear(j.held)
	case number == 104 && j.mayRoll: // a tape that was started may always be stopped
		j.mayRoll = r.Transport
	case listed && r.Controls != nil && !slices.Contains(r.Controls, listable[number]):
		return "allowed_cc_params"
	case between(46, 63):
		return unless(r.Design, "allow_sound_design")
	case master:
		return unless(r.Master, "allow_master")
	case mixer:
		return unless(r.Mixer, "allow_mixer")
	case number == 93:
		j.drums, j.choseDrums = value >= 64, value >= 64
		return j.selected(r)
	case number == 102 && value >= 64:
		*j.slotNumber() = channel
		return j.selected(r)
	case number == 80 && r.Transport:
		bpm := float64(value) + 46
		if value < 6 || value > 120 {
			bpm = map[bool]float64{true: 40 + 2*float64(value), false: 168 + 2*(float64(value)-121)}[value < 6]
		}
		if !r.TempoChange && r.Tempo == 0 {
			return "allow_tempo_change"
		}
		return unless(r.allowsTempo(bpm, 0), "tempo")
	case between(78, 88) || between(104, 105):
		return unless(r.Transport, "allow_transport")
	}
	return ""
}
