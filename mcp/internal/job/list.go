package job

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backline/backline/internal/text"
)

const (
	// Kept is the number of jobs that are remembered after they end.
	Kept = 50
	// maxRunning is the number of jobs that may run at once.
	maxRunning = 32
)

// A List holds the jobs of one server. They are not stored.
type List struct {
	mu     sync.Mutex
	all    []*Job // oldest first
	closed bool
}

// Start runs work as a job, which outlives ctx but keeps its values. kind says
// what sort of work it is, and name which piece.
func (l *List) Start(ctx context.Context, kind, name string, expected time.Duration, work Work) (*Job, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ended := 0
	for i, j := range slices.Backward(l.all) {
		switch {
		case !j.Status().Ended():
		case ended == Kept-1:
			l.all = slices.Delete(l.all, i, i+1)
		default:
			ended++
		}
	}
	if l.closed {
		return nil, errors.New("mcp: the home has been closed")
	}
	if len(l.all)-ended >= maxRunning {
		return nil, fmt.Errorf("mcp: %d jobs are running; wait for one or cancel it", maxRunning)
	}
	j := &Job{
		id: "job-" + strings.ToLower(rand.Text()[:8]), kind: kind, name: name, expected: expected,
		underway: make(chan struct{}), done: make(chan struct{}), state: Running, began: time.Now(),
	}
	ctx, j.cancel = context.WithCancel(context.WithoutCancel(ctx))
	l.all = append(l.all, j)
	go j.run(ctx, work)
	return j, nil
}

// Get returns the job with an id.
func (l *List) Get(id string) (*Job, error) {
	for _, j := range l.All() {
		if j.id == text.Fold(id) {
			return j, nil
		}
	}
	return nil, fmt.Errorf("mcp: job %q was not found; a server knows only the last %d jobs that it started itself", text.Clip(id, 40), Kept)
}

// All returns the jobs, the newest first.
func (l *List) All() []*Job {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs := slices.Clone(l.all)
	slices.Reverse(jobs)
	return jobs
}

// Close cancels the jobs, waits for them to end, and refuses new ones.
func (l *List) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	jobs := l.All()
	for _, j := range jobs {
		j.Cancel()
	}
	for _, j := range jobs {
		<-j.done
	}
}
