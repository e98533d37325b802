package maxmsp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/maxmsp/internal/atom"
	"github.com/backline/backline/maxmsp/patch"
)

// ParseScript turns thispatcher script messages, one to a line, into operations:
//
//	script newdefault lfo 40 80 cycle~ 0.5
//	script connect lfo 0 amp 1
//
// The word "script" may be missing or doubled. Messages may also follow one
// another after a comma, as in a message box, if each starts with "script".
// Blank lines and those that start with "//" are skipped. The error is
// [patch.Problems], with every line that is at fault.
func ParseScript(script string) ([]patch.Op, error) {
	var ops []patch.Op
	var problems lenient.Problems
	script = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(text.Decode([]byte(script))))
	for i, line := range strings.Split(script, "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "//") {
			continue
		}
		for _, message := range messages(atom.Parse(line)) {
			op, err := parseMessage(message)
			if err != nil {
				problems.Add(fmt.Sprint("line ", i+1), "%v", err)
				continue
			}
			ops = append(ops, op)
			if len(ops) > patch.MaxOps {
				problems = nil
				problems.Add(fmt.Sprint("line ", i+1), "a batch holds at most %d operations; split it", patch.MaxOps)
				return nil, fmt.Errorf("patch: %w", problems)
			}
		}
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("patch: %w", problems)
	}
	return ops, nil
}

func isScript(a atom.Atom) bool { return strings.EqualFold(a.Raw, "script") }

// messages splits a line into script messages, without their "script".
func messages(line []atom.Atom) [][]atom.Atom {
	var all [][]atom.Atom
	for len(line) > 0 {
		for len(line) > 0 && (isScript(line[0]) || line[0].Kind == atom.Separator) {
			line = line[1:]
		}
		end := 0
		for end < len(line) && (line[end].Kind != atom.Separator || end+1 < len(line) && !isScript(line[end+1])) {
			end++
		}
		if end > 0 {
			all = append(all, line[:end])
		}
		line = line[end:]
	}
	return all
}

// A form is one script message. In its usage, NAME, FROM, TO, CLASS and ATTR are
// words, a word that ends in "..." takes the rest, and the others are numbers.
type form struct {
	usage string
	build func(a []atom.Atom) patch.Op
}

var forms = map[string]form{
	"newdefault": {"NAME X Y CLASS ARGS...", func(a []atom.Atom) patch.Op { return typedBox(a[:3], a[3:]) }},
	"new": {"NAME CLASS X Y WIDTH FONT TEXT...", func(a []atom.Atom) patch.Op {
		if a[1].Text == "newex" {
			return typedBox([]atom.Atom{a[0], a[2], a[3]}, a[6:])
		}
		return typedBox([]atom.Atom{a[0], a[2], a[3]}, slices.Concat(a[1:2], a[6:]))
	}},
	"replace": {"NAME CLASS X Y WIDTH FONT TEXT...", func(a []atom.Atom) patch.Op {
		return patch.Op{Op: patch.SetText, Name: a[0].Text, Text: atom.Join(a[6:])}
	}},
	"newobject":  {"CLASS @ATTRIBUTES...", newObject},
	"delete":     {"NAME", func(a []atom.Atom) patch.Op { return patch.Op{Op: patch.Delete, Name: a[0].Text} }},
	"connect":    {"FROM OUTLET TO INLET", cord(patch.Connect)},
	"disconnect": {"FROM OUTLET TO INLET", cord(patch.Disconnect)},
	"move": {"NAME X Y", func(a []atom.Atom) patch.Op {
		return patch.Op{Op: patch.Move, Name: a[0].Text, X: &a[1].Number, Y: &a[2].Number}
	}},
	"size": {"NAME WIDTH HEIGHT", func(a []atom.Atom) patch.Op {
		return patch.Op{Op: patch.Move, Name: a[0].Text, Width: a[1].Number, Height: a[2].Number}
	}},
	"send": {"NAME MESSAGE...", func(a []atom.Atom) patch.Op {
		return patch.Op{Op: patch.Send, Name: a[0].Text, Text: atom.Join(a[1:])}
	}},
	"sendbox": {"NAME ATTR VALUES...", func(a []atom.Atom) patch.Op {
		return patch.Op{Op: patch.SetAttr, Name: a[0].Text, Attr: a[1].Text, Value: patch.Value(atom.Join(a[2:]))}
	}},
	"hide":           {"NAME", flag("hidden", "1")},
	"show":           {"NAME", flag("hidden", "0")},
	"ignoreclick":    {"NAME", flag("ignoreclick", "1")},
	"respondtoclick": {"NAME", flag("ignoreclick", "0")},
}

