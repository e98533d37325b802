package store

import "golang.org/x/sys/windows"

func systemSpace(dir string) (free, total int64) {
	var available, all uint64
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil || windows.GetDiskFreeSpaceEx(path, &available, &all, nil) != nil {
		return 0, 0
	}
	return int64(available), int64(all)
}
