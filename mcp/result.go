package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/session"
)

// A Result is what a call gives back.
type Result struct {
	// JSON is always an object. For an error it has the field "error".
	JSON    json.RawMessage
	PNG     []byte // from a tool that returns a [Picture]
	IsError bool
}

// A Picture is the result of a tool that draws. Caption, a struct, goes with
// it as text; it should say where the picture is stored.
type Picture struct {
	PNG     []byte
	Caption any
}

// failure holds the fields that any error may have.
type failure struct {
	Error    string   `json:"error"`
	Problems []string `json:"problems,omitempty"`
	JobID    string   `json:"job_id,omitempty"` // of the job that holds the device
}

type refusal struct {
	error
	fields any
}

func (r refusal) Unwrap() error { return r.error }

// Refuse returns err with fields, a struct, to report beside it.
func Refuse(err error, fields any) error { return refusal{err, fields} }

type handsNeeded struct {
	Reason string `json:"reason"`
	Steps  any    `json:"needs_hands"`
	Next   string `json:"next"`
}

func (h handsNeeded) Error() string { return h.Reason }

// NeedHands is returned by a tool that can go on only once a person has done
// the steps, a list of structs with an "id" and the keys to press. The caller
// gets a result with needs_hands, and no error.
func NeedHands(reason string, steps any) error {
	return handsNeeded{reason, steps, "ask the person to do these steps, then make the same call again"}
}

// present turns what a tool returned into what its caller sees.
func (s *Server) present(t *boundTool, value any, err error) Result {
	var r Result
	parts := []any{value}
	if picture, ok := value.(Picture); ok && err == nil {
		r.PNG, parts[0] = picture.PNG, picture.Caption
	}
	if err != nil {
		parts, r.IsError = s.explain(t, err)
	}
	if s.simulates(t) {
		parts = append(parts, map[string]bool{"simulated": true})
	}
	if r.JSON, err = merge(parts); err != nil {
		r.JSON, _ = encode(failure{Error: fmt.Sprintf("the result of %s could not be encoded: %v", t.name, err)})
		r.IsError = true
	}
	return r
}

func (s *Server) simulates(t *boundTool) bool {
	found := func(set Toolset) bool { return set.Device == t.device && set.Simulated != nil && set.Simulated() }
	return t.device != "" && (s.home.Simulated() || slices.ContainsFunc(s.sets, found))
}

func (s *Server) explain(t *boundTool, err error) (parts []any, isError bool) {
	hands, needsHands := errors.AsType[handsNeeded](err)
	if needsHands {
		parts = append(parts, hands)
	} else {
		f := failure{Error: firstLines(s.rename.Replace(err.Error()))}
		problems, _ := errors.AsType[lenient.Problems](err)
		for _, p := range problems {
			f.Problems = append(f.Problems, s.rename.Replace(p.String()))
		}
		if len(problems) > 1 {
			f.Error = fmt.Sprintf("%s was refused: mend the problems listed and call again. The first is %s", t.name, f.Problems[0])
		}
		if busy, ok := errors.AsType[*session.BusyError](err); ok {
			f.JobID = busy.JobID
		}
		parts = append(parts, f)
	}
	for r, ok := errors.AsType[refusal](err); ok; r, ok = errors.AsType[refusal](r.error) {
		parts = append(parts, r.fields)
	}
	if t.outcome != "" {
		parts = append(parts, map[string]bool{t.outcome: false})
	}
	return parts, !needsHands
}

// maxErrorBytes keeps a batch with hundreds of faults from filling a model's context.
const maxErrorBytes = 6 << 10

// firstLines returns as many lines of an error as fit, and counts the rest.
func firstLines(message string) string {
	if len(message) <= maxErrorBytes {
		return message
	}
	end := strings.LastIndexByte(message[:maxErrorBytes], '\n')
	if end < 0 {
		return text.Clip(message, maxErrorBytes)
	}
	return fmt.Sprintf("%s\nand %d more", message[:end], strings.Count(message[end:], "\n"))
}

// merge joins values that encode as objects. The first to have a key gives it.
func merge(parts []any) (json.RawMessage, error) {
	var out bytes.Buffer
	out.WriteByte('{')
	seen := map[string]bool{}
	for _, part := range parts {
		data, err := encode(part)
		if err != nil {
			return nil, err
		} else if string(data) == "null" {
			continue
		}
		members, err := lenient.Members(data)
		if err != nil {
			return nil, err
		}
		for _, m := range members {
			if seen[m.Key] {
				continue
			}
			if seen[m.Key] = true; len(seen) > 1 {
				out.WriteByte(',')
			}
			key, _ := encode(m.Key)
			fmt.Fprintf(&out, "%s:%s", key, m.Value)
		}
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}

func encode(v any) ([]byte, error) {
	if v != nil {
		copied := reflect.New(reflect.TypeOf(v))
		copied.Elem().Set(reflect.ValueOf(v))
		fillEmpty(copied.Elem())
		v = copied.Interface()
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(out.Bytes()), err
}

// fillEmpty makes nil lists and maps encode as [] and {}, which their schema
// promises. It copies what it descends into, since that belongs to the tool.
func fillEmpty(v reflect.Value) {
	t := v.Type()
	if is[json.Marshaler](t) || !v.CanSet() && t.Kind() != reflect.Struct {
		return
	}
	filledCopy := func(elem reflect.Value) reflect.Value {
		copied := reflect.New(elem.Type()).Elem()
		copied.Set(elem)
		fillEmpty(copied)
		return copied
	}
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			fillEmpty(field)
		}
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(t, 0, v.Len()), v))
		for i := range v.Len() {
			fillEmpty(v.Index(i))
		}
	case kind == reflect.Map:
		copied := reflect.MakeMapWithSize(t, v.Len())
		for key, elem := range v.Seq2() {
			copied.SetMapIndex(key, filledCopy(elem))
		}
		v.Set(copied)
	case kind == reflect.Pointer && !v.IsNil():
		v.Set(filledCopy(v.Elem()).Addr())
	case kind == reflect.Interface && !v.IsNil():
		v.Set(filledCopy(v.Elem()))
	}
}
