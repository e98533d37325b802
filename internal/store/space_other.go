//go:build !linux && !darwin && !freebsd && !windows

package store

func systemSpace(string) (free, total int64) { return 0, 0 }
