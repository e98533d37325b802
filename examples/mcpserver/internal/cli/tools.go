package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
)

type toolsCmd struct {
	JSON bool `name:"json" help:"Print the descriptions and schemas as JSON."`
}

func (c *toolsCmd) Run(a *App) error {
	server, err := a.Server()
	if err != nil {
		return err
	}
	if c.JSON {
		enc := json.NewEncoder(a.stdout)
		enc.SetIndent("", "  ")
		return enc.Encode(server.Tools())
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, t := range server.Tools() {
		sentence, _, _ := strings.Cut(t.Description, ". ")
		fmt.Fprintf(table, "%s\t%s\t%s\n", t.Name, t.Toolset, strings.TrimSuffix(sentence, "."))
	}
	return table.Flush()
}
