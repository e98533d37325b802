package store

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	quotes = [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"`", "`"}, {"<", ">"}, {"& '", "'"}}
	// A shell escapes only punctuation and spaces.
	escaped = regexp.MustCompile(`\\([^\pL\pN])`)
	fileURL = regexp.MustCompile(`(?is)^file:(?://(?:localhost)?)?(/[^/].*)`)
)

// Pasted returns the path that a person means by one that they pasted. A
// terminal or a file browser puts it in quotes, escapes its spaces, or makes a
// file:// address of it. An address on another host is left as it is.
func Pasted(path string) string {
	path = unquote(strings.TrimSpace(path))
	m := fileURL.FindStringSubmatch(path)
	if m != nil {
		path = m[1]
		decoded, err := url.PathUnescape(path)
		if err == nil {
			path = decoded
		}
		if filepath.VolumeName(path[1:]) != "" { // /C:/Music
			path = path[1:]
		}
		return filepath.FromSlash(path)
	}
	if filepath.Separator == '\\' || namesBackslash(path) {
		return path
	}
	return escaped.ReplaceAllString(path, "$1")
}

func unquote(path string) string {
	for _, q := range quotes {
		rest, opens := strings.CutPrefix(path, q[0])
		inner, closes := strings.CutSuffix(rest, q[1])
		switch {
		case !opens || !closes:
		case q[0] == "& '": // PowerShell
			return strings.ReplaceAll(inner, "''", "'")
		default:
			return strings.NewReplacer(`'\''`, "'", `'"'"'`, "'").Replace(inner)
		}
	}
	return path
}

// namesBackslash reports whether a file or folder on the path really has a backslash in its name.
func namesBackslash(path string) bool {
	for ; strings.Contains(path, `\`); path = filepath.Dir(path) {
		abs, err := Abs(path)
		if err == nil && Exists(abs) {
			return true
		}
	}
	return false
}
