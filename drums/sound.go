package drums

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/score"
)

// A Sound gives a name to one key of a kit.
type Sound struct {
	Name string      `json:"name"`
	Key  score.Pitch `json:"key"`
}

func sounding(key score.Pitch) bool { return key >= LowKey && key <= highestSounding }

func errSilentKey(key score.Pitch) error {
	return fmt.Errorf("key %d is silent on a kit; use %d to %d (General MIDI drum numbers do not apply)", key, LowKey, highestSounding)
}

// A soundIndex resolves the names of rows against a kit map.
type soundIndex struct {
	names               []string
	exact, folded, role map[string]Sound
}

func indexSounds(sounds []Sound) *soundIndex {
	x := &soundIndex{exact: map[string]Sound{}, folded: map[string]Sound{}, role: map[string]Sound{}}
	// Backwards, so that the first entry wins.
	for _, s := range slices.Backward(sounds) {
		x.exact[s.Name], x.folded[text.Fold(s.Name)], x.role[Role(s.Name)] = s, s, s
		x.names = append(x.names, s.Name)
	}
	slices.Reverse(x.names)
	delete(x.role, "")
	return x
}

// find tries the exact name, the name in any case, its role, and then a pitch.
func (x *soundIndex) find(name string) (Sound, error) {
	for _, s := range []Sound{x.exact[name], x.folded[text.Fold(name)], x.role[Role(name)]} {
		if s != (Sound{}) {
			return s, nil
		}
	}
	if key, err := score.ParsePitch(name); err == nil {
		if !sounding(key) {
			return Sound{}, errSilentKey(key)
		}
		return Sound{Name: key.String(), Key: key}, nil
	}
	return Sound{}, fmt.Errorf("%q is not a sound of the kit map; %s", text.Clip(name, longestName), x.suggest(name))
}

func (x *soundIndex) suggest(name string) string {
	known := slices.Clone(x.names)
	for _, r := range roles {
		if _, ok := x.role[r.name]; !ok {
			continue
		}
		for _, alias := range r.names() {
			known = append(known, strings.ToLower(alias))
		}
	}
	if near := text.Nearest(name, known); len(near) > 2 {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return text.Suggest("", x.names) + fmt.Sprintf(", or a key from %d to %d", LowKey, highestSounding)
}

// ScreenName returns a key's name on the OP-1's screen, which is an octave
// below a score's: 53 is F2 there, and F3 in a score.
func ScreenName(key score.Pitch) string { return (key - octave).String() }

const octave = 12

// ParseScreenName reads any pitch, given as a MIDI number or by its name on
// the OP-1's screen.
func ParseScreenName(s string) (score.Pitch, error) {
	p, err := score.ParsePitch(s)
	if _, notNumber := text.Number(s); err != nil || notNumber == nil {
		return p, err
	}
	if p+octave > 127 {
		return 0, fmt.Errorf("%q is above the highest MIDI note", s)
	}
	return p + octave, nil
}

// ParseScreenKey reads a kit key given as a number from 53 to 76, or by its
// name on the OP-1's screen, from F2 to E4.
func ParseScreenKey(s string) (score.Pitch, error) {
	key, err := ParseScreenName(s)
	if err != nil || key < LowKey || key > HighKey {
		return 0, fmt.Errorf("drums: %q is not a key of a kit; use %d to %d, or the screen's names %s to %s",
			text.Clip(s, longestName), LowKey, HighKey, ScreenName(LowKey), ScreenName(HighKey))
	}
	return key, nil
}
