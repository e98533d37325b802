package op1

import (
	"errors"
	"os"
	"sync"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/take"
)

// A pairFile is the recording of one stereo pair. Its audio stays readable when
// the file is moved.
type pairFile struct {
	audio *take.Audio

	mu    sync.RWMutex
	file  *os.File
	path  string
	moved bool
}

func openPair(path string) (*pairFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	p := &pairFile{file: file, path: path}
	info, err := file.Stat()
	if err == nil {
		p.audio, err = take.Decode(p, info.Size())
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return p, nil
}

func (p *pairFile) ReadAt(data []byte, offset int64) (int, error) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.file.ReadAt(data, offset)
}

// saveAs moves the file the first time, and copies it after that.
func (p *pairFile) saveAs(path string) error {
	if p.moved {
		return p.audio.WriteWAV(path)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.file.Close() // Windows moves no open file
	err := store.Move(p.path, path)
	if err == nil {
		p.path, p.moved = path, true
	}
	p.file, _ = os.Open(p.path) // if this fails, so does the next read
	return err
}
