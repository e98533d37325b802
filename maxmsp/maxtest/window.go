package maxtest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/backline/backline/maxmsp/internal/atom"
	"github.com/backline/backline/maxmsp/patch"
	"github.com/backline/backline/maxmsp/ref"
)

// A window is the script's Patcher object for one level of the patch.
type window struct {
	*engine
	p      *patch.Patcher
	owner  *patch.Box
	parent *window
	object *goja.Object

	byID     map[string]*patch.Box
	cords    map[string][]*patch.Cord // by the ID of either end
	wrappers map[*patch.Box]*goja.Object
	lastID   int
}

func (e *engine) window(p *patch.Patcher, owner *patch.Box, parent *window) *window {
	if w := e.windows[p]; w != nil {
		return w
	}
	w := &window{
		engine: e, p: p, owner: owner, parent: parent,
		byID: map[string]*patch.Box{}, cords: map[string][]*patch.Cord{}, wrappers: map[*patch.Box]*goja.Object{},
	}
	for _, b := range w.boxes() {
		w.byID[b.ID] = b
		n, _ := strconv.Atoi(strings.TrimPrefix(b.ID, "obj-"))
		w.lastID = max(w.lastID, n)
	}
	// Max drops a cord whose box is absent when it loads a patch.
	p.Cords = slices.DeleteFunc(p.Cords, func(c *patch.Cord) bool { return w.byID[c.From] == nil || w.byID[c.To] == nil })
	for _, c := range p.Cords {
		w.index(c)
	}
	w.object = e.js.NewDynamicObject(hostObject{js: e.js, get: w.property})
	e.windows[p] = w
	return w
}

func (w *window) index(c *patch.Cord) {
	w.cords[c.From] = append(w.cords[c.From], c)
	if c.To != c.From {
		w.cords[c.To] = append(w.cords[c.To], c)
	}
}

// boxes includes the harness's own, which a script sees like any other.
func (w *window) boxes() []*patch.Box {
	if w.parent == nil {
		return append(slices.Clone(w.p.Boxes), w.frame)
	}
	return slices.Clone(w.p.Boxes)
}

func (w *window) property(name string) any {
	switch name {
	case "name":
		if w.owner != nil {
			_, name, _ := strings.Cut(w.owner.Text, " ")
			return name
		}
		return w.Name
	case "filepath":
		return w.Path
	case "parentpatcher":
		if w.parent == nil {
			return nil
		}
		return w.parent.object
	case "apply":
		return func(visit func(goja.Value) bool) {
			for _, b := range w.boxes() {
				visit(w.wrap(b))
			}
		}
	case "getnamed":
		return func(name string) goja.Value { return w.wrap(w.named(name)) }
	case "connect", "hiddenconnect", "disconnect":
		return func(from *goja.Object, outlet int, to *goja.Object, inlet int) {
			c := &patch.Cord{From: unwrap(from).ID, Outlet: outlet, To: unwrap(to).ID, Inlet: inlet, Hidden: name == "hiddenconnect"}
			w.log("patcher", name+" "+c.String())
			if name == "disconnect" {
				w.disconnect(c)
			} else {
				w.connect(c)
			}
		}
	case "remove":
		return func(box *goja.Object) { w.remove(unwrap(box)) }
	case "message":
		return w.message
	}
	return goja.Undefined()
}

func (w *window) named(name string) *patch.Box {
	for _, b := range w.p.Boxes {
		if b.Name == name && name != "" {
			return b
		}
	}
	if w.parent == nil && name == w.frame.Name {
		return w.frame
	}
	return nil
}

func sameCord(a, b *patch.Cord) bool {
	return a.From == b.From && a.Outlet == b.Outlet && a.To == b.To && a.Inlet == b.Inlet
}

// connect fails as Max does: with a console line and nothing else.
func (w *window) connect(c *patch.Cord) {
	lacks := func(count, port int) bool { return port < 0 || count != ref.Unknown && port >= count }
	from, to := w.byID[c.From], w.byID[c.To]
	switch {
	case from == nil || to == nil || lacks(w.p.Ports(from).Outlets, c.Outlet) || lacks(w.p.Ports(to).Inlets, c.Inlet):
		w.console = append(w.console, "script connect: can't make connection")
	case !slices.ContainsFunc(w.cords[c.From], func(other *patch.Cord) bool { return sameCord(c, other) }):
		w.p.Cords = append(w.p.Cords, c)
		w.index(c)
	}
}

func (w *window) disconnect(c *patch.Cord) {
	matches := func(other *patch.Cord) bool { return sameCord(c, other) }
	w.p.Cords = slices.DeleteFunc(w.p.Cords, matches)
	w.cords[c.From] = slices.DeleteFunc(w.cords[c.From], matches)
	w.cords[c.To] = slices.DeleteFunc(w.cords[c.To], matches)
}

