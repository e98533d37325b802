package op1

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/text"
)

// beliefsJSON is op-bridge's device-state.json, which has one source for the
// whole file, with a source added for each value.
type beliefsJSON struct {
	Mode            Kind    `json:"mode,omitempty" enum:"synth,drum"`
	ModeSource      Source  `json:"mode_source,omitempty"`
	ModeAt          moment  `json:"mode_at,omitzero"`
	SynthSlot       int     `json:"synth_slot,omitempty" range:"1,8"`
	SynthSlotSource Source  `json:"synth_slot_source,omitempty"`
	SynthSlotAt     moment  `json:"synth_slot_at,omitzero"`
	DrumSlot        int     `json:"drum_slot,omitempty" range:"1,8"`
	DrumSlotSource  Source  `json:"drum_slot_source,omitempty"`
	DrumSlotAt      moment  `json:"drum_slot_at,omitzero"`
	Tempo           float64 `json:"tempo_bpm,omitempty"`
	TempoSource     Source  `json:"tempo_bpm_source,omitempty"`
	TempoAt         moment  `json:"tempo_bpm_at,omitzero"`
	Track           int     `json:"track,omitempty"`
	TrackSource     Source  `json:"track_source,omitempty"`
	TrackAt         moment  `json:"track_at,omitzero"`
	MasterFX        string  `json:"master_fx,omitempty"`
	MasterFXSource  Source  `json:"master_fx_source,omitempty"`
	MasterFXAt      moment  `json:"master_fx_at,omitzero"`
	Note            string  `json:"note,omitempty"`
	NoteSource      Source  `json:"note_source,omitempty"`
	NoteAt          moment  `json:"note_at,omitzero"`
	Source          Source  `json:"source,omitempty"` // of the latest value

	Knobs       map[Slot]map[string]int `json:"knobs,omitempty"`
	Controls    map[string]int          `json:"controls,omitempty"`
	Hold        *Hold                   `json:"hold,omitempty"`
	TapeRunning bool                    `json:"tape_running,omitempty"`
	TapeLoop    Source                  `json:"tape_loop,omitempty"`
	Pedal       bool                    `json:"pedal_down,omitempty"`
	Unclean     bool                    `json:"unclean,omitempty"`
}

// A moment is a time that also reads as Python writes one.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSON(data []byte) error {
	var s string
	if err := lenient.Decode(data, &s, nil); err != nil {
		return err
	}
	m.Time = text.Time(s)
	return nil
}

// MarshalJSON writes each belief as a value with its "_source" and "_at".
func (b Beliefs) MarshalJSON() ([]byte, error) {
	j := beliefsJSON{Knobs: b.Knobs, Controls: b.Controls, Hold: b.Hold, TapeRunning: b.TapeRunning, TapeLoop: b.TapeLoop, Pedal: b.Pedal, Unclean: b.Unclean}
	var latest time.Time
	stamp := func(source Source, at time.Time) (Source, moment) {
		if at.After(latest) {
			j.Source, latest = source, at
		}
		return source, moment{at.Truncate(time.Second)}
	}
	j.Mode, j.SynthSlot, j.DrumSlot, j.Tempo = b.Mode.Value, b.SynthSlot.Value, b.DrumSlot.Value, b.Tempo.Value
	j.Track, j.MasterFX, j.Note = b.Track.Value, b.MasterFX.Value, b.Note.Value
	j.ModeSource, j.ModeAt = stamp(b.Mode.Source, b.Mode.At)
	j.SynthSlotSource, j.SynthSlotAt = stamp(b.SynthSlot.Source, b.SynthSlot.At)
	j.DrumSlotSource, j.DrumSlotAt = stamp(b.DrumSlot.Source, b.DrumSlot.At)
	j.TempoSource, j.TempoAt = stamp(b.Tempo.Source, b.Tempo.At)
	j.TrackSource, j.TrackAt = stamp(b.Track.Source, b.Track.At)
	j.MasterFXSource, j.MasterFXAt = stamp(b.MasterFX.Source, b.MasterFX.At)
	j.NoteSource, j.NoteAt = stamp(b.Note.Source, b.Note.At)
	return json.Marshal(j)
}

// UnmarshalJSON reads what MarshalJSON writes, and op-bridge's device state.
func (b *Beliefs) UnmarshalJSON(data []byte) error {
	var j beliefsJSON
	if err := lenient.Decode(data, &j, nil); err != nil {
		return err
	}
	all := cmp.Or(j.Source, Told)
	*b = Beliefs{
		Mode:      stored(j.Mode, cmp.Or(j.ModeSource, all), j.ModeAt),
		SynthSlot: stored(j.SynthSlot, cmp.Or(j.SynthSlotSource, all), j.SynthSlotAt),
		DrumSlot:  stored(j.DrumSlot, cmp.Or(j.DrumSlotSource, all), j.DrumSlotAt),
		Tempo:     stored(j.Tempo, cmp.Or(j.TempoSource, all), j.TempoAt),
		Track:     stored(j.Track, cmp.Or(j.TrackSource, all), j.TrackAt),
		MasterFX:  stored(j.MasterFX, cmp.Or(j.MasterFXSource, all), j.MasterFXAt),
		Note:      stored(j.Note, cmp.Or(j.NoteSource, all), j.NoteAt),
		Knobs:     j.Knobs, Controls: j.Controls, Hold: j.Hold, TapeRunning: j.TapeRunning, TapeLoop: j.TapeLoop, Pedal: j.Pedal, Unclean: j.Unclean,
	}
	return nil
}

func stored[T comparable](value T, source Source, at moment) Belief[T] {
	var unknown Belief[T]
	if value == unknown.Value {
		return unknown
	}
	return belief(value, source, at.Time)
}
