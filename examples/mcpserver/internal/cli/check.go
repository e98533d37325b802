package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/internal/text"
)

type checkCmd struct {
	Device string `arg:"" help:"op1, xr18 or max."`
	Yes    bool   `short:"y" help:"Agree to the checks that make sound or change something, without being asked."`
}

func (c *checkCmd) Run(a *App) error {
	name := text.Fold(c.Device)
	if !slices.Contains(a.deviceNames(), name) {
		return fmt.Errorf("%q is not a device; use %s", c.Device, strings.Join(a.deviceNames(), ", "))
	}
	d, err := a.device(name)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, versionText())
	return d.Check(a.ctx, Person{app: a, agreed: a.Sim || c.Yes})
}

// A Person is whoever runs a check.
type Person struct {
	app    *App
	agreed bool
}

// Allows asks before a check touches a real device.
func (p Person) Allows(what string) bool {
	return p.agreed || p.app.agrees(printable(what)+" Go ahead?")
}

// Do asks for a step by hand, and waits for it.
func (p Person) Do(step string) { p.app.ask(step + ", then press Enter.") }

// Tell prints a report, or a line.
func (p Person) Tell(what any) { fmt.Fprintln(p.app.stdout, printable(fmt.Sprint(what))) }
