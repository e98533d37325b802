package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/taketools"
	"github.com/backline/backline/session"
)

// An app is what every command works with.
type app struct {
	flags
	devicesGiven   bool
	homeExisted    bool
	variables      map[string]string // the mixer's, from the environment
	ctx            context.Context
	home           *session.Home
	stdin          io.Reader
	stdout, stderr io.Writer
	answers        *bufio.Reader // stdin, once a question has been asked
	opened         map[string]*device
}

// A device is one piece of the room, real or simulated. Making one contacts nothing.
type device struct {
	toolsets []mcp.Toolset
	// hands does what a person would, on the simulator.
	hands func(context.Context, handsArgs) (any, error)
	// check runs the conformance suite and prints its report.
	check func(*checkCmd) error
	// hush, if set, stops what this process left running on purpose, such as
	// the tape. It is called when a server ends, and not after a single call.
	hush func() error
	// close, if set, releases the device.
	close func() error
}

var devices = []struct {
	name string
	open func(*app) (*device, error)
}{
	{"op1", openOP1},
	{"xr18", openXR18},
	{"max", openMax},
}

func deviceNames() (names []string) {
	for _, d := range devices {
		names = append(names, d.name)
	}
	return names
}

func newApp(ctx context.Context, f flags, stdin io.Reader, stdout, stderr io.Writer) (*app, error) {
	given := f.Devices != nil
	if err := f.settle(); err != nil {
		return nil, err
	}
	home, err := session.Open(f.Home, &session.Options{Simulated: f.Sim})
	existed := err == nil && store.Exists(home.Path())
	return &app{flags: f, devicesGiven: given, homeExisted: existed, variables: mixerVariables(), ctx: ctx, home: home, stdin: stdin, stdout: stdout, stderr: stderr, opened: map[string]*device{}}, err
}

// device returns the device with that name, making it the first time.
func (a *app) device(name string) (*device, error) {
	if a.opened[name] == nil {
		d, err := devices[slices.Index(deviceNames(), name)].open(a)
		if err != nil {
			return nil, err
		}
		a.opened[name] = d
	}
	return a.opened[name], nil
}

func (a *app) toolsets() ([]mcp.Toolset, error) {
	sets := taketools.Toolsets(a.home)
	for _, name := range a.Devices {
		d, err := a.device(name)
		if err != nil {
			return nil, err
		}
		sets = append(sets, d.toolsets...)
	}
	if a.Sim {
		sets = append(sets, a.simToolset())
	}
	return sets, nil
}

func (a *app) server() (*mcp.Server, error) {
	sets, err := a.toolsets()
	if err != nil {
		return nil, err
	}
	limit, err := syncLimit()
	if err != nil {
		return nil, err
	}
	settings, err := json.Marshal(a.serverSettings())
	if err != nil {
		return nil, err
	}
	toolsets := a.Toolsets
	if a.Sim && toolsets != nil {
		toolsets = append(slices.Clone(toolsets), "sim")
	}
	return mcp.NewServer(a.home, sets, &mcp.Options{
		Version: version(), Toolsets: toolsets, ReadOnly: a.ReadOnly, BareNames: a.BareNames, AllowDirs: a.AllowDir,
		Confirm: mcp.Policy(a.Confirm), ConfirmCommand: a.confirmCommand(), Settings: settings,
		SyncLimit: limit, Notices: slices.Concat(buildNotices(), a.homeNotices(), a.importNotices()),
	})
}

func (a *app) homeMoved() bool {
	return a.Home != "" || os.Getenv("BACKLINE_HOME") != "" || os.Getenv("OP_BRIDGE_HOME") != ""
}

// homeNotices warns of a home that was named and is not there. It may have been
// renamed, and a new one starts without the person's constraints.
func (a *app) homeNotices() []string {
	if !a.homeMoved() || a.homeExisted {
		return nil
	}
	return []string{"the home " + a.home.Path() + " did not exist, so it is a new one, with guided mode off; if yours was moved or renamed, give its new path"}
}

// confirmCommand is the command that reaches this server's home and devices.
func (a *app) confirmCommand() string {
	words := []string{"mcpserver", "confirm"}
	if a.Sim {
		words = append(words, "--sim")
	}
	if a.homeMoved() {
		words = append(words, "--home", shellQuote(a.home.Path()))
	}
	return strings.Join(words, " ")
}

// close lets jobs fall quiet before their devices go.
func (a *app) close() error {
	err := a.home.Close()
	for _, d := range a.opened {
		if d.close != nil {
			err = errors.Join(err, d.close())
		}
	}
	return err
}

// hush ends the jobs and stops what is still sounding.
func (a *app) hush() error {
	err := a.home.Close()
	for _, d := range a.opened {
		if d.hush != nil {
			err = errors.Join(err, d.hush())
		}
	}
	return err
}
