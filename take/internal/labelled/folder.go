package labelled

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/take"
)

// A Folder holds takes and a manifest.json, laid out as the listening corpus is.
type Folder struct {
	Dir   string      `json:"-"`
	Notes []*Take     `json:"notes"`
	Drums []*DrumTake `json:"drums"`
}

// Open reads a folder's manifest.
func Open(dir string) (*Folder, error) {
	f := &Folder{Dir: dir}
	return f, store.ReadJSON(filepath.Join(dir, "manifest.json"), f)
}

// Each opens the folder's takes of notes and passes them to visit, one at a time.
func (f *Folder) Each(_ context.Context, visit func(*Take) error) error {
	for _, t := range f.Notes {
		if err := f.with(t.File, &t.Audio, func() error { return visit(t) }); err != nil {
			return err
		}
	}
	return nil
}

// EachDrums is like Each for the drum takes.
func (f *Folder) EachDrums(_ context.Context, visit func(*DrumTake) error) error {
	for _, t := range f.Drums {
		if err := f.with(t.File, &t.Audio, func() error { return visit(t) }); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) with(file string, audio **take.Audio, visit func() error) (err error) {
	*audio, err = take.Open(filepath.Join(f.Dir, filepath.FromSlash(file)))
	if err != nil {
		return err
	}
	defer (*audio).Close()
	return visit()
}

// Save renders a set into its own folder under root, unless it is there already.
func (s Set) Save(ctx context.Context, root string) (*Folder, error) {
	dir := filepath.Join(root, s.Name())
	if f, err := Open(dir); err == nil {
		return f, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir}
	err := s.Each(ctx, func(t *Take) error {
		f.Notes = append(f.Notes, t)
		return f.write(t.File, t.Audio)
	})
	if err != nil {
		return nil, err
	}
	err = s.EachDrums(ctx, func(t *DrumTake) error {
		f.Drums = append(f.Drums, &DrumTake{File: t.File, Onsets: t.Onsets})
		return f.write(t.File, t.Audio)
	})
	if err != nil {
		return nil, err
	}
	return f, store.WriteJSON(filepath.Join(dir, "manifest.json"), f)
}

func (f *Folder) write(file string, audio *take.Audio) error {
	var wav bytes.Buffer
	if err := audio.EncodeWAV(&wav, take.PCM16); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(f.Dir, file), wav.Bytes(), 0o644)
}
