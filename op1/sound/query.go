package sound

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/backline/backline/internal/text"
)

// maxText is the longest description, id, label or role that is taken, in bytes.
const maxText = 500

// synonyms maps each tag and role to the other words and phrases that ask for it.
var synonyms = map[string]string{
	"dark":           "deep, dull, muffled, murky, darker, muted",
	"warm":           "mellow, round, smooth, soft, gentle, warmer, lofi, lo fi, chill, cozy, dusty",
	"bright":         "brighter, brilliant, crisp, sparkly, sparkling, shiny, glassy, clear, buzzy",
	"very bright":    "harsh, piercing, fizzy, sizzling, shrill",
	"instant attack": "fast attack, quick attack, hard attack, sharp attack, short attack, fast, quick, snappy, punchy",
	"slow attack":    "soft attack, long attack, slow, swell, swelling, fade in",
	"sustained":      "sustain, sustaining, held, holding, long, steady",
	"decaying":       "decay, fading",
	"short":          "staccato, tight, blip, stab",
	"short release":  "fast release, quick release, short tail, dry",
	"medium release": "",
	"long release":   "slow release, long tail, ringing, spacious, ambient, washy, reverb",
	"harmonic":       "clean, pure, tonal, pitched, melodic",
	"inharmonic":     "metallic, clangy, dissonant, atonal, bell",
	"noisy":          "noise, gritty, dirty, hiss, hissy, rough",
	"moving":         "evolving, wobbly, wobble, pulsing, modulated, animated, sweeping, vibrato, tremolo",
	"static":         "still, stable",
	"sub-heavy":      "sub heavy, sub, subby, boomy",
	"airy":           "air, breathy",
	"wide stereo":    "wide, stereo, lush",
	"bass":           "bassline, bassy, low end",
	"pad":            "strings, choir",
	"keys":           "piano, electric piano, rhodes, ep, keyboard",
	"pluck":          "plucky, plucked, harp, guitar, pizzicato, mallet, arp",
	"lead":           "solo, melody",
	"drone":          "texture, atmosphere",
	"fx":             "effect, sfx, weird",
	"percussive":     "percussion, drum, drums, hit",
}

var meanings = func() map[string]string {
	all := map[string]string{}
	for quality, others := range synonyms {
		all[quality] = quality
		for other := range strings.SplitSeq(others, ", ") {
			all[other] = quality
		}
	}
	return all
}()

var (
	negations = []string{"not", "no", "non", "without", "less", "never"}
	fillers   = strings.Fields("a an the and but or with for of to in on that is it i me my some something sound sounds synth patch preset " +
		"like want need find give please quite very really too bit little more kind sort tone")
)

// Vocabulary lists the tags and roles. Many everyday words stand for them too.
func Vocabulary() []string { return slices.Sorted(maps.Keys(synonyms)) }

// A term is one thing that a query asks for: a tag or role, or else a word to
// look for in names and notes.
type term struct {
	word    string // as it was written
	quality string
	negated bool
}

func (t term) String() string {
	name := t.word
	if t.quality != "" {
		name = t.quality
	}
	if t.negated {
		return "not " + name
	}
	return name
}

type query []term

