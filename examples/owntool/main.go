// Owntool serves the simulated OP-1 over MCP on stdio, beside a tool of its own.
// For the real unit, use usb.New(nil) as the port and a home that is not Simulated.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/op1tools"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/session"
)

type tempo struct {
	BPM float64 `json:"bpm" required:"true" range:"20,300"`
}

type delay struct {
	MS float64 `json:"ms"`
}

func dottedEighth(_ context.Context, in tempo) (delay, error) { return delay{45000 / in.BPM}, nil }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	defer stop()
	home, err := session.Open("", &session.Options{Simulated: true})
	if err != nil {
		log.Fatal(err)
	}
	sim := op1test.New(nil)
	unit := home.OP1(sim)
	mine := mcp.Toolset{Name: "mine", Tools: []mcp.Tool{mcp.Reads("delay_time", "A dotted eighth at a tempo.", dottedEighth)}}
	server, err := mcp.NewServer(home, append(op1tools.Toolsets(home, unit, &op1tools.Options{Drive: sim}), mine), nil)
	if err != nil {
		log.Fatal(err)
	}
	err = server.ServeStdio(ctx, os.Stdin, os.Stdout)
	// Closing the home ends the jobs, and closing the unit stops a tape that was left running.
	if err := errors.Join(err, home.Close(), unit.Close()); err != nil {
		log.Fatal(err)
	}
}
