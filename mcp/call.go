package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/session"
)

// startPatience is how long a caller is kept to see whether its job begins. It
// is longer than the wait for a busy device.
const startPatience = 3 * time.Second

// A call is one run of a tool. Tools reach it through their context.
type call struct {
	server *Server
	tool   *boundTool
	args   []byte
	caller string
	// blocking runs long work to its end, whatever "wait" says.
	blocking bool
	// confined keeps file arguments inside the home and the allowed folders.
	confined bool
	// canAsk says that the client can put a question to the person.
	canAsk bool
	// confirmed is the model's word, and shown what it was last refused with.
	confirmed bool
	shown     *Question
	// approved is the person's word.
	approved *Question
	// scripted says that confirm=true is the word of the person who wrote the call.
	scripted bool
	// unfinished says that the confirmed move is still to be made.
	unfinished bool
	// replaced says that the call has left a new Pending.
	replaced bool
	arrival  *arrival
	// personOnly holds the call to the Person policy, whatever the server's is.
	personOnly bool
}

type callKey struct{}

func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// Caller names the client that made the call in ctx, for a journal.
func Caller(ctx context.Context) string {
	if c := callOf(ctx); c != nil {
		return c.caller
	}
	return ""
}

// Call runs a tool with JSON arguments and waits for its end, however long
// that takes. Progress goes to a reporter set with [session.WithProgress].
func (s *Server) Call(ctx context.Context, name string, args []byte) Result {
	t, err := s.find(name)
	if err != nil {
		return s.present(&boundTool{}, nil, err)
	}
	c := &call{server: s, tool: t, args: args, caller: "command line", blocking: true, scripted: true}
	value, err := c.run(ctx)
	return s.present(t, value, err)
}

func (s *Server) find(name string) (*boundTool, error) {
	var names []string
	for _, t := range s.tools {
		if strings.EqualFold(t.name, name) || strings.EqualFold(t.Tool.name, name) {
			return t, nil
		}
		names = append(names, t.name)
	}
	if why, ok := s.off[name]; ok {
		return nil, fmt.Errorf("mcp: %s is switched off: %s", name, why)
	}
	return nil, fmt.Errorf("mcp: there is no tool %q; %s", text.Clip(name, 60), text.Suggest(name, names))
}

func (c *call) run(ctx context.Context) (value any, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error in %s: %v", c.tool.name, p)
		}
	}()
	ctx, release := c.reserve(ctx)
	defer release()
	if args := bytes.TrimSpace(c.args); len(args) == 0 || string(args) == "null" {
		c.args = []byte("{}")
	}
	var common struct {
		Wait    *bool `json:"wait"`
		Confirm bool  `json:"confirm"`
	}
	if err := lenient.Decode(c.args, &common, nil); err != nil {
		return nil, err
	}
	c.confirmed = common.Confirm && c.tool.guarded
	if c.confirmed && c.takesModelsWord() {
		c.shown = c.lastShown()
	}
	ctx = context.WithValue(ctx, callKey{}, c)
	work, err := c.tool.prepare(ctx, c.args)
	if err != nil {
		return nil, err
	}
	if c.tool.guarded {
		work.Run = c.usingUpShown(work.Run)
	}
	ctx = session.WithLength(ctx, work.Expected)
	wait := !work.Background && work.Expected <= c.server.opts.SyncLimit
	if common.Wait != nil {
		wait = *common.Wait
	}
	if wait && work.MayOverrun && common.Wait == nil && !c.blocking {
		return c.runOrDetach(ctx, work)
	}
	if wait || c.blocking || !c.tool.long {
		return work.Run(ctx)
	}
	return c.startJob(ctx, work)
}

// jobResult is a job's result in the form that a direct call would have had.
type jobResult Result

func (r jobResult) MarshalJSON() ([]byte, error) { return r.JSON, nil }

func (c *call) newJob(ctx context.Context, work Work[any]) (*session.Job, error) {
	s := c.server
	return s.home.Jobs().Start(ctx, c.tool.name, cmp.Or(work.Name, c.tool.name), work.Expected, func(ctx context.Context) (any, error) {
		value, err := work.Run(ctx)
		result := s.present(c.tool, value, err)
		if _, needsHands := errors.AsType[handsNeeded](err); needsHands {
			err = nil
		}
		return jobResult(result), err
	})
}

// runOrDetach answers as a direct call would, or with a job once the work has taken too long for that.
func (c *call) runOrDetach(ctx context.Context, work Work[any]) (any, error) {
	waiting, stopWaiting := context.WithTimeout(ctx, c.server.opts.SyncLimit)
	defer stopWaiting()
	var value any
	run := work.Run
	failure := errors.New("internal error in " + c.tool.name) // stands if the work panics
	work.Run = func(inJob context.Context) (any, error) {
		value, failure = run(session.WithProgress(inJob, func(stage string, fraction float64) {
			session.Progress(inJob, stage, fraction)
			if waiting.Err() == nil {
				session.Progress(ctx, stage, fraction)
			}
		}))
		return value, failure
	}
	job, err := c.newJob(ctx, work)
	if err != nil {
		return nil, err
	}
	select {
	case <-job.Done():
	case <-waiting.Done():
		if ctx.Err() == nil {
			return c.server.describeJob(job), nil
		}
		job.Cancel()
		<-job.Done()
	}
	return value, failure
}

func (c *call) startJob(ctx context.Context, work Work[any]) (any, error) {
	job, err := c.newJob(ctx, work)
	if err != nil {
		return nil, err
	}
	patience := time.NewTimer(startPatience)
	defer patience.Stop()
	select {
	case <-job.Underway():
	case <-patience.C:
	case <-ctx.Done():
		job.Cancel() // nobody would learn its id
		return nil, context.Cause(ctx)
	case <-job.Done():
		if _, err := job.Result(); err != nil && job.Status().Stage == "" {
			return nil, err
		}
	}
	return c.server.describeJob(job), nil
}
