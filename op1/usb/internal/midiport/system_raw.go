//go:build linux && !(cgo && rtmidi)

package midiport

// System returns this build's driver, or an error that says how to get a build that has one.
func System() (Driver, error) { return Raw{Root: "/"}, nil }
