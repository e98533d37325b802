package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/backline/backline/internal/store"
)

// maxFileSize is the largest file that is read from a slot, in bytes. It is far
// more than any preset needs, since plain audio in a slot must be backed up too.
const maxFileSize = 64 << 20

// A fileSystem is every file operation of a backup or an install, so that tests
// can make each one fail in turn.
type fileSystem interface {
	ReadFile(path string) ([]byte, error)
	Open(path string) (io.ReadCloser, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Mkdir(path string) error
	MkdirAll(path string) error
	// Create makes a file that does not exist yet.
	Create(path string) (file, error)
	Rename(from, to string) error
	RemoveAll(path string) error
	// SyncDir makes the names in a folder durable, where the system can.
	SyncDir(path string) error
}

type file interface {
	io.WriteCloser
	Sync() error
}

type osFiles struct{}

func (osFiles) ReadFile(path string) ([]byte, error)       { return store.ReadFile(path, maxFileSize) }
func (osFiles) Open(path string) (io.ReadCloser, error)    { return os.Open(path) }
func (osFiles) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (osFiles) Mkdir(path string) error                    { return os.Mkdir(path, 0o755) }
func (osFiles) MkdirAll(path string) error                 { return os.MkdirAll(path, 0o755) }
func (osFiles) Rename(from, to string) error               { return os.Rename(from, to) }
func (osFiles) RemoveAll(path string) error                { return os.RemoveAll(path) }

func (osFiles) Create(path string) (file, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

func (osFiles) SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	_ = dir.Sync() // Windows and some FAT drivers cannot sync a folder
	return dir.Close()
}

// writeChecked writes a new file through to the medium and reads it back.
func writeChecked(files fileSystem, path string, data []byte) error {
	f, err := files.Create(path)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil {
		err = f.Sync()
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return compare(files, path, data)
}

func compare(files fileSystem, path string, want []byte) error {
	got, err := files.ReadFile(path)
	if err == nil && !bytes.Equal(got, want) {
		return fmt.Errorf("%s reads back differently from what was written", path)
	}
	return err
}
