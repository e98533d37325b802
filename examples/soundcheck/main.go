// Soundcheck uses an OP-1 field and an XR18 together. It plays a phrase, finds
// the mixer channel that it arrives on, names that channel, sets its gain, and
// sets the mixer's delay to the phrase's tempo.
//
//	go run ./examples/soundcheck --sim
//	go run ./examples/soundcheck --host 192.168.1.50 --tempo 84
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/op1/usb"
	"github.com/backline/backline/session"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

type options struct {
	Sim    bool    `help:"Use the simulated synth, cabled into the simulated mixer."`
	Host   string  `placeholder:"ADDR" help:"The mixer's address (default: $$XR18_HOST, or search the network). The other XR18_ variables count as they do for mcpserver."`
	Name   string  `default:"OP-1" help:"What to call the channel."`
	Tempo  float64 `default:"96" help:"The song's tempo, in BPM."`
	Note   string  `default:"1/8." help:"The delay's note value."`
	Effect string  `help:"The delay to set, by slot or name (default: the only one)."`
	Yes    bool    `help:"Make guarded moves without asking."`
	Home   string  `placeholder:"DIR" help:"backline's home (default: $$BACKLINE_HOME or ~/Music/backline)."`
}

func main() {
	var opts options
	cli := kong.Parse(&opts, kong.Name("soundcheck"), kong.Description("Find the OP-1 on the mixer, name it, and set its gain and a delay."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	err := run(ctx, opts, os.Stdin, os.Stdout)
	if errors.Is(err, op1.ErrNotConnected) && !opts.Sim {
		err = fmt.Errorf("%w; --sim switches it on", err)
	}
	cli.FatalIfErrorf(err)
}

func run(ctx context.Context, opts options, stdin io.Reader, stdout io.Writer) error {
	home, err := session.Open(opts.Home, &session.Options{Simulated: opts.Sim})
	if err != nil {
		return err
	}
	defer home.Close()

	address, mixerOpts, err := xr18.FromEnvironment(os.Getenv)
	if err != nil {
		return err
	}
	address, mixerOpts.Dir = cmp.Or(opts.Host, address), cmp.Or(mixerOpts.Dir, home.Path("xr18"))
	var port op1.Port = usb.New(nil)
	if opts.Sim {
		sim := xr18test.New(nil)
		defer sim.Close()
		port = plug(op1test.New(&op1test.Options{Speed: 1}), sim, 15, 16)
		address, mixerOpts, opts.Yes = "127.0.0.1:10024", &xr18.Options{Conn: sim.Conn()}, true
		fmt.Fprintln(stdout, "Simulated: nothing here touches a real device.")
	}
	mixer, err := xr18.New(address, mixerOpts)
	if err != nil {
		return err
	}
	defer mixer.Close()
	synth := home.OP1(port)
	defer synth.Close()
	c := &check{options: opts, synth: synth, mixer: mixer, answers: bufio.NewScanner(stdin), out: stdout}
	return c.run(xr18.WithCaller(ctx, "soundcheck"))
}
