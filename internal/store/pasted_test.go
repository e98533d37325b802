//go:build unix

package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPastedPathMeansWhatWasDragged(t *testing.T) {
	const want = "/Music/Zoë's mix #2 (live).wav"
	for _, pasted := range []string{
		want,
		`"/Music/Zoë's mix #2 (live).wav"`,
		`“/Music/Zoë's mix #2 (live).wav”`,
		`'/Music/Zoë'\''s mix #2 (live).wav' `,
		`& '/Music/Zoë''s mix #2 (live).wav'`,
		`/Music/Zoë\'s\ mix\ \#2\ \(live\).wav `,
		`"/Music/Zoë's\ mix\ #2\ (live).wav"`,
		"file:///Music/Zo%C3%AB's%20mix%20%232%20(live).wav\r\n",
		"<FILE://localhost/Music/Zoë's mix #2 (live).wav>",
		"'file:/Music/Zo%C3%AB%27s%20mix%20%232%20(live).wav'",
	} {
		assert.Equal(t, want, Pasted(pasted), pasted)
	}
	for _, plain := range []string{"", `"`, "/a/100%20.wav", "'tis.wav", `C:\Music\a.wav`, "file://server/a.wav", "file:////server/a.wav"} {
		assert.Equal(t, plain, Pasted(plain))
	}
}

func TestARealBackslashInANameIsKept(t *testing.T) {
	dir := filepath.Join(t.TempDir(), `AC\ DC`)
	require.NoError(t, os.Mkdir(dir, 0o755))
	for _, path := range []string{dir, filepath.Join(dir, "new", "a.wav")} {
		assert.Equal(t, path, Pasted(path))
	}
}
