// Package kitmap works out what is on the keys of a drum kit, and which key
// plays each role. It serves kits that are authored, read from a file, or heard.
package kitmap

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// Who or what gave a key its label.
const (
	Human    = "human"
	Model    = "model"
	FileName = "name"
	Audio    = "audio"
	Both     = "audio+layout"
	Layout   = "layout"
)

// Factory is where the field's own kits usually have each drum, as op-bridge
// measured them. Their other keys vary.
var Factory = map[take.Drum][]score.Pitch{
	take.Kick: {53, 54}, take.Snare: {55, 56}, take.Clap: {58},
	take.ClosedHat: {60, 61, 62, 64}, take.OpenHat: {63}, take.Cymbal: {68},
}

// sure is the confidence from which the sound outranks the layout.
const sure = 0.7

// Heard returns the label of a key by its sound alone.
func Heard(hit *take.Hit) drums.Key {
	key := drums.Key{
		Label: string(hit.Label), AudioLabel: string(hit.Label), Source: Audio, Confidence: new(hit.Confidence), Reason: hit.Reason,
		Extra: map[string]json.RawMessage{},
	}
	if hit.Frequency > 0 {
		key.Extra[frequencyField] = strconv.AppendFloat(nil, hit.Frequency, 'f', 0, 64)
	}
	if hit.Confidence < sure && len(hit.Candidates) > 0 {
		key.Extra["candidates"], _ = json.Marshal(hit.Candidates) // a list of strings
	}
	return key
}

// HeardAt is [Heard], with the factory layout to settle a doubt. The layout never
// gives a label that the sound rules out.
func HeardAt(hit *take.Hit, pitch score.Pitch) drums.Key {
	key := Heard(hit)
	for usual, keys := range Factory {
		if hit.Confidence >= sure || !slices.Contains(keys, pitch) || !slices.Contains(hit.Candidates, usual) {
			continue
		}
		key.Label, key.Source, key.Confidence = string(usual), Both, new(max(hit.Confidence, 0.6))
		if usual != hit.Candidates[0] {
			key.Source, key.Confidence = Layout, new(0.5)
		}
		key.Reason += fmt.Sprintf("; factory kits have a %s on this key", usual)
	}
	return key
}

const frequencyField = "frequency_hz"

func frequency(k drums.Key) float64 {
	hz, _ := strconv.ParseFloat(string(k.Extra[frequencyField]), 64)
	return hz
}

// Long names count anywhere, as in "808kick"; short ones only as words, so that
// "custom" is no tom.
var vocabulary = []struct {
	drum    take.Drum
	pattern *regexp.Regexp
}{
	{take.Kick, regexp.MustCompile(`kick|bass ?drum|\b(bd|kik|kck)\b`)},
	{take.Snare, regexp.MustCompile(`snare|\b(sd|sn|snr)\b`)},
	{take.Clap, regexp.MustCompile(`clap|\b(cp|clp)\b`)},
	{take.ClosedHat, regexp.MustCompile(`hi ?hat|(closed?|open|pedal)hat|\b(hats?|hh|ch|chh|hhc|clhh|chat|oh|ohh|hho|ophh|ohat)\b`)},
	{take.Tom, regexp.MustCompile(`\b((lo|low|mid|hi|high|floor|rack|tom)?toms?|lt|mt|ht)\b`)},
	{take.Cymbal, regexp.MustCompile(`cymbal|crash|splash|\b(ride|china|cym|cy)\b`)},
	{take.Percussion, regexp.MustCompile(`perc|cowbell|shaker|tambourine|conga|bongo|clave|maraca|rimshot|side ?stick|\b(rim|rs|cb|tamb|block|woodblock|snap)\b`)},
}

var (
	openWord  = regexp.MustCompile(`open|\b(op|o|oh|ohh|hho|ophh|ohat)\b`)
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	nonLetter = regexp.MustCompile(`\PL+`)
)

// Named returns the drum that a name such as "808_HatOpen" speaks of, or "". Of
// several it takes the last, since a pack's name comes before a sound's.
func Named(name string) take.Drum {
	words := strings.ToLower(nonLetter.ReplaceAllString(camelHump.ReplaceAllString(name, "$1 $2"), " "))
	var drum take.Drum
	last := -1
	for _, v := range vocabulary {
		found := v.pattern.FindAllStringIndex(words, -1)
		if found != nil && found[len(found)-1][0] > last {
			drum, last = v.drum, found[len(found)-1][0]
		}
	}
	if drum == take.ClosedHat && openWord.MatchString(words) {
		return take.OpenHat
	}
	return drum
}
