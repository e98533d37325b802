package arg

import (
	"math"
	"time"

	"github.com/backline/backline/session"
)

// A Take is the part of a result that tells of a stored take.
type Take struct {
	Summary     string            `json:"summary,omitempty"`
	TakeID      string            `json:"take_id,omitempty"`
	WAV         string            `json:"wav,omitempty"`
	MainWAV     string            `json:"main_wav,omitempty"`
	Spectrogram string            `json:"spectrogram,omitempty"`
	Beat0       *float64          `json:"beat0_s,omitempty"`
	Analysis    *session.Analysis `json:"analysis,omitempty"`
	Warnings    []string          `json:"warnings,omitempty"`
}

// TakeOf sums up a take, which may be nil.
func TakeOf(t *session.Take) Take {
	if t == nil {
		return Take{}
	}
	return Take{t.Outcome(), t.ID, t.WAV, t.MainWAV, t.Spectrogram, t.Beat0, t.Analysis.Brief(), t.Warnings}
}

// Seconds gives a duration as results do, to the millisecond.
func Seconds(d time.Duration) float64 { return math.Round(d.Seconds()*1000) / 1000 }

// Duration takes an argument in seconds. One too large to hold becomes about a century.
func Duration(seconds float64) time.Duration {
	const century = 3e9
	return time.Duration(math.Round(max(-century, min(seconds, century)) * float64(time.Second)))
}
