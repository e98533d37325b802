package scene

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/internal/preset"
	"github.com/backline/backline/xr18/param"
)

func (s *Scene) encodeJSON() ([]byte, error) {
	mixer := preset.Mixer{Name: s.Mixer.Name, Model: s.Mixer.Model, Firmware: s.Mixer.Firmware}
	return preset.Marshal(s.Name, s.Notes, s.SavedAt, mixer, s.Board.All())
}

func parseJSON(data []byte) (*Scene, error) {
	err := store.CheckFormat(data)
	if errors.Is(err, store.ErrNewerFormat) {
		return nil, fmt.Errorf("scene: %w", err)
	} else if err != nil {
		return nil, &DamageError{Problems: []Problem{{Message: err.Error()}}}
	}
	var doc preset.Document
	if json.Unmarshal(data, &doc) != nil || len(doc.Values) == 0 {
		return nil, ErrNotAScene
	}
	switch text.Fold(doc.Profile) {
	case "", preset.Profile:
	case "x32", "m32":
		return nil, ErrX32
	default:
		return nil, &DamageError{Problems: []Problem{{Message: fmt.Sprintf("its profile is %q, and must be %q", text.Clip(doc.Profile, 40), preset.Profile)}}}
	}
	s := &Scene{
		Name: doc.Name, Notes: doc.Notes, Board: &xr18.Board{Model: doc.Mixer.Model},
		Mixer: xr18.Info{Name: doc.Mixer.Name, Model: doc.Mixer.Model, Firmware: doc.Mixer.Firmware},
	}
	s.SavedAt, _ = time.ParseInLocation(time.DateTime, doc.SavedAt, time.Local) // only shown

	var damage DamageError
	for _, p := range param.All() { // an algorithm comes before its parameters
		raw, ok := doc.Values[p.Address]
		if ok && p.Scope == param.Board {
			// An effect's address may hold a leftover of another algorithm.
			err := s.setRaw(p, raw)
			if err != nil && p.Law != param.Effect {
				damage.add(0, "%v", err)
			}
		}
	}
	for _, address := range slices.Sorted(maps.Keys(doc.Values)) {
		if param.Lookup(address) == nil && !strings.HasPrefix(address, "/-") {
			damage.add(0, "%q is not an address of the mixer", text.Clip(address, 60))
		}
	}
	if damage.Problems != nil {
		return nil, &damage
	}
	return s, nil
}

func (s *Scene) setRaw(p *param.Param, raw json.RawMessage) error {
	var v param.Value
	if err := v.UnmarshalJSON(raw); err != nil {
		return fmt.Errorf("%s is neither a number nor a string", p.Address)
	}
	x, err := text.Number(v.String())
	if v.Tag() == 's' && p.Law != param.Text && err == nil {
		v = param.Float(float32(x))
	}
	return s.Board.Set(p.Address, v)
}
