package xr18

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strings"
)

// Limits are the thresholds of the guards. Going past one is not forbidden: it
// needs confirmation. Zero is a threshold like any other, so start from
// [DefaultLimits].
type Limits struct {
	// Within 30 s, no output may rise by more than MaxPathRise, over all the paths
	// that lead to it, and end above OutputLoud, which is in dBFS.
	MaxPathRise, OutputLoud DB
	// A fader, send or solo level may not rise by more than MaxRaise and end above Loud.
	MaxRaise, Loud DB
	// MainMax is the level above which the main fader may not rise.
	MainMax DB
	// MaxGainJump is how far a socket's gain may rise.
	MaxGainJump DB
	// MaxMutes is how many strips one plan may mute.
	MaxMutes int
}

// DefaultLimits returns 6 dB and -12 dBFS for an output, and xr18-mcp's limits.
func DefaultLimits() Limits {
	return Limits{MaxPathRise: 6, OutputLoud: -12, MaxRaise: 6, Loud: -10, MainMax: 0, MaxGainJump: 10, MaxMutes: 4}
}

func (l Limits) check() error {
	if !(l.MaxRaise >= 0 && l.MaxGainJump >= 0 && l.MaxPathRise >= 0 && l.MaxMutes >= 0) ||
		math.IsNaN(float64(l.Loud)) || math.IsNaN(float64(l.MainMax)) || math.IsNaN(float64(l.OutputLoud)) {
		return errors.New("xr18: the limits must be numbers, and those of a rise or a count cannot be negative")
	}
	return nil
}

// RiskKind sorts the reasons for which a plan needs confirmation.
type RiskKind string

// The kinds of risk.
const (
	RiskLoud      RiskKind = "loud"      // something may get much louder
	RiskPhantom   RiskKind = "phantom"   // 48 V is switched
	RiskMute      RiskKind = "mute"      // much goes silent at once
	RiskSetup     RiskKind = "setup"     // links, routing, effects, loads and other commands
	RiskOverwrite RiskKind = "overwrite" // somebody else's change, an old board or a snapshot is lost
)

// Risk is one reason why a plan needs confirmation.
type Risk struct {
	Kind   RiskKind `json:"kind"`
	Reason string   `json:"reason"`
	// Named is true if the edits themselves say as much, as those that switch
	// phantom power or delete a snapshot do. Nobody can agree to any other risk
	// without having seen the plan.
	Named bool `json:"-"`
	// ID is equal for two risks if accepting one accepts the other.
	ID string `json:"-"`
}

// newRisk returns a risk that stays the same while the changes behind it do.
func newRisk(kind RiskKind, rule string, changes []Change, format string, args ...any) Risk {
	return Risk{Kind: kind, Reason: fmt.Sprintf(format, args...), ID: digest(rule, changes)}
}

func (r Risk) named(named bool) Risk {
	r.Named = named
	return r
}

func digest(prefix string, changes []Change) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", prefix)
	for _, c := range changes {
		fmt.Fprintf(sum, "%s %q %q\n", c.Address, c.From.Value, c.To.Value)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

// examples lists the first few of some things.
func examples[T any](things []T) string {
	const shown = 4
	var parts []string
	for _, thing := range things[:min(shown, len(things))] {
		parts = append(parts, fmt.Sprint(thing))
	}
	if len(things) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(things)-shown))
	}
	return strings.Join(parts, ", ")
}
