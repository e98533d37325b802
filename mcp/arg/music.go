package arg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/seed"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/arrange"
	"github.com/backline/backline/session"
)

// A Grid is an argument that is a drum grid, or the path of one.
type Grid struct{ Document }

// JSONSchema leaves the format to the guide.
func (Grid) JSONSchema() string {
	return `{"description":"a drum grid (get_guide drums), or the path of a .json file",
		"anyOf":[{"type":"object","properties":{"tempo":{"type":"number"},"patterns":{"type":"object"}}},{"type":"string"}]}`
}

// Compile compiles the grid for a kit, which may be nil.
func (g Grid) Compile(ctx context.Context, kit *drums.Kit) (*drums.Grid, *drums.Compiled, error) {
	data, err := g.JSON(ctx, drums.MaxBytes)
	if err != nil {
		return nil, nil, err
	}
	grid := &drums.Grid{Kit: kit}
	if err := grid.UnmarshalJSON(data); err != nil {
		return nil, nil, WithWarnings(err, Lines(grid.Warnings))
	}
	beat, err := grid.Compile()
	return grid, beat, err
}

// DrumSlot returns a drum slot's number or, for 0, that of the kit believed to
// be loaded. That is 0 if none is.
func DrumSlot(home *session.Home, slot int) (int, error) {
	if slot != 0 {
		return slot, nil
	}
	dev, err := home.OP1(nil).Peek()
	if err != nil {
		return 0, err
	}
	return dev.Beliefs().DrumSlot.Value, nil
}

// Kit returns the map to play a drum slot by. Slot 0 is the kit that is loaded.
func Kit(home *session.Home, slot int) (*drums.Kit, error) {
	slot, err := DrumSlot(home, slot)
	if err != nil {
		return nil, err
	}
	return drums.KitIn(disk.NewStore(home.DevicePath()).KitDir(), slot)
}

// KnownKit is [Kit] for a grid or a score that is not yet meant for any kit. It
// returns nil, for the default keys, when no slot is named or believed loaded.
func KnownKit(home *session.Home, slot int) (*drums.Kit, error) {
	slot, err := DrumSlot(home, slot)
	if err != nil || slot == 0 {
		return nil, err
	}
	return Kit(home, slot)
}

// OnKit moves a score's General MIDI drums to their keys on a drum slot, as for [Kit].
func OnKit(home *session.Home, song *score.Score, slot int) (*score.Score, []string, error) {
	if !namesDrums(song) {
		return song, nil, nil
	}
	kit, err := Kit(home, slot)
	if err != nil {
		return nil, nil, err
	}
	placed, lacking := kit.Place(song)
	return placed, append(Lines(kit.Warnings()), lacking...), nil
}

func namesDrums(song *score.Score) bool {
	return slices.ContainsFunc(song.Notes, func(n score.Note) bool { return n.GMDrum != 0 })
}

// WithWarnings lists warnings beside a refusal or a request for hands. An
// unknown field is often the missing one misspelt, and is best mended before a take.
func WithWarnings(err error, warnings []string) error {
	if err == nil || len(warnings) == 0 {
		return err
	}
	return mcp.Refuse(err, struct {
		Warnings []string `json:"warnings"`
	}{warnings})
}

// SlotFor returns what to select for a part of one kind: the slot with that
// number or, for 0, just the mode. When switching is not allowed, a unit that
// seems to be in the right mode already is left alone.
func SlotFor(dev *op1.Device, kind op1.Kind, number int) op1.Slot {
	switch mode := op1.ActiveSlot(kind); {
	case number != 0:
		return op1.Slot{Kind: kind, Number: number}
	case cmp.Or(dev.Beliefs().Mode.Value, op1.Synth) != kind || dev.Check(op1.Program{Slot: mode}) == nil:
		return mode
	}
	return op1.Slot{}
}

// An Arrangement is an argument that is an arrangement, or the path of one.
type Arrangement struct{ Document }

