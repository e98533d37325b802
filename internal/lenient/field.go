package lenient

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Field is a struct field as its tags describe it.
type Field struct {
	Name     string
	Index    []int
	Type     reflect.Type
	Doc      string
	Required bool
	Default  string   // JSON, or bare text
	Min, Max *float64 // of a number, or of each number in a list or map
	Enum     []string // of a string, or of each string in a list
}

var fieldCache sync.Map // reflect.Type to []Field

// Fields lists a struct's fields as encoding/json sees them, those of embedded
// structs included. It panics on a malformed tag.
func Fields(t reflect.Type) []Field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]Field)
	}
	var own, promoted []Field
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			for _, p := range Fields(inner) {
				p.Index = slices.Concat(f.Index, p.Index)
				promoted = append(promoted, p)
			}
		case f.IsExported() && name != "-":
			own = append(own, describe(f, name))
		}
	}
	for _, p := range promoted {
		if !slices.ContainsFunc(own, func(f Field) bool { return f.Name == p.Name }) {
			own = append(own, p)
		}
	}
	slices.SortFunc(own, func(a, b Field) int { return slices.Compare(a.Index, b.Index) })
	fieldCache.Store(t, own)
	return own
}

func describe(f reflect.StructField, name string) Field {
	name = cmp.Or(name, f.Name)
	field := Field{
		Name: name, Index: f.Index, Type: f.Type, Doc: f.Tag.Get("doc"),
		Required: f.Tag.Get("required") == "true", Default: f.Tag.Get("default"),
	}
	if enum := f.Tag.Get("enum"); enum != "" {
		field.Enum = strings.Split(enum, ",")
	}
	low, high, _ := strings.Cut(f.Tag.Get("range"), ",")
	field.Min, field.Max = bound(low), bound(high)
	return field
}

func bound(s string) *float64 {
	if s == "" {
		return nil
	}
	v, err := strconv.ParseFloat(s, 64)
	if err != nil {
		panic("lenient: range tag: " + err.Error())
	}
	return &v
}

// Range puts the field's bounds into words, or returns "".
func (f Field) Range() string {
	format := func(v *float64) string { return strconv.FormatFloat(*v, 'f', -1, 64) }
	switch {
	case f.Min != nil && f.Max != nil:
		return format(f.Min) + " to " + format(f.Max)
	case f.Min != nil:
		return format(f.Min) + " or more"
	case f.Max != nil:
		return format(f.Max) + " or less"
	}
	return ""
}

// Names lists the keys of the struct type T.
func Names[T any]() []string { return namesOf(Fields(reflect.TypeFor[T]())) }

func namesOf(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}
