package preset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/backline/backline/op1"
)

// A document is a preset's JSON. Values stay as they were written, so that
// unknown keys and the spelling of numbers survive.
type document map[string]json.RawMessage

// parseDocument reads the first JSON value and ignores the padding after it.
func parseDocument(data []byte) (document, error) {
	var doc document
	if err := json.NewDecoder(bytes.NewReader(data)).Decode(&doc); err != nil || doc == nil {
		return nil, errors.New("preset: the file's settings are damaged: they are not a JSON object")
	}
	return doc, nil
}

// encode gives the form that the units write: sorted keys, no white space, and
// a line feed.
func (d document) encode() ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(d); err != nil {
		return nil, fmt.Errorf("preset: a setting cannot be written: %w", err)
	}
	return buf.Bytes(), nil
}

func (d document) has(key string) bool { return d[key] != nil && string(d[key]) != "null" }

// settings decodes the keys that the type calls for, and lists those that are
// missing or malformed.
func (d document) settings() (Settings, Problems) {
	var s Settings
	var faults Problems
	_ = json.Unmarshal(d["type"], &s.Type) // a bad type is reported with the other keys
	if s.Type == TypeKit {
		for i := range s.Keys {
			s.Keys[i].Pan = centrePan // the original OP-1 stores none
		}
	}
	for _, f := range s.fields() {
		switch {
		case !d.has(f.key) && !f.fieldOnly:
			faults.add(f.key, "is missing")
		case d.has(f.key) && !f.read(d[f.key]):
			faults.add(f.key, "must be %s", f.shape)
		}
	}
	return s, faults
}

// with returns a copy in which the keys whose value differs between was and
// now are rewritten.
func (d document) with(was, now Settings) document {
	before := map[string]json.RawMessage{}
	for _, f := range was.fields() {
		before[f.key] = f.write()
	}
	out := maps.Clone(d)
	for _, f := range now.fields() {
		value := f.write()
		if !bytes.Equal(value, before[f.key]) {
			out[f.key] = value
		}
	}
	return out
}

// A field ties a key of the JSON to its place in a Settings.
type field struct {
	key       string
	shape     string
	fieldOnly bool // the original OP-1 does not write it
	read      func(json.RawMessage) (ok bool)
	write     func() json.RawMessage
}

func (s *Settings) fields() []field {
	const text, whole, boolean = "text", "a whole number", "true or false"
	fields := []field{
		scalar("type", text, &s.Type), scalar("name", text, &s.Name), scalar("octave", whole, &s.Octave),
		scalar("fx_type", text, &s.Effect.Type), scalar("fx_active", boolean, &s.Effect.Active), params("fx_params", &s.Effect.Params),
		scalar("lfo_type", text, &s.LFO.Type), scalar("lfo_active", boolean, &s.LFO.Active), params("lfo_params", &s.LFO.Params),
	}
	if s.Kind() == op1.Drum {
		fields = append(fields, scalar("drum_version", whole, &s.Version), params("dyna_env", &s.Envelope))
	} else {
		fields = append(fields, scalar("synth_version", whole, &s.Version), params("adsr", &s.Envelope), params("knobs", &s.Knobs))
	}
	switch s.Type {
	case TypeSampler:
		return append(fields, decimal("base_freq", &s.BaseFreq))
	case TypeDBox:
		return append(fields, s.dboxField())
	case TypeKit:
		return append(fields, s.keyFields()...)
	}
	return fields
}

func (s *Settings) keyFields() []field {
	const numbers = "24 whole numbers"
	column := func(key string, of func(*Key) *int) field {
		return list(key, numbers, KitKeys, func(i int) *int { return of(&s.Keys[i]) })
	}
	added := []field{
		column("pan", func(k *Key) *int { return &k.Pan }),
		column("attack", func(k *Key) *int { return &k.Attack }),
		column("fademode", func(k *Key) *int { return &k.FadeMode }),
		list("pan_ab", "24 times true or false", KitKeys, func(i int) *bool { return &s.Keys[i].Stacked }),
	}
	for i := range added {
		added[i].fieldOnly = true
	}
	return append(added,
		column("start", func(k *Key) *int { return &k.Start }),
		column("end", func(k *Key) *int { return &k.End }),
		column("pitch", func(k *Key) *int { return &k.Pitch }),
		column("volume", func(k *Key) *int { return &k.Volume }),
		column("playmode", func(k *Key) *int { return (*int)(&k.Mode) }),
		column("reverse", func(k *Key) *int { return (*int)(&k.Direction) }),
	)
}

func (s *Settings) dboxField() field {
	f := scalar("dbox_data", "24 lists of 8 whole numbers", &s.DBox)
	f.read = func(raw json.RawMessage) bool {
		var rows []json.RawMessage
		ok := json.Unmarshal(raw, &rows) == nil && len(rows) == KitKeys
		for i := 0; ok && i < KitKeys; i++ {
			ok = params("", &s.DBox[i]).read(rows[i])
		}
		return ok
	}
	return f
}

func scalar[T any](key, shape string, v *T) field {
	return field{
		key: key, shape: shape,
		read:  func(raw json.RawMessage) bool { return json.Unmarshal(raw, v) == nil },
		write: func() json.RawMessage { return mustMarshal(*v) },
	}
}

// decimal is a number that the units always write with a decimal point.
func decimal(key string, v *float64) field {
	f := scalar(key, "a number", v)
	f.write = func() json.RawMessage {
		s := strconv.FormatFloat(*v, 'f', -1, 64)
		if !strings.Contains(s, ".") {
			s += ".0"
		}
		return json.RawMessage(s)
	}
	return f
}

func params(key string, p *Params) field {
	return list(key, "8 whole numbers", len(p), func(i int) *int { return &p[i] })
}

func list[T any](key, shape string, n int, at func(i int) *T) field {
	return field{
		key: key, shape: shape,
		read: func(raw json.RawMessage) bool {
			var values []*T
			if json.Unmarshal(raw, &values) != nil || len(values) != n || slices.Contains(values, nil) {
				return false
			}
			for i, v := range values {
				*at(i) = *v
			}
			return true
		},
		write: func() json.RawMessage {
			values := make([]T, n)
			for i := range values {
				values[i] = *at(i)
			}
			return mustMarshal(values)
		},
	}
}

// mustMarshal encodes text, whole numbers, booleans and lists of them, which
// cannot fail.
func mustMarshal[T any](v T) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