// JSONSchema leaves the format to the guide.
func (Arrangement) JSONSchema() string {
	return `{"description":"an arrangement (get_guide arrangement), or the path of a .json file",
		"anyOf":[{"type":"object","properties":{"tempo":{"type":"number"},"nodes":{"type":"object"}}},{"type":"string"}]}`
}

// Compile compiles the arrangement with the stored kit maps, and returns those too.
func (a Arrangement) Compile(ctx context.Context, home *session.Home) (*arrange.Piece, map[int]*drums.Kit, error) {
	data, err := a.JSON(ctx, arrange.MaxBytes)
	if err != nil {
		return nil, nil, err
	}
	song, damaged := arrange.Arrangement{Kits: map[int]*drums.Kit{}}, map[arrange.Sound]error{}
	for slot := range op1.SlotsPerKind + 1 {
		song.Kits[slot], damaged[arrange.Sound{Kind: string(op1.Drum), Slot: slot}] = Kit(home, slot)
	}
	err = song.UnmarshalJSON(data)
	for _, part := range song.Parts {
		if damaged[part.Sound] != nil {
			return nil, nil, damaged[part.Sound]
		}
	}
	if err != nil {
		return nil, nil, WithWarnings(err, Lines(song.Warnings))
	}
	piece, err := song.Compile()
	if err != nil {
		return nil, nil, err
	}
	for _, part := range piece.Parts {
		if damaged[part.Sound] != nil { // a part whose kind was worked out from its clips
			return nil, nil, damaged[part.Sound]
		}
	}
	return piece, song.Kits, nil
}

// A Guard says how a part suits the range of its sound.
type Guard struct {
	Playable   [2]score.Pitch `json:"playable"`
	Transposed int            `json:"transposed_semitones"`
	OutOfRange int            `json:"notes_out_of_range"`
}

// Warnings says what a listener would notice.
func (g Guard) Warnings() (warnings []string) {
	if g.Transposed != 0 {
		warnings = append(warnings, fmt.Sprintf("auto_transpose moves the part by %+d semitones, toward its sound's range of %d to %d", g.Transposed, g.Playable[0], g.Playable[1]))
	}
	if g.OutOfRange > 0 {
		warnings = append(warnings, fmt.Sprintf("%d notes are outside the sound's range of %d to %d", g.OutOfRange, g.Playable[0], g.Playable[1]))
	}
	return warnings
}

// A Part is one of an arrangement's, made ready for its slot.
type Part struct {
	Score *score.Score
	Slot  op1.Slot
	Guard Guard
}

// PreparePart finds a part's slot and, if asked, moves the part into its range.
func PreparePart(home *session.Home, dev *op1.Device, part arrange.CompiledPart, transpose bool) (Part, error) {
	slot := op1.Slot{Kind: op1.Kind(part.Sound.Kind), Number: part.Sound.Slot}
	p, profile := Part{Score: part.Score, Slot: SlotFor(dev, slot.Kind, slot.Number)}, sound.NewProfile(slot, nil)
	if slot.Number != 0 {
		var err error
		if profile, err = sound.LoadProfile(disk.NewStore(home.DevicePath()), slot); err != nil {
			return Part{}, err
		}
	}
	r := profile.Range
	if transpose {
		p.Score, p.Guard.Transposed = r.Move(part.Score)
	}
	p.Guard.Playable, p.Guard.OutOfRange = [2]score.Pitch{r.Low, r.High}, r.Outside(p.Score)
	return p, nil
}

// Lines puts problems or warnings into words.
func Lines(problems []score.Problem) []string {
	lines := []string{}
	for _, p := range problems {
		lines = append(lines, p.String())
	}
	return lines
}

// storedScore returns the score with an id, or else that of the seed with it.
func storedScore(home *session.Home, id string) (*score.Score, error) {
	song, err := home.Score(id)
	path, noSeed := home.Shelf("seeds").Find(id, ".json")
	if !errors.Is(err, session.ErrNotFound) || noSeed != nil {
		return song, err
	}
	var played seed.Seed
	if err := store.ReadJSON(path, &played); err != nil {
		return nil, err
	}
	return played.Score(), nil
}
