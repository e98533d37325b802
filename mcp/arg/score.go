// Package arg holds the arguments and results that several toolsets share.
package arg

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
	"github.com/backline/backline/session"
)

// A Document is an argument that is a JSON object, or the path of a file that
// holds one. It is parsed by the tool, so that a tool can report its faults.
type Document struct{ raw json.RawMessage }

// UnmarshalJSON keeps the argument as it came.
func (d *Document) UnmarshalJSON(data []byte) error {
	d.raw = bytes.Clone(data)
	return nil
}

// Given reports whether the caller passed the argument. Models send "" for one
// that they mean to leave out.
func (d Document) Given() bool { return len(d.raw) > 0 && string(d.raw) != `""` }

// reference returns the argument if it is a string that holds no object.
func (d Document) reference() (string, bool) {
	var s string
	if json.Unmarshal(d.raw, &s) != nil {
		return "", false
	}
	s = strings.TrimSpace(s)
	return s, !strings.HasPrefix(s, "{") && !strings.HasPrefix(s, "```")
}

// JSON returns the object. A file may hold up to limit bytes.
func (d Document) JSON(ctx context.Context, limit int64) ([]byte, error) {
	s, isPath := d.reference()
	switch {
	case isPath:
		data, err := readFile(ctx, s, limit)
		if err == nil && errors.Is(store.CheckFormat(data), store.ErrNewerFormat) {
			err = fmt.Errorf("%s: %w", s, store.ErrNewerFormat)
		}
		return data, err
	case s != "":
		return []byte(s), nil
	}
	return d.raw, nil
}

func readFile(ctx context.Context, name string, limit int64) ([]byte, error) {
	path, err := mcp.ReadPath(ctx, name)
	if err != nil {
		return nil, err
	}
	return store.ReadFile(path, limit)
}

// A Score is an argument that is a score, a score_id, or the path of a JSON or
// MIDI file.
type Score struct{ Document }

// JSONSchema leaves the format to the guide.
func (Score) JSONSchema() string {
	return `{"description":"a score (get_guide score), a score_id, or the path of a .json or .mid file",
		"anyOf":[{"type":"object","properties":{"tempo":{"type":"number"},"notes":{"type":"array","items":{"type":"object"}}}},{"type":"string"}]}`
}

// Load returns the score, with the warnings of its reading. A MIDI file's drums
// are on the keys of the kit that is loaded. With an error, the score is nil or
// as much as could be decoded.
func (s Score) Load(ctx context.Context, home *session.Home) (*score.Score, []string, error) {
	song, warnings, err := s.Read(ctx, home)
	if err != nil || !s.isMIDI() {
		return song, warnings, err
	}
	song, lacking, err := OnKit(home, song, 0)
	return song, append(warnings, lacking...), err
}

func (s Score) isMIDI() bool {
	name, isReference := s.reference()
	return isReference && slices.Contains([]string{".mid", ".midi", ".smf", ".rmi", ".kar"}, strings.ToLower(filepath.Ext(store.Pasted(name))))
}

// Read is Load with a MIDI file's drums on their default keys.
func (s Score) Read(ctx context.Context, home *session.Home) (*score.Score, []string, error) {
	name, isReference := s.reference()
	switch {
	case isReference && filepath.Ext(name) == "" && store.IsPlainName(name):
		song, err := storedScore(home, name)
		if err != nil {
			return nil, nil, err
		}
		return song, Lines(song.Warnings), nil
	case s.isMIDI():
		piece, err := MIDIFile(ctx, name, nil)
		if err != nil {
			return nil, nil, err
		}
		return piece.Score, piece.Warnings, nil
	}
	data, err := s.JSON(ctx, score.MaxBytes)
	if err != nil {
		return nil, nil, err
	}
	song := new(score.Score)
	err = song.UnmarshalJSON(data)
	warnings := Lines(song.Warnings)
	return song, warnings, WithWarnings(err, warnings)
}

// LoadToPlay is Load for a score that is to be played with opts. Its General MIDI
// drums are on the keys of the kit that will play them.
func (s Score) LoadToPlay(ctx context.Context, home *session.Home, opts op1.PlayOptions) (*score.Score, []string, error) {
	song, warnings, err := s.Read(ctx, home)
	if err != nil {
		return nil, warnings, allProblems(home, song, opts, err)
	}
	if opts.Slot.Kind == op1.Synth || !namesDrums(song) {
		return song, warnings, nil
	}
	slot, err := DrumSlot(home, opts.Slot.Number)
	if err != nil || slot == 0 && !s.isMIDI() { // nothing better is known than the keys it has
		return song, warnings, err
	}
	song, lacking, err := OnKit(home, song, slot)
	return song, append(warnings, lacking...), err
}

// allProblems adds to a malformed score's error the pitches that the unit or the
// constraints would refuse, since it never reaches the OP-1's own check.
func allProblems(home *session.Home, song *score.Score, opts op1.PlayOptions, err error) error {
	problems, malformed := errors.AsType[lenient.Problems](err)
	if !malformed || song == nil || opts.Fit {
		return err
	}
	dev, err := home.OP1(nil).Peek()
	if err != nil {
		return err
	}
	var pitches score.Timeline
	for i, n := range song.Notes {
		on := score.Event{Kind: score.NoteOn, Number: int(n.Pitch), Value: 1, Source: fmt.Sprintf("notes[%d]", i)}
		pitches.Events = append(pitches.Events, on, score.Event{Kind: score.NoteOff, Number: on.Number})
	}
	problems.Merge(lenient.Of(dev.Check(op1.Program{Slot: opts.Slot, Timeline: &pitches})))
	return WithWarnings(problems, Lines(song.Warnings))
}

// MIDIFile imports the MIDI file that a caller named.
func MIDIFile(ctx context.Context, name string, opts *midifile.Options) (*midifile.Piece, error) {
	data, err := readFile(ctx, name, midifile.MaxBytes)
	if err != nil {
		return nil, err
	}
	return midifile.Import(data, opts)
}

// Problems lists the faults that err reports, if it is that kind of error.
func Problems(err error) (lines []string, ok bool) {
	problems, ok := errors.AsType[lenient.Problems](err)
	for _, p := range problems {
		lines = append(lines, p.String())
	}
	return lines, ok
}
