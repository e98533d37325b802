package score

import (
	"bytes"
	"encoding/json"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/store"
)

// MaxBytes is the size of the largest JSON score that is read.
const MaxBytes = 32 << 20

// Parse reads a score from JSON and checks it. It takes numbers written as
// strings, keys in any case and a byte-order mark. Unknown fields are named in
// the score's Warnings. The error holds [Problems], with every problem found.
func Parse(data []byte) (*Score, error) {
	s := new(Score)
	if err := s.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	return s, nil
}

// fields is a Score without its methods, for the decoder to fill.
type fields Score

// A header holds the keys that tell of another kind of file.
type header struct {
	Patterns json.RawMessage `json:"patterns"`
	Nodes    json.RawMessage `json:"nodes"`
	Score    json.RawMessage `json:"score"`
}

// A document is a score as it is stored.
type document struct {
	fields
	Format float64 `json:"format"`
}

// UnmarshalJSON reads and checks a score as [Parse] does.
func (s *Score) UnmarshalJSON(data []byte) error {
	var problems lenient.Problems
	// Counting commas bounds the lists before any is allocated.
	if len(data) > MaxBytes || bytes.Count(data, []byte(",")) > 2*MaxEvents {
		problems.Add("", "it is over the limit of %d MiB, %d notes or %d events; split the piece", MaxBytes>>20, MaxNotes, MaxEvents)
		return lenient.Refusal("score", problems)
	}
	var doc document
	var unknown lenient.Unknown
	problems = lenient.Of(lenient.Decode(data, &doc, &lenient.Options{Unknown: &unknown, Ignore: lenient.Remarks}))
	if why := doc.mistaken(data); why != "" {
		return lenient.Refusal("score", lenient.Problems{{Message: why}})
	}
	*s = Score(doc.fields)
	s.Warnings = unknown.Warnings()
	problems.Merge(s.problems())
	return lenient.Refusal("score", problems)
}

// mistaken says why a document is no score of ours. Since every field is
// optional, another kind of file would otherwise pass as a silent one.
func (d *document) mistaken(data []byte) string {
	if d.Format > store.Format {
		return "it was " + store.ErrNewerFormat.Error()
	}
	if len(d.Notes)+len(d.CC)+len(d.Bends)+len(d.Sustain) > 0 {
		return ""
	}
	var other header
	_ = lenient.Decode(data, &other, nil) // its faults have been found already
	switch {
	case other.Patterns != nil:
		return `this is a drum grid, not a score: it has "patterns" and no "notes"`
	case other.Nodes != nil:
		return `this is an arrangement, not a score: it has "nodes" and no "notes"`
	case other.Score != nil:
		return `the score is wrapped in another object; give the value of its "score" key`
	}
	return ""
}
