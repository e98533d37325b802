package mcp_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/tooltest"
	"github.com/backline/backline/session"
)

type slowArgs struct {
	Seconds int    `json:"seconds"`
	Then    string `json:"then"`
}

func slow(_ context.Context, in slowArgs) (mcp.Work[levelArgs], error) {
	return mcp.Work[levelArgs]{Expected: time.Duration(in.Seconds) * time.Second, Run: func(ctx context.Context) (levelArgs, error) {
		if in.Then == "refuse" {
			return levelArgs{}, errors.New("no device")
		}
		session.Progress(ctx, "working", 0)
		if in.Then == "hang" {
			<-ctx.Done()
		}
		return levelArgs{Level: 3}, ctx.Err()
	}}, nil
}

func TestLongWorkIsAJobWithTheResultOfADirectCall(t *testing.T) {
	c := serve(t, nil, mcp.Long("slow", "", slow))
	for args, isJob := range map[string]bool{`{"seconds":25}`: false, `{"seconds":26}`: true, `{"seconds":26,"wait":"true"}`: false, `{"wait":false}`: true} {
		assert.Equal(t, isJob, c.Try("slow", args).Get("job_id") != nil, args)
		assert.JSONEq(t, `{"level":3,"side":"","tags":[]}`, c.Call("slow", args).Text, args)
	}
}

func TestAJobOnASimulatorSaysSoWhileItRuns(t *testing.T) {
	c := tooltest.New(t, tooltest.Home(t), []mcp.Toolset{{Name: "test", Device: "toy", Tools: []mcp.Tool{mcp.Long("slow", "", slow)}}}, nil)
	id := c.Try("slow", `{"seconds":99,"then":"hang"}`).Get("job_id")
	assert.Equal(t, true, c.Try("job_status", `{"job_id":%q,"wait_seconds":0}`, id).Get("simulated"))
}

func TestWorkThatCannotBeginFailsAsACall(t *testing.T) {
	c := serve(t, nil, mcp.Long("slow", "", slow))
	assert.Equal(t, "no device", c.Fail("slow", `{"seconds":99,"then":"refuse"}`).Get("error"))
}

func TestAJobCanBeWatchedAndCancelled(t *testing.T) {
	c := serve(t, nil, mcp.Long("slow", "", slow))
	id := c.Try("slow", `{"seconds":99,"then":"hang"}`).Get("job_id")
	assert.Equal(t, "running", c.Call("job_status", `{"job_id":%q,"wait_seconds":0}`, id).Get("status"))
	assert.Equal(t, id, c.Call("get_status", "").Get("running_jobs.0.job_id"))
	c.Call("cancel_job", `{"job_id":%q}`, id)
	assert.Equal(t, "cancelled", c.Call("job_status", `{"job_id":%q}`, id).Get("status"))
	assert.Equal(t, "slow", c.Call("list_jobs", "").Get("jobs.0.kind"))
	assert.Contains(t, c.Fail("job_status", `{"job_id":"nope"}`).Text, "not found")
}
