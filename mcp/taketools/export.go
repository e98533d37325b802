package taketools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
)

type (
	exportMIDIArgs struct {
		Score       arg.Score       `json:"score"`
		Arrangement arg.Arrangement `json:"arrangement"`
		Name        string          `json:"name" doc:"of the file"`
		KitSlot     int             `json:"kit_slot" range:"1,8" doc:"the drum slot whose keys a drum score uses; default: the kit that is loaded"`
	}
	exportMIDIResult struct {
		Path     string   `json:"path"`
		Warnings []string `json:"warnings,omitempty"`
	}
)

func (t tools) exportMIDI(ctx context.Context, in exportMIDIArgs) (exportMIDIResult, error) {
	if in.Score.Given() == in.Arrangement.Given() {
		return exportMIDIResult{}, errors.New("give either score or arrangement")
	}
	kind, read := "score", t.scoreTracks
	if in.Arrangement.Given() {
		kind, read = "arrangement", t.arrangementTracks
	}
	tracks, warnings, err := read(ctx, in)
	if err != nil {
		return exportMIDIResult{}, err
	}
	var file bytes.Buffer
	if err := midifile.Export(&file, tracks...); err != nil {
		return exportMIDIResult{}, err
	}
	path, err := t.home.Export(cmp.Or(strings.TrimSuffix(strings.ToLower(in.Name), ".mid"), kind), ".mid", file.Bytes())
	return exportMIDIResult{path, warnings}, err
}

func (t tools) scoreTracks(ctx context.Context, in exportMIDIArgs) ([]midifile.Track, []string, error) {
	song, warnings, err := in.Score.Read(ctx, t.home)
	if err != nil {
		return nil, nil, err
	}
	track := midifile.Track{Name: cmp.Or(song.Name, in.Name), Score: song}
	if song.Drums || slices.ContainsFunc(song.Notes, func(n score.Note) bool { return n.Drum }) {
		track.Kit, err = arg.KnownKit(t.home, in.KitSlot)
	}
	return []midifile.Track{track}, append(warnings, lenient.Lines(track.Kit.Warnings())...), err
}

func (t tools) arrangementTracks(ctx context.Context, in exportMIDIArgs) (tracks []midifile.Track, warnings []string, err error) {
	piece, kits, err := in.Arrangement.Compile(ctx, t.home)
	if err != nil {
		return nil, nil, err
	}
	warnings = lenient.Lines(piece.Warnings)
	for _, part := range piece.Parts {
		tracks = append(tracks, midifile.Track{Name: part.Name, Score: part.Score, Kit: kits[part.Sound.Slot]})
		warnings = append(warnings, lenient.Lines(part.Warnings)...)
	}
	return tracks, warnings, nil
}
