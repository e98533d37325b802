package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/tooltest"
)

type (
	levelArgs struct {
		Level float64  `json:"level" required:"true" range:"-90,10" doc:"in dB"`
		Side  string   `json:"side" enum:"left,right" default:"left"`
		Tags  []string `json:"tags"`
	}
	nothing = struct{}
)

func echo(_ context.Context, in levelArgs) (levelArgs, error) { return in, nil }

func serve(t *testing.T, opts *mcp.Options, tools ...mcp.Tool) *tooltest.Client {
	t.Helper()
	return tooltest.New(t, tooltest.Home(t), []mcp.Toolset{{Name: "test", Tools: tools}}, opts)
}

func TestArgumentsAreForgivenAndFaultsAllReported(t *testing.T) {
	c := serve(t, nil, mcp.Reads("echo", "", echo).Outcome("echoed"))
	assert.JSONEq(t, `{"level":-1.5,"side":"left","tags":[]}`, c.Call("echo", `{"Level":"-1,5","wait_for_previous":true}`).Text)
	r := c.Fail("echo", `{"lvel":1,"side":"up"}`)
	assert.Equal(t, 3, r.Get("problems.#"))
	assert.Contains(t, r.Text, `did you mean \"level\"`)
	assert.Equal(t, false, r.Get("echoed"))
}

func TestALongErrorIsCutAtALineAndSaysWhatIsLeft(t *testing.T) {
	line := errors.New(strings.Repeat("x", 1023))
	c := serve(t, nil, mcp.Reads("fail", "", func(context.Context, nothing) (nothing, error) {
		return nothing{}, errors.Join(slices.Repeat([]error{line}, 100)...)
	}))
	assert.Equal(t, strings.Repeat(line.Error()+"\n", 6)+"and 94 more", c.Fail("fail", "").Get("error"))
}

func TestASchemaSaysBoundsAndDefaultsInWordsToo(t *testing.T) {
	var list struct {
		Tools []struct {
			Name                     string
			InputSchema, Annotations json.RawMessage
		}
	}
	serve(t, nil, mcp.Acts("a_echo", "", echo).Destructive()).Request("tools/list", "{}", &list)
	require.Equal(t, "a_echo", list.Tools[0].Name)
	assert.JSONEq(t, `{"type":"object","required":["level"],"properties":{
		"level":{"type":"number","minimum":-90,"maximum":10,"description":"in dB; -90 to 10"},
		"side":{"type":"string","enum":["left","right"],"default":"left","description":"default left"},
		"tags":{"type":"array","items":{"type":"string"}}}}`, string(list.Tools[0].InputSchema))
	assert.JSONEq(t, `{"readOnlyHint":false,"destructiveHint":true,"idempotentHint":false,"openWorldHint":false}`, string(list.Tools[0].Annotations))
}

func TestAPanicInOneToolFailsThatCallAlone(t *testing.T) {
	c := serve(t, nil, mcp.Reads("echo", "", echo), mcp.Reads("boom", "", func(context.Context, nothing) (nothing, error) { panic("boom") }))
	assert.Contains(t, c.Fail("boom", "").Text, "internal error in boom")
	c.Call("echo", `{"level":0}`)
}

func TestNeedingHandsIsNoErrorAndAPictureHasNoStructure(t *testing.T) {
	c := serve(t, nil,
		mcp.Acts("arm", "", func(context.Context, nothing) (nothing, error) {
			return nothing{}, mcp.NeedHands("arm it", []map[string]string{{"id": "arm"}})
		}),
		mcp.Reads("draw", "", func(context.Context, nothing) (mcp.Picture, error) { return mcp.Picture{PNG: []byte("png")}, nil }))
	assert.Equal(t, "arm", c.Call("arm", "").Get("needs_hands.0.id"))
	assert.Equal(t, []byte("png"), c.Call("draw", "").PNG)
}

func room() []mcp.Toolset {
	return []mcp.Toolset{
		{
			Name: "desk-mix", Device: "desk", Bare: []string{"desk_set"}, Guides: map[string]string{"quickstart": "Use desk_set or desk_set_all."},
			Tools:   []mcp.Tool{mcp.Acts("desk_set", "", echo), mcp.Acts("desk_set_all", "", echo), mcp.Reads("desk_get", "", echo), mcp.Acts("desk_stop", "", echo).Always()},
			Status:  func(context.Context) (any, error) { return nil, errors.New("no desk") },
			Prompts: []mcp.Prompt{{Name: "mix", Arguments: []mcp.PromptArgument{{Name: "what", Default: "a band"}}, Text: "Mix {what} with desk_set."}},
		},
		{Name: "desk-raw", Device: "desk", Optional: true, Tools: []mcp.Tool{mcp.Reads("desk_raw", "", echo)}},
	}
}

func TestFlagsChooseTheTools(t *testing.T) {
	for _, c := range []struct {
		opts mcp.Options
		want []string
	}{
		{mcp.Options{}, []string{"desk_set", "desk_set_all", "desk_get", "desk_stop"}},
		{mcp.Options{Toolsets: []string{"Desk-Raw"}}, []string{"desk_stop", "desk_raw"}},
		{mcp.Options{Toolsets: []string{"all"}, ReadOnly: true}, []string{"desk_get", "desk_raw"}},
		{mcp.Options{Toolsets: []string{"desk"}, BareNames: true}, []string{"set", "desk_set_all", "desk_get", "desk_stop"}},
	} {
		server, err := mcp.NewServer(tooltest.Home(t), room(), &c.opts)
		require.NoError(t, err)
		var names []string
		for _, tool := range server.Tools() {
			if tool.Toolset != "server" {
				names = append(names, tool.Name)
			}
		}
		assert.Equal(t, c.want, names)
	}
	_, err := mcp.NewServer(tooltest.Home(t), room(), &mcp.Options{Toolsets: []string{"dsek"}})
	require.ErrorContains(t, err, "all, default, desk, desk-mix, desk-raw")
	_, err = mcp.NewServer(tooltest.Home(t), append(room(), mcp.Toolset{Device: "lamp"}), &mcp.Options{BareNames: true})
	require.ErrorContains(t, err, "single device")
}

func TestStatusGuidesAndPromptsUseTheServedNames(t *testing.T) {
	c := tooltest.New(t, tooltest.Home(t), room(), &mcp.Options{Toolsets: []string{"default"}, BareNames: true})
	status := c.Call("get_status", "")
	assert.Equal(t, "desk-raw", status.Get("toolsets_off.0"))
	assert.Equal(t, "no desk", status.Get("desk.error"))
	assert.Equal(t, true, c.Call("desk_get", `{"level":0}`).Get("simulated"))
	assert.Contains(t, string(c.Server.Call(t.Context(), "desk_raw", nil).JSON), "add desk-raw to --toolsets")

	const guide = "Use set or desk_set_all."
	assert.Equal(t, guide, c.Call("get_guide", `{"topic":"QuickStart"}`).Get("text"))
	for _, scheme := range []string{"backline", "opbridge"} {
		var resource struct{ Contents []struct{ Text string } }
		c.Request("resources/read", `{"uri":"`+scheme+`://guide/quickstart"}`, &resource)
		assert.Equal(t, guide, resource.Contents[0].Text)
	}
	var prompt struct {
		Messages []struct{ Content struct{ Text string } }
	}
	c.Request("prompts/get", `{"name":"mix"}`, &prompt)
	assert.Equal(t, "Mix a band with set.", prompt.Messages[0].Content.Text)
}
