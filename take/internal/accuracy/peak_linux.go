package accuracy

import (
	"os"
	"runtime/debug"
	"syscall"
)

// forgetOwnPeak lowers this process's peak memory to what it holds now. Linux
// starts a child's peak at its parent's, so the child would otherwise report ours.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // if this fails, the figure is only too high
}

func peakMebibytes(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}
