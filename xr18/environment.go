package xr18

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/xr18/internal/wire"
)

// FromEnvironment returns the arguments for [New] that the XR18_ variables give,
// so that every program on a computer obeys the same limits. Pass [os.Getenv].
// The variables are listed in docs/xr18.md, and the error names each wrong one.
func FromEnvironment(getenv func(string) string) (address string, opts *Options, err error) {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	var problems []error
	refuse := func(name, advice string) {
		problems = append(problems, fmt.Errorf("xr18: %s is %q; use %s", name, text.Clip(get(name), 40), advice))
	}
	number := func(name string, fallback, low, high float64, whole bool) float64 {
		if get(name) == "" {
			return fallback
		}
		x, err := text.Number(get(name))
		if err != nil || x < low || x > high || whole && x != math.Trunc(x) {
			refuse(name, fmt.Sprintf("a number from %g to %g, such as %g", low, high, fallback))
			return fallback
		}
		return x
	}
	limits := DefaultLimits()
	level := func(name string, limit *DB, low float64) {
		*limit = DB(number(name, float64(*limit), low, 1000, false))
	}
	level("XR18_MAX_RAISE_DB", &limits.MaxRaise, 0)
	level("XR18_LOUD_DB", &limits.Loud, -1000)
	level("XR18_LR_MAX_DB", &limits.MainMax, -1000)
	level("XR18_MAX_GAIN_JUMP_DB", &limits.MaxGainJump, 0)
	level("XR18_MAX_PATH_RISE_DB", &limits.MaxPathRise, 0)
	level("XR18_OUTPUT_LOUD_DB", &limits.OutputLoud, -1000)
	limits.MaxMutes = int(number("XR18_MAX_MUTES", float64(limits.MaxMutes), 0, 1000, true))

	opts = &Options{Limits: &limits, Discovery: strings.Fields(strings.ReplaceAll(get("XR18_DISCOVERY"), ",", " "))}
	if get("XR18_TIMEOUT") != "" {
		opts.Timeout = time.Duration(number("XR18_TIMEOUT", knownTimeout.Seconds(), 0.01, 600, false) * float64(time.Second))
	}
	switch text.Fold(get("XR18_AUTOSAVE")) {
	case "0", "false", "no", "off":
		opts.NoSessionStart = true
	case "", "1", "true", "yes", "on":
	default:
		refuse("XR18_AUTOSAVE", "1 or 0")
	}
	if dir := get("XR18_DATA_DIR"); dir != "" {
		opts.Dir, err = store.Abs(dir)
		if err != nil {
			refuse("XR18_DATA_DIR", "a folder's full path")
		}
	}

	port := number("XR18_PORT", wire.Port, 1, math.MaxUint16, true)
	address = cmp.Or(get("XR18_HOST"), get("XR18_IP"))
	if address != "" {
		if !strings.Contains(address, ":") {
			address = fmt.Sprintf("%s:%.0f", address, port)
		}
		if _, err := withPort(address); err != nil {
			problems = append(problems, fmt.Errorf("%w, in XR18_HOST or XR18_IP", err))
		}
	}
	if problems != nil {
		return "", nil, errors.Join(problems...)
	}
	return address, opts, nil
}
