package accuracy

import (
	"path/filepath"

	"github.com/backline/backline/internal/store"
)

// A Corpus is a folder of labelled audio, described by its manifest.json.
type Corpus string

// Path returns the place of a file that the manifest names.
func (c Corpus) Path(file string) string { return filepath.Join(string(c), filepath.FromSlash(file)) }

// Manifest decodes the manifest into v, a struct with fields for the parts that are wanted.
func (c Corpus) Manifest(v any) error { return store.ReadJSON(c.Path("manifest.json"), v) }
