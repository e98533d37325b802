//go:build !linux

package accuracy

import "os"

// Memory is measured on Linux only.

func forgetOwnPeak() {}

func peakMebibytes(*os.ProcessState) float64 { return 0 }
