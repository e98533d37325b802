package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/session"
)

type (
	guideArgs struct {
		Topic string `json:"topic" default:"overview"`
	}
	jobArgs struct {
		JobID string `json:"job_id" required:"true"`
	}
	jobStatusArgs struct {
		jobArgs
		WaitSeconds float64 `json:"wait_seconds" default:"20" range:"0," doc:"returns as soon as the job ends; 45 at most"`
	}
)

func (s *Server) ownTools() []Tool {
	return []Tool{
		Reads("get_status", "What is connected and what to do about what is not, the mode and constraints, the session, running jobs, and what was last set.", s.status),
		Reads("get_guide", "How to use this server. Start with quickstart; every answer lists the topics.",
			func(_ context.Context, in guideArgs) (guide, error) { return s.guide(in.Topic) }),
		Reads("job_status", "Wait for a job. Once it has ended, result is what the direct call would have returned.", s.jobStatus),
		Reads("list_jobs", "The running jobs and the last 50 that ended, without their results.",
			func(context.Context, struct{}) (jobList, error) { return jobList{s.jobs(false)}, nil }),
		Acts("cancel_job", "Stop a job. Notes are released, and audio recorded so far is kept.", s.cancelJob).Idempotent(),
	}
}

type guide struct {
	Topic  string   `json:"topic"`
	Text   string   `json:"text"`
	Topics []string `json:"topics"`
}

func (s *Server) topics() []string { return slices.Sorted(maps.Keys(s.guides)) }

func (s *Server) guide(topic string) (guide, error) {
	topic = text.Fold(topic)
	content, ok := s.guides[topic]
	if !ok {
		return guide{}, fmt.Errorf("there is no guide %q; the topics are %s", text.Clip(topic, 40), strings.Join(s.topics(), ", "))
	}
	return guide{topic, content, s.topics()}, nil
}

type serverStatus struct {
	Notices     []string            `json:"notices,omitempty"`
	Version     string              `json:"version"`
	Simulated   bool                `json:"simulated"`
	Home        string              `json:"home"`
	Session     string              `json:"session,omitempty"`
	Mode        session.Mode        `json:"mode,omitempty"`
	Constraints json.Marshaler      `json:"constraints,omitempty"`
	Jobs        []session.JobStatus `json:"running_jobs"`
	ReadOnly    bool                `json:"read_only,omitempty"`
	ToolsetsOff []string            `json:"toolsets_off"`
}

// status has one more field for each device, so its shape is not a struct's.
func (s *Server) status(ctx context.Context, _ struct{}) (json.RawMessage, error) {
	own := serverStatus{
		Notices: s.opts.Notices, Version: cmp.Or(s.opts.Version, "devel"), Simulated: s.home.Simulated(), Home: s.home.Path(),
		Jobs: s.jobs(true), ReadOnly: s.opts.ReadOnly, ToolsetsOff: s.setsOff,
	}
	if config, err := s.home.Config(); err != nil {
		own.Notices = append(slices.Clone(own.Notices), err.Error())
	} else {
		own.Notices = slices.Concat(own.Notices, config.Warnings)
		own.Mode, own.Constraints = config.Mode, config.Constraints
		_, own.Session, _ = s.home.Sessions() // left out if the folder cannot be read
	}
	parts := []any{own}
	for _, set := range s.sets {
		if set.Status == nil {
			continue
		}
		status, err := set.Status(ctx)
		if err != nil {
			status = failure{Error: s.rename.Replace(err.Error())}
		}
		data, err := encode(status)
		if err != nil {
			return nil, err
		}
		parts = append(parts, map[string]json.RawMessage{cmp.Or(set.Device, set.Name): data})
	}
	return merge(parts)
}

type jobList struct {
	Jobs []session.JobStatus `json:"jobs"`
}

func (s *Server) jobs(onlyRunning bool) []session.JobStatus {
	var list []session.JobStatus
	for _, job := range s.home.Jobs().List() {
		status := job.Status()
		status.Result, status.Error = nil, text.Clip(status.Error, 100)
		if !onlyRunning || isRunning(status) {
			list = append(list, status)
		}
	}
	return list
}

func isRunning(s session.JobStatus) bool {
	return s.State == session.Running || s.State == session.Cancelling
}

type jobReport struct {
	session.JobStatus
	Next      string `json:"next,omitempty"`
	Simulated bool   `json:"simulated,omitempty"`
}

func (s *Server) describeJob(job *session.Job) jobReport {
	report := jobReport{JobStatus: job.Status()}
	if t, err := s.find(report.Kind); err == nil {
		report.Simulated = s.simulates(t)
	}
	if isRunning(report.JobStatus) {
		report.Next = "call job_status with this job_id"
	}
	return report
}

func (s *Server) jobStatus(ctx context.Context, in jobStatusArgs) (jobReport, error) {
	const longestWait = 45
	job, err := s.home.Jobs().Get(in.JobID)
	if err != nil {
		return jobReport{}, err
	}
	return s.awaitJob(ctx, job, time.Duration(min(in.WaitSeconds, longestWait)*float64(time.Second))), nil
}

func (s *Server) cancelJob(ctx context.Context, in jobArgs) (jobReport, error) {
	// Long enough for a run to fall silent, so that the answer is usually final.
	const moment = 500 * time.Millisecond
	job, err := s.home.Jobs().Get(in.JobID)
	if err != nil {
		return jobReport{}, err
	}
	job.Cancel()
	return s.awaitJob(ctx, job, moment), nil
}

func (s *Server) awaitJob(ctx context.Context, job *session.Job, patience time.Duration) jobReport {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case <-job.Done():
	case <-ctx.Done():
	}
	return s.describeJob(job)
}
