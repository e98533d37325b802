package cli

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/term"
)

type secretCmd struct {
	Set   secretSetCmd   `cmd:"" help:"Store a key. It is read from the terminal unseen, or from stdin."`
	Clear secretClearCmd `cmd:"" aliases:"remove" help:"Remove a stored key."`
}

type secretSetCmd struct {
	Name string `arg:"" default:"GEMINI_API_KEY" help:"The key's name."`
	// Rest catches a value on the command line, which the parser's own error would repeat.
	Rest []string `arg:"" optional:"" hidden:""`
}

func (c *secretSetCmd) Run(a *App) error {
	if len(c.Rest) > 0 || strings.Contains(c.Name, "=") {
		return errors.New("give only the key's name; the value is asked for, so that it stays out of your shell's history")
	}
	value, err := a.askUnseen("Value:")
	if err != nil {
		return err
	} else if value == "" {
		return errors.New("no value was given, and nothing was changed")
	}
	if err := a.home.SetSecret(a.ctx, c.Name, value); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%s is stored in %s\n", c.Name, a.home.SecretsPath())
	return nil
}

func (a *App) askUnseen(question string) (string, error) {
	fd, ok := terminal(a.stdin)
	if !ok {
		defer fmt.Fprintln(a.stderr)
		return a.ask(question), nil
	}
	fmt.Fprint(a.stderr, question+" ")
	value, err := term.ReadPassword(fd)
	fmt.Fprintln(a.stderr)
	return strings.TrimSpace(string(value)), err
}

type secretClearCmd struct {
	Name string `arg:"" help:"The key's name."`
}

func (c *secretClearCmd) Run(a *App) error { return a.home.SetSecret(a.ctx, c.Name, "") }