func (w *window) remove(b *patch.Box) {
	w.log("patcher", "remove "+cmp.Or(b.Name, b.Class()))
	for _, c := range slices.Clone(w.cords[b.ID]) {
		w.disconnect(c)
	}
	w.p.Boxes = slices.DeleteFunc(w.p.Boxes, func(other *patch.Box) bool { return other == b })
	delete(w.byID, b.ID)
	w.portsChanged(b)
}

// portsChanged has the owner's ports worked out again after an inlet or outlet
// has come or gone.
func (w *window) portsChanged(b *patch.Box) {
	if w.owner != nil && w.owner != w.frame && slices.Contains([]string{"inlet", "outlet", "in", "out"}, b.Class()) {
		w.owner.Ports = ref.Ports{Inlets: ref.Unknown, Outlets: ref.Unknown}
	}
}

// spell writes JavaScript values as the atoms that Max receives: 2.0 is the int
// 2, and a string is one symbol whatever it holds.
func spell(atoms []any) string {
	words := make([]string, len(atoms))
	for i, a := range atoms {
		switch a := a.(type) {
		case string:
			words[i] = atom.Quote(cut(a))
		case float64:
			words[i] = strings.TrimSuffix(atom.FormatFloat(a), ".")
		default:
			words[i] = fmt.Sprint(a)
		}
	}
	return strings.Join(words, " ")
}

func (w *window) message(atoms ...any) {
	w.log("patcher", spell(atoms))
	switch {
	case atoms[0] == "dirty":
		w.Dirty = w.Dirty || w.parent == nil
	case len(atoms) > 2 && atoms[0] == "script" && atoms[1] == "newobject":
		w.newObject(fmt.Sprint(atoms[2]), atoms[3:])
	}
}

// newObject is "script newobject". Any symbol that starts with "@" begins an
// attribute, even where a value was meant.
func (w *window) newObject(maxclass string, atoms []any) {
	attrs, current := map[string][]any{}, ""
	for _, a := range atoms {
		if symbol, _ := a.(string); strings.HasPrefix(symbol, "@") {
			current = symbol[1:]
		} else {
			attrs[current] = append(attrs[current], a)
		}
	}
	text := cut(fmt.Sprint(attrs["text"]...))
	if w.mangle != nil {
		text = w.mangle(text)
	}
	b := w.instantiate(maxclass, text)
	w.lastID++
	b.ID = "obj-" + strconv.Itoa(w.lastID)
	b.Name = fmt.Sprint(attrs["varname"]...)
	if w.named(b.Name) != nil {
		b.Name += "[1]"
	}
	if at := atom.Parse(spell(attrs["patching_position"])); len(at) == 2 {
		b.Rect.X, b.Rect.Y = at[0].Number, at[1].Number
	}
	w.p.Boxes, w.byID[b.ID] = append(w.p.Boxes, b), b
	w.portsChanged(b)
}

func (w *window) instantiate(maxclass, text string) *patch.Box {
	b := &patch.Box{Kind: maxclass, Text: respell(text), Rect: patch.Rect{Width: 50, Height: 22}}
	switch maxclass {
	case "newobj":
		b.Kind = patch.Object
	case patch.Message:
	default:
		b.Text = strings.TrimLeft(text, " ")
	}
	if w.isBogus(b) {
		w.console = append(w.console, b.Class()+": No such object")
		return b
	}
	// The driver's idea of a new box gives it a size, and a "p" its patcher.
	scratch := patch.New()
	if w.p.Namespace() == ref.Gen {
		scratch = patch.NewGen()
	}
	if _, err := scratch.Apply([]patch.Op{{Op: patch.Create, Kind: b.Kind, Text: b.Text}}); err == nil {
		b = scratch.Patcher.Boxes[0]
	}
	return b
}

func (w *window) isBogus(b *patch.Box) bool {
	_, known := ref.Lookup(w.p.Namespace(), b.Class())
	return !known && b.Sub == nil && !slices.Contains(w.Classes, b.Class())
}

// respell writes text as Max stores it: floats in its own way, and no quotes
// that are not needed.
func respell(text string) string {
	atoms := atom.Parse(text)
	for i, a := range atoms {
		if a.Kind == atom.Float {
			atoms[i].Raw = atom.FormatFloat(a.Number)
		} else if strings.HasPrefix(a.Raw, `"`) {
			atoms[i].Raw = atom.Quote(a.Text)
		}
	}
	return atom.Join(atoms)
}
