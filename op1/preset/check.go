package preset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/op1"
)

// maxOctave is the furthest from 0 that a field was seen to set a preset's octave.
const maxOctave = 2

// A Problem is one fault. Its Path is the key or option that it is in, such as
// adsr[7], and its Message says what is wrong.
type Problem = lenient.Problem

// Problems is every fault found. Authoring functions return it as their error.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return "preset: " + strings.Join(lines, "; ")
}

func (ps *Problems) add(path, format string, args ...any) {
	*ps = append(*ps, Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (ps Problems) mentions(key string) bool {
	return slices.ContainsFunc(ps, func(p Problem) bool { return p.Path == key })
}

// Problems lists the reasons why a unit may turn the preset into a sampler, or
// refuse it: a broken file, an unknown engine, effect or LFO, a missing key, or
// a value outside its limits.
func (p *Preset) Problems() Problems {
	if p.doc == nil {
		return Problems{{Path: "file", Message: "there is none"}}
	}
	doc := p.document()
	_, problems := doc.settings()
	p.checkAudio(&problems)
	p.checkEngine(&problems)
	checkBlock(&problems, "fx", "an effect", effects, p.Effect)
	checkBlock(&problems, "lfo", "an LFO", lfos, p.LFO)
	if p.Octave < -2*maxOctave || p.Octave > 2*maxOctave {
		problems.add("octave", "is %d; a field writes %d to %d", p.Octave, -maxOctave, maxOctave)
	}
	room := maxSynthSettings
	if p.Kind() == op1.Drum {
		room = maxDrumSettings
	}
	if encoded, err := doc.encode(); err == nil && len(encoded) > room {
		problems.add("settings", "take %d bytes; the unit has room for %d", len(encoded), room)
	}
	return problems
}

func (p *Preset) checkAudio(problems *Problems) {
	f, size := p.file.format(), int64(len(p.file.sound()))
	want := int64(f.frames) * int64(f.channels) * 2
	switch {
	case f == format{}:
		problems.add("audio", "has no COMM chunk to describe it")
	case !f.isPCM16() || f.channels < 1 || f.channels > 2 || f.rate < 1:
		problems.add("audio", "has %d channels of %d bits at %d Hz; a unit takes uncompressed 16-bit mono or stereo", f.channels, f.bits, f.rate)
	case f.frames == 0:
		problems.add("audio", "is empty")
	case size < want: // real kits have a few bytes more
		problems.add("audio", "has %d bytes where its header promises %d; the file is cut short or damaged", size, want)
	}
}

func (p *Preset) checkEngine(problems *Problems) {
	engine, known := moduleByID(engines, p.Type)
	if !known && !problems.mentions("type") {
		problems.add("type", "%q is not an engine of the OP-1 field; %s", text.Clip(p.Type, 40), text.Suggest(p.Type, moduleIDs(engines)))
	}
	if p.Kind() == op1.Drum {
		checkParams(problems, "dyna_env", drumEnvelope, p.Envelope)
	} else {
		checkParams(problems, "adsr", synthEnvelope, p.Envelope)
	}
	switch {
	case p.Type == TypeKit:
		p.checkKeys(problems, engine)
	case p.Type == TypeDBox:
		for i, row := range p.DBox {
			checkParams(problems, fmt.Sprintf("dbox_data[%d]", i), engine, row)
		}
	case known:
		checkParams(problems, "knobs", engine, p.Knobs)
	}
	if p.Type == TypeSampler && !(p.BaseFreq > 0) && !problems.mentions("base_freq") {
		problems.add("base_freq", "is %v; it must be above 0", p.BaseFreq)
	}
}

func (p *Preset) checkKeys(problems *Problems, engine Module) {
	names := [8]string{"pitch", "start", "end", "playmode", "reverse", "pan", "attack", "volume"}
	for i, k := range p.Keys {
		for n, value := range (Params{k.Pitch, k.Start, k.End, int(k.Mode), int(k.Direction), k.Pan, k.Attack, k.Volume}) {
			checkValue(problems, fmt.Sprintf("%s[%d]", names[n], i), engine.Knobs[n], value)
		}
		checkValue(problems, fmt.Sprintf("fademode[%d]", i), unipolar("fade mode"), k.FadeMode)
	}
}

func checkBlock(problems *Problems, prefix, what string, modules []Module, b Block) {
	if m, known := moduleByID(modules, b.Type); known {
		checkParams(problems, prefix+"_params", m, b.Params)
	} else if !problems.mentions(prefix + "_type") {
		problems.add(prefix+"_type", "%q is not %s of the OP-1 field; %s", text.Clip(b.Type, 40), what, text.Suggest(b.Type, moduleIDs(modules)))
	}
}

func checkParams(problems *Problems, key string, m Module, values Params) {
	if problems.mentions(key) {
		return // missing or malformed, so there are no values to judge
	}
	for i, k := range m.Knobs {
		checkValue(problems, fmt.Sprintf("%s[%d]", key, i), k, values[i])
	}
}

func checkValue(problems *Problems, path string, k Knob, value int) {
	switch {
	case k.allows(value):
	case k.Min == k.Max:
		problems.add(path, "is %d; a unit always writes %d here", value, k.Min)
	default:
		problems.add(path, "%s is %d; its limits are %d to %d", k.Name, value, k.Min, k.Max)
	}
}

// Warnings lists what authored presets avoid but files that work are known to
// do, such as a long name or a marker past the end of the audio.
func (p *Preset) Warnings() Problems {
	var warnings Problems
	f := p.file.format()
	clean, _ := cleanName(p.Name)
	if clean != p.Name || clean == "" {
		warnings.add("name", "a field writes 1 to %d of a-z, 0-9, space, - and #", maxName)
	}
	if f.isPCM16() && (f.encoding != "sowt" || len(p.file.find("COMM")) < 23+len(compressionName)) {
		warnings.add("audio", "is not laid out as a unit writes it (little-endian AIFF-C); a computer made this file")
	}
	if p.Octave < -maxOctave || p.Octave > maxOctave {
		warnings.add("octave", "is %d; a field writes %d to %d", p.Octave, -maxOctave, maxOctave)
	}
	if p.Version < 1 || p.Version > 3 {
		warnings.add("version", "is %d; 1 to 3 are known", p.Version)
	}
	if p.Type != TypeSampler && p.Type != TypeKit {
		return warnings
	}
	if f.rate != rate {
		warnings.add("audio", "is at %d Hz; the unit plays it as if it were %d", f.rate, rate)
	}
	stereo := p.doc["stereo"]
	if stereo != nil && (string(stereo) == "true") != (f.channels == 2) {
		warnings.add("stereo", "disagrees with the audio, which has %d channels", f.channels)
	}
	if p.Type == TypeSampler {
		p.warnOfMarkers(&warnings)
	} else {
		p.warnOfSlices(&warnings)
	}
	return warnings
}

func (p *Preset) warnOfMarkers(warnings *Problems) {
	if p.Frames() > sampleFrames+sampleSlack {
		warnings.add("audio", "lasts %.2f s; a sampler holds %v", toSeconds(p.Frames()), MaxSample)
	}
	if !slices.IsSorted(p.Knobs[:4]) {
		warnings.add("knobs", "start, loop in, loop out and end are not in that order")
	}
	if slices.Max(p.Knobs[:4]) > endMarker(p.Frames()) {
		warnings.add("knobs", "a marker lies past the end of the audio")
	}
}

func (p *Preset) warnOfSlices(warnings *Problems) {
	limit := bankLimit(p.Channels())
	if p.Frames() > toFrames(limit) {
		warnings.add("audio", "lasts %.2f s; this kind of kit holds %v", toSeconds(p.Frames()), limit)
	}
	for i, k := range p.Keys {
		switch {
		case k.Start > k.End:
			warnings.add(fmt.Sprintf("start[%d]", i), "lies after the key's end")
		case positionFrame(k.End, p.Channels()) > p.Frames():
			warnings.add(fmt.Sprintf("end[%d]", i), "lies past the end of the audio")
		}
	}
}

// NeedsField returns what the preset uses that an original OP-1 lacks, or "".
func (p *Preset) NeedsField() string {
	for _, id := range []string{p.Type, p.Effect.Type, p.LFO.Type} {
		if slices.Contains([]string{"amp", "dimension", "vocoder", "fazer", "mother", "terminal", "velocity"}, id) {
			return id
		}
	}
	if p.Channels() == 2 {
		return "stereo audio"
	}
	return ""
}
