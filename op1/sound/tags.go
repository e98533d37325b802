package sound

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/take"
)

// A Description is a sound in words, with the numbers behind them.
type Description struct {
	// Tags are qualities, such as "dark", "slow attack" and "wide stereo".
	Tags []string `json:"tags"`
	// Roles are what it would serve as: bass, pad, keys, pluck, lead, drone, fx
	// or percussive.
	Roles   []string `json:"roles"`
	Summary Summary  `json:"summary"`
}

// A Summary holds the measurements that matter most to a choice of sound.
type Summary struct {
	BrightnessHz float64 `json:"brightness_hz"` // the spectral centroid
	AttackMS     float64 `json:"attack_ms"`     // to within 3 dB of the peak
	SustainDB    take.DB `json:"sustain_db"`    // at the end of the hold, against the peak
	// ReleaseMS runs to 40 dB under the peak. It is nil if the sound outlasted the recording.
	ReleaseMS *float64 `json:"release_ms"`
	PeakDB    take.DB  `json:"peak_db"`
}

// The thresholds between tags are op-bridge's, so that its index and ours agree.
const (
	darkBelow   = 300.0 // Hz
	warmBelow   = 1200.0
	brightBelow = 3500.0

	instantBelow = 15.0 // ms
	slowAbove    = 120.0

	sustainedAbove take.DB = -6
	decayingAbove  take.DB = -20

	mediumAbove = 250.0 // ms
	longAbove   = 900.0
)

// deadSustain stands for a sound that is over before its key comes up.
const deadSustain take.DB = -90

func milliseconds(d time.Duration) float64 { return dsp.Round(d.Seconds()*1000, 1) }

func (f *Features) summary() Summary {
	s := Summary{
		BrightnessHz: math.Round(f.brightness()), AttackMS: milliseconds(f.Rise),
		SustainDB: max(f.Envelope.Sustain, deadSustain), PeakDB: f.Held.Levels.Peak,
	}
	if !f.Envelope.Ringing {
		s.ReleaseMS = new(milliseconds(f.Envelope.Release))
	}
	return s
}

// brightness leans toward the start of a sound that dies away, since that is the
// part that the ear goes by.
func (f *Features) brightness() float64 {
	early := min(max(float64(f.Envelope.Sustain/decayingAbove), 0), 1)
	return math.Pow(f.Held.Brightness.Start, early) * math.Pow(f.Held.Brightness.Median, 1-early)
}

func (s Summary) release() float64 {
	if s.ReleaseMS == nil {
		return milliseconds(maxTail)
	}
	return *s.ReleaseMS
}

// Describe puts one note into words.
func (f *Features) Describe() Description { return describe(f, f) }

// describe judges a sound by its middle register, and by a low note for what a
// bass needs. Brightness rises with pitch, so it is taken between the two.
func describe(low, middle *Features) Description {
	s := middle.summary()
	s.BrightnessHz = math.Round(math.Sqrt(s.BrightnessHz * low.brightness()))
	d := Description{Summary: s}
	d.Tags = slices.Concat(s.tags(), middle.texture())
	if low.share(low.Held.Bands.Sub) > 0.3 {
		d.Tags = append(d.Tags, "sub-heavy")
	}
	d.Roles = d.roles(low)
	return d
}

// grade returns the first word whose upper bound the value is under, else the last.
func grade[T ~float64](value T, bounds []T, words ...string) string {
	i, _ := slices.BinarySearch(bounds, value)
	return words[i]
}

func (s Summary) tags() []string {
	return slices.DeleteFunc([]string{
		grade(s.BrightnessHz, []float64{darkBelow, warmBelow, brightBelow}, "dark", "warm", "bright", "very bright"),
		grade(s.AttackMS, []float64{instantBelow, slowAbove}, "instant attack", "", "slow attack"),
		grade(s.SustainDB, []take.DB{decayingAbove, sustainedAbove}, "short", "decaying", "sustained"),
		grade(s.release(), []float64{mediumAbove, longAbove}, "short release", "medium release", "long release"),
	}, func(tag string) bool { return tag == "" })
}

func (f *Features) texture() []string {
	m := &f.Held
	tags := []string{"harmonic", "static"}
	switch {
	case m.Flatness > 0.2 || m.Flatness > 0.05 && m.Harmonicity < 0.6:
		tags[0] = "noisy"
	case m.Harmonicity < 0.6:
		tags[0] = "inharmonic"
	}
	if f.moves() {
		tags[1] = "moving"
	}
	if f.share(m.Bands.Air) > 0.15 {
		tags = append(tags, "airy")
	}
	if m.Width > 0.2 {
		tags = append(tags, "wide stereo")
	}
	if cents, pitched := f.detune(); pitched && tags[0] == "harmonic" && math.Abs(cents) > 40 {
		tags = append(tags, fmt.Sprintf("detuned %+.0f cents", cents))
	}
	return tags
}

// moves leaves out the dulling that comes with any decay.
func (f *Features) moves() bool {
	m := &f.Held
	drift := math.Abs(math.Log2(max(m.Brightness.End, 1) / max(m.Brightness.Start, 1)))
	return m.Modulation != nil && (m.Modulation.Swing > 3 || m.Modulation.BrightnessSwing > 0.3) ||
		m.Pitch != nil && m.Pitch.Vibrato != nil && m.Pitch.Vibrato.Depth > 20 ||
		f.Envelope.Sustain > sustainedAbove && drift > 0.7
}

func (d Description) roles(low *Features) []string {
	s := d.Summary
	has := func(tag string) bool { return slices.Contains(d.Tags, tag) }
	holds, quick, tonal := s.SustainDB > -10, s.AttackMS < 40, has("harmonic")
	roles := []string{}
	for _, role := range []struct {
		name string
		fits bool
	}{
		{"bass", low.Held.Pitch != nil && low.Held.Pitch.F0 < 140 && low.brightness() < 450 && !has("slow attack")},
		{"pad", holds && !has("noisy") && (has("slow attack") || has("long release"))},
		{"keys", tonal && quick && !has("sustained") && s.SustainDB > -35},
		{"pluck", tonal && quick && s.SustainDB < -12},
		{"lead", tonal && holds && !has("slow attack") && s.BrightnessHz > 600},
		{"drone", holds && has("moving")},
		{"fx", !tonal},
		{"percussive", quick && s.SustainDB < -35 && s.release() < 300},
	} {
		if role.fits {
			roles = append(roles, role.name)
		}
	}
	return roles
}
