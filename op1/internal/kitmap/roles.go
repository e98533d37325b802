package kitmap

import (
	"cmp"
	"maps"
	"slices"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// roleNames are the roles that follow from labels, in the order they are given out.
var roleNames = map[take.Drum][]string{
	take.Kick: {"BD", "BD2"}, take.Snare: {"SN", "SN2"}, take.Clap: {"CL"},
	take.ClosedHat: {"CH", "CH_CHOKE", "CH2", "CH3"}, take.OpenHat: {"OH"},
	take.Tom: {"TOM_LOW", "TOM_MID", "TOM_HIGH"}, take.Cymbal: {"CY"}, take.Percussion: {"PERC"},
}

// followsLabel reports whether a role is one that [AssignRoles] gives out.
func followsLabel(role string) bool {
	for _, names := range roleNames {
		if slices.ContainsFunc(names, func(name string) bool { return sameRole(name, role) }) {
			return true
		}
	}
	return false
}

func sameRole(a, b string) bool {
	return a == b || drums.Role(a) != "" && drums.Role(a) == drums.Role(b)
}

// AssignRoles gives each role that has no key yet to a key with the right label.
func AssignRoles(kit *drums.Kit) {
	if kit.Roles == nil {
		kit.Roles = map[string]score.Pitch{}
	}
	for drum, names := range roleNames {
		keys := keysWith(kit, drum)
		for i, name := range names {
			if len(keys) == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(kit.Roles)), func(r string) bool { return sameRole(r, name) }) {
				continue
			}
			switch {
			case drum == take.Tom: // spread over however many there are
				kit.Roles[name] = keys[i*(len(keys)-1)/(len(names)-1)]
			case i < len(keys):
				kit.Roles[name] = keys[i]
			case name == "CH_CHOKE": // a grid names it to cut off the open hat
				kit.Roles[name] = keys[0]
			}
		}
	}
}

// keysWith lists the keys that hold a drum: toms from low to high, and others with
// the factory's places first.
func keysWith(kit *drums.Kit, drum take.Drum) []score.Pitch {
	var keys []score.Pitch
	for _, pitch := range slices.Sorted(maps.Keys(kit.Keys)) {
		if Named(kit.Keys[pitch].Label) == drum {
			keys = append(keys, pitch)
		}
	}
	rank := func(p score.Pitch) float64 {
		switch {
		case drum == take.Tom:
			return frequency(kit.Keys[p])
		case slices.Contains(Factory[drum], p):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(keys, func(a, b score.Pitch) int { return cmp.Compare(rank(a), rank(b)) })
	return keys
}

// Bind gives a role to a key, in place of any other spelling of that role.
func Bind(kit *drums.Kit, role string, key score.Pitch) {
	maps.DeleteFunc(kit.Roles, func(r string, _ score.Pitch) bool { return sameRole(r, role) })
	kit.Roles[role] = key
}

// Release takes from a key the roles that followed from its label.
func Release(kit *drums.Kit, key score.Pitch) {
	maps.DeleteFunc(kit.Roles, func(role string, p score.Pitch) bool { return p == key && followsLabel(role) })
}

// Carry brings over to a new map what a person or a model added to an old one:
// a person's labels, everybody's notes, and the roles that go with those labels
// or that no label implies. old may be nil.
func Carry(old, fresh *drums.Kit) {
	if old == nil {
		return
	}
	for pitch, was := range old.Keys {
		key, known := fresh.Keys[pitch]
		if was.ByHuman() || !known {
			was.AudioLabel = cmp.Or(key.AudioLabel, was.AudioLabel)
			key = was
			Release(fresh, pitch)
		}
		key.Notes, key.Extra = was.Notes, merged(was.Extra, key.Extra)
		fresh.Keys[pitch] = key
	}
	for role, pitch := range old.Roles {
		if old.Keys[pitch].ByHuman() || !followsLabel(role) {
			Bind(fresh, role, pitch)
		}
	}
	fresh.Extra = merged(old.Extra, fresh.Extra)
	AssignRoles(fresh)
}

func merged[M ~map[string]V, V any](under, over M) M {
	out := M{}
	maps.Copy(out, under)
	maps.Copy(out, over)
	return out
}
