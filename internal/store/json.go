package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/backline/backline/internal/text"
)

const (
	// Format is the version written into every JSON document.
	Format = 1
	// MaxDocument is the largest JSON document that is read, in bytes.
	MaxDocument = 64 << 20
)

// ErrNewerFormat reports a document written by a later release.
var ErrNewerFormat = errors.New("written by a newer backline; upgrade to open it")

// ReadDocument returns the JSON object in path, for a caller that decodes it
// itself. A document with no format is one from the tools that backline
// replaces, and opens too.
func ReadDocument(path string) ([]byte, error) {
	data, err := ReadFile(path, MaxDocument)
	if err != nil {
		return nil, err
	}
	data = text.Decode(data)
	if err := CheckFormat(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// CheckFormat reports a document that is damaged or in a newer format. The
// error quotes none of it.
func CheckFormat(data []byte) error {
	var head struct {
		Format json.Number `json:"format"`
	}
	err := json.Unmarshal(data, &head)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("damaged: not valid JSON at line %d", 1+bytes.Count(data[:syntax.Offset], []byte("\n")))
	}
	if err != nil || bytes.TrimSpace(data)[0] != '{' {
		return errors.New("damaged: not a JSON object with a numeric format")
	}
	format, _ := head.Format.Float64()
	if format > Format {
		return fmt.Errorf("format %s: %w", head.Format, ErrNewerFormat)
	}
	return nil
}

// ReadJSON decodes the document in path into v. A missing file gives an error
// that matches [os.ErrNotExist].
func ReadJSON(path string, v any) error {
	data, err := ReadDocument(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: damaged: %w", path, err)
	}
	return nil
}

// Marshal encodes v, which must give a JSON object with no "format" of its
// own, as an indented document that starts with the format.
func Marshal(v any) ([]byte, error) {
	var body bytes.Buffer
	enc := json.NewEncoder(&body)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", " ")
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	members, isObject := bytes.CutPrefix(body.Bytes(), []byte("{"))
	if !isObject {
		return nil, fmt.Errorf("store: %T is not a JSON object", v)
	}
	comma := ","
	if members[0] == '}' {
		comma = "\n"
	}
	return append(fmt.Appendf(nil, "{\n \"format\": %d%s", Format, comma), members...), nil
}

// WriteJSON replaces the document in path with v, unless the one there is in a
// newer format.
func WriteJSON(path string, v any) error {
	data, err := Marshal(v)
	if err != nil {
		return err
	}
	_, err = ReadDocument(path)
	if errors.Is(err, ErrNewerFormat) {
		return err
	}
	return WriteFile(path, data)
}

// IgnoreMissing returns err, or nil when it only says that a file is not there.
func IgnoreMissing(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
