package op1tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/score"
)

func (t *tools) kitTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("op1_kit_map", "Play all 24 keys of a drum slot, guess what each is, and keep the map for drum grids. A person's labels survive.", t.mapKit).Outcome("mapped"),
		mcp.Reads("op1_get_kit_map", "The stored map of a drum slot: each key's label, and the roles.", t.getKitMap),
		mcp.Acts("op1_describe_kit_key", "Label one key of a kit's map, or give it a role that drum grids can name.", t.describeKitKey).Idempotent(),
	}
}

type (
	keyView struct {
		FieldName  string   `json:"field_name"`
		Label      string   `json:"label"`
		Confidence *float64 `json:"confidence,omitempty"`
		Source     string   `json:"source,omitempty"`
		Notes      string   `json:"notes,omitempty"`
		Reason     string   `json:"reason,omitempty"`
	}
	kitView struct {
		Name        string             `json:"kit_name"`
		Description string             `json:"description"`
		Roles       map[string]int     `json:"roles"`
		Keys        map[string]keyView `json:"keys"`
		ForPatterns map[string]int     `json:"kit_map_for_patterns"`
		Warnings    []string           `json:"warnings,omitempty"`
	}
)

func viewKey(pitch score.Pitch, k drums.Key) keyView {
	return keyView{drums.ScreenName(pitch), k.Label, k.Confidence, k.Source, k.Notes, k.Reason}
}

func viewKit(kit *drums.Kit) kitView {
	v := kitView{Name: kit.Name, Roles: map[string]int{}, Keys: map[string]keyView{}, ForPatterns: map[string]int{}}
	v.Warnings = lenient.Lines(kit.Warnings())
	counts := map[string]int{}
	for pitch, key := range kit.Keys {
		v.Keys[strconv.Itoa(int(pitch))] = viewKey(pitch, key)
		counts[key.Label]++
	}
	var parts []string
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		if label != "" {
			parts = append(parts, fmt.Sprintf("%d %s", counts[label], label))
		}
	}
	v.Description = strings.Join(parts, ", ")
	for role, pitch := range kit.Roles {
		v.Roles[role] = int(pitch)
	}
	for _, s := range kit.Sounds() {
		v.ForPatterns[s.Name] = int(s.Key)
	}
	return v
}

type (
	mapKitArgs struct {
		Slot     int    `json:"slot" required:"true" range:"1,8"`
		Audition bool   `json:"audition" default:"true" doc:"false reads the kit's file in the latest backup"`
		Name     string `json:"kit_name"`
	}
	mapKitResult struct {
		Mapped bool   `json:"mapped"`
		Path   string `json:"path"`
		kitView
		Note string `json:"note"`
	}
)

func (t *tools) mapKit(ctx context.Context, in mapKitArgs) (mcp.Work[mapKitResult], error) {
	w, err := work(ctx, t, "op1_kit_map", studio.KitMap{Slot: in.Slot, Name: in.Name, FromBackup: !in.Audition}, func(done *studio.Result) mapKitResult {
		return mapKitResult{true, done.KitPath, viewKit(done.Kit), "labels are guesses unless their source is human; op1_describe_kit_key corrects one"}
	})
	if err != nil && !in.Audition {
		err = fmt.Errorf("%w; or map it by ear, with audition true", err)
	}
	return w, err
}

type drumSlotArgs struct {
	Slot int `json:"slot" required:"true" range:"1,8"`
}

func (t *tools) getKitMap(_ context.Context, in drumSlotArgs) (kitView, error) {
	kit, err := drums.LoadKit(t.studio.Store().KitDir(), in.Slot)
	if errors.Is(err, fs.ErrNotExist) {
		return kitView{}, fmt.Errorf("drum %d has no map yet; make one with op1_kit_map", in.Slot)
	} else if err != nil {
		return kitView{}, err
	}
	return viewKit(kit), nil
}

// A screenKey is a kit's key, as a number or by the screen's name for it.
type screenKey score.Pitch

func (k *screenKey) UnmarshalJSON(data []byte) error {
	pitch, err := drums.ParseScreenKey(strings.Trim(string(data), `"`))
	*k = screenKey(pitch)
	return err
}

type (
	kitKeyArgs struct {
		drumSlotArgs
		Key         screenKey `json:"key" required:"true" doc:"53 to 76, or the screen's name, F2 to E4"`
		Label       string    `json:"label"`
		Description string    `json:"description"`
		ByHuman     bool      `json:"by_human" doc:"the person said so, and no guess may replace it"`
		Role        string    `json:"role" doc:"such as BD, SN, OH or SH"`
	}
	numberedKey struct {
		MIDI int `json:"midi"`
		keyView
	}
	kitKeyResult struct {
		Saved string         `json:"saved"`
		Key   numberedKey    `json:"key"`
		Roles map[string]int `json:"roles"`
	}
)

func (t *tools) describeKitKey(ctx context.Context, in kitKeyArgs) (kitKeyResult, error) {
	pitch := score.Pitch(in.Key)
	kit, path, err := sound.DescribeKey(ctx, t.studio.Store(), in.Slot, pitch, sound.KeyNote{Label: in.Label, Description: in.Description, Role: in.Role, ByHuman: in.ByHuman})
	if err != nil {
		return kitKeyResult{}, err
	}
	return kitKeyResult{path, numberedKey{int(pitch), viewKey(pitch, kit.Keys[pitch])}, viewKit(kit).Roles}, nil
}
