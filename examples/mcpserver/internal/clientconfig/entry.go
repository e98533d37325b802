package clientconfig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/text"
)

// A Server says how a client reaches the server: by starting Command or, if
// URL is set, over HTTP.
type Server struct {
	Command    string
	Args       []string
	Env        map[string]string
	URL, Token string
}

// Merge returns the content of a client's file with the server's entry in it.
// Everything else in old, which may be empty, is kept.
func (c Client) Merge(old []byte, s Server) ([]byte, error) {
	if s.URL != "" && c.urlKey == "" {
		return nil, fmt.Errorf("%s starts its servers itself, and takes no URL", c.Name)
	}
	decoded := text.Decode(old)
	if !utf8.Valid(old) && bytes.ContainsRune(decoded, utf8.RuneError) {
		return nil, errors.New("it is not in UTF-8, and rewriting it would spoil its accented letters")
	}
	old = decoded
	switch {
	case c.Format == JSON:
		return c.mergeJSON(old, s)
	case c.Format == TOML:
		return mergeTOML(old, s)
	case c.Format == YAML:
		address, err := url.Parse(s.URL)
		if err != nil {
			return nil, err
		}
		return fmt.Appendf(nil, "mcpServers:\n  %s:\n    type: streamable-http\n    url: %s\n    headers:\n      Authorization: %s\n    timeout: 60000\nmcpSettings:\n  allowedAddresses:\n    - %s\n",
			ServerName, quote(s.URL), quote("Bearer "+s.Token), quote(address.Host)), nil
	case c.Remote:
		return fmt.Appendf(nil, "URL: %s/%s\n", strings.TrimSuffix(s.URL, "/"), url.PathEscape(s.Token)), nil
	}
	return fmt.Appendf(nil, "URL: %s\nBearer key: %s\n", s.URL, s.Token), nil
}

// quote writes a string or a list of them as JSON, which TOML and YAML also read.
func quote(v any) json.RawMessage {
	data, _ := json.Marshal(v) // strings always encode
	return data
}

// An object is a JSON object that keeps the order of its keys.
type object []lenient.Member

func parseObject(data []byte) (object, error) {
	if len(bytes.TrimSpace(data)) == 0 || string(data) == "null" {
		return nil, nil
	}
	if !json.Valid(data) {
		return nil, errors.New("it is not plain JSON (it may have comments), and rewriting it could lose something")
	}
	return lenient.Members(data)
}

func (o object) child(key string) (object, error) {
	for _, m := range o {
		if m.Key == key {
			return parseObject(m.Value)
		}
	}
	return nil, nil
}

func (o *object) set(key string, value json.RawMessage) {
	i := slices.IndexFunc(*o, func(m lenient.Member) bool { return m.Key == key })
	if i >= 0 {
		(*o)[i].Value = value
	} else {
		*o = append(*o, lenient.Member{Key: key, Value: value})
	}
}

func (o object) json() json.RawMessage {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = fmt.Sprintf("%s:%s", quote(m.Key), m.Value)
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

func (c Client) mergeJSON(old []byte, s Server) ([]byte, error) {
	root, rootErr := parseObject(old)
	servers, serversErr := root.child(c.servers)
	entry, entryErr := servers.child(ServerName)
	env, envErr := entry.child("env")
	if err := cmp.Or(rootErr, serversErr, entryErr, envErr); err != nil {
		return nil, err
	}
	// What the person added to the entry, such as a timeout or a variable, stays.
	entry = slices.DeleteFunc(entry, func(m lenient.Member) bool {
		return slices.Contains([]string{"type", "command", "args", "env", "headers", c.urlKey}, m.Key)
	})
	transport := "stdio"
	if s.URL != "" {
		transport = "http"
	}
	if c.typed {
		entry.set("type", quote(transport))
	}
	if s.URL != "" {
		entry.set(c.urlKey, quote(s.URL))
		entry.set("headers", object{{Key: "Authorization", Value: quote("Bearer " + s.Token)}}.json())
	} else {
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			env.set(name, quote(s.Env[name]))
		}
		entry.set("command", quote(s.Command))
		entry.set("args", quote(append([]string{}, s.Args...)))
		entry.set("env", env.json())
	}
	servers.set(ServerName, entry.json())
	root.set(c.servers, servers.json())
	var out bytes.Buffer
	err := json.Indent(&out, root.json(), "", "  ")
	return append(out.Bytes(), '\n'), err
}
