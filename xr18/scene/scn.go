package scene

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/param"
)

var (
	// x32Line matches a line that only the X32 family writes.
	x32Line = regexp.MustCompile(`^(#[3-9]\.\d+#|/(main/(st|m)|auxin|mtx|fxrtn|ch/(1[7-9]|[23]\d)|config/(auxlink|routing))[/ ])`)
	// header is the first line of XAirGetScene's files. X AIR Edit writes none.
	header = regexp.MustCompile(`^#\d\.\d+#\s+"([^"]*)"\s+"([^"]*)"`)

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	// olderLabels are the modulation delay's reverb types on firmware 1.12.
	olderLabels = map[string]string{"SML": "CLUB", "LRG": "HALL"}
)

// encodeSCN writes a line for each node that the scene has values of.
func (s *Scene) encodeSCN() []byte {
	var file []byte
	get := func(p *param.Param) (*param.Param, param.Value) {
		r := s.Board.Get(p.Address)
		if r.Param.Law == param.Effect && !s.Board.Get(p.Node.Params[0].Address).Value.IsZero() {
			return r.Param, param.Int(0)
		}
		return r.Param, r.Value
	}
	oneLine := strings.NewReplacer("\n", " ", "\r", " ") // whatever a name holds
	for _, node := range param.Nodes() {
		if node.Scope != param.Board {
			break
		}
		line := node.Line(param.File, get)
		if line != node.Address {
			file = append(append(file, oneLine.Replace(asUTF8(line))...), '\n')
		}
	}
	return file
}

// asUTF8 marks what is not UTF-8 with a sign of one byte, so that a name still fits the mixer.
func asUTF8(s string) string { return strings.ToValidUTF8(s, "?") }

// scnParser collects a file's values, the last of each.
type scnParser struct {
	values     map[string]xr18.Reading
	recognised bool // some line is a scene's, so the others may be quoted
	damage     DamageError
}

func parseSCN(file string) (*Scene, error) {
	s := &Scene{Board: &xr18.Board{}, fromText: true}
	parser := scnParser{values: map[string]xr18.Reading{}}
	number := 0
	for line := range strings.Lines(lineEnds.Replace(file)) {
		number++
		line = strings.TrimSpace(line)
		if x32Line.MatchString(line) {
			return nil, ErrX32
		}
		match := header.FindStringSubmatch(line)
		if match != nil {
			s.Name, s.Notes = match[1], match[2]
		}
		if !isSkipped(line) {
			parser.line(number, line)
		}
	}
	switch {
	case !parser.recognised:
		return nil, ErrNotAScene
	case parser.damage.Problems != nil:
		return nil, &parser.damage
	}
	for _, p := range param.All() {
		// Parameters of an algorithm that a later line replaced are left out.
		r, ok := parser.values[p.Address]
		if ok && r.Param == s.Board.Get(p.Address).Param {
			_ = s.Board.Set(p.Address, r.Value) // Parse has checked it
		}
	}
	return s, nil
}

// isSkipped reports whether a line holds no values. The trees that start with
// "/-" are no part of a scene, and hold passwords.
func isSkipped(line string) bool {
	return line == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "/-")
}

func (sp *scnParser) line(number int, line string) {
	address := line
	end := strings.IndexFunc(line, unicode.IsSpace)
	if end >= 0 {
		address = line[:end]
	}
	var leaves []*param.Param
	node, leaf := param.LookupNode(strings.ToLower(address)), param.Lookup(strings.ToLower(address))
	if node != nil {
		leaves = node.Params
	} else if leaf != nil {
		leaves = []*param.Param{leaf}
	} else {
		sp.damage.add(number, "%q is not an address of the mixer", text.Clip(address, 40))
		return
	}
	sp.recognised = true
	tokens, err := split(line[len(address):], leaves)
	if err != nil {
		sp.damage.add(number, "%s %v", address, err)
		return
	}
	for i, token := range tokens {
		p := leaves[i]
		if p.Law == param.Effect {
			algorithm, ok := sp.values[fmt.Sprintf("/fx/%d/type", p.Slot())]
			if !ok {
				sp.damage.add(number, "%s needs a line /fx/%d before it, which says what its values mean", address, p.Slot())
				return
			}
			p = p.Under(algorithm.String())
			if p.Law == param.Effect {
				return
			}
			label, ok := olderLabels[token]
			if ok && p.Algorithm == "MODD" {
				token = label
			}
		}
		v, err := p.Parse(token)
		if err != nil {
			sp.damage.add(number, "%v", err)
			continue
		}
		sp.values[p.Address] = xr18.Reading{Param: p, Value: v}
	}
}

// split returns a line's values. A name comes first, and runs to the line's last
// quote, since it may hold quotes of its own.
func split(rest string, leaves []*param.Param) ([]string, error) {
	var tokens []string
	rest = strings.TrimSpace(rest)
	if leaves[0].Law == param.Text && rest != "" {
		end := strings.LastIndexByte(rest, '"')
		if rest[0] != '"' || end == 0 {
			return nil, errors.New(`must begin with a name in straight double quotes, "like this"`)
		}
		tokens, rest = []string{rest[1:end]}, rest[end+1:]
	}
	tokens = append(tokens, strings.Fields(rest)...)
	if len(tokens) == 0 || len(tokens) > len(leaves) {
		return nil, fmt.Errorf("has %d values, and takes up to %d", len(tokens), len(leaves))
	}
	return tokens, nil
}
