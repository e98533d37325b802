package mcp

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/backline/backline/internal/lenient"
	"github.com/backline/backline/internal/progress"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/mcp/internal/confirm"
	"github.com/backline/backline/mcp/internal/transport"
)

// A call is one run of a tool. Tools reach it through their context.
type call struct {
	*confirm.Call
	server  *Server
	tool    *boundTool
	arrival *transport.Arrival
	// blocking runs long work to its end, whatever "wait" says.
	blocking bool
}

type callKey struct{}

func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// Caller names the client that made the call in ctx, for a journal.
func Caller(ctx context.Context) string {
	c := callOf(ctx)
	if c != nil {
		return c.Caller
	}
	return ""
}

// Call runs a tool with JSON arguments and waits for its end, however long
// that takes. Progress goes to a reporter set with [WithProgress].
func (s *Server) Call(ctx context.Context, name string, args []byte) Result {
	t, err := s.find(name)
	if err != nil {
		return s.present(&boundTool{}, nil, err)
	}
	c := &call{Call: &confirm.Call{Args: args, Caller: "command line", Scripted: true}, server: s, tool: t, blocking: true}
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
		p := recover()
		if p != nil {
			err = fmt.Errorf("internal error in %s: %v", c.tool.name, p)
		}
	}()
	if c.tool.reserve != nil {
		var release func()
		c.arrival.InTurn(func() { ctx, release = c.tool.reserve(ctx) })
		defer release()
	}
	args := bytes.TrimSpace(c.Args)
	if len(args) == 0 || string(args) == "null" {
		c.Args = []byte("{}")
	}
	var common struct {
		Wait    *bool `json:"wait"`
		Confirm bool  `json:"confirm"`
	}
	if err := lenient.Decode(c.Args, &common, nil); err != nil {
		return nil, err
	}
	c.Begin(c.server.rules, c.tool.Tool.name, common.Confirm && c.tool.guarded)
	ctx = context.WithValue(ctx, callKey{}, c)
	work, err := c.tool.prepare(ctx, c.Args)
	if err != nil {
		return nil, err
	}
	if c.tool.guarded {
		work.Run = c.UsingUpShown(work.Run)
	}
	ctx = progress.WithLength(ctx, work.Expected)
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