func parseMessage(message []atom.Atom) (patch.Op, error) {
	hidden := strings.EqualFold(message[0].Text, "hidden") && len(message) > 1
	if hidden {
		message = message[1:]
	}
	verb, args := strings.ToLower(message[0].Text), message[1:]
	f, ok := forms[verb]
	if !ok {
		return patch.Op{}, fmt.Errorf("%q is not a script message that can be staged; %s", text.Clip(verb, 40), text.Suggest(verb, slices.Sorted(maps.Keys(forms))))
	}
	if !f.accepts(args) {
		return patch.Op{}, errors.New("write it as: script " + verb + " " + f.usage)
	}
	op := f.build(args)
	if hidden && op.Op == patch.Create {
		op.Attrs = strings.TrimSpace(op.Attrs + " @hidden 1")
	}
	op.Hidden = hidden && op.Op == patch.Connect
	return op, nil
}

func (f form) accepts(args []atom.Atom) bool {
	params := strings.Fields(f.usage)
	for i, param := range params {
		switch {
		case strings.HasPrefix(param, "@"):
			return i == len(args) || args[i].IsAttribute()
		case strings.HasSuffix(param, "..."):
			return true
		case i == len(args):
			return false
		case param == "OUTLET" || param == "INLET":
			if args[i].Kind != atom.Int || len(args[i].Raw) > 6 {
				return false
			}
		case !slices.Contains([]string{"NAME", "FROM", "TO", "CLASS", "ATTR"}, param) && !args[i].IsNumber():
			return false
		}
	}
	return len(args) == len(params)
}

// typedBox makes the box with a name and place whose class and arguments are words.
func typedBox(namePlace, words []atom.Atom) patch.Op {
	op := patch.Op{Op: patch.Create, Name: namePlace[0].Text, X: &namePlace[1].Number, Y: &namePlace[2].Number, Kind: patch.Object, Text: atom.Join(words)}
	if len(words) == 1 {
		op.Text = words[0].Text // the whole text may be one quoted symbol
	} else if len(words) > 1 && (words[0].Text == patch.Message || words[0].Text == patch.Comment) {
		op.Kind, op.Text = words[0].Text, boxText(words[1:])
	}
	return op
}

// boxText reads text that is given as bare words or as one quoted symbol.
// Only the quoting is taken off: an escaped comma stays escaped.
func boxText(words []atom.Atom) string {
	if len(words) == 1 && strings.HasPrefix(words[0].Raw, `"`) {
		raw := strings.TrimSuffix(words[0].Raw[1:], `"`)
		return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(raw)
	}
	return atom.Join(words)
}

func newObject(a []atom.Atom) patch.Op {
	op := patch.Op{Op: patch.Create, Kind: a[0].Text}
	_, attrs := atom.Split(a[1:])
	var others []string
	for _, attr := range attrs {
		v := attr.Values
		numbers := !slices.ContainsFunc(v, func(a atom.Atom) bool { return !a.IsNumber() })
		switch {
		case attr.Name == "text":
			op.Text = boxText(v)
		case attr.Name == "varname" && len(v) == 1:
			op.Name = v[0].Text
		case attr.Name == "patching_position" && len(v) == 2 && numbers:
			op.X, op.Y = &v[0].Number, &v[1].Number
		case attr.Name == "patching_rect" && len(v) == 4 && numbers:
			op.X, op.Y, op.Width, op.Height = &v[0].Number, &v[1].Number, v[2].Number, v[3].Number
		case attr.Name != "fixwidth":
			others = append(others, "@"+attr.Name, atom.Join(v))
		}
	}
	op.Attrs = strings.Join(others, " ")
	return op
}

func cord(action patch.Action) func([]atom.Atom) patch.Op {
	return func(a []atom.Atom) patch.Op {
		return patch.Op{Op: action, From: a[0].Text, Outlet: int(a[1].Number), To: a[2].Text, Inlet: int(a[3].Number)}
	}
}

func flag(attr string, value patch.Value) func([]atom.Atom) patch.Op {
	return func(a []atom.Atom) patch.Op {
		return patch.Op{Op: patch.SetAttr, Name: a[0].Text, Attr: attr, Value: value}
	}
}
