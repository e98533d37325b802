// Package job runs work that goes on after the call that started it has returned.
package job

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/backline/backline/internal/progress"
)

// Work is what a job does.
type Work func(context.Context) (any, error)

// A State is where a job is in its life.
type State string

// The states of a job.
const (
	Running    State = "running"
	Cancelling State = "cancelling"
	Done       State = "done"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// A Status is a job at one moment.
type Status struct {
	ID        string  `json:"job_id"`
	Kind      string  `json:"kind"`
	Name      string  `json:"name"`
	State     State   `json:"status"`
	Stage     string  `json:"stage"`
	Elapsed   float64 `json:"elapsed_seconds"`
	Expected  float64 `json:"expected_seconds"`
	Remaining float64 `json:"remaining_seconds"`
	Progress  float64 `json:"progress"` // from 0 to 1
	// Result and Error are what the work returned, once it has ended.
	Result any    `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Ended reports whether the work has returned.
func (s Status) Ended() bool { return s.State != Running && s.State != Cancelling }

// A Job is one piece of work.
type Job struct {
	id, kind, name string
	expected       time.Duration
	cancel         context.CancelFunc
	underway, done chan struct{}

	mu           sync.Mutex
	state        State
	stage        string
	fraction     float64 // as last reported
	began, ended time.Time
	result       any
	err          error
}

// Wait returns once the job has ended or the time is up, or when ctx ends.
func (j *Job) Wait(ctx context.Context, patience time.Duration) {
	select {
	case <-j.done:
	case <-time.After(patience):
	case <-ctx.Done():
	}
}

// WaitUnderway waits until the job has reported progress. Work that cannot begin,
// because a device is busy or missing, ends without that, and its error is returned.
func (j *Job) WaitUnderway(ctx context.Context) error {
	const patience = 3 * time.Second // longer than the wait for a busy device
	select {
	case <-j.underway:
	case <-time.After(patience):
	case <-ctx.Done():
		j.Cancel() // nobody would learn its id
		return context.Cause(ctx)
	case <-j.done:
		if j.Status().Stage == "" {
			return j.err
		}
	}
	return nil
}

// Cancel asks the job to stop, and does not wait for that.
func (j *Job) Cancel() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.state == Running {
		j.state = Cancelling
	}
	j.cancel()
}

// Status returns the job as it is now.
func (j *Job) Status() Status {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := Status{ID: j.id, Kind: j.kind, Name: j.name, State: j.state, Stage: j.stage, Result: j.result}
	if j.err != nil {
		s.Error = j.err.Error()
	}
	elapsed, fraction := j.ended.Sub(j.began), j.fraction
	if j.ended.IsZero() {
		elapsed = time.Since(j.began)
		if fraction == 0 && j.expected > 0 {
			fraction = float64(elapsed) / float64(j.expected)
		}
		fraction = min(fraction, 0.99)
		s.Remaining = tenths(j.expected.Seconds() * (1 - fraction))
	}
	s.Elapsed, s.Expected, s.Progress = tenths(elapsed.Seconds()), tenths(j.expected.Seconds()), math.Round(fraction*100)/100
	return s
}

func tenths(v float64) float64 { return math.Round(v*10) / 10 }

func (j *Job) report(stage string, fraction float64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stage == "" {
		close(j.underway)
	}
	j.stage, j.fraction = stage, max(j.fraction, fraction)
}

func (j *Job) run(ctx context.Context, work Work) {
	var result any
	var err error
	defer func() {
		p := recover()
		if p != nil {
			err = fmt.Errorf("internal error in %s: %v", j.kind, p)
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		j.result, j.err, j.ended, j.state = result, err, time.Now(), Failed
		if err == nil {
			j.state, j.fraction = Done, 1
		} else if errors.Is(err, context.Canceled) {
			j.state = Cancelled
		}
		j.cancel()
		close(j.done)
	}()
	result, err = work(progress.WithJob(progress.With(ctx, j.report), j.id))
}

// RunOrDetach has start run work as a job, and passes its progress on to ctx. It
// returns what the work returned or, once patience has run out, the job.
func RunOrDetach(ctx context.Context, patience time.Duration, work Work, start func(Work) (*Job, error)) (any, *Job, error) {
	waiting, stopWaiting := context.WithTimeout(ctx, patience)
	defer stopWaiting()
	var value any
	var failure error
	returned := false
	j, err := start(func(inJob context.Context) (any, error) {
		value, failure = work(progress.With(inJob, func(stage string, fraction float64) {
			progress.Report(inJob, stage, fraction)
			if waiting.Err() == nil {
				progress.Report(ctx, stage, fraction)
			}
		}))
		returned = true
		return value, failure
	})
	if err != nil {
		return nil, nil, err
	}
	select {
	case <-j.done:
	case <-waiting.Done():
		if ctx.Err() == nil {
			return nil, j, nil
		}
		j.Cancel()
		<-j.done
	}
	if !returned { // it panicked
		return nil, nil, j.err
	}
	return value, nil, failure
}