func words(s string) []string {
	return strings.FieldsFunc(text.Fold(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func parseQuery(s string) query {
	var q query
	negated := false
	for rest := words(s); len(rest) > 0; rest = rest[1:] {
		t := term{word: rest[0], negated: negated}
		phrase := strings.Join(rest[:min(2, len(rest))], " ")
		if len(rest) > 1 && meanings[phrase] != "" {
			t.word, rest = phrase, rest[1:]
		}
		for _, form := range []string{t.word, strings.TrimSuffix(t.word, "s"), strings.TrimSuffix(t.word, "es")} {
			if t.quality == "" && form != "" {
				t.quality = meanings[form]
			}
		}
		switch {
		case slices.Contains(negations, t.word):
			negated = true
		case slices.Contains(fillers, t.word):
		case !slices.ContainsFunc(q, func(other term) bool { return other.String() == t.String() }):
			q, negated = append(q, t), false
		}
	}
	return q
}

func (q query) wants(qualities ...string) bool {
	return slices.ContainsFunc(q, func(t term) bool { return !t.negated && slices.Contains(qualities, t.quality) })
}

func (q query) names() []string {
	names := make([]string, len(q))
	for i, t := range q {
		names[i] = t.String()
	}
	return names
}

// fit returns how well a sound answers the query, from 0 to 1, and the terms that
// it does not meet. label is its name and the like, and note a person's words.
func (q query) fit(d Description, label, note string) (score float64, missing []string) {
	says := func(text string, t term) bool {
		return slices.ContainsFunc(parseQuery(text), func(own term) bool {
			return !own.negated && (own.word == t.word || t.quality != "" && own.quality == t.quality)
		})
	}
	for _, t := range q {
		value, met := 0.0, says(note, t)
		if t.quality != "" {
			value = d.degree(t.quality)
			met = met || d.has(t.quality)
		}
		switch {
		case says(note, t):
			value = max(value, 0.9)
		case says(label, t) && t.quality == "":
			value, met = 1, true
		case says(label, t): // a name is only a claim, so it settles no more than a tie
			value = min(1, value+0.05)
		}
		if t.negated {
			value, met = 1-value, !met
		}
		score += value / float64(len(q))
		if !met {
			missing = append(missing, t.String())
		}
	}
	return score, missing
}

func (d Description) has(quality string) bool {
	return slices.Contains(d.Tags, quality) || slices.Contains(d.Roles, quality) || quality == "bright" && slices.Contains(d.Tags, "very bright")
}

// degree returns how much of a quality a sound has, from 0 to 1. Half of it is the
// tag, and half the measurements, so that of two dark sounds the darker wins and a
// search can tell that it is getting nearer.
func (d Description) degree(quality string) float64 {
	var tagged float64
	if d.has(quality) {
		tagged = 1
	}
	if measured, ok := d.Summary.closeness(quality); ok {
		return (tagged + measured) / 2
	}
	return tagged
}

func (s Summary) closeness(quality string) (float64, bool) {
	if s.BrightnessHz <= 0 {
		return 0, false
	}
	// above rises through one half at the threshold, on a scale of doublings.
	above := func(value, threshold float64) float64 { return 1 / (1 + math.Pow(threshold/max(value, 1e-3), 1.5)) }
	slow, long := above(s.AttackMS, slowAbove), above(s.release(), longAbove)
	holds := above(s.SustainDB.Amplitude(), sustainedAbove.Amplitude()/2)
	dies := 1 - above(s.SustainDB.Amplitude(), decayingAbove.Amplitude())
	between := func(value, lo, hi float64) float64 { return min(above(value, lo), 1-above(value, hi)) }
	value, ok := map[string]float64{
		"dark":           1 - above(s.BrightnessHz, darkBelow),
		"warm":           between(s.BrightnessHz, darkBelow, warmBelow),
		"bright":         above(s.BrightnessHz, warmBelow),
		"very bright":    above(s.BrightnessHz, brightBelow),
		"instant attack": 1 - above(s.AttackMS, instantBelow),
		"slow attack":    slow,
		"sustained":      holds,
		"decaying":       min(1-holds, 1-dies),
		"short":          dies,
		"short release":  1 - above(s.release(), mediumAbove),
		"medium release": between(s.release(), mediumAbove, longAbove),
		"long release":   long,
		"bass":           (1 - above(s.BrightnessHz, 2*darkBelow)) * (1 - slow),
		"pad":            holds * max(slow, long),
		"pluck":          (1 - slow) * (1 - holds),
		"percussive":     (1 - slow) * dies * (1 - long),
		"lead":           (1 - slow) * holds * above(s.BrightnessHz, 2*darkBelow),
	}[quality]
	return value, ok
}
