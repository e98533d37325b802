// Mixerassistant turns plain English or Italian into changes on an XR18, through
// a language model on this computer: llama.cpp's server, or any other with
// OpenAI's chat API.
//
//	go run ./examples/mixerassistant --sim
//	go run ./examples/mixerassistant web --listen :8018 --musician Anna --musician Ben=bus3
//	go run ./examples/mixerassistant eval
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/backline/backline/session"
	"github.com/backline/backline/xr18"
)

type cli struct {
	Chat chatCmd `cmd:"" default:"withargs" help:"Chat in the terminal."`
	Web  webCmd  `cmd:"" help:"Serve the chat as a page that works on a phone."`
	Eval evalCmd `cmd:"" help:"Try a model on 40 requests, on the simulator."`

	APIBase string `name:"api-base" env:"LLAMA_API_BASE" default:"http://localhost:8080/v1" help:"The model's server."`
	Model   string `env:"LLAMA_MODEL" default:"qwen2.5-7b-instruct" help:"The model's name, for a server that has several."`
	APIKey  string `name:"api-key" env:"LLAMA_API_KEY" help:"The server's key, if it wants one."`

	Sim  bool   `help:"Use a simulated mixer."`
	Host string `placeholder:"ADDR" help:"The mixer's address (default: $$XR18_HOST, or search the network). The other XR18_ variables count as they do for mcpserver."`
	Home string `placeholder:"DIR" help:"backline's home (default: $$BACKLINE_HOME or ~/Music/backline)."`

	ctx    context.Context
	stdin  io.Reader
	stdout io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:], os.Stdin, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mixerassistant:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout io.Writer) error {
	c := &cli{ctx: ctx, stdin: stdin, stdout: stdout}
	command, err := kong.Must(c, kong.Name("mixerassistant"), kong.Description("Mix on an XR18 in plain English or Italian, with a local model.")).Parse(args)
	if err != nil {
		return err
	}
	return command.Run()
}

func (c *cli) model() *model {
	return &model{base: strings.TrimRight(c.APIBase, "/"), name: c.Model, key: c.APIKey}
}

// withChats connects to the mixer and calls use with the engineer's chat and then each musician's.
func (c *cli) withChats(musicians []string, use func([]*chat) error) error {
	home, err := session.Open(c.Home, nil)
	if err != nil {
		return err
	}
	defer home.Close()
	address, opts, err := xr18.FromEnvironment(os.Getenv)
	if err != nil {
		return err
	}
	address, opts.Dir = cmp.Or(c.Host, address), cmp.Or(opts.Dir, home.Path("xr18"))
	if c.Sim {
		sim, err := newSim()
		if err != nil {
			return err
		}
		defer sim.Close()
		// The simulator starts afresh each time, so it stores nothing.
		address, opts.Conn, opts.Aliases, opts.Dir = "127.0.0.1", sim.Conn(), filepath.Join(opts.Dir, "aliases.json"), ""
	}
	mixer, err := xr18.New(address, opts)
	if err != nil {
		return err
	}
	defer mixer.Close()
	info, err := mixer.Info(c.ctx)
	if err != nil {
		return fmt.Errorf("%w; --host sets the address, and --sim uses a simulated mixer", err)
	}
	about := info.Name + " at " + info.Address
	if info.Simulated() {
		about = "A simulated " + info.Model
	}
	chats := []*chat{{mixer: mixer, model: c.model(), about: about}}
	for _, musician := range musicians {
		at, err := seatOf(c.ctx, mixer, musician)
		if err != nil {
			return fmt.Errorf("--musician %s: %w", musician, err)
		}
		if slices.ContainsFunc(chats, func(other *chat) bool { return other.seat.musician == at.musician }) {
			return fmt.Errorf("--musician %s: each musician needs a name of their own", musician)
		}
		chats = append(chats, &chat{mixer: mixer, model: c.model(), seat: at, about: fmt.Sprintf("%s, monitor %d", about, at.bus.Number)})
	}
	return use(chats)
}

// seatOf reads "NAME=BUS", or a name that is also that of the bus.
func seatOf(ctx context.Context, mixer *xr18.Client, musician string) (at seat, err error) {
	name, bus, _ := strings.Cut(musician, "=")
	at.musician = strings.TrimSpace(name)
	err = mixer.View(ctx, func(b *xr18.Board) (err error) {
		at.bus, err = b.Resolve(cmp.Or(bus, name), xr18.Bus)
		return err
	})
	return at, err
}

type chatCmd struct {
	Musician []string `placeholder:"NAME[=BUS]" sep:"none" help:"Change only this musician's monitor."`
}

func (cmd *chatCmd) Run(c *cli) error {
	if len(cmd.Musician) > 1 {
		return errors.New(`a terminal has one --musician; "mixerassistant web" serves several`)
	}
	return c.withChats(cmd.Musician, func(chats []*chat) error { return converse(c.ctx, chats[len(chats)-1], c.stdin, c.stdout) })
}

type evalCmd struct{}

func (evalCmd) Run(c *cli) error { return evaluate(c.ctx, c.model(), c.stdout) }

type webCmd struct {
	Listen   string   `default:"127.0.0.1:8018" placeholder:"ADDR" help:"Where to serve (default: 127.0.0.1:8018). With :8018 phones can reach it, and each link holds a token."`
	Musician []string `placeholder:"NAME[=BUS]" sep:"none" help:"Also serve a page that changes only this musician's monitor. May be repeated."`
	Token    string   `env:"MIXERASSISTANT_TOKEN" help:"A secret of at least 16 characters, which keeps the links the same from run to run."`
}

func (cmd *webCmd) Run(c *cli) error {
	host, _, err := net.SplitHostPort(cmd.Listen)
	if err != nil {
		return fmt.Errorf("--listen takes an address such as 127.0.0.1:8018 or :8018: %w", err)
	}
	secret, err := secretFor(host, cmd.Token)
	if err != nil {
		return err
	}
	return c.withChats(cmd.Musician, func(chats []*chat) error {
		listener, err := net.Listen("tcp", cmd.Listen)
		if err != nil {
			return err
		}
		s := &site{chats: chats, secret: secret}
		for _, chat := range chats {
			for _, address := range reachableAt(listener.Addr().(*net.TCPAddr)) {
				fmt.Fprintf(c.stdout, "%s: %s\n", cmp.Or(chat.seat.musician, "The whole mixer"), s.link(address, chat))
			}
		}
		server := &http.Server{Handler: s.handler(), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return c.ctx }}
		failed := make(chan error, 1)
		go func() { failed <- server.Serve(listener) }()
		select {
		case err := <-failed:
			return err
		case <-c.ctx.Done():
			return server.Shutdown(context.WithoutCancel(c.ctx))
		}
	})
}

// secretFor returns the secret of a site on a host. Only loopback may go without.
func secretFor(host, given string) (string, error) {
	switch {
	case given != "" && len(given) < 16:
		return "", errors.New("--token needs at least 16 characters")
	case given == "" && !isLoopback(host):
		return rand.Text(), nil
	}
	return given, nil
}

// reachableAt returns the addresses to put in links: for a listener on every interface, those of the local networks.
func reachableAt(listener *net.TCPAddr) (addresses []string) {
	if !listener.IP.IsUnspecified() {
		return []string{listener.String()}
	}
	own, _ := net.InterfaceAddrs()
	for _, address := range own {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			addresses = append(addresses, (&net.TCPAddr{IP: network.IP, Port: listener.Port}).String())
		}
	}
	if len(addresses) == 0 {
		return []string{"127.0.0.1:" + strconv.Itoa(listener.Port)}
	}
	return addresses
}
