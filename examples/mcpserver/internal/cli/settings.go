package cli

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/session"
)

type modeCmd struct {
	Mode string `arg:"" optional:"" help:"freeform ignores the constraints; guided enforces them."`
}

func (c *modeCmd) Run(a *App) error {
	config, err := a.home.Config()
	if c.Mode != "" && text.Fold(c.Mode) != "show" {
		config, err = a.home.UpdateConfig(a.ctx, func(config *session.Config) error {
			config.Mode = session.Mode(c.Mode)
			return nil
		})
	}
	if err == nil {
		fmt.Fprintln(a.stdout, config.Mode)
	}
	return err
}

type constraintsCmd struct {
	Words []string `arg:"" optional:"" name:"show|set|clear" help:"show; set NAME=VALUE ...; clear [NAME ...]. For example: set key='E dorian' allowed_slots='synth 2,drum 1'"`
}

func (c *constraintsCmd) Run(a *App) error {
	names, err := keysOf(op1.Constraints{})
	if err != nil {
		return err
	}
	config, err := edit(a, c.Words, names, func(config *session.Config) *op1.Constraints { return &config.Constraints })
	if err != nil {
		return err
	}
	if config.Mode != session.Guided {
		fmt.Fprintln(a.stderr, `The mode is freeform, so these are not enforced. "mcpserver mode guided" switches them on.`)
	}
	data, err := json.MarshalIndent(config.Constraints, "", "  ")
	fmt.Fprintf(a.stdout, "%s\n", data)
	return err
}

type settingsCmd struct {
	Words []string `arg:"" optional:"" name:"show|set|clear" help:"show; set NAME=VALUE ...; clear [NAME ...]. For example: set midi_channel=3"`
}

func (c *settingsCmd) Run(a *App) error {
	config, err := edit(a, c.Words, lenient.Names[session.Settings](), func(config *session.Config) *session.Settings { return &config.Settings })
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	values := reflect.ValueOf(config.Settings)
	for _, f := range lenient.Fields(values.Type()) {
		fmt.Fprintf(table, "%s\t%v\t%s\n", f.Name, values.FieldByIndex(f.Index), f.Doc)
	}
	return table.Flush()
}

// edit carries out "show", "set NAME=VALUE ..." or "clear [NAME ...]" on one
// part of the configuration, by way of its JSON.
func edit[T any](a *App, words, names []string, part func(*session.Config) *T) (session.Config, error) {
	changes, err := parseEdit(words, names)
	if err != nil {
		return session.Config{}, err
	} else if len(changes) == 0 {
		return a.home.Config()
	}
	return a.home.UpdateConfig(a.ctx, func(config *session.Config) error {
		var values map[string]any
		data, err := json.Marshal(part(config))
		if err == nil {
			err = json.Unmarshal(data, &values)
		}
		if err != nil {
			return err
		}
		for name, value := range changes {
			values[name] = valueOf(name, value)
		}
		data, err = json.Marshal(values)
		if err != nil {
			return err
		}
		var fresh T
		err = lenient.Decode(data, &fresh, nil)
		*part(config) = fresh
		return err
	})
}

// parseEdit returns the new values by name. "" means the default.
func parseEdit(words, names []string) (map[string]string, error) {
	verb := "set"
	if len(words) == 0 {
		return nil, nil
	} else if slices.Contains([]string{"show", "set", "clear"}, text.Fold(words[0])) {
		verb, words = text.Fold(words[0]), words[1:]
	}
	switch {
	case verb == "show":
		return nil, nil
	case verb == "clear" && len(words) == 0:
		words = names
	case verb == "set" && len(words) == 2 && !strings.Contains(words[0], "="):
		words = []string{words[0] + "=" + words[1]}
	case len(words) == 0:
		return nil, fmt.Errorf("set needs NAME=VALUE; the names are %s", strings.Join(names, ", "))
	}
	changes := map[string]string{}
	for _, w := range words {
		given, value, hasValue := strings.Cut(w, "=")
		i := slices.IndexFunc(names, func(name string) bool { return lenient.Key(name) == lenient.Key(given) })
		if i < 0 {
			return nil, fmt.Errorf("%q is not known; %s", given, text.Suggest(given, names))
		} else if hasValue != (verb == "set") {
			return nil, fmt.Errorf("write set %s=VALUE, or clear %[1]s", names[i])
		}
		changes[names[i]] = strings.TrimSpace(value)
	}
	return changes, nil
}

// valueOf gives what was typed the shape that its name needs. The decoder
// turns strings into numbers and switches.
func valueOf(name, typed string) any {
	switch {
	case typed == "" || text.Fold(typed) == "null" || text.Fold(typed) == "none" && !strings.HasPrefix(name, "allowed_"):
		return nil
	case text.Fold(typed) == "none":
		return []string{}
	case name == "tempo_range" || name == "extra_pitch_classes":
		return strings.FieldsFunc(typed, func(r rune) bool { return strings.ContainsRune("[], -–", r) })
	case name == "manual":
		path, err := store.Abs(typed)
		if err == nil {
			return path
		}
	}
	return typed
}

func keysOf(v any) (keys []string, err error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	members, err := lenient.Members(data)
	for _, m := range members {
		keys = append(keys, m.Key)
	}
	return keys, err
}
