package session

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/backline/backline/internal/store"
)

// Options configure a [Home].
type Options struct {
	// Simulated keeps what is learnt of the devices apart, in the sim folder.
	// Settings, constraints and takes are shared with real devices.
	Simulated bool
}

// A Home is the folder that holds everything stored. It is safe for concurrent
// use, also by several processes.
type Home struct {
	dir        string
	simulated  bool
	recovering sync.Mutex
	hadConfig  atomic.Bool   // whether config.json has been seen
	revision   atomic.Uint64 // counts this process's changes of the settings
	cached     atomic.Pointer[cachedConstraints]

	mu      sync.Mutex
	onClose []func()
}

// Open returns the home in dir. With "" that is the folder named by
// BACKLINE_HOME, else by OP_BRIDGE_HOME, else ~/Music/backline. The folder is
// made when something is first stored.
func Open(dir string, opts *Options) (*Home, error) {
	dir, err := store.Abs(cmp.Or(dir, os.Getenv("BACKLINE_HOME"), os.Getenv("OP_BRIDGE_HOME"), "~/Music/backline"))
	if err != nil {
		return nil, fmt.Errorf("session: finding the home folder: %w", err)
	}
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("session: the home %s is a file, not a folder", dir)
	}
	h := &Home{dir: dir, simulated: opts != nil && opts.Simulated}
	h.hadConfig.Store(store.Exists(h.configPath()))
	return h, nil
}

// OnClose has [Home.Close] call stop, which ends work that uses the home.
func (h *Home) OnClose(stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.onClose = append(h.onClose, stop)
}

// Close ends the work that uses the home, such as a server's jobs, and waits for it.
func (h *Home) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, stop := range h.onClose {
		stop()
	}
	h.onClose = nil
	return nil
}

// Simulated reports whether the home was opened for the simulators.
func (h *Home) Simulated() bool { return h.simulated }

// Path returns the absolute path of something in the home.
func (h *Home) Path(elem ...string) string {
	return filepath.Join(append([]string{h.dir}, elem...)...)
}

// DevicePath is like Path for what is learnt of, staged for or backed up from
// a device. For the simulators it is inside the sim folder.
func (h *Home) DevicePath(elem ...string) string {
	if h.simulated {
		elem = append([]string{simFolder}, elem...)
	}
	return h.Path(elem...)
}

const simFolder = "sim"

// Status returns the current session, and what is wrong with the configuration.
func (h *Home) Status() (current string, notices []string) {
	config, err := h.Config()
	if err != nil {
		return "", []string{err.Error()}
	}
	_, current, _ = h.Sessions() // left out if the folder cannot be read
	return current, config.Warnings
}

// Export writes a new file in the exports folder and returns its path. The
// name is made safe, and numbered if it is taken; ext includes the dot.
func (h *Home) Export(name, ext string, data []byte) (string, error) {
	return store.WriteNew(h.Path("exports"), store.Slug(name, "export"), ext, data)
}
