package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/backline/backline/xr18"
)

// A tool either answers from the board or asks for an edit. These nine are all
// that a model can reach: levels and mutes, and nothing else of the mixer.
type tool struct {
	name, doc string
	params    []string // all are required
	read      func(l lookup, a args) (string, error)
	edit      func(l lookup, a args) (xr18.Edit, error)
}

var tools = []tool{
	{name: "xr18_list_channels", doc: "List the ids and names of the mixer's strips.", read: listStrips},
	{name: "xr18_resolve_channel", doc: "Find which strip a word means.", params: []string{"name"},
		read: func(l lookup, a args) (string, error) {
			s, err := l.strip(a.Name)
			return l.Label(s), err
		}},
	{name: "xr18_get_send_db", doc: "Read how much of a source goes to a monitor or an effect.", params: []string{"source", "bus"},
		read: func(l lookup, a args) (string, error) {
			from, to, err := l.send(a)
			if err != nil {
				return "", err
			}
			return fmt.Sprintf("%s in %s is at %s", l.Label(from), l.Label(to), l.Text(from.SendAddress(to)+"/level")), nil
		}},
	{name: "xr18_set_send_db", doc: "Set a source in a monitor or an effect TO an exact level.", params: []string{"source", "bus", "db"},
		edit: func(l lookup, a args) (xr18.Edit, error) {
			from, to, err := l.ownSend(a)
			return xr18.SetSend(from.String(), to.String(), float64(a.DB)), err
		}},
	{name: "xr18_adjust_send_db", doc: "Raise or lower a source in a monitor or an effect BY some dB.", params: []string{"source", "bus", "delta_db"},
		edit: func(l lookup, a args) (xr18.Edit, error) {
			from, to, err := l.ownSend(a)
			return xr18.RaiseSend(from.String(), to.String(), float64(a.Delta)), err
		}},
	{name: "xr18_get_fader_db", doc: "Read a strip's own fader, and whether it is muted.", params: []string{"source"},
		read: func(l lookup, a args) (string, error) {
			s, err := l.strip(a.Source)
			if err != nil {
				return "", err
			}
			return fmt.Sprintf("the fader of %s is at %s; muted: %t", l.Label(s), l.Text(s.FaderAddress()), len(l.Mutes(s)) > 0), nil
		}},
	{name: "xr18_set_fader_db", doc: "Set the fader of a channel, a monitor, an effect send or the main mix TO an exact level.", params: []string{"source", "db"},
		edit: func(l lookup, a args) (xr18.Edit, error) {
			s, err := l.ownStrip(a.Source)
			return xr18.SetFader(s.String(), float64(a.DB)), err
		}},
	{name: "xr18_adjust_fader_db", doc: "Raise or lower the fader of a channel, a monitor, an effect send or the main mix BY some dB.", params: []string{"source", "delta_db"},
		edit: func(l lookup, a args) (xr18.Edit, error) {
			s, err := l.ownStrip(a.Source)
			return xr18.RaiseFader(s.String(), float64(a.Delta)), err
		}},
	{name: "xr18_channel_set_mute", doc: "Mute or unmute a strip.", params: []string{"source", "muted"}, edit: mute},
}

func listStrips(l lookup, _ args) (string, error) {
	var labels []string
	for _, s := range xr18.Strips() {
		if l.Name(s) != "" {
			labels = append(labels, l.Label(s))
		}
	}
	return "Named: " + strings.Join(labels, ", ") + ". All ids: ch1-16, rtn/aux, fxrtn1-4, bus1-6, fxsend1-4, lr, dca1-4.", nil
}

// mute, on a musician's page, takes a source out of their mix alone.
func mute(l lookup, a args) (xr18.Edit, error) {
	s, err := l.strip(a.Source)
	if err == nil && l.seat.musician != "" && slices.Contains(sources, s.Kind) {
		return xr18.Edit{Target: s.String(), Param: "send.mute", Dest: l.seat.bus.String(), Value: fmt.Sprint(a.Muted)}, nil
	}
	s, err = l.ownStrip(a.Source)
	return xr18.Set(s.String(), "mute", bool(a.Muted)), err
}

type toolSpec struct {
	Type     string       `json:"type"`
	Function functionSpec `json:"function"`
}

type functionSpec struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Parameters  objectSpec `json:"parameters"`
}

type objectSpec struct {
	Type       string               `json:"type"`
	Properties map[string]paramSpec `json:"properties"`
	Required   []string             `json:"required,omitempty"`
}

