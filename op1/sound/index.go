package sound

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
)

// An Entry is one audited sound. Its JSON is op-bridge's.
type Entry struct {
	// ID names it in the index. [Index.Add] makes one up if it is empty.
	ID     string   `json:"id,omitempty"`
	Kind   op1.Kind `json:"kind"`
	Number int      `json:"slot"`
	// Engine, Name, Effect and Root are known if the slot's file was.
	Engine string `json:"engine"`
	Name   string `json:"name"`
	Effect string `json:"effect,omitempty"`
	Root   string `json:"root,omitempty"`
	// Playable is the lowest and the highest note.
	Playable []string `json:"playable"`
	Description
	// PerRegister holds the tags of each note that was played.
	PerRegister map[string][]string `json:"per_register,omitempty"`
	// Descriptors are the further words of an entry that op-bridge made.
	Descriptors []string `json:"descriptors,omitempty"`
	// Note is what a person said of the slot.
	Note        string `json:"human_note,omitempty"`
	Updated     string `json:"updated,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Stale says that the slot has since been audited again, or been given
	// another sound. It is worked out when the index is read.
	Stale bool `json:"stale,omitempty"`
}

// Slot returns the slot that was audited.
func (e *Entry) Slot() op1.Slot { return op1.Slot{Kind: e.Kind, Number: e.Number} }

// An Index remembers audited sounds, in sounds/index.json of a store.
type Index struct {
	store *disk.Store
}

// NewIndex returns the index in a store. It creates nothing yet.
func NewIndex(store *disk.Store) *Index { return &Index{store} }

func (x *Index) path() string { return filepath.Join(x.store.Dir(), "sounds", "index.json") }

// indexFile leaves the entries as they were written, so that none loses a field.
type indexFile struct {
	Sounds map[string]json.RawMessage `json:"sounds"`
	// Current is the id of each slot's latest entry.
	Current map[string]string `json:"current,omitempty"`
}

// Add stores an entry as the latest for its slot, in place of any with its ID.
func (x *Index) Add(ctx context.Context, e *Entry) error {
	if e.ID == "" {
		e.ID = fmt.Sprintf("%s-%d-%s", e.Kind, e.Number, strings.ReplaceAll(cmp.Or(e.Name, "slot"), " ", "-"))
	}
	e.Updated, e.Stale = time.Now().Format(time.DateTime), false
	file := indexFile{Sounds: map[string]json.RawMessage{}, Current: map[string]string{}}
	err := store.UpdateJSON(ctx, x.path(), &file, func() (err error) {
		if file.Sounds == nil || file.Current == nil {
			return fmt.Errorf("%s has null for its sounds; mend or remove it", x.path())
		}
		maps.DeleteFunc(file.Current, func(_, id string) bool { return id == e.ID })
		file.Current[e.Slot().String()] = e.ID
		file.Sounds[e.ID], err = json.Marshal(e)
		return err
	})
	if err != nil {
		return fmt.Errorf("sound: %w", err)
	}
	return nil
}

// Entries returns every entry, by ID.
func (x *Index) Entries() ([]Entry, error) {
	var file indexFile
	if err := store.IgnoreMissing(store.ReadJSON(x.path(), &file)); err != nil {
		return nil, fmt.Errorf("sound: %w", err)
	}
	var entries []Entry
	latest := map[op1.Slot]Entry{}
	for _, id := range slices.Sorted(maps.Keys(file.Sounds)) {
		var e Entry
		if err := lenient.Decode(file.Sounds[id], &e, nil); err != nil {
			return nil, fmt.Errorf("sound: %s: the entry %q is damaged: %w", x.path(), text.Clip(id, 40), err)
		}
		e.ID = id
		entries = append(entries, e)
		current := file.Current[e.Slot().String()]
		if old, seen := latest[e.Slot()]; !seen || id == current || old.ID != current && e.Updated > old.Updated {
			latest[e.Slot()] = e
		}
	}
	for i := range entries {
		e := &entries[i]
		e.Stale = latest[e.Slot()].ID != e.ID || x.replaced(e)
	}
	return entries, nil
}

// replaced reports whether the slot's newest file is another sound than was audited.
func (x *Index) replaced(e *Entry) bool {
	now, err := x.store.Latest(e.Slot())
	switch {
	case err != nil || now.Preset == nil:
		return false
	case e.Fingerprint != "":
		return e.Fingerprint != fingerprint(now.Preset)
	case e.Engine != "":
		return e.Engine != now.Preset.Type || e.Name != now.Preset.Name
	}
	return now.Backup.Kind == disk.Installed // had it come first, the audit would have known its name
}

// FindOptions adjust [Index.Find].
type FindOptions struct {
	// Top is the most matches to return; 0 means 5.
	Top int
	// Kind, if set, keeps to synth or drum slots.
	Kind op1.Kind
	// Notes are people's descriptions of slots, which count for more than the tags.
	Notes map[op1.Slot]string
}

// A Match is an entry and how well it answers a query.
type Match struct {
	Entry
	// Score is from 0 to 1.
	Score float64 `json:"score"`
	// Missing lists what was asked for that the sound is not.
	Missing []string `json:"missing,omitempty"`
}

// Found is the answer to a query.
type Found struct {
	// Matches come best first, and stale ones last. A sound that meets nothing of
	// the query is left out.
	Matches []Match
	// Wants is how the query was understood: tags, roles, and other words, which
	// are looked for in names and notes.
	Wants []string
	// Searched counts the entries that were considered.
	Searched int
}

// Find ranks the audited sounds against a description such as "warm slow pad" or
// "bright pluck, not noisy".
func (x *Index) Find(description string, opts *FindOptions) (*Found, error) {
	if opts == nil {
		opts = &FindOptions{}
	}
	q, err := readQuery(description)
	if err != nil {
		return nil, err
	}
	entries, err := x.Entries()
	if err != nil {
		return nil, err
	}
	found := &Found{Wants: q.names()}
	var fresh, stale []Match
	for _, e := range entries {
		if opts.Kind != "" && e.Kind != opts.Kind {
			continue
		}
		found.Searched++
		if !e.Stale {
			e.Note = cmp.Or(opts.Notes[e.Slot()], e.Note)
		}
		score, missing := q.fit(e.Description, strings.Join(append([]string{e.Name, e.ID, e.Engine, e.Effect}, e.Descriptors...), ", "), e.Note)
		m := (Match{Entry: e, Score: dsp.Round(score, 3), Missing: missing})
		switch {
		case len(missing) == len(q):
		case e.Stale:
			stale = append(stale, m)
		default:
			fresh = append(fresh, m)
		}
	}
	for _, matches := range [][]Match{fresh, stale} {
		slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
		found.Matches = append(found.Matches, matches...)
	}
	found.Matches = found.Matches[:min(len(found.Matches), cmp.Or(max(opts.Top, 0), 5))]
	return found, nil
}

func readQuery(description string) (query, error) {
	if len(description) > maxText {
		return nil, fmt.Errorf("sound: the description has %d bytes, and the limit is %d; a few words do best", len(description), maxText)
	}
	q := parseQuery(description)
	if len(q) == 0 {
		return nil, fmt.Errorf("sound: describe the sound with words such as %s", strings.Join(Vocabulary(), ", "))
	}
	return q, nil
}
