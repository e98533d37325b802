package session

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/backline/backline/internal/progress"
	"github.com/backline/backline/internal/store"
)

const (
	// lockPatience is how long a second caller waits for the device.
	lockPatience = 2500 * time.Millisecond
	// stopPoll is how often a holder looks for another process's panic.
	stopPoll = 25 * time.Millisecond
)

// A BusyError says who is using the device.
type BusyError struct {
	// Holder is what the device is being used for.
	Holder string    `json:"holder"`
	JobID  string    `json:"job_id,omitempty"`
	PID    int       `json:"pid"`
	Since  time.Time `json:"since"`
}

func (e *BusyError) Error() string {
	const start = "session: the OP-1 is busy"
	switch {
	case e.Holder == "":
		return start
	case e.PID != os.Getpid():
		return fmt.Sprintf("%s with %s in another program (process %d) since %s", start, e.Holder, e.PID, e.Since.Format(time.TimeOnly))
	case e.JobID != "":
		return fmt.Sprintf("%s with %s (job_id %s)", start, e.Holder, e.JobID)
	}
	return fmt.Sprintf("%s with %s since %s", start, e.Holder, e.Since.Format(time.TimeOnly))
}

// Job returns JobID, for a server that does not know this type.
func (e *BusyError) Job() string { return e.JobID }

// A deviceLock is a folder of three files: the lock, who holds it, and a token
// that a panic changes. None has to survive a power cut, so none is synced.
type deviceLock string

func (l deviceLock) file(ext string) string { return filepath.Join(string(l), "op1."+ext) }

func (l deviceLock) acquire(ctx context.Context, purpose string) (release func(), err error) {
	patient, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	unlock, err := store.Lock(patient, l.file("lock"))
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, l.lastHolder()
	case err != nil:
		return nil, fmt.Errorf("session: %w", err)
	}
	data, err := json.Marshal(BusyError{purpose, progress.Job(ctx), os.Getpid(), time.Now().Truncate(time.Second)})
	if err == nil {
		_ = os.WriteFile(l.file("holder"), data, 0o600) // without it, others are only told less
	}
	return func() {
		_ = os.Remove(l.file("holder"))
		unlock()
	}, nil
}

func (l deviceLock) lastHolder() *BusyError {
	holder := new(BusyError)
	_ = store.ReadJSON(l.file("holder"), holder) // it may just be changing hands
	return holder
}

// holder returns who has the lock, or nil. The holder's file alone does not
// tell, since a killed process leaves it behind.
func (l deviceLock) holder(ctx context.Context) *BusyError {
	if !store.Exists(l.file("holder")) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stopPoll)
	defer cancel()
	unlock, err := store.Lock(ctx, l.file("lock"))
	if err != nil {
		return l.lastHolder()
	}
	unlock()
	return nil
}

// signalStop makes every watchStop, in any process, fire.
func (l deviceLock) signalStop() error {
	if !store.Exists(l.file("holder")) {
		return nil
	}
	return store.WriteFile(l.file("stop"), []byte(rand.Text()))
}

// watchStop calls stop at the next signalStop, unless ctx ends first.
func (l deviceLock) watchStop(ctx context.Context, stop func()) {
	token := func() string {
		data, _ := os.ReadFile(l.file("stop")) // missing until the first panic
		return string(data)
	}
	first := token()
	go func() {
		ticks := time.NewTicker(stopPoll)
		defer ticks.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticks.C:
				now := token()
				if now != "" && now != first {
					stop()
					return
				}
			}
		}
	}()
}
