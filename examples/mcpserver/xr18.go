package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/backline/backline/mcp/xr18tools"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/scene"
	"github.com/backline/backline/xr18/xr18test"
)

func openXR18(a *app) (*device, error) {
	address, opts, err := xr18.FromEnvironment(func(name string) string { return a.variables[name] })
	if err != nil {
		return nil, err
	}
	// The home's presets, where import puts xr18-mcp's, can be read wherever XR18_DATA_DIR points.
	inHome := a.home.Path("xr18")
	opts.Dir, opts.AllowAdmin = cmp.Or(opts.Dir, inHome), a.AllowAdmin
	tools := xr18tools.Options{Presets: scene.NewLibrary(opts.Dir, inHome)}
	var sim *xr18test.Mixer
	if a.Sim {
		// The user's aliases and presets can be read; all that is written goes to sim/.
		own := opts.Dir
		opts.Dir, opts.Aliases = a.home.DevicePath("xr18"), filepath.Join(own, "aliases.json")
		tools.Presets = scene.NewLibrary(opts.Dir, own, inHome)
		sim = xr18test.New(nil)
		tools.Audio = sim.USBCable(a.SimSpeed)
		if err := sim.Keep(filepath.Join(opts.Dir, "mixer.json")); err != nil {
			return nil, errors.Join(fmt.Errorf("%w; \"mcpserver sim reset\" starts afresh", err), sim.Close())
		}
		address, opts.Conn = "127.0.0.1", sim.Conn()
	}
	mixer, err := xr18.New(address, opts)
	if err != nil {
		return nil, err
	}
	d := &device{toolsets: xr18tools.Toolsets(a.home, mixer, &tools), close: mixer.Close}
	d.check = func(c *checkCmd) error { return a.checkXR18(c, mixer, sim) }
	if sim != nil {
		d.close = func() error { return errors.Join(mixer.Close(), sim.Close()) }
	}
	return d, nil
}

func (a *app) checkXR18(c *checkCmd, mixer *xr18.Client, sim *xr18test.Mixer) error {
	info, err := mixer.Info(a.ctx)
	if err != nil {
		return fmt.Errorf("%w. XR18_HOST sets the address; --sim checks the simulator", err)
	}
	opts := &xr18test.ConformOptions{
		Write: c.mayChange(a, "The check can change channel 16's name and automix weight for a moment, and put them back."),
	}
	if sim != nil {
		opts.Conn = sim.Conn()
	}
	report, err := xr18test.Conform(a.ctx, info.Address, opts)
	if report != nil {
		fmt.Fprintln(a.stdout, report)
	}
	return err
}

type simXR18Cmd struct {
	Listen string        `default:"127.0.0.1:10024" placeholder:"ADDR" help:"Where to serve UDP (default: 127.0.0.1:10024)."`
	Model  string        `default:"XR18" enum:"XR18,XR16,XR12,X18,MR18,MR12" help:"The model to be."`
	Name   string        `help:"The mixer's name, to which a journal belongs (default: made from the port)."`
	Scene  string        `type:"existingfile" placeholder:"FILE" help:"Start from a .scn or .json file, not the band's board."`
	Loss   float64       `placeholder:"0.2" help:"The share of packets to lose, each way."`
	Jitter time.Duration `placeholder:"50ms" help:"Delay each packet by up to this long."`
}

// Run serves a mixer of its own until interrupted. It keeps no state.
func (c *simXR18Cmd) Run(a *app) error {
	if !(c.Loss >= 0 && c.Loss <= 1) || c.Jitter < 0 {
		return errors.New("--loss is from 0 to 1, and --jitter cannot be negative")
	}
	opts := &xr18test.Options{Model: c.Model}
	if c.Scene != "" {
		s, err := scene.ReadFile(c.Scene)
		if err != nil {
			return err
		}
		opts.Board = s.Board
	}
	if strings.HasPrefix(c.Listen, ":") {
		c.Listen = "127.0.0.1" + c.Listen
	}
	socket, err := net.ListenPacket("udp4", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	_, port, _ := strings.Cut(socket.LocalAddr().String(), ":")
	opts.Name = cmp.Or(c.Name, c.Model+"-SIM-"+port)
	sim := xr18test.New(opts)
	sim.SetFaults(xr18test.Faults{Loss: c.Loss, Jitter: c.Jitter})
	sim.Serve(socket)
	fmt.Fprintf(a.stdout, "A simulated %s is listening on %s\n", c.Model, socket.LocalAddr())
	<-a.ctx.Done()
	return sim.Close()
}
