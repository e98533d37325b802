package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backline/backline/examples/mcpserver/internal/cli"
	"github.com/backline/backline/mcp"
)

const toolsPreface = `# Tools

<!-- Generated: go test ./examples/mcpserver -run Recorded -update -->

Call a tool from a chat client, or with ` + "`mcpserver call TOOL JSON`. `mcpserver tools --json`" + ` prints the full schemas, and ` + "`get_guide`" + ` explains scores, grids and the devices. [Setup](setup.md) covers choosing toolsets and confirmation.

Required arguments are **bold**. A tool with ` + "`wait`" + ` becomes a job when its work takes over 25 s; true blocks and false returns a job at once. One with ` + "`confirm`" + ` may refuse until the person has agreed. Those marked *reads* are the ones left by ` + "`--read-only`" + `.

| Toolset | Tools | On by default | For |
|---|---|---|---|
`

func TestTheToolsPageIsAsRecorded(t *testing.T) {
	s := newShell(t)
	a, err := cli.NewApp(t.Context(), drivers, cli.Flags{Home: s.home, Sim: true}, nil, io.Discard, io.Discard)
	require.NoError(t, err)
	defer a.Close()
	sets, err := a.AllToolsets()
	require.NoError(t, err)
	tools := s.tools("--toolsets", "all", "--sim")

	var index, body strings.Builder
	for _, set := range append([]mcp.Toolset{{Name: "server", Doc: "Status, guides and jobs"}}, sets...) {
		fmt.Fprintf(&body, "\n## %s\n", set.Name)
		count := 0
		for _, tool := range tools {
			if tool.Toolset == set.Name {
				count++
				describeTool(t, &body, tool)
			}
		}
		on := "yes"
		if set.Optional {
			on = "no"
		} else if set.Name == "sim" {
			on = "with `--sim`"
		}
		fmt.Fprintf(&index, "| [%s](#%[1]s) | %d | %s | %s |\n", set.Name, count, on, set.Doc)
	}
	isRecorded(t, "../../docs/tools.md", toolsPreface+index.String()+body.String())
}

var asMarkdown = strings.NewReplacer("<", "&lt;", "*", `\*`, "~", `\~`)

func describeTool(t *testing.T, w io.Writer, tool mcp.ToolInfo) {
	t.Helper()
	fmt.Fprintf(w, "\n### %s\n\n", tool.Name)
	if tool.ReadOnly {
		fmt.Fprint(w, "*Reads.* ")
	}
	fmt.Fprintln(w, asMarkdown.Replace(tool.Description))
	schema := schemaOf(t, tool.InputSchema)
	names := slices.Sorted(maps.Keys(schema.Properties))
	if len(names) > 0 {
		fmt.Fprintln(w)
	}
	for _, name := range slices.Concat(schema.Required, slices.DeleteFunc(names, func(n string) bool { return slices.Contains(schema.Required, n) })) {
		property, label := schema.Properties[name], "`"+name+"`"
		if slices.Contains(schema.Required, name) {
			label = "**" + label + "**"
		}
		kinds := typesOf(property)
		if slices.Contains(kinds, "number") {
			kinds = slices.DeleteFunc(kinds, func(kind string) bool { return kind == "integer" })
		}
		if property.Enum != nil {
			kinds = nil
			for _, choice := range property.Enum {
				kinds = append(kinds, fmt.Sprintf("`%s`", choice))
			}
		}
		fmt.Fprintf(w, "- %s (%s)", label, strings.Join(kinds, ", "))
		if property.Description != "" && name != "wait" && name != "confirm" {
			fmt.Fprint(w, ": ", asMarkdown.Replace(property.Description))
		}
		fmt.Fprintln(w)
	}
}
