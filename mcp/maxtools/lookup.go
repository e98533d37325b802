package maxtools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/maxmsp/ref"
	"github.com/backline/backline/mcp"
)

func (t tools) lookupTools() []mcp.Tool {
	return []mcp.Tool{mcp.Reads("max_lookup", "Find Max, MSP, MC, Jitter, Gen and Live objects by what they do, or look one up: its purpose, its ports "+
		"for the given box text and, where Max is installed, its reference page.", t.lookup)}
}

type (
	lookupArgs struct {
		Query     string        `json:"query" required:"true" doc:"words such as \"lowpass filter\", a class, or box text such as \"route a b\""`
		Namespace ref.Namespace `json:"namespace" enum:"max,gen" default:"max" doc:"gen for the objects inside gen~ and jit.gen"`
		Member    string        `json:"member" doc:"a message or attribute on the reference page, to read in full"`
	}
	// portsResult has null for a count that the text does not tell.
	portsResult struct {
		Inlets      *int     `json:"inlets"`
		Outlets     *int     `json:"outlets"`
		OutletTypes []string `json:"outlet_types"`
	}
	lookupResult struct {
		Object    *ref.Object         `json:"object,omitempty"`
		Ports     *portsResult        `json:"ports_with_these_arguments,omitempty"`
		Reference map[string][]string `json:"reference,omitempty"`
		Members   []ref.Entry         `json:"members,omitempty"`
		Matches   []string            `json:"matches"`
		Note      string              `json:"note,omitempty"`
		Simulated bool                `json:"simulated"` // never
	}
)

const (
	listedMatches = 12
	longestQuery  = 400
)

func (t tools) lookup(_ context.Context, in lookupArgs) (lookupResult, error) {
	library, err := t.library()
	if err != nil {
		return lookupResult{}, err
	}
	query := strings.Trim(text.Clip(in.Query, longestQuery), "[] \t\r\n")
	class, arguments, _ := strings.Cut(query, " ")
	var out lookupResult
	o, known := ref.Lookup(in.Namespace, class)
	if !known {
		o, known = ref.Lookup(in.Namespace, strings.ToLower(class))
	}
	if known && arguments != "" {
		ports := ref.PortsOf(in.Namespace, o.Name+" "+arguments)
		// Plain words that change no port, as in "delay line with feedback", are a question.
		if ports.Inlets == o.Inlets && ports.Outlets == o.Outlets && !strings.ContainsAny(query, "~@$.0123456789") {
			return lookupResult{Matches: matches(library, in.Namespace, query)}, nil
		}
		out.Ports, query = portsOf(ports), o.Name
	}
	if known {
		out.Object, class = &o, o.Name
	}
	if page, err := library.Page(in.Namespace, class); err == nil {
		out.Reference, out.Members = excerpt(page, in.Member)
		if in.Member != "" && out.Members == nil {
			return out, fmt.Errorf("the page of %s has no message or attribute %q; leave member out to list them", class, text.Clip(in.Member, 60))
		}
	} else if known {
		out.Note = "no reference page is installed for it, so its messages and attributes are not known here"
	}
	out.Matches = matches(library, in.Namespace, query)
	if near := ref.Nearest(in.Namespace, class); !known && out.Reference == nil && arguments == "" && near != "" {
		out.Note = fmt.Sprintf("there is no object of that name; the nearest is %s", near)
	}
	return out, nil
}

func portsOf(p ref.Ports) *portsResult {
	known := func(n int) *int {
		if n == ref.Unknown {
			return nil
		}
		return &n
	}
	return &portsResult{known(p.Inlets), known(p.Outlets), p.OutletTypes}
}

// matches lists the table's best matches, then the installed pages' own.
func matches(library *ref.Library, ns ref.Namespace, query string) []string {
	var lines, seen []string
	add := func(name, purpose string, most int) {
		if len(lines) < most && !slices.Contains(seen, name) {
			lines, seen = append(lines, strings.TrimSuffix(name+": "+purpose, ": ")), append(seen, name)
		}
	}
	for _, o := range ref.Search(query) {
		if o.Namespace == ns {
			add(o.Name, o.Purpose, listedMatches)
		}
	}
	for _, page := range library.Search(query) {
		add(page.Name, text.Clip(page.Digest, 120), listedMatches+listedMatches/2)
	}
	return lines
}

// excerpt gives a page a line to an entry, or else the entries named member in full.
func excerpt(page *ref.Page, member string) (outline map[string][]string, members []ref.Entry) {
	const longestLine, describedEntries = 110, 20
	outline = map[string][]string{"about": {page.Digest, text.Clip(page.Description, 800)}}
	for section, entries := range map[string][]ref.Entry{
		"inlets": page.Inlets, "outlets": page.Outlets, "arguments": page.Arguments,
		"messages": page.Methods, "attributes": page.Attributes, "other": page.Other,
	} {
		for _, e := range entries {
			name, _, _ := strings.Cut(e.Name, " ")
			if member != "" && text.Fold(name) == text.Fold(strings.TrimPrefix(member, "@")) {
				members = append(members, e)
			}
			line := e.Name
			if len(entries) <= describedEntries {
				line = strings.Join(strings.Fields(e.Name+" ("+e.Type+") "+cmp.Or(e.Digest, e.Description)), " ")
			}
			outline[section] = append(outline[section], text.Clip(strings.Replace(line, "() ", "", 1), longestLine))
		}
	}
	if member != "" {
		return nil, members
	}
	return outline, nil
}
