// Package conform is the report of a conformance suite, which holds a device or
// its simulator to what the driver relies on.
package conform

import (
	"errors"
	"fmt"
	"strings"
)

// The statuses of a [Check]. The Max harness uses the same words.
const (
	Pass      = "pass"
	Fail      = "fail"
	Unchecked = "unchecked" // not run, or about something that a device need not do
)

// A Check is one claim about a device, and what was seen.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status"` // "pass", "fail" or "unchecked"
	Detail string `json:"detail,omitempty"`
}

// Skip is a check's way of saying that it could not be made, and why.
type Skip string

func (s Skip) Error() string { return string(s) }

// A Report is what a suite found. It holds nothing of the person's own work.
type Report struct {
	Device string  `json:"device"` // such as its model and firmware
	Checks []Check `json:"checks"`
}

// Add records a check, and reports whether it failed: whether err is neither nil
// nor a [Skip].
func (r *Report) Add(name, detail string, err error) (failed bool) {
	check := Check{Name: name, Status: Pass, Detail: detail}
	if why, skipped := errors.AsType[Skip](err); skipped {
		check.Status, check.Detail = Unchecked, string(why)
	} else if err != nil {
		check.Status, check.Detail = Fail, err.Error()
	}
	r.Checks = append(r.Checks, check)
	return check.Status == Fail
}

var marks = map[string]string{Pass: "ok", Fail: "FAIL", Unchecked: "skip"}

// String gives the device, and then a line for each check, to read or share.
func (r *Report) String() string {
	lines := []string{r.Device}
	for _, c := range r.Checks {
		line := fmt.Sprintf("%-4s  %s", marks[c.Status], c.Name)
		if c.Detail != "" {
			line += ": " + c.Detail
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
