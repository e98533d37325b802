package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/backline/backline/internal/lenient"
)

type statusCmd struct {
	JSON bool `name:"json" help:"Print what get_status gives a model."`
}

func (c *statusCmd) Run(a *App) error {
	server, err := a.Server()
	if err != nil {
		return err
	}
	result := server.Call(a.ctx, "get_status", nil)
	if c.JSON || result.IsError {
		return a.printResult("get_status", result)
	}
	outline(a.stdout, result.JSON, "")
	if _, err := a.home.Config(); err != nil {
		return errReported
	}
	return nil
}

// outline prints a JSON object for a person to read, without what is empty.
func outline(w io.Writer, object json.RawMessage, indent string) {
	members, _ := lenient.Members(object) // it is our own JSON
	for _, m := range members {
		var list []json.RawMessage
		value := string(m.Value)
		switch {
		case value == "null" || value == "[]" || value == "{}" || value == `""`:
		case value[0] == '{':
			fmt.Fprintf(w, "%s%s:\n", indent, printable(m.Key))
			outline(w, m.Value, indent+"  ")
		case json.Unmarshal(m.Value, &list) == nil && list[0][0] == '{':
			for i, item := range list {
				fmt.Fprintf(w, "%s%s %d:\n", indent, printable(m.Key), i+1)
				outline(w, item, indent+"  ")
			}
		case list != nil:
			words := make([]string, len(list))
			for i, item := range list {
				words[i] = word(item)
			}
			fmt.Fprintf(w, "%s%s: %s\n", indent, printable(m.Key), strings.Join(words, ", "))
		default:
			fmt.Fprintf(w, "%s%s: %s\n", indent, printable(m.Key), word(m.Value))
		}
	}
}

func word(value json.RawMessage) string {
	s := string(value)
	_ = json.Unmarshal(value, &s) // only a string loses its quotes
	return printable(s)
}
