package clientconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	started = Server{Command: `C:\go bin\mcpserver`, Args: []string{"--sim"}, Env: map[string]string{"XR18_HOST": "127.0.0.1"}}
	served  = Server{URL: "http://127.0.0.1:8765/mcp", Token: "T"}
)

func merge(t *testing.T, client, old string, s Server) string {
	t.Helper()
	c, err := Find(client)
	require.NoError(t, err)
	merged, err := c.Merge([]byte(old), s)
	require.NoError(t, err)
	return string(merged)
}

func TestEachClientGetsItsOwnKeys(t *testing.T) {
	const stdio, header = `"command":"C:\\go bin\\mcpserver","args":["--sim"],"env":{"XR18_HOST":"127.0.0.1"}`, `"headers":{"Authorization":"Bearer T"}`
	assert.JSONEq(t, `{"mcpServers":{"backline":{`+stdio+`}}}`, merge(t, "Claude Desktop", "", started))
	assert.JSONEq(t, `{"servers":{"backline":{"type":"stdio",`+stdio+`}}}`, merge(t, "VS Code", "", started))
	for client, address := range map[string]string{"claude-code": `"type":"http","url"`, "cursor": `"url"`, "gemini-cli": `"httpUrl"`, "antigravity": `"serverUrl"`} {
		assert.JSONEq(t, `{"mcpServers":{"backline":{`+address+`:"http://127.0.0.1:8765/mcp",`+header+`}}}`, merge(t, client, "", served), client)
	}
	assert.Equal(t, "URL: http://127.0.0.1:8765/mcp/T\n", merge(t, "claude.ai", "", served))
	assert.Contains(t, merge(t, "librechat", "", served), "allowedAddresses:\n    - \"127.0.0.1:8765\"")
}

func TestMergingKeepsWhatThePersonHad(t *testing.T) {
	old := "\xef\xbb\xbf" + `{"z":1.50,"mcpServers":{"other":{"command":"x"},"backline":{"command":"old","timeout":5,"env":{"MINE":"1"}}},"a":2}`
	merged := merge(t, "cursor", old, started)
	assert.JSONEq(t, `{"z":1.5,"a":2,"mcpServers":{"other":{"command":"x"},"backline":{"timeout":5,"command":"C:\\go bin\\mcpserver","args":["--sim"],"env":{"MINE":"1","XR18_HOST":"127.0.0.1"}}}}`, merged)
	assert.Regexp(t, `(?s)"z": 1\.50.*"mcpServers".*"a"`, merged)
}

func TestATOMLTableIsUpdatedAndAllElseStays(t *testing.T) {
	const old = "model = \"m\" # mine\n\n[mcp_servers.backline]\ncommand = \"old\"\nargs = [\n  \"x\",\n]\ntool_timeout_sec = 120\n[mcp_servers.backline.env]\nA = \"1\"\nXR18_HOST = \"old\"\n\n[mcp_servers.backline2]\ncommand = \"y\"\n"
	const want = `model = "m" # mine

[mcp_servers.backline]
args = ["--sim"]
command = "C:\\go bin\\mcpserver"
tool_timeout_sec = 120
[mcp_servers.backline.env]
XR18_HOST = "127.0.0.1"
A = "1"

[mcp_servers.backline2]
command = "y"
`
	assert.Equal(t, want, merge(t, "codex", old, started))
	assert.Equal(t, want, merge(t, "codex", want, started))
	windows := strings.NewReplacer("\n", "\r\n")
	assert.Equal(t, windows.Replace(want), merge(t, "codex", windows.Replace(old), started))
	assert.Equal(t, `model = "m" # mine

[mcp_servers.backline]
bearer_token_env_var = "BACKLINE_TOKEN"
url = "http://127.0.0.1:8765/mcp"
tool_timeout_sec = 120

[mcp_servers.backline2]
command = "y"
`, merge(t, "codex", old, served))
}

func TestWhatOnlyLooksLikeOurTOMLEntryIsKept(t *testing.T) {
	const entry = "\n[mcp_servers.backline]\nargs = []\ncommand = \"m\"\n"
	for _, old := range []string{
		"notes = \"\"\"\n[mcp_servers.backline]\ncommand = \"mine\"\n\n\"\"\"\n",
		"[aliases]\nbackline = \"band\"\n",
		"[\"mcp_servers.backline\"]\ncommand = \"mine\"\n",
		"limit = nan\nwhen = 1979-05-27T07:32:00-08:00\n[[profiles]]\nrows = [\n[\"a\"]\n]\n",
	} {
		assert.Equal(t, old+entry, merge(t, "codex", old, Server{Command: "m"}))
	}
	const next = "# theirs\n[projects.\"/a=b,c\"]\ncommand = \"mine\"\n"
	assert.Equal(t, "['mcp_servers' . \"backline\"] # ours\nargs = []\ncommand = \"m\"\n"+next,
		merge(t, "codex", "['mcp_servers' . \"backline\"] # ours\n  'command' = '''\nold''' # gone\n"+next, Server{Command: "m"}))
}

func TestATOMLFileThatCannotBeEditedSafelyIsLeftAlone(t *testing.T) {
	c, err := Find("codex")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "config.toml")
	for old, why := range map[string]string{
		"[mcp_servers.backline]\nenv = { A = \"1\" }\n":   "inline",
		"mcp_servers = { other = { command = \"x\" } }\n": "inline",
		"[[mcp_servers]]\nname = \"x\"\n":                 "changing something else",
		"[[mcp_servers.backline]]\nname = \"x\"\n":        "changing something else",
		"a = 1\nmodel = \"m\n":                            "not valid TOML: line 2",
		"name = \"Zo\xeb\"\n":                             "not in UTF-8",
	} {
		require.NoError(t, os.WriteFile(path, []byte(old), 0o600))
		_, err := c.Write(path, started)
		require.ErrorContains(t, err, why, old)
		kept, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, old, string(kept))
	}
}

func TestWriteBacksUpFirstAndLeavesCommentedFilesAlone(t *testing.T) {
	c, err := Find("vscode")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "mcp.json")
	require.NoError(t, os.WriteFile(path, []byte("{ // mine\n}"), 0o600))
	_, err = c.Write(path, started)
	require.ErrorContains(t, err, "left alone")

	require.NoError(t, os.WriteFile(path, []byte(`{"inputs":[]}`), 0o600))
	backup, err := c.Write(path, started)
	require.NoError(t, err)
	kept, err := os.ReadFile(backup)
	require.NoError(t, err)
	assert.Equal(t, []byte(`{"inputs":[]}`), kept)
	backup, err = c.Write(path, started)
	require.NoError(t, err)
	assert.Empty(t, backup, "nothing changed the second time")
}
