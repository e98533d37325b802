package mcp_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/tooltest"
)

type pathArgs struct {
	Path string `json:"path"`
}

func TestFileArgumentsAreConfinedLinksIncluded(t *testing.T) {
	home, allowed, outside := tooltest.Home(t), t.TempDir(), t.TempDir()
	require.NoError(t, home.SetSecret(t.Context(), "SOME_KEY", "x"))
	for _, dir := range []string{home.Path(), home.Path("private"), allowed, outside} {
		require.NoError(t, os.MkdirAll(dir, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	}
	if err := os.Symlink(outside, filepath.Join(allowed, "out")); err != nil {
		t.Skip("this system makes no symbolic links")
	}
	require.NoError(t, os.Symlink(home.SecretsPath(), filepath.Join(allowed, "keys")))
	require.NoError(t, os.Symlink(filepath.Join(outside, "new"), filepath.Join(allowed, "dangling")))
	tool := func(name string, check func(context.Context, string) (string, error)) mcp.Tool {
		return mcp.Reads(name, "", func(ctx context.Context, in pathArgs) (out pathArgs, err error) {
			out.Path, err = check(ctx, in.Path)
			return out, err
		})
	}
	sets := []mcp.Toolset{{Name: "test", Private: []string{home.Path("private")}, Tools: []mcp.Tool{tool("read", mcp.ReadPath), tool("write", mcp.WritePath)}}}
	remote := tooltest.New(t, home, sets, &mcp.Options{AllowDirs: []string{allowed}})

	for _, c := range []struct {
		tool, path    string
		remote, local bool
	}{
		{"read", home.Path("file"), true, true},
		{"read", allowed + "/file", true, true},
		{"read", outside + "/file", false, true},
		{"read", allowed + "/out/file", false, true},
		{"read", allowed + "/../" + filepath.Base(outside) + "/file", false, true},
		{"read", home.SecretsPath(), false, false},
		{"read", allowed + "/keys", false, false},
		{"read", home.Path("private", "file"), false, false},
		{"write", "new/a.txt", true, true},
		{"write", allowed + "/new", true, true},
		{"write", allowed + "/file", false, false},
		{"write", allowed + "/out/new", false, false},
		{"write", allowed + "/dangling", false, false},
		{"write", "../config.json", false, false},
	} {
		spellings := []string{c.path, `"` + c.path + `"`}
		if filepath.IsAbs(c.path) && filepath.Separator == '/' {
			spellings = append(spellings, strings.ReplaceAll(c.path, ".", `\.`), "file://"+strings.ReplaceAll(c.path, ".", "%2E"))
		}
		for _, path := range spellings {
			args := fmt.Sprintf(`{"path":%q}`, path)
			assert.Equal(t, c.remote, !remote.Try(c.tool, args).IsError, "over HTTP: %s %s", c.tool, path)
			assert.Equal(t, c.local, !remote.Server.Call(t.Context(), c.tool, []byte(args)).IsError, "locally: %s %s", c.tool, path)
		}
	}
	assert.Contains(t, remote.Fail("write", `{"path":"file://elsewhere/new"}`).Text, "another computer")
}
