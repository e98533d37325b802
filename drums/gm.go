package drums

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/score"
)

// percussionRoles is how many roles, at the table's end, play the General MIDI
// notes that no role lists.
const percussionRoles = 6

// gmShaker is exported for the second closed hat, but plays a shaker if the kit has one.
const gmShaker = 82

func (l *layout) gmRole(note score.Pitch) role {
	shaker, _ := findRole("SH")
	if note == gmShaker && l.kit.Keys[l.own[shaker.name]].Label != "" {
		return shaker
	}
	for _, r := range roles {
		if slices.Contains(r.gm, note) {
			return r
		}
	}
	return roles[len(roles)-1-int(note)%percussionRoles]
}

// Place returns a copy of a score in which each hit that names a General MIDI
// drum is on this kit's key for that drum. A drum that the kit lacks is played
// by the one most like it, and the warnings say which. They also name the empty
// keys that other notes fall on. A nil Kit has every role on its default key.
func (k *Kit) Place(s *score.Score) (placed *score.Score, warnings []string) {
	l := k.layout()
	placed = new(*s)
	placed.Notes = slices.Clone(s.Notes)
	keys := map[score.Pitch]score.Pitch{}
	var lacking []string
	var empty []score.Pitch
	for i, n := range placed.Notes {
		if n.GMDrum <= 0 {
			if l.holds[n.Pitch] == silent && !slices.Contains(empty, n.Pitch) {
				empty = append(empty, n.Pitch)
				warnings = append(warnings, fmt.Sprintf("the notes on key %d will be silent, since the kit leaves it empty", n.Pitch))
			}
			continue
		}
		if keys[n.GMDrum] == 0 {
			r := l.gmRole(n.GMDrum)
			key := cmp.Or(l.nearest(r), l.closest(silent, r.key), r.key)
			keys[n.GMDrum] = key
			if said := l.substitution(r, key); said != "" && !slices.Contains(lacking, said) {
				lacking = append(lacking, said)
			}
		}
		placed.Notes[i].Pitch = keys[n.GMDrum]
	}
	if len(lacking) > 0 {
		warnings = append(warnings, "the kit's map lacks some drums: "+strings.Join(lacking, "; "))
	}
	return placed, warnings
}

// substitution says what a role plays on a key, or "" if that is its own drum.
func (l *layout) substitution(r role, key score.Pitch) string {
	switch {
	case l.holds[key] == silent:
		return fmt.Sprintf("the %s is not heard, since key %d is empty", r.drum, key)
	case l.own[r.name] != key:
		return fmt.Sprintf("the %s plays %s", r.drum, l.describe(key))
	}
	return ""
}

// GeneralMIDI returns the General MIDI drum for each key of the kit that has a role.
func (k *Kit) GeneralMIDI() map[score.Pitch]score.Pitch {
	l := k.layout()
	notes := map[score.Pitch]score.Pitch{}
	for key := range l.holds {
		if r, ok := l.roleAt(key); ok {
			notes[key] = r.gm[0]
		}
	}
	return notes
}
