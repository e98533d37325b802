package score

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/backline/backline/internal/text"
)

const (
	maxMeterCount = 255
	maxMeterUnit  = 128
)

// A Meter is a time signature: a bar holds Count notes of the value 1/Unit. In
// JSON it is text, such as "7/8".
type Meter struct{ Count, Unit int }

// A MeterChange starts a bar in another meter.
type MeterChange struct {
	Beat  float64 `json:"beat" required:"true"`
	Meter Meter   `json:"meter" required:"true"`
}

// Beats returns the length of a bar in quarter notes.
func (m Meter) Beats() float64 { return float64(m.Count) * 4 / float64(m.Unit) }

// String returns the meter as it is written, such as "7/8".
func (m Meter) String() string { return fmt.Sprintf("%d/%d", m.Count, m.Unit) }

// MarshalText writes the meter as [Meter.String] does.
func (m Meter) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a meter such as "7/8".
func (m *Meter) UnmarshalText(data []byte) error {
	var read Meter
	count, unit, _ := strings.Cut(string(data), "/")
	read.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	read.Unit, _ = strconv.Atoi(strings.TrimSpace(unit))
	if read.check() != nil {
		return errNoMeter(string(data))
	}
	*m = read
	return nil
}

func (m Meter) check() error {
	if m.Count < 1 || m.Count > maxMeterCount || m.Unit > maxMeterUnit || m.Unit < 1 || bits.OnesCount(uint(m.Unit)) != 1 {
		return errNoMeter(m.String())
	}
	return nil
}

func errNoMeter(written string) error {
	return fmt.Errorf(`%q is not a meter; write one like "3/4" or "7/8"`, text.Clip(written, 40))
}
