package maxtools

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/maxmsp"
	"github.com/backline/backline/maxmsp/patch"
	"github.com/backline/backline/mcp"
)

func (t tools) writeTools() []mcp.Tool {
	return []mcp.Tool{mcp.Acts("max_write_patch", "Write a new patch, Max for Live device, Gen file or clipboard text from operations, "+
		"starting from nothing or from a file, which is never changed. Needs no Max. Unlike max_stage it can fill subpatchers, gen~ and codeboxes.", t.write)}
}

// editArgs are operations in either of their forms.
type editArgs struct {
	Ops    []patch.Op `json:"ops" doc:"up to 2000, in order"`
	Script []string   `json:"script" doc:"thispatcher script lines, run after ops"`
}

func (e editArgs) operations() ([]patch.Op, error) {
	scripted, err := maxmsp.ParseScript(strings.Join(e.Script, "\n"))
	return slices.Concat(e.Ops, scripted), err
}

type (
	writeArgs struct {
		editArgs
		Path       string           `json:"path" doc:"the file to start from; leave out to start empty"`
		Clipboard  string           `json:"clipboard" doc:"Copy Compressed text to start from"`
		Subpatcher string           `json:"subpatcher" doc:"the level that the operations work in"`
		Name       string           `json:"name" doc:"for the new file, in the exports folder"`
		SaveAs     string           `json:"save_as" doc:"the new file's exact path, in place of a name"`
		Format     string           `json:"format" enum:"maxpat,amxd,gendsp,clipboard" doc:"by default that of the start"`
		Device     patch.DeviceType `json:"device" enum:"audio_effect,instrument,midi_effect" doc:"makes it a Max for Live device"`
		Layout     bool             `json:"layout" doc:"lay the whole level out again"`
	}
	writeResult struct {
		Path      string          `json:"path"`
		Clipboard string          `json:"clipboard,omitempty"`
		Note      string          `json:"note,omitempty"`
		Counts    patch.Counts    `json:"counts"`
		Changes   []patch.Change  `json:"changes,omitempty"` // from the start, as read back from the new file
		Omitted   int             `json:"omitted,omitempty"`
		Warnings  []patch.Problem `json:"warnings"`
		Errors    []patch.Finding `json:"lint_errors"`
		Simulated bool            `json:"simulated"` // never: the file is real
	}
)

// longestClipboard is the longest block that is returned as text, in bytes. A
// model would mistype a longer one.
const longestClipboard = 4000

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func (t tools) write(ctx context.Context, in writeArgs) (out writeResult, err error) {
	ops, err := in.operations()
	if err != nil {
		return out, err
	}
	f, format, err := t.start(ctx, &in)
	if err != nil {
		return out, err
	}
	if len(ops) == 0 && len(f.Patcher.Boxes) == 0 {
		return out, errors.New("there is nothing to write; give ops, or a path to start from")
	}
	before := f.Patcher
	for i := range ops {
		ops[i].In = in.Subpatcher + "/" + ops[i].In
	}
	out.Warnings, err = f.Apply(ops)
	if err != nil {
		return out, err
	}
	if in.Layout {
		level, err := f.Patcher.Level(in.Subpatcher)
		if err != nil {
			return out, err
		}
		level.Layout()
	}
	out.Path, err = t.save(ctx, f, format, in)
	if err != nil {
		return out, err
	}
	if f.Frozen {
		out.Note = "the device is unfrozen, with its bundled files beside it; freeze it again in Max before sharing it"
	}
	return out, out.observe(before)
}

// start opens or makes the patch to edit, and settles the format to write.
func (t tools) start(ctx context.Context, in *writeArgs) (*patch.File, patch.Format, error) {
	in.Format = cmp.Or(in.Format, map[string]string{".amxd": "amxd", ".gendsp": "gendsp", ".maxpat": "maxpat"}[strings.ToLower(filepath.Ext(cmp.Or(in.SaveAs, in.Name)))])
	f := patch.New()
	if in.Path != "" || in.Clipboard != "" {
		s, err := t.open(ctx, sourceArgs{Path: in.Path, Clipboard: in.Clipboard})
		if err != nil {
			return nil, "", err
		}
		f, in.Name = s.file, cmp.Or(in.Name, stem(s.Patch)+"-edited")
	} else if in.Format == "gendsp" {
		f = patch.NewGen()
	}
	format := f.Format
	if in.Device != "" {
		f.Device, format = in.Device, patch.AMXD
	}
	format = cmp.Or(map[string]patch.Format{"maxpat": patch.JSON, "gendsp": patch.JSON, "amxd": patch.AMXD, "clipboard": patch.Clipboard}[in.Format], format)
	switch isGen := f.Ext(patch.JSON) != ".maxpat"; {
	case format == patch.AMXD && f.Device == "":
		return nil, "", errors.New("an amxd needs a device: audio_effect, instrument or midi_effect")
	case isGen && (in.Format == "maxpat" || format == patch.AMXD), !isGen && in.Format == "gendsp":
		return nil, "", errors.New("a Gen patch and a Max patch have different objects, so one cannot be written as the other")
	}
	return f, format, nil
}

func (t tools) save(ctx context.Context, f *patch.File, format patch.Format, in writeArgs) (string, error) {
	ext := f.Ext(format)
	if in.SaveAs == "" {
		return f.Export(t.home.Path("exports"), strings.TrimSuffix(in.Name, ext), format)
	}
	in.SaveAs = store.Pasted(in.SaveAs)
	if given := strings.ToLower(filepath.Ext(in.SaveAs)); given == ".maxhelp" && ext == ".maxpat" {
		ext = given
	} else if given != ext {
		in.SaveAs += ext
	}
	path, err := mcp.WritePath(ctx, in.SaveAs)
	if err != nil {
		return "", err
	}
	if len(f.Bundled) > 0 {
		return f.Export(filepath.Dir(path), store.BaseName(path), format)
	}
	data, err := f.Encode(format)
	if err != nil {
		return "", err
	}
	return store.WriteNew(filepath.Dir(path), store.BaseName(path), ext, data)
}

// observe fills the result in from the file as it reads back.
func (out *writeResult) observe(before *patch.Patcher) error {
	written, err := patch.Open(out.Path)
	if err != nil {
		return err
	}
	out.Counts = written.Patcher.Counts()
	if len(before.Boxes) > 0 {
		out.Changes, out.Omitted = shorten(patch.Diff(before, written.Patcher), listedChanges)
	}
	out.Errors, _ = shorten(slices.DeleteFunc(written.Lint(), func(f patch.Finding) bool { return f.Severity != patch.Error }), listedFindings)
	if written.Format != patch.Clipboard {
		return nil
	}
	block, err := os.ReadFile(out.Path)
	out.Note = "the person copies all the text in this file, and pastes it into an unlocked patch"
	if len(block) <= longestClipboard {
		out.Clipboard = string(block)
	}
	return err
}
