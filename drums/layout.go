package drums

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/score"
)

// A family is a kind of drum, spelt as a kit map's labels spell it.
type family string

const (
	kick      family = "kick"
	snare     family = "snare"
	tom       family = "tom"
	closedHat family = "closed hat"
	openHat   family = "open hat"
	clap      family = "clap"
	cymbal    family = "cymbal"
	perc      family = "perc"
	silent    family = "silent"
	other     family = "other" // a sound that is no drum of ours
)

// standIns lists, best first, the families that may play a role which a kit lacks.
func standIns(r role) []family {
	switch r.name {
	case "SH":
		return []family{closedHat, perc}
	case "RS":
		return []family{snare, perc, clap}
	}
	return map[family][]family{
		kick: {kick, tom}, snare: {snare, clap, perc}, tom: {tom, kick, perc}, clap: {clap, snare, perc},
		closedHat: {closedHat, openHat, perc}, openHat: {openHat, closedHat, cymbal},
		cymbal: {cymbal, openHat, closedHat}, perc: {perc, tom, closedHat},
	}[r.family]
}

// FactoryKit returns the map to assume for a slot that has none. Most of the
// OP-1 field's own kits have their kicks, snares and hats on the default keys,
// but a clap on 58 and a cymbal on 68, as op-bridge measured.
func FactoryKit() *Kit {
	return &Kit{Keys: map[score.Pitch]Key{58: {Label: string(clap)}, 68: {Label: string(cymbal)}}}
}

// A layout is a kit's map, worked out for every role and key.
type layout struct {
	kit   *Kit
	holds map[score.Pitch]family
	own   map[string]score.Pitch // the roles that the kit has a drum for
}

// layout works out the map of a kit. A nil kit has every role on its default key.
func (k *Kit) layout() *layout {
	l := &layout{kit: cmp.Or(k, new(Kit)), holds: map[score.Pitch]family{}, own: map[string]score.Pitch{}}
	for _, r := range roles {
		l.holds[r.key] = r.family
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(l.kit.Keys)), func(key score.Pitch) bool { return !sounding(key) })
	for _, key := range keys {
		l.holds[key] = cmp.Or(labelFamily(l.kit.Keys[key].Label), l.holds[key])
	}
	for _, s := range l.kit.namedSounds() {
		r, isRole := findRole(s.Name)
		if !isRole {
			continue
		}
		l.own[r.name] = s.Key
		if f := labelFamily(l.kit.Keys[s.Key].Label); f == "" || f == other {
			l.holds[s.Key] = r.family
		}
	}
	// A label such as "perc" leaves it to the notes, "shaker.wav", to say which.
	for _, key := range keys {
		for _, r := range rolesIn(l.kit.Keys[key].Label + " " + l.kit.Keys[key].Notes) {
			if l.own[r.name] == 0 && l.holds[key] == r.family {
				l.own[r.name] = key
			}
		}
	}
	for _, r := range roles {
		if l.own[r.name] == 0 && l.holds[r.key] == r.family {
			l.own[r.name] = r.key
		}
	}
	return l
}

// labelFamily returns "" for a label that says nothing.
func labelFamily(label string) family {
	words := strings.Fields(text.Fold(label))
	switch {
	case len(words) == 0 || words[0] == "unsure":
		return ""
	case words[0] == string(silent):
		return silent
	case slices.Contains(words, string(tom)):
		return tom
	}
	if named := rolesIn(label); len(named) > 0 {
		return named[0].family
	}
	return other
}

// rolesIn returns the roles that a description speaks of, as a whole or in one
// or two of its words.
func rolesIn(description string) (named []role) {
	const shortestWord = 3 // "s" and "ma" name a role only when they stand alone
	words := strings.FieldsFunc(description, func(r rune) bool { return !unicode.IsLetter(r) })
	names := []string{description}
	for i, word := range words {
		if i+1 < len(words) {
			names = append(names, word+words[i+1])
		}
		if len(word) >= shortestWord {
			names = append(names, word)
		}
	}
	for _, name := range names {
		if r, ok := findRole(name); ok {
			named = append(named, r)
		}
	}
	return named
}

// nearest returns the key of a role's own drum, or else that of the drum most
// like it. It returns 0 when the kit has nothing of the kind.
func (l *layout) nearest(r role) score.Pitch {
	if key := l.own[r.name]; key != 0 {
		return key
	}
	for _, f := range standIns(r) {
		if key := l.closest(f, r.key); key != 0 {
			return key
		}
	}
	return 0
}

func (l *layout) closest(f family, to score.Pitch) score.Pitch {
	for distance := range highestSounding - LowKey + 1 {
		for _, key := range []score.Pitch{to - distance, to + distance} {
			if l.holds[key] == f {
				return key
			}
		}
	}
	return 0
}

// rowKey returns the key of a row that names a role. A role that the kit lacks
// stays on its default key, unless another drum is there.
func (l *layout) rowKey(r role) score.Pitch {
	if l.own[r.name] == 0 && l.holds[r.key] == silent {
		return r.key
	}
	return cmp.Or(l.nearest(r), r.key)
}

// sounds returns the names that rows may use.
func (l *layout) sounds() []Sound {
	sounds := l.kit.namedSounds()
	for _, r := range roles {
		sounds = append(sounds, Sound{Name: r.name, Key: l.rowKey(r)})
	}
	return sounds
}

// describe says what is on a key.
func (l *layout) describe(key score.Pitch) string {
	what := string(l.holds[key])
	if l.holds[key] == other {
		what = fmt.Sprintf("%q", text.Clip(l.kit.Keys[key].Label, longestName))
	}
	return fmt.Sprintf("the %s on key %d", what, key)
}

// roleAt returns the role that a key plays: one that is its own, else the
// plainest of its family, else its default.
func (l *layout) roleAt(key score.Pitch) (role, bool) {
	for _, fits := range []func(role) bool{
		func(r role) bool { return l.own[r.name] == key },
		func(r role) bool { return r.family == l.holds[key] && (r.family != perc || r.name == "PC1") },
		func(r role) bool { return r.key == key },
	} {
		if i := slices.IndexFunc(roles, fits); i >= 0 {
			return roles[i], true
		}
	}
	return role{}, false
}
