// Package rig stands up, for one test, the far side of the real audio back end:
// a PulseAudio server, an ALSA device that reads a file, and a sound card made of
// a goroutine.
package rig

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/soundcard"
	"github.com/backline/backline/internal/testenv"
)

// Name is what every rig is called. No real device is, so tests leave those alone.
const Name = "backline-rig"

// Patience is how long a test waits for what should take a moment.
const Patience = 30 * time.Second

// NeedLinux skips the test on other systems.
func NeedLinux(tb testing.TB) {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("the rigs are for Linux")
	}
}

func needAudio(tb testing.TB) soundcard.Driver {
	tb.Helper()
	NeedLinux(tb)
	driver, err := soundcard.System()
	if err != nil {
		tb.Skip(err) // a property of the build, not something missing from the machine
	}
	return driver
}

// ALSA makes an unpaced ALSA device that takes any format. It captures the
// interleaved samples, and writes what it is sent to the returned file.
func ALSA(tb testing.TB, samples []float32) (played string) {
	tb.Helper()
	driver := needAudio(tb)
	dir := tb.TempDir()
	in, played := filepath.Join(dir, "in.raw"), filepath.Join(dir, "out.raw")
	require.NoError(tb, os.WriteFile(in, Bytes(samples), 0o600))
	useALSAConfig(tb, fmt.Sprintf(`pcm.rig {
	type asym
	capture.pcm { type file; slave.pcm { type null }; file "/dev/null"; infile %q; format raw }
	playback.pcm { type file; slave.pcm { type null }; file %q; format raw }
	hint { show on; description %q }
}`, in, played, Name))
	if _, err := driver.Find([]string{Name}); err != nil {
		testenv.Skip(tb, "libasound is not installed: "+err.Error())
	}
	return played
}

func useALSAConfig(tb testing.TB, config string) {
	path := filepath.Join(tb.TempDir(), "asound.conf")
	require.NoError(tb, os.WriteFile(path, []byte(config), 0o600))
	tb.Setenv("ALSA_CONFIG_PATH", path)
}

// Pulse is a private PulseAudio server with one card, paced in real time.
type Pulse struct {
	tb     testing.TB
	format []string
	// Unplug stops the server.
	Unplug func()
}

// NewPulse starts a server and points this process at it.
func NewPulse(tb testing.TB, rate, channels int) *Pulse {
	tb.Helper()
	needAudio(tb)
	program := testenv.Program(tb, "pulseaudio")
	// A socket's path is limited to about 100 bytes, which TempDir may exceed.
	dir, err := os.MkdirTemp("", "rig") //nolint:usetesting // see above
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "s")
	for _, name := range []string{"XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "HOME"} {
		tb.Setenv(name, dir)
	}
	tb.Setenv("PULSE_SERVER", "unix:"+socket)
	useALSAConfig(tb, "pcm.none { type null }")

	p := &Pulse{tb: tb, format: []string{"--rate=" + strconv.Itoa(rate), "--channels=" + strconv.Itoa(channels)}}
	p.Unplug = start(tb, exec.Command(program, "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes",
		"-L", fmt.Sprintf("module-null-sink sink_name=rig format=float32le rate=%d channels=%d norewinds=1 sink_properties=device.description=%s", rate, channels, Name),
		"-L", "module-native-protocol-unix auth-anonymous=1 socket="+socket))
	require.Eventually(tb, func() bool {
		conn, err := net.Dial("unix", socket)
		return err == nil && conn.Close() == nil
	}, Patience, 10*time.Millisecond, "PulseAudio did not start")
	return p
}

// Feed returns a writer of [Bytes] that come out of the card's input, after a
// buffer of the given length.
func (p *Pulse) Feed(buffer time.Duration) io.Writer {
	cmd := exec.Command(testenv.Program(p.tb, "pacat"), append(p.format,
		"-d", "rig", "--raw", "--format=float32le", "--no-remap", fmt.Sprintf("--latency-msec=%d", buffer.Milliseconds()))...)
	w, err := cmd.StdinPipe()
	require.NoError(p.tb, err)
	start(p.tb, cmd)
	return w
}

func start(tb testing.TB, cmd *exec.Cmd) (kill func()) {
	require.NoError(tb, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	tb.Cleanup(kill)
	return kill
}

// Bytes returns samples as the rigs take them: float32, little-endian.
func Bytes(samples []float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, samples)
	return data
}

// Level is the constant that marks a channel, counted from 0, in [Levels].
func Level(channel int) float32 { return float32(channel+1) / 32 }

// Levels returns interleaved frames in which each channel holds its [Level].
func Levels(frames, channels int) []float32 {
	samples := make([]float32, frames*channels)
	for i := range samples {
		samples[i] = Level(i % channels)
	}
	return samples
}
