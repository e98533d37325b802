package cli

import (
	"runtime/debug"
	"strings"

	"github.com/backline/backline/op1/usb"
)

func version() string {
	info, ok := debug.ReadBuildInfo()
	if ok && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return "devel"
}

// buildNotices says what this build lacks. Without a C compiler, go install
// gives one with no real audio and says nothing.
func buildNotices() []string {
	if err := usb.Support(); err != nil {
		return []string{err.Error()}
	}
	return nil
}

func versionText() string {
	return strings.Join(append(buildNotices(), "backline mcpserver "+version()), "\n")
}
