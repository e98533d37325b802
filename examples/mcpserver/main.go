// Mcpserver lets a chat client work an OP-1 field, an XR18 and Max through the
// Model Context Protocol, and gives the person the controls that no tool has.
//
// Run "mcpserver --help" for the commands, and see docs/setup.md.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/backline/backline/examples/mcpserver/internal/cli"
)

// drivers are the devices that --devices can name. Each has a file here.
var drivers = []cli.Driver{
	{Name: "op1", Open: openOP1},
	{Name: "xr18", Open: openXR18},
	{Name: "max", Open: openMax},
}

func main() {
	// With SIGPIPE caught, a closed stdout is an error, and the room is left quiet.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(cli.Run(ctx, drivers, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
