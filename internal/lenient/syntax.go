package lenient

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// slips are the usual reasons why a document is not JSON. Each pattern is
// matched from the byte at which reading failed.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile("^```"), "remove the Markdown code fence around it"},
	{regexp.MustCompile(`^(//|/\*|#)`), `JSON has no comments; remove this one, or make it a "comment" field`},
	{regexp.MustCompile(`^(NaN|Infinity)`), "NaN and Infinity are not numbers in JSON; give a number, or leave the field out"},
	{regexp.MustCompile(`^(True|False|None)`), "write true, false and null in lower case"},
	{regexp.MustCompile(`^['‘’“”„]`), "use straight double quotes"},
}

// syntaxMessage says where data stops being JSON, without quoting it: the file
// may be of another kind, and private.
func syntaxMessage(data []byte) string {
	if len(bytes.TrimSpace(data)) == 0 {
		return "there is nothing in it; expected JSON"
	}
	offset := len(data)
	err := json.NewDecoder(bytes.NewReader(data)).Decode(new(json.RawMessage))
	cutShort := errors.Is(err, io.ErrUnexpectedEOF)
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		offset = int(syntax.Offset)
	}
	before := data[:offset]
	line, column := 1+bytes.Count(before, []byte("\n")), offset-bytes.LastIndexByte(before, '\n')-1
	advice := "it ends too soon; close every bracket, or copy it again"
	if !cutShort {
		advice = syntaxAdvice(data, max(offset-1, 0))
	}
	return fmt.Sprintf("not valid JSON at line %d, column %d; %s", line, column, advice)
}

func syntaxAdvice(data []byte, at int) string {
	closes := data[at] == '}' || data[at] == ']'
	if closes && bytes.HasSuffix(bytes.TrimSpace(data[:at]), []byte(",")) {
		return "remove the comma before this bracket"
	}
	for _, slip := range slips {
		if slip.pattern.Match(data[at:]) {
			return slip.advice
		}
	}
	return "look for a missing or extra comma, bracket or straight double quote"
}
