package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/backline/backline/internal/progress"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/mcp/internal/job"
)

// Progress tells whoever waits for the work in ctx what it is doing, in a word
// or two, and how far it is, from 0 to 1. A fraction of 0 means unknown.
func Progress(ctx context.Context, stage string, fraction float64) {
	progress.Report(ctx, stage, fraction)
}

// WithProgress returns a context in which [Progress] calls report.
func WithProgress(ctx context.Context, report func(stage string, fraction float64)) context.Context {
	return progress.With(ctx, report)
}

// jobResult is a job's result in the form that a direct call would have had.
type jobResult Result

func (r jobResult) MarshalJSON() ([]byte, error) { return r.JSON, nil }

func (c *call) newJob(ctx context.Context, work Work[any]) (*job.Job, error) {
	s := c.server
	return s.jobs.Start(ctx, c.tool.name, cmp.Or(work.Name, c.tool.name), work.Expected, func(ctx context.Context) (any, error) {
		value, err := work.Run(ctx)
		result := s.present(c.tool, value, err)
		_, needsHands := errors.AsType[handsNeeded](err)
		if needsHands {
			err = nil
		}
		return jobResult(result), err
	})
}

// runOrDetach answers as a direct call would, or with a job once the work has taken too long for that.
func (c *call) runOrDetach(ctx context.Context, work Work[any]) (any, error) {
	value, detached, err := job.RunOrDetach(ctx, c.server.opts.SyncLimit, work.Run, func(run job.Work) (*job.Job, error) {
		work.Run = run
		return c.newJob(ctx, work)
	})
	if detached != nil {
		return c.server.describeJob(detached), nil
	}
	return value, err
}

func (c *call) startJob(ctx context.Context, work Work[any]) (any, error) {
	j, err := c.newJob(ctx, work)
	if err != nil {
		return nil, err
	}
	if err := j.WaitUnderway(ctx); err != nil {
		return nil, err
	}
	return c.server.describeJob(j), nil
}

type jobList struct {
	Jobs []job.Status `json:"jobs"`
}

func (s *Server) listJobs(onlyRunning bool) []job.Status {
	var list []job.Status
	for _, j := range s.jobs.All() {
		status := j.Status()
		status.Result, status.Error = nil, text.Clip(status.Error, 100)
		if !onlyRunning || !status.Ended() {
			list = append(list, status)
		}
	}
	return list
}

type jobReport struct {
	job.Status
	Next      string `json:"next,omitempty"`
	Simulated bool   `json:"simulated,omitempty"`
}

func (s *Server) describeJob(j *job.Job) jobReport {
	report := jobReport{Status: j.Status()}
	t, err := s.find(report.Kind)
	if err == nil {
		report.Simulated = s.simulates(t)
	}
	if !report.Ended() {
		report.Next = "call job_status with this job_id"
	}
	return report
}

func (s *Server) jobStatus(ctx context.Context, in jobStatusArgs) (jobReport, error) {
	const longestWait = 45
	j, err := s.jobs.Get(in.JobID)
	if err != nil {
		return jobReport{}, err
	}
	j.Wait(ctx, time.Duration(min(in.WaitSeconds, longestWait)*float64(time.Second)))
	return s.describeJob(j), nil
}

func (s *Server) cancelJob(ctx context.Context, in jobArgs) (jobReport, error) {
	// Long enough for a run to fall silent, so that the answer is usually final.
	const moment = 500 * time.Millisecond
	j, err := s.jobs.Get(in.JobID)
	if err != nil {
		return jobReport{}, err
	}
	j.Cancel()
	j.Wait(ctx, moment)
	return s.describeJob(j), nil
}
