package midiport

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// writeTimeout is how long a device may refuse bytes before it counts as gone.
const writeTimeout = time.Second

// Raw reaches ALSA's raw MIDI devices, which are plain files.
type Raw struct {
	// Root holds dev and proc: "/", except in tests.
	Root string
}

// Backend implements [Driver].
func (Raw) Backend() string { return "ALSA raw MIDI" }

type rawDevice struct {
	name, path string
	in, out    bool
}

// devices reads /proc/asound/cardC/midiD, which starts with the device's name
// and has a section for each direction.
func (r Raw) devices() ([]rawDevice, error) {
	entries, err := os.ReadDir(filepath.Join(r.Root, "dev/snd"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var devices []rawDevice
	for _, entry := range entries {
		var card, number int
		if _, err := fmt.Sscanf(entry.Name(), "midiC%dD%d", &card, &number); err != nil {
			continue
		}
		info, err := os.ReadFile(filepath.Join(r.Root, fmt.Sprintf("proc/asound/card%d/midi%d", card, number)))
		if err != nil {
			continue // unplugged since the listing
		}
		name, rest, _ := strings.Cut(string(info), "\n")
		devices = append(devices, rawDevice{
			name: fmt.Sprintf("%s (hw:%d,%d)", strings.TrimSpace(name), card, number),
			path: filepath.Join(r.Root, "dev/snd", entry.Name()),
			in:   strings.Contains(rest, "Input 0"),
			out:  strings.Contains(rest, "Output 0"),
		})
	}
	return devices, nil
}

// Names implements [Driver].
func (r Raw) Names(input bool) ([]string, error) {
	devices, err := r.devices()
	var names []string
	for _, d := range devices {
		if input && d.in || !input && d.out {
			names = append(names, d.name)
		}
	}
	return names, err
}

func (r Raw) open(name string, flags int) (*os.File, error) {
	devices, err := r.devices()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(devices, func(d rawDevice) bool { return d.name == name })
	if i < 0 {
		return nil, fmt.Errorf("the MIDI port %q has just gone", name)
	}
	// A blocking open would wait for as long as another program has the device.
	f, err := os.OpenFile(devices[i].path, flags|syscall.O_NONBLOCK, 0)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; add your user to the audio group and log in again", err)
	case errors.Is(err, syscall.EBUSY):
		return nil, fmt.Errorf("%w; close the program that uses %q, or build with -tags rtmidi to share it", err, name)
	}
	return f, err
}

// OpenOut implements [Driver]. In append mode ALSA lets several processes write,
// and keeps each one's messages whole.
func (r Raw) OpenOut(name string) (io.WriteCloser, error) {
	f, err := r.open(name, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	return rawOut{f}, nil
}

type rawOut struct{ *os.File }

func (o rawOut) Write(msg []byte) (int, error) {
	if err := o.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return o.File.Write(msg)
}

// OpenIn implements [Driver].
func (r Raw) OpenIn(name string, receive func(msg []byte)) (io.Closer, error) {
	f, err := r.open(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	in := &rawIn{file: f, done: make(chan struct{})}
	go in.read(receive)
	return in, nil
}

type rawIn struct {
	file *os.File
	done chan struct{}
}

func (in *rawIn) read(receive func(msg []byte)) {
	defer close(in.done)
	var parser Parser
	buf := make([]byte, 1024)
	for {
		n, err := in.file.Read(buf)
		parser.Feed(buf[:n], receive)
		if err != nil {
			return
		}
	}
}

func (in *rawIn) Close() error {
	err := in.file.Close()
	<-in.done
	return err
}
