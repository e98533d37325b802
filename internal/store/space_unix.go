//go:build linux || darwin || freebsd

package store

import "golang.org/x/sys/unix"

func systemSpace(dir string) (free, total int64) {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil {
		return 0, 0
	}
	block := int64(disk.Bsize) //nolint:unconvert // its type depends on the system
	return int64(disk.Bavail) * block, int64(disk.Blocks) * block
}
