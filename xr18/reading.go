package xr18

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/backline/backline/xr18/param"
)

// DB is a level in decibels. A closed fader, or silence, is negative infinity.
type DB float64

// MarshalJSON writes two decimals at most, and "-inf" for negative infinity.
func (db DB) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(db), -1) {
		return []byte(`"-inf"`), nil
	}
	return json.Marshal(math.Round(float64(db)*100)/100 + 0)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (db *DB) UnmarshalJSON(data []byte) error {
	if string(data) == `"-inf"` {
		*db = DB(closed)
		return nil
	}
	return json.Unmarshal(data, (*float64)(db))
}

// String gives the level with its sign, one decimal and its unit.
func (db DB) String() string {
	rounded := math.Round(float64(db)*10)/10 + 0
	switch {
	case math.IsInf(rounded, -1):
		return "-inf dB"
	case rounded > 0:
		return "+" + strconv.FormatFloat(rounded, 'f', 1, 64) + " dB"
	}
	return strconv.FormatFloat(rounded, 'f', 1, 64) + " dB"
}

var closed = math.Inf(-1)

// Reading is a value together with what it means.
type Reading struct {
	Param *param.Param
	Value param.Value // zero where nothing was read
}

// Number returns the value in the parameter's unit.
func (r Reading) Number() float64 { return r.Param.Number(r.Value) }

// String gives the value for people: "-3.5 dB", "POSTEQ", "Kick".
func (r Reading) String() string {
	if r.Value.IsZero() {
		return "unknown"
	}
	return r.Param.Format(r.Value, param.Plain)
}

// MarshalJSON writes a quantity as a number in its unit, a closed fader as
// "-inf", no value as null, and anything else as its text.
func (r Reading) MarshalJSON() ([]byte, error) {
	switch {
	case r.Value.IsZero():
		return []byte("null"), nil
	case r.Param.Continuous() && !math.IsNaN(r.Number()):
		return DB(r.Param.Round(r.Value)).MarshalJSON()
	}
	return json.Marshal(r.String())
}

// same reports whether both are one step of one parameter. An effect's unused
// addresses hold leftovers, which mean nothing.
func (r Reading) same(other Reading) bool {
	return r.Param == other.Param && (r.Param.Law == param.Effect || r.Param.Same(r.Value, other.Value))
}
