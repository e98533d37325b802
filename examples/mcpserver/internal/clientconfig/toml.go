package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A tomlTable is a parsed table.
type tomlTable = map[string]any

// A tomlEdit gives keys of one table new values. A nil value removes the key.
type tomlEdit struct {
	table  []string
	values tomlTable
}

// mergeTOML edits the lines of the server's entry, and leaves every other line as
// it is. It refuses unless the result means the old file with just those edits.
func mergeTOML(old []byte, s Server) ([]byte, error) {
	want := tomlTable{}
	if err := toml.Unmarshal(old, &want); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return nil, fmt.Errorf("it is not valid TOML: %w", err)
	}
	merged := old
	for _, edit := range tomlEdits(s) {
		edit.applyToValues(want)
		merged = edit.applyToText(merged)
	}
	var got tomlTable
	if toml.Unmarshal(merged, &got) != nil || !sameTOML(want, got) {
		return nil, errors.New("the entry cannot be written without changing something else; the servers or the entry's env may be inline, not [tables]")
	}
	return merged, nil
}

func tomlEdits(s Server) []tomlEdit {
	entry := []string{"mcp_servers", ServerName}
	if s.URL != "" {
		return []tomlEdit{{entry, tomlTable{"url": s.URL, "bearer_token_env_var": "BACKLINE_TOKEN", "command": nil, "args": nil, "env": nil}}}
	}
	edits := []tomlEdit{{entry, tomlTable{"command": s.Command, "args": append([]string{}, s.Args...), "url": nil, "bearer_token_env_var": nil}}}
	if len(s.Env) == 0 {
		return edits
	}
	env := tomlTable{}
	for name, value := range s.Env {
		env[name] = value
	}
	return append(edits, tomlEdit{[]string{"mcp_servers", ServerName, "env"}, env})
}

// sameTOML compares encodings, since nan is a value that does not equal itself.
func sameTOML(a, b tomlTable) bool {
	first, firstErr := toml.Marshal(a)
	second, secondErr := toml.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

func (e tomlEdit) applyToValues(table tomlTable) {
	for _, name := range e.table {
		child, ok := table[name].(tomlTable)
		if !ok {
			child = tomlTable{}
			table[name] = child
		}
		table = child
	}
	maps.Copy(table, e.values)
	maps.DeleteFunc(table, func(_ string, value any) bool { return value == nil })
}

// applyToText drops the lines of the edited keys, and puts the new ones under the table's header.
func (e tomlEdit) applyToText(file []byte) []byte {
	end := "\n"
	if bytes.Contains(file, []byte("\r\n")) {
		end = "\r\n"
	}
	if len(file) > 0 && !bytes.HasSuffix(file, []byte("\n")) {
		file = slices.Concat(file, []byte(end))
	}
	var lines, out []byte
	for _, key := range slices.Sorted(maps.Keys(e.values)) {
		if e.values[key] != nil {
			lines = fmt.Appendf(lines, "%s = %s%s", key, quote(e.values[key]), end)
		}
	}
	placed := false
	for _, s := range tomlStatements(file) {
		switch {
		case e.replaces(s.path):
		case s.header && slices.Equal(s.path, e.table):
			out = append(append(out, s.text...), lines...)
			placed = true
		default:
			out = append(out, s.text...)
		}
	}
	if placed {
		return out
	}
	if len(out) > 0 {
		out = append(out, end...)
	}
	return fmt.Appendf(out, "[%s]%s%s", strings.Join(e.table, "."), end, lines)
}

func (e tomlEdit) replaces(path []string) bool {
	depth := len(e.table)
	if len(path) <= depth || !slices.Equal(path[:depth], e.table) {
		return false
	}
	_, edited := e.values[path[depth]]
	return edited
}

// A tomlStatement is the lines of a header or of a key and its value. Comments
// and blank lines have no path.
type tomlStatement struct {
	path   []string // from the top of the file
	header bool
	text   []byte
}

// tomlStatements cuts up a file whose last line has its end.
func tomlStatements(file []byte) []tomlStatement {
	var parser unstable.Parser
	parser.Reset(file)
	var all []tomlStatement
	var table []string
	done := 0
	for parser.NextExpression() {
		node := parser.Expression()
		var path []string
		var place unstable.Range
		for key := node.Key(); key.Next(); {
			path = append(path, string(key.Node().Data))
			place = key.Node().Raw
		}
		header := node.Kind != unstable.KeyValue
		if header {
			table = path
		} else {
			path, place = slices.Concat(table, path), node.Raw
		}
		start := bytes.LastIndexByte(file[:place.Offset], '\n') + 1
		end := int(place.Offset + place.Length)
		end += bytes.IndexByte(file[end:], '\n') + 1
		all = append(all, tomlStatement{text: file[done:start]}, tomlStatement{path, header, file[start:end]})
		done = end
	}
	return append(all, tomlStatement{text: file[done:]})
}
