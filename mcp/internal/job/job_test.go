package job

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/progress"
)

func TestAJobOutlivesItsCallAndReportsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		call, hangUp := context.WithCancel(t.Context())
		job, err := new(List).Start(call, "kind", "name", 40*time.Second, func(ctx context.Context) (any, error) {
			progress.Report(ctx, "working", 0.25)
			time.Sleep(30 * time.Second)
			return "result", ctx.Err()
		})
		require.NoError(t, err)
		hangUp()
		time.Sleep(10 * time.Second)
		assert.Equal(t, Status{
			ID: job.Status().ID, Kind: "kind", Name: "name", State: Running, Stage: "working", Elapsed: 10, Expected: 40, Remaining: 30, Progress: 0.25,
		}, job.Status())
		<-job.done
		assert.Equal(t, Done, job.Status().State)
		assert.Equal(t, "result", job.Status().Result)
	})
}

func TestAJobThatFailsOrPanicsFailsAlone(t *testing.T) {
	var jobs List
	for _, work := range []func(context.Context) (any, error){
		func(context.Context) (any, error) { return nil, errors.New("broken") },
		func(context.Context) (any, error) { panic("broken") },
	} {
		job, err := jobs.Start(t.Context(), "kind", "", 0, work)
		require.NoError(t, err)
		<-job.done
		assert.Equal(t, Failed, job.Status().State)
		assert.Contains(t, job.Status().Error, "broken")
	}
}

func TestOnlyEndedJobsAreForgotten(t *testing.T) {
	var jobs List
	running, err := jobs.Start(t.Context(), "long", "", 0, func(ctx context.Context) (any, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	require.NoError(t, err)
	for range 2 * Kept {
		job, err := jobs.Start(t.Context(), "short", "", 0, func(context.Context) (any, error) { return 1, nil })
		require.NoError(t, err)
		<-job.done
	}
	assert.Len(t, jobs.All(), Kept+1)
	found, err := jobs.Get(running.Status().ID)
	require.NoError(t, err)
	found.Cancel()
	<-running.done
	assert.Equal(t, Cancelled, running.Status().State)
}
