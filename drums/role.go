package drums

import (
	"strings"
	"unicode"

	"github.com/backline/backline/score"
)

// The keys of an OP-1 kit. Those above HighKey, up to 82, also sound, but which
// sample they play is not known.
const (
	LowKey  score.Pitch = 53
	HighKey score.Pitch = 76

	highestSounding score.Pitch = 82
)

// A role is a job in a kit, such as the open hat's.
type role struct {
	name   string
	key    score.Pitch // its default, which is op-bridge's
	family family
	drum   string // in words
	// gm lists the General MIDI drums that it plays. The first is the one that
	// it is exported as. No two roles share one.
	gm      []score.Pitch
	aliases string
}

var roles = []role{
	{"BD", 53, kick, "kick", []score.Pitch{36}, "KICK K KD BASS BASSDRUM KICKDRUM"},
	{"BD2", 54, kick, "second kick", []score.Pitch{35}, "KICK2 BASSDRUM2"},
	{"SN", 55, snare, "snare", []score.Pitch{38}, "SD S SNARE SNAREDRUM"},
	{"SN2", 56, snare, "second snare", []score.Pitch{40}, "SD2 SNARE2"},
	{"LT", 57, tom, "low tom", []score.Pitch{45, 41, 43, 86, 87}, "LOWTOM FLOORTOM TOMLOW"},
	{"MT", 58, tom, "mid tom", []score.Pitch{47, 48}, "MIDTOM MIDDLETOM TOMMID"},
	{"HT", 59, tom, "high tom", []score.Pitch{50}, "HIGHTOM HITOM TOMHIGH"},
	{"CH", 60, closedHat, "closed hat", []score.Pitch{42}, "HH HC HHC CHH HAT HATS HIHAT CLOSEDHAT CLOSEDHIHAT HATCLOSED HIHATCLOSED"},
	{"CH_CHOKE", 61, closedHat, "pedal hat", []score.Pitch{44}, "CHOKE CHOKEHAT HATCHOKE PEDALHAT PH HP"},
	// General MIDI has one closed hat; its shaker and its muted triangle are next best.
	{"CH2", 62, closedHat, "second closed hat", []score.Pitch{82}, "CLOSEDHAT2"},
	{"OH", 63, openHat, "open hat", []score.Pitch{46}, "HO HHO OHH OPENHAT OPENHIHAT HATOPEN HIHATOPEN"},
	{"CH3", 64, closedHat, "third closed hat", []score.Pitch{80}, "CLOSEDHAT3"},
	{"CL", 65, clap, "clap", []score.Pitch{39, 28, 75}, "CP CPS CLAP CLAPS HANDCLAP CLAVES CLAVE"},
	{"RS", 66, perc, "rim", []score.Pitch{37, 31, 85}, "RIM RIMSHOT SIDESTICK"},
	{"CB", 67, perc, "cowbell", []score.Pitch{56}, "COWBELL BELL"},
	{"SH", 68, perc, "shaker", []score.Pitch{70, 54, 69, 83}, "SHAKER MA MARACAS TAMB TAMBOURINE CABASA"},
	{"CY", 69, cymbal, "crash", []score.Pitch{49, 52, 55, 57}, "CR CRASH CYMBAL CRASHCYMBAL"},
	{"RD", 70, cymbal, "ride", []score.Pitch{51, 53, 59, 81}, "RIDE RIDECYMBAL"},
	{"PC1", 71, perc, "high bongo", []score.Pitch{60}, "PERC1 PERC"},
	{"PC2", 72, perc, "low bongo", []score.Pitch{61}, "PERC2"},
	{"PC3", 73, perc, "high conga", []score.Pitch{63, 62}, "PERC3"},
	{"PC4", 74, perc, "low conga", []score.Pitch{64}, "PERC4"},
	{"PC5", 75, perc, "high block", []score.Pitch{76, 65, 67}, "PERC5"},
	{"PC6", 76, perc, "low block", []score.Pitch{77, 66, 68}, "PERC6"},
}

// names returns every name of the role, its own first.
func (r role) names() []string { return strings.Fields(r.name + " " + r.aliases) }

var roleByAlias = func() map[string]role {
	byAlias := map[string]role{}
	for _, r := range roles {
		for _, alias := range r.names() {
			byAlias[roleSpelling(alias)] = r
		}
	}
	return byAlias
}()

func findRole(name string) (role, bool) {
	r, ok := roleByAlias[roleSpelling(name)]
	return r, ok
}

// Role returns the role that a name stands for, such as "OH" for "open-hat",
// or "" if there is none. Case, spaces and punctuation do not matter.
func Role(name string) string { return roleByAlias[roleSpelling(name)].name }

func roleSpelling(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, name)
}
