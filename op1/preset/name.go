package preset

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxName is the length of the longest name that a field was seen to write.
const maxName = 11

// cleanName spells a name in the characters that a field writes. It reports
// whether any of them are left.
func cleanName(name string) (string, bool) {
	spelt := strings.Map(func(r rune) rune {
		switch {
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9', r == '-', r == '#':
			return r
		case r == '♯':
			return '#'
		case r == '♭':
			return 'b'
		case unicode.Is(unicode.Mn, r):
			return -1 // an accent, parted from its letter
		}
		return ' '
	}, strings.ToLower(norm.NFKD.String(name)))
	spelt = strings.Join(strings.Fields(spelt), " ")
	spelt = strings.TrimSpace(spelt[:min(len(spelt), maxName)])
	return spelt, spelt != ""
}