type paramSpec struct {
	Type        string `json:"type"`
	Description string `json:"description"`
}

// Each has one plain type, which is what small models and llama.cpp's grammars handle best.
var params = map[string]paramSpec{
	"name":     {"string", "The person's word for a strip."},
	"source":   {"string", "The person's word for the strip, such as guitar, channel 8, aux, reverb, monitor 5, send 2 or main."},
	"bus":      {"string", "The person's word for the monitor or effect send, such as monitor 5, send 2 or a musician's name."},
	"db":       {"number", "The level in dB, from -90 (off) to 10."},
	"delta_db": {"number", "The amount in dB: positive is louder, negative is quieter."},
	"muted":    {"boolean", "true mutes, false unmutes."},
}

func toolSpecs() []toolSpec {
	specs := make([]toolSpec, len(tools))
	for i, t := range tools {
		object := objectSpec{Type: "object", Properties: map[string]paramSpec{}, Required: t.params}
		for _, name := range t.params {
			object.Properties[name] = params[name]
		}
		specs[i] = toolSpec{"function", functionSpec{t.name, t.doc, object}}
	}
	return specs
}

// args holds the arguments of any tool.
type args struct {
	Name   word     `json:"name"`
	Source word     `json:"source"`
	Bus    word     `json:"bus"`
	DB     level    `json:"db"`
	Delta  decibels `json:"delta_db"`
	Muted  truth    `json:"muted"`
}

// Models put numbers where strings belong and the reverse, so these types take either.
type (
	word     string
	decibels float64
	level    float64
	truth    bool
)

func (w *word) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(w)) == nil {
		return nil
	}
	return json.Unmarshal(data, (*json.Number)(w))
}

func (d *decibels) UnmarshalJSON(data []byte) error {
	number := strings.NewReplacer(`"`, "", " ", "", "db", "", ",", ".", "−", "-").Replace(strings.ToLower(string(data)))
	x, err := strconv.ParseFloat(number, 64)
	*d = decibels(x)
	if err != nil || math.IsNaN(x) {
		return fmt.Errorf("%.40s is not a number of dB", data)
	}
	return nil
}

func (l *level) UnmarshalJSON(data []byte) error {
	err := (*decibels)(l).UnmarshalJSON(data)
	if *l <= -90 {
		*l = level(math.Inf(-1))
	}
	return err
}

func (t *truth) UnmarshalJSON(data []byte) error {
	b, err := strconv.ParseBool(strings.Trim(string(data), `"`))
	*t = truth(b)
	if err != nil {
		return fmt.Errorf("%.40s is neither true nor false", data)
	}
	return nil
}

// parseCall refuses any argument that is missing or extra: a missing level must
// not become 0 dB, and a "bus" given to a fader tool must not move the fader.
func parseCall(call toolCall) (t tool, a args, err error) {
	i := slices.IndexFunc(tools, func(t tool) bool { return t.name == call.Function.Name })
	if i < 0 {
		return t, a, fmt.Errorf("the model asked for a tool that does not exist (%.60q); this assistant only reads and changes levels and mutes", call.Function.Name)
	}
	t = tools[i]
	data := []byte(strings.TrimSpace(string(call.Function.Arguments)))
	if len(data) == 0 {
		data = []byte("{}")
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(data, &given) != nil {
		err = errors.New("they are not a JSON object")
	} else {
		maps.DeleteFunc(given, func(_ string, v json.RawMessage) bool { return string(v) == "null" })
		if !slices.Equal(slices.Sorted(maps.Keys(given)), slices.Sorted(slices.Values(t.params))) {
			err = fmt.Errorf("it takes %v, not %.60v", t.params, slices.Sorted(maps.Keys(given)))
		} else {
			err = json.Unmarshal(data, &a)
		}
	}
	if err != nil {
		return t, a, fmt.Errorf("the model sent broken arguments to %s (%w); say it another way", t.name, err)
	}
	return t, a, nil
}

// run answers a call. An edit is only checked and handed back, not made.
func (t tool) run(ctx context.Context, mixer *xr18.Client, at seat, a args) (answer string, edit xr18.Edit, err error) {
	err = mixer.View(ctx, func(b *xr18.Board) (err error) {
		if t.read != nil {
			answer, err = t.read(lookup{b, at}, a)
		} else {
			edit, err = t.edit(lookup{b, at}, a)
		}
		return err
	})
	return answer, edit, err
}
