package xr18tools

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/param"
)

type (
	addressArg struct {
		Address string `json:"address" required:"true" doc:"such as /ch/01/mix/fader"`
	}
	rawSetArgs struct {
		addressArg
		Value value `json:"value" required:"true" doc:"as on the wire: a float from 0 to 1, an index, or text"`
	}
	rawValue struct {
		Address string    `json:"address"`
		Value   wireValue `json:"value"`
		Text    string    `json:"text"`
	}
	// rawReading is a leaf's value, or a node's values.
	rawReading struct {
		Address string     `json:"address"`
		Value   *wireValue `json:"value,omitempty"`
		Text    string     `json:"text,omitempty"`
		Values  []rawValue `json:"values,omitempty"`
	}
	commandsArgs struct {
		Query string `json:"query" doc:"words from an address or its description"`
		Limit int    `json:"limit" default:"60" range:"1,500"`
	}
	commandList struct {
		Commands []string `json:"commands"`
		More     int      `json:"more,omitempty"`
	}
	command struct {
		Address     string   `json:"address"`
		Description string   `json:"description"`
		Law         string   `json:"law"`
		Takes       string   `json:"takes"`
		Steps       int      `json:"steps,omitempty"`
		Unit        string   `json:"unit,omitempty"`
		Labels      []string `json:"labels,omitempty"`
		Trigger     bool     `json:"trigger,omitempty"`
	}
)

// wireValue is a value as the mixer sends it.
type wireValue struct{ param.Value }

func (wireValue) JSONSchema() string { return reading{}.JSONSchema() }

func (t *tools) rawTools() []mcp.Tool {
	return []mcp.Tool{
		reads("xr18_osc_get", "Read an OSC address, or all the values of a node such as /ch/01/eq/1. /-prefs cannot be read.", t.rawGet),
		writes(t, "xr18_osc_set", "Write a raw value to an OSC address, or fire a trigger. To give dB or Hz, use xr18_apply_changes with the address as param.", rawSetArgs.edits).Destructive(),
		reads("xr18_list_commands", "Search the mixer's OSC addresses. One example stands for each numbered family.", listCommands),
		reads("xr18_describe_command", "Say what an OSC address does, and what it takes.", t.describeCommand),
	}
}

func (t *tools) rawGet(ctx context.Context, in addressArg) (rawReading, error) {
	readings, err := t.mixer.Get(ctx, in.Address)
	if err != nil {
		return rawReading{}, err
	}
	out := rawReading{Address: in.Address}
	for _, r := range readings {
		if r.Value.Tag() == 's' {
			r.Value = param.String(r.String())
		}
		out.Values = append(out.Values, rawValue{r.Param.Address, wireValue{r.Value}, r.String()})
	}
	if only := out.Values[0]; len(readings) == 1 {
		out = rawReading{Address: only.Address, Value: &only.Value, Text: only.Text}
	}
	return out, nil
}

func (in rawSetArgs) edits() ([]xr18.Edit, error) {
	return []xr18.Edit{xr18.Raw(in.Address, param.String(in.Value.text))}, nil
}

var numberedPart = regexp.MustCompile(`/[0-9][^/]*|/aux\b`)

func listCommands(_ context.Context, in commandsArgs) (out commandList, err error) {
	words, families := strings.Fields(text.Fold(in.Query)), map[string]bool{}
	for _, p := range param.All() {
		line := p.Address + ": " + p.Description
		family := numberedPart.ReplaceAllString(p.Address, "/N") + p.Description
		if families[family] || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(strings.ToLower(line), word) }) {
			continue
		}
		families[family] = true
		if len(out.Commands) < in.Limit {
			out.Commands = append(out.Commands, line)
		} else {
			out.More++
		}
	}
	return out, nil
}

func (t *tools) describeCommand(ctx context.Context, in addressArg) (command, error) {
	p := param.Lookup("/" + strings.Trim(in.Address, "/ "))
	if p == nil {
		return command{}, fmt.Errorf("%q is not a parameter's address; xr18_list_commands searches them", text.Clip(in.Address, 80))
	}
	if p.Law == param.Effect { // only the mixer knows which algorithm it runs
		readings, err := t.mixer.Get(ctx, p.Address)
		if err != nil {
			return command{}, err
		}
		p = readings[0].Param
	}
	return command{p.Address, p.Description, string(p.Law), p.Range(), p.Steps, p.Unit, p.Labels, p.Trigger()}, nil
}
