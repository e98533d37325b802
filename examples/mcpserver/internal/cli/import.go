package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/backline/backline/examples/mcpserver/internal/migrate"
	"github.com/backline/backline/session"
)

type importCmd struct{}

func (importCmd) Run(a *App) error {
	sources := migrate.Sources(a.home.Path())
	if len(sources) == 0 {
		fmt.Fprintln(a.stdout, "op-bridge and xr18-mcp left nothing in their default folders.")
	}
	var failed error
	for _, source := range sources {
		report, err := source.Copy(a.home.Path())
		failed = errors.Join(failed, err)
		fmt.Fprintf(a.stdout, "%s: copied %d files from %s to %s; %d were there already.\n", source.Name, report.Copied, source.Dir, a.home.Path(), report.Same)
		for _, path := range report.Beside {
			fmt.Fprintf(a.stdout, "  The home's own file stays in use, and %s's is beside it: %s\n", source.Name, path)
		}
		if source.IsHome() && len(report.Beside) > 0 {
			failed = errors.Join(failed, a.inherit(source))
		}
	}
	return failed
}

func (a *App) inherit(source migrate.Source) error {
	other, err := session.Open(source.Dir, nil)
	if err != nil {
		return err
	}
	defer other.Close()
	taken, err := a.home.Inherit(a.ctx, other)
	if len(taken) > 0 {
		fmt.Fprintf(a.stdout, "  These were not set here, and are now as in %s: %s\n", source.Name, strings.Join(taken, ", "))
	}
	return err
}

func (a *App) importNotices() (notices []string) {
	for _, source := range migrate.Waiting(a.home.Path()) {
		notices = append(notices, fmt.Sprintf(`%s left files in %s; "mcpserver import" copies them in`, source.Name, source.Dir))
	}
	return notices
}
