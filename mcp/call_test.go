package mcp_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/tooltest"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/score"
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
		mcp.Progress(ctx, "working", 0)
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

// drone serves a tool that holds a note on a simulated OP-1, and starts it as a job.
func drone(t *testing.T, home *session.Home, sim *op1test.Sim) (c *tooltest.Client, started tooltest.Result) {
	t.Helper()
	hold := func(ctx context.Context) (nothing, error) {
		return nothing{}, home.OP1(sim).Use(ctx, "a drone", func(ctx context.Context, dev *op1.Device) error {
			_, err := dev.Play(ctx, &score.Score{Notes: []score.Note{{Duration: 500, Pitch: 60}}}, &op1.PlayOptions{NoRecording: true})
			return err
		})
	}
	tool := mcp.Long("toy_drone", "", func(context.Context, nothing) (mcp.Work[nothing], error) {
		return mcp.Work[nothing]{Background: true, Run: hold}, nil
	})
	c = tooltest.New(t, home, []mcp.Toolset{{Name: "toy", Device: "toy", Panic: "toy_panic", Tools: []mcp.Tool{tool}}}, nil)
	return c, c.Try("toy_drone", `{"wait":false}`)
}

func TestClosingTheHomeSilencesItsJobs(t *testing.T) {
	home, sim := tooltest.Home(t), op1test.New(&op1test.Options{Speed: 1})
	c, _ := drone(t, home, sim)
	require.Equal(t, []int{60}, sim.State().Held)
	require.NoError(t, home.Close())
	assert.Empty(t, sim.State().Held)
	assert.Contains(t, c.Fail("toy_drone", "").Text, "closed")
}

func TestABusyDeviceNamesItsJobAndAToolThatCanStopIt(t *testing.T) {
	t.Parallel()
	home, sim := tooltest.Home(t), op1test.New(&op1test.Options{Speed: 1})
	c, started := drone(t, home, sim)
	refused := c.Fail("toy_drone", `{"wait":true}`)
	assert.Equal(t, started.Get("job_id"), refused.Get("job_id"))
	assert.Contains(t, refused.Text, "; wait for it with job_status, or stop it with cancel_job")
	_, elsewhere := drone(t, home, sim)
	assert.Contains(t, elsewhere.Text, "; wait for it, or stop it with toy_panic", "another server cannot cancel that job")
}
