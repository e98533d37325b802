//go:build !linux && !(cgo && (darwin || windows))

package midiport

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/backline/backline/internal/cgofix"
)

// System returns this build's driver, or an error that says how to get a build that has one.
func System() (Driver, error) {
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		return nil, errors.New("real MIDI needs macOS, Linux or Windows")
	}
	return nil, fmt.Errorf("this build has no real MIDI: %s", cgofix.Advice(runtime.GOOS))
}
