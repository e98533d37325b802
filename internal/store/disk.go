package store

import (
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/natefinch/atomic"
)

// A Disk stands between this package and the files in one folder, in tests.
// Every change that the package makes passes through it: see package storetest.
type Disk struct {
	// Fault, if set, is asked before each operation, which its error replaces.
	Fault func(op, path string) error
	// Space, if set, gives the free and the total bytes.
	Space func() (free, total int64)
}

var disks sync.Map // of Disk, by folder

// Mount puts a Disk in front of dir and all that is in it.
func Mount(dir string, d Disk) (unmount func()) {
	disks.Store(dir, d)
	return func() { disks.Delete(dir) }
}

func diskOf(path string) (found Disk) {
	const separator = string(os.PathSeparator)
	for dir, d := range disks.Range {
		if strings.HasPrefix(path+separator, dir.(string)+separator) {
			found = d.(Disk)
		}
	}
	return found
}

// change does one operation on path.
func change(op, path string, do func() error) error {
	fault := diskOf(path).Fault
	if fault != nil {
		if err := fault(op, path); err != nil {
			return &fs.PathError{Op: op, Path: path, Err: err}
		}
	}
	return do()
}

// MakeDir makes a folder and any missing parents.
func MakeDir(dir string) error {
	return change("mkdir", dir, func() error { return os.MkdirAll(dir, 0o755) })
}

// Remove deletes a file, or a folder with its content. A missing one is no error.
func Remove(path string) error {
	return change("remove", path, func() error { return os.RemoveAll(path) })
}

func rename(from, to string) error {
	return change("rename", to, func() error { return atomic.ReplaceFile(from, to) })
}

// A File is open for writing.
type File struct{ file *os.File }

// Create makes or empties the file at path.
func Create(path string) (*File, error) { return create(path, os.O_TRUNC, 0o644) }

func create(path string, flag int, mode fs.FileMode) (*File, error) {
	var f File
	err := change("create", path, func() (err error) {
		f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, mode)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &f, nil
}

// Name returns the file's path.
func (f *File) Name() string { return f.file.Name() }

// Write implements io.Writer.
func (f *File) Write(data []byte) (n int, err error) {
	err = change("write", f.Name(), func() error {
		n, err = f.file.Write(data)
		return err
	})
	return n, err
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(data []byte, offset int64) (n int, err error) {
	err = change("write", f.Name(), func() error {
		n, err = f.file.WriteAt(data, offset)
		return err
	})
	return n, err
}

// Sync waits until what was written would survive a power cut.
func (f *File) Sync() error { return change("sync", f.Name(), f.file.Sync) }

// Close releases the file, also when it returns an error.
func (f *File) Close() error {
	closed := f.file.Close()
	return change("close", f.Name(), func() error { return closed })
}
