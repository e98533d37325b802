package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/examples/mcpserver/internal/cli"
	"github.com/backline/backline/mcp"
)

var update = flag.Bool("update", false, "record compatible changes to the tools and the command line, and write docs/tools.md")

// isRecorded holds a file to its content, or with -update writes it.
func isRecorded(t *testing.T, path, content string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	recorded, _ := os.ReadFile(path) // a missing file differs
	assert.Equal(t, string(recorded), content, "%s is out of date; run go test ./examples/mcpserver -run Recorded -update", path)
}

func TestToolsAreAsRecorded(t *testing.T) {
	tools := byName(newShell(t).tools("--toolsets", "all", "--sim"))
	snapshots, err := filepath.Glob("testdata/tools/*.json")
	require.NoError(t, err)
	for _, path := range snapshots {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		old := decoded[mcp.ToolInfo](t, string(data))
		require.Contains(t, tools, old.Name, "a released tool is gone")
		require.Empty(t, toolBreaks(t, old, tools[old.Name]), "callers of %s would break", old.Name)
	}
	for name, tool := range tools {
		data, err := json.MarshalIndent(tool, "", " ")
		require.NoError(t, err)
		isRecorded(t, "testdata/tools/"+name+".json", string(data)+"\n")
	}
}

func toolBreaks(t *testing.T, old, now mcp.ToolInfo) (found []string) {
	t.Helper()
	if old.Toolset != now.Toolset || old.ReadOnly && !now.ReadOnly {
		found = append(found, "the flags that selected it no longer do")
	}
	found = append(found, argumentBreaks("arguments", schemaOf(t, old.InputSchema), schemaOf(t, now.InputSchema))...)
	return append(found, lostFields("result", schemaOf(t, old.OutputSchema), schemaOf(t, now.OutputSchema))...)
}

func typesOf(s *jsonschema.Schema) []string {
	types := []string{s.Type}
	for _, choice := range s.AnyOf {
		types = append(types, choice.Type)
	}
	if slices.Contains(types, "number") {
		types = append(types, "integer")
	}
	return slices.DeleteFunc(types, func(name string) bool { return name == "" })
}

func lacksAnyOf[T comparable](list, wanted []T) bool {
	return slices.ContainsFunc(wanted, func(v T) bool { return !slices.Contains(list, v) })
}

// argumentBreaks lists the ways in which now refuses, or reads differently, what old took.
func argumentBreaks(place string, old, now *jsonschema.Schema) (found []string) {
	if old == nil {
		return nil
	} else if now == nil {
		return []string{place + " is gone"}
	}
	for fault, holds := range map[string]bool{
		"takes fewer types":   lacksAnyOf(typesOf(now), typesOf(old)),
		"takes fewer choices": now.Enum != nil && (old.Enum == nil || lacksAnyOf(now.Enum, old.Enum)),
		"has a higher floor":  now.Minimum != nil && (old.Minimum == nil || *now.Minimum > *old.Minimum),
		"has a lower ceiling": now.Maximum != nil && (old.Maximum == nil || *now.Maximum < *old.Maximum),
		"has another default": old.Default != nil && string(now.Default) != string(old.Default),
		"requires more":       lacksAnyOf(old.Required, now.Required),
	} {
		if holds {
			found = append(found, place+" "+fault)
		}
	}
	for name, property := range old.Properties {
		found = append(found, argumentBreaks(place+"."+name, property, now.Properties[name])...)
	}
	return append(found, argumentBreaks(place+"[]", old.Items, now.Items)...)
}

// lostFields lists what a result had and has no longer.
func lostFields(place string, old, now *jsonschema.Schema) (found []string) {
	if old == nil {
		return nil
	} else if now == nil {
		return []string{place + " is gone"}
	}
	if old.AnyOf != nil && now.AnyOf != nil {
		return lostFields(place, old.AnyOf[0], now.AnyOf[0])
	}
	if old.Type != "" && now.Type != old.Type {
		return []string{place + " has another type"}
	}
	for name, property := range old.Properties {
		found = append(found, lostFields(place+"."+name, property, now.Properties[name])...)
	}
	return append(found, lostFields(place+"[]", old.Items, now.Items)...)
}

func TestBreaksAreToldFromAdditions(t *testing.T) {
	const before = `{"type":"object","properties":{"n":{"type":"integer","minimum":1,"maximum":8,"default":2},"kind":{"type":"string","enum":["a","b"]}}}`
	for _, c := range []struct{ from, to, want string }{
		{`"n"`, `"m"`, "x.n is gone"},
		{`"integer"`, `"string"`, "x.n takes fewer types"},
		{`"minimum":1`, `"minimum":2`, "x.n has a higher floor"},
		{`"maximum":8`, `"maximum":7`, "x.n has a lower ceiling"},
		{`"default":2`, `"default":3`, "x.n has another default"},
		{`"a",`, ``, "x.kind takes fewer choices"},
		{`"properties"`, `"required":["n"],"properties"`, "x requires more"},
		{`"integer"`, `"number"`, ""},
		{`"a",`, `"a","c",`, ""},
		{`"kind"`, `"more":{"type":"boolean"},"kind"`, ""},
	} {
		after := strings.Replace(before, c.from, c.to, 1)
		assert.Equal(t, c.want, strings.Join(argumentBreaks("x", schemaOf(t, []byte(before)), schemaOf(t, []byte(after))), "; "))
	}
	renamed := strings.Replace(before, `"kind"`, `"sort"`, 1)
	assert.Equal(t, []string{"x.kind is gone"}, lostFields("x", schemaOf(t, []byte(before)), schemaOf(t, []byte(renamed))))
}

// grammar gives a line for each command below node, and for each of its flags and arguments.
func grammar(prefix string, node *kong.Node) (lines []string) {
	for _, f := range node.Flags {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s --%s %s", prefix, f.Name, f.Default)))
	}
	for i, argument := range node.Positional {
		lines = append(lines, fmt.Sprintf("%s argument %d: %s", prefix, i+1, argument.Name))
	}
	for _, child := range node.Children {
		lines = append(append(lines, prefix+" "+child.Name), grammar(prefix+" "+child.Name, child)...)
	}
	return lines
}

func TestTheCommandLineIsAsRecorded(t *testing.T) {
	const path = "testdata/commandline.txt"
	lines := grammar("mcpserver", kong.Must(new(cli.Commands), kong.Vars{"version": ""}).Model.Node)
	recorded, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(recorded)) {
		require.Contains(t, lines, strings.TrimSpace(line), "a released command, flag or default is gone")
	}
	isRecorded(t, path, strings.Join(lines, "\n")+"\n")
}
