package op1tools

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// A sampleArg is a path, or an object that also says how the sound is played.
type sampleArg struct {
	Path      string    `json:"path" required:"true"`
	Key       screenKey `json:"key"`
	Gain      float64   `json:"gain_db"`
	Pan       float64   `json:"pan"`
	Semitones float64   `json:"semitones"`
	Reverse   bool      `json:"reverse"`
}

func (sampleArg) JSONSchema() string {
	return `{"anyOf":[{"type":"string"},{"type":"object","required":["path"],"properties":{
		"path":{"type":"string"},
		"key":{"anyOf":[{"type":"integer"},{"type":"string"}],"description":"53 to 76, or the screen's name, F2 to E4"},
		"gain_db":{"type":"number","description":"-60 to 24"},
		"pan":{"type":"number","description":"-1 (left) to 1"},
		"semitones":{"type":"number","description":"-48 to 48"},
		"reverse":{"type":"boolean"}}}]}`
}

func (s *sampleArg) UnmarshalJSON(data []byte) error {
	var path string
	isText := json.Unmarshal(data, &path) == nil
	holdsObject := strings.HasPrefix(path, "{") && json.Valid([]byte(path))
	if isText && !holdsObject {
		s.Path = path
		return nil
	}
	type object sampleArg
	return lenient.Decode(data, (*object)(s), &lenient.Options{Strict: true})
}

func (s sampleArg) sample() preset.Sample {
	options := preset.KeyOptions{Gain: take.DB(s.Gain), Pan: s.Pan, Semitones: s.Semitones, Reverse: s.Reverse}
	return preset.Sample{Path: s.Path, Key: score.Pitch(s.Key), KeyOptions: options}
}

type (
	kitArgs struct {
		designArgs
		Samples   []sampleArg `json:"samples" doc:"audio files or folders; words such as kick or open hat in their names place them"`
		InOrder   bool        `json:"in_order" default:"false" doc:"keys follow the list, or a folder's natural order, from 53 up"`
		Loop      string      `json:"loop" doc:"an audio file or a take's id, to slice at its onsets"`
		Slices    int         `json:"slices" range:"1,24" doc:"cut the loop into this many equal parts"`
		Truncate  bool        `json:"truncate"`
		LevelEach bool        `json:"level_each" doc:"normalise each sound, not the whole kit"`
		Mono      bool        `json:"mono" doc:"12 s, for the original OP-1"`
	}
	kitResult struct {
		authorResult
		kitView
		Warnings []string `json:"warnings,omitempty"`
	}
)

func (t *tools) authorKit(ctx context.Context, in kitArgs) (kitResult, error) {
	if (len(in.Samples) == 0) == (in.Loop == "") {
		return kitResult{}, errors.New("give either samples or a loop")
	}
	out, draft, err := t.author(ctx, op1.Drum, in.designArgs, func(c preset.Common) (*preset.Draft, error) {
		opts := &preset.KitOptions{Common: c, Truncate: in.Truncate, Mono: in.Mono, LevelEach: in.LevelEach, InOrder: in.InOrder, Slices: in.Slices}
		if in.Loop == "" {
			samples, err := t.findSamples(ctx, in.Samples)
			if err != nil {
				return nil, err
			}
			return preset.NewKit(ctx, in.Name, samples, opts)
		}
		loop, _, err := t.openAudio(ctx, in.Loop)
		if err != nil {
			return nil, err
		}
		defer loop.Close()
		return preset.SliceKit(ctx, in.Name, loop, opts)
	})
	if err != nil {
		return kitResult{}, err
	}
	result := kitResult{authorResult: out, kitView: viewKit(draft.Kit)}
	for _, why := range draft.Skipped {
		result.Warnings = append(result.Warnings, why.Error())
	}
	return result, nil
}

func (t *tools) findSamples(ctx context.Context, given []sampleArg) (samples []preset.Sample, err error) {
	var failures []error
	for _, entry := range given {
		found := []preset.Sample{entry.sample()}
		if len(given) <= preset.KitKeys { // more are refused for their number, so none is looked at
			found, err = t.expandSample(ctx, entry.sample())
		}
		samples, failures = append(samples, found...), append(failures, err)
	}
	return samples, errors.Join(failures...)
}

func (t *tools) expandSample(ctx context.Context, s preset.Sample) (found []preset.Sample, err error) {
	s.Path, err = t.audioPath(ctx, s.Path)
	if err != nil {
		return nil, err
	}
	found, err = s.Expand()
	if err != nil || len(found) > preset.KitKeys {
		return found, err
	}
	for _, file := range found {
		// A folder may hold links to anywhere. One that leads nowhere is skipped later, with a warning.
		if _, err := mcp.ReadPath(ctx, file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return found, nil
}
