package store

import (
	"fmt"
	"path/filepath"
	"syscall"
)

// The reserve is what audio must leave free, so that its description, the
// settings and the mixer's journal can still be written.
const (
	maxReserve   = 100_000_000 // bytes
	reserveShare = 20          // a small disk keeps one part in this many
)

// A SpaceError refuses to write more than a disk has room for. It matches
// [syscall.ENOSPC].
type SpaceError struct {
	Dir string
	// Need and Room are in bytes. Room is what is free beyond the reserve.
	Need, Room int64
}

func (e *SpaceError) Error() string {
	return fmt.Sprintf("no space left for %s in %s: the disk has %s to spare; make room there", size(e.Need), e.Dir, size(e.Room))
}

func (e *SpaceError) Unwrap() error { return syscall.ENOSPC }

func size(bytes int64) string {
	if bytes >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// CheckSpace returns a [*SpaceError] unless that many bytes fit in dir, which
// need not exist yet, and leave the reserve. A disk that does not tell its size passes.
func CheckSpace(dir string, need int64) error {
	free, total := space(dir)
	room := free - min(maxReserve, total/reserveShare)
	if total > 0 && need > room {
		return &SpaceError{Dir: dir, Need: need, Room: max(0, room)}
	}
	return nil
}

func space(dir string) (free, total int64) {
	fake := diskOf(dir).Space
	if fake != nil {
		return fake()
	}
	for !Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return systemSpace(dir)
}
