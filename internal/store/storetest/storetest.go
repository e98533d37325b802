// Package storetest makes the disk fail under code that writes through package store.
package storetest

import (
	"fmt"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/backline/backline/internal/store"
)

// A Fault fails one file operation, or that and every later one.
type Fault struct {
	at      int64
	lasting bool
	seen    atomic.Int64
}

// During runs work while the fault applies to all that is in dir. Use it once.
func (f *Fault) During(dir string, work func()) {
	defer store.Mount(dir, store.Disk{Fault: func(string, string) error {
		n := f.seen.Add(1)
		if n == f.at || f.lasting && n > f.at {
			return syscall.ENOSPC
		}
		return nil
	}})()
	work()
}

// EveryFault runs test twice for each file operation of the work that it gives
// to [Fault.During]. Once that operation alone fails. Once all later ones do
// too, as on a disk that is gone, which also leaves the files as a kill would.
// The last run has no fault.
func EveryFault(t *testing.T, test func(t *testing.T, fault *Fault)) {
	t.Helper()
	for at := int64(1); ; at++ {
		for _, lasting := range []bool{false, true} {
			fault := &Fault{at: at, lasting: lasting}
			if !t.Run(fmt.Sprintf("operation %d, lasting %t", at, lasting), func(t *testing.T) { test(t, fault) }) {
				return
			}
			if fault.seen.Load() == 0 {
				t.Fatal("the work changed no file through package store")
			}
			if fault.seen.Load() < at {
				return
			}
		}
	}
}

// Space makes dir seem to be on a disk of 1 TB, whose free bytes the test sets.
func Space(t *testing.T, dir string, free int64) *atomic.Int64 {
	now := new(atomic.Int64)
	now.Store(free)
	t.Cleanup(store.Mount(dir, store.Disk{Space: func() (int64, int64) { return now.Load(), 1e12 }}))
	return now
}
