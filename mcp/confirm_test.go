package mcp_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp"
)

// A fader rises by 10 on each confirmed call, so each plan differs from the last.
type fader struct{ level atomic.Int64 }

func (f *fader) tool() mcp.Tool {
	return mcp.Acts("raise", "", func(ctx context.Context, _ nothing) (nothing, error) {
		from := f.level.Load()
		err := mcp.Confirm(ctx, mcp.Question{Reasons: []string{"loud"}, Changes: []string{fmt.Sprintf("from %d to %d", from, from+10)}})
		if err == nil {
			f.level.Add(10)
		}
		return nothing{}, err
	}).Guarded()
}

func TestWhereNobodyCanBeAskedTheModelConfirms(t *testing.T) {
	var f fader
	c := serve(t, nil, f.tool())
	r := c.Fail("raise", "")
	assert.Equal(t, "from 0 to 10", r.Get("planned.0"))
	assert.Contains(t, r.Get("error"), "confirm=true")
	assert.Zero(t, f.level.Load())
	c.Call("raise", `{"confirm":true}`)
	assert.EqualValues(t, 10, f.level.Load())
}

func TestAPendingCallAppliesOnceAndOnlyItsOwnPlan(t *testing.T) {
	var f fader
	c := serve(t, &mcp.Options{Confirm: mcp.Person, ConfirmCommand: "server confirm"}, f.tool())
	r := c.Fail("raise", `{"confirm":true}`)
	assert.Contains(t, r.Get("error"), fmt.Sprint("server confirm ", r.Get("confirmation_id")))
	c.Fail("raise", `{"confirm":true}`)
	waiting := c.Server.Pending()
	require.Len(t, waiting, 2)

	assert.False(t, c.Server.Approve(t.Context(), waiting[0]).IsError)
	assert.Contains(t, string(c.Server.Approve(t.Context(), waiting[0]).JSON), "has been used")
	assert.Contains(t, string(c.Server.Approve(t.Context(), waiting[1]).JSON), "from 10 to 20", "its plan is stale")
	assert.EqualValues(t, 10, f.level.Load())
}

type person func(question string) protocol.ElicitationResponse

func (p person) Elicit(_ context.Context, request protocol.ElicitationRequest) (*protocol.ElicitationResult, error) {
	return &protocol.ElicitationResult{ElicitationResponse: p(request.Params.Message)}, nil
}

func answer(action protocol.ElicitationResponseAction, yes bool) protocol.ElicitationResponse {
	return protocol.ElicitationResponse{Action: action, Content: map[string]any{"confirm": yes}}
}

// raiseBefore calls the tool with confirm=true from a client that can ask p.
func raiseBefore(t *testing.T, p person, f *fader, policy mcp.Policy, version string) *protocol.CallToolResult {
	t.Helper()
	handler, err := serve(t, &mcp.Options{Confirm: policy}, f.tool()).Server.Handler(t.Context(), "t", nil)
	require.NoError(t, err)
	web := httptest.NewServer(handler)
	defer web.Close()
	var opts []transport.StreamableHTTPCOption
	if version < "2026" {
		opts = append(opts, transport.WithContinuousListening()) //nolint:staticcheck // the older protocol needs it for the server's own requests
	}
	link, err := transport.NewStreamableHTTP(web.URL+"/mcp/t", opts...)
	require.NoError(t, err)
	c := client.NewClient(link, client.WithElicitationHandler(p))
	defer c.Close()
	require.NoError(t, c.Start(t.Context()))
	var hello protocol.InitializeRequest
	hello.Params.ProtocolVersion, hello.Params.ClientInfo = version, protocol.Implementation{Name: "test", Version: "1"}
	agreed, err := c.Initialize(t.Context(), hello)
	require.NoError(t, err)
	require.Equal(t, version, agreed.ProtocolVersion)
	var call protocol.CallToolRequest
	call.Params.Name, call.Params.Arguments = "raise", map[string]bool{"confirm": true}
	result, err := c.CallTool(t.Context(), call)
	require.NoError(t, err)
	return result
}

func TestWhereThePersonCanBeAskedOnlyTheirYesCounts(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		for _, no := range []protocol.ElicitationResponse{answer("decline", true), answer("cancel", false), answer("accept", false)} {
			var f fader
			result := raiseBefore(t, func(string) protocol.ElicitationResponse { return no }, &f, mcp.Ask, version)
			assert.True(t, result.IsError)
			assert.Contains(t, fmt.Sprint(result.Content), "--confirm model")
			assert.Zero(t, f.level.Load())
		}

		var f fader
		var asked []string
		result := raiseBefore(t, func(question string) protocol.ElicitationResponse {
			asked = append(asked, question)
			if len(asked) == 1 {
				f.level.Store(5) // somebody moves the fader while the question is up
			}
			return answer("accept", true)
		}, &f, mcp.Person, version)
		assert.False(t, result.IsError)
		require.Len(t, asked, 2, "a yes covers one plan")
		assert.Contains(t, asked[1], "from 5 to 15")
		assert.EqualValues(t, 15, f.level.Load())

		result = raiseBefore(t, func(string) protocol.ElicitationResponse { return answer("decline", false) }, &f, mcp.Model, version)
		assert.False(t, result.IsError, "this policy never asks")
	}
}
