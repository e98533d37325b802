package preset

import (
	"encoding/json"
	"slices"

	"github.com/backline/backline/op1"
)

// keptExamples is how many examples a catalog holds of each type.
const keptExamples = 3

// A Catalog holds values seen in presets that a unit wrote, by the ID of their
// engine, effect or LFO. Its JSON is that of op-bridge's engine-catalog.json.
// The zero Catalog is empty and ready for use.
type Catalog struct {
	Synth   map[string]Examples `json:"synth"`
	Drum    map[string]Examples `json:"drum"`
	Effects map[string]Examples `json:"fx"`
	LFOs    map[string]Examples `json:"lfo"`
}

// Examples are the latest sightings of one engine, effect or LFO, oldest first.
// They are kept as they were written, whichever program wrote them.
type Examples struct {
	list []json.RawMessage
}

type examplesJSON struct {
	Examples []json.RawMessage `json:"examples"`
}

// MarshalJSON implements [json.Marshaler].
func (e Examples) MarshalJSON() ([]byte, error) { return json.Marshal(examplesJSON{e.list}) }

// UnmarshalJSON implements [json.Unmarshaler].
func (e *Examples) UnmarshalJSON(data []byte) error {
	var v examplesJSON
	err := json.Unmarshal(data, &v)
	e.list = v.Examples
	return err
}

type example struct {
	Name     string `json:"name,omitempty"`
	Knobs    []int  `json:"knobs,omitempty"`
	Envelope []int  `json:"adsr,omitempty"`
	DrumEnv  []int  `json:"dyna_env,omitempty"`
	From     string `json:"from,omitempty"`
	Params   []int  `json:"params,omitempty"`
}

// Learn adds the values of a preset that a unit wrote. One with missing or
// malformed keys teaches nothing, and Learn reports false.
func (c *Catalog) Learn(p *Preset) bool {
	_, faults := p.document().settings()
	if len(faults) > 0 {
		return false
	}
	if p.Kind() == op1.Drum {
		remember(&c.Drum, p.Type, example{Name: p.Name, DrumEnv: p.Envelope[:]})
	} else {
		remember(&c.Synth, p.Type, example{Name: p.Name, Knobs: p.Knobs[:], Envelope: p.Envelope[:]})
	}
	remember(&c.Effects, p.Effect.Type, example{From: p.Name, Params: p.Effect.Params[:]})
	remember(&c.LFOs, p.LFO.Type, example{From: p.Name, Params: p.LFO.Params[:]})
	return true
}

func remember(section *map[string]Examples, id string, e example) {
	if *section == nil {
		*section = map[string]Examples{}
	}
	encoded := mustMarshal(e)
	list := slices.DeleteFunc((*section)[id].list, func(raw json.RawMessage) bool {
		var old example
		return json.Unmarshal(raw, &old) == nil && slices.Equal(mustMarshal(old), encoded)
	})
	list = append(list, encoded)
	(*section)[id] = Examples{list[max(0, len(list)-keptExamples):]}
}

// effect returns the latest usable values of an effect, and the preset they came from.
func (c *Catalog) effect(m Module) (values Params, from string, ok bool) {
	if c == nil {
		return Params{}, "", false
	}
	for _, raw := range slices.Backward(c.Effects[m.ID].list) {
		var e example
		if json.Unmarshal(raw, &e) != nil || len(e.Params) != len(values) {
			continue
		}
		var faults Problems
		checkParams(&faults, "", m, Params(e.Params))
		if len(faults) == 0 {
			return Params(e.Params), e.From, true
		}
	}
	return Params{}, "", false
}
