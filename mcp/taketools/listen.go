package taketools

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/take"
	"github.com/backline/backline/take/listen"
)

func (t tools) listenTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("listener_status", "Say whether an audio model is ready for listen_to_take, and what to do if not. Sends no audio.", t.listenerStatus),
		mcp.Long("listen_to_take", "Ask an audio model to describe an excerpt in words. It can be wrong; trust the analysis and measure_take over it. "+
			"backend=gemini uploads the excerpt to Google. Runs as a job unless wait=true.", t.prepareListen).ReadOnly().OpenWorld(),
	}
}

// listener says what the person can do about a back end that is refused.
func (t tools) listener(backend listen.Backend, model string) (*listen.Listener, error) {
	secret, consent := "LLAMA_API_KEY", "listener_remote"
	if backend == listen.Gemini {
		secret, consent = "GEMINI_API_KEY", "gemini"
	}
	listener, err := t.home.Listener(backend, model)
	switch {
	case errors.Is(err, listen.ErrRemote):
		err = fmt.Errorf("%w; only the person can allow it, in a terminal: mcpserver settings set %s=true", err, consent)
	case errors.Is(err, listen.ErrNoKey):
		err = fmt.Errorf("%w; the person stores one in a terminal, never in the chat: mcpserver secret set %s", err, secret)
	}
	return listener, err
}

type listenerArgs struct {
	Backend listen.Backend `json:"backend" default:"local" enum:"local,gemini"`
}

func (t tools) listenerStatus(ctx context.Context, in listenerArgs) (listen.Status, error) {
	listener, err := t.listener(in.Backend, "")
	if err != nil {
		return listen.Status{Backend: in.Backend, Note: err.Error()}, nil
	}
	return listener.Status(ctx), nil
}

type listenArgs struct {
	ID        string  `json:"id" required:"true"`
	Start     float64 `json:"start_s" default:"0"`
	Seconds   float64 `json:"seconds" default:"15" range:"1,30"`
	Question  string  `json:"question" doc:"by default a neutral one; do not say what you expect"`
	Channels  []int   `json:"channels" doc:"of the file, from 1; by default all"`
	MaxTokens int     `json:"max_tokens" default:"2048" range:"256,4096"`
	Timeout   float64 `json:"timeout_seconds" default:"300" range:"10,600"`
	listenerArgs
	Model string `json:"model" doc:"by default the person's setting"`
}

type described struct {
	ID     string     `json:"id"`
	Window [2]float64 `json:"window"`
	listen.Description
	provenance
}

// usualAnswerTime is only what a job's progress is shown against.
const usualAnswerTime = 20 * time.Second

func (t tools) prepareListen(_ context.Context, in listenArgs) (work mcp.Work[*described], err error) {
	listener, err := t.listener(in.Backend, in.Model)
	if err != nil {
		return work, err
	}
	request := &listen.Request{Question: in.Question, MaxTokens: in.MaxTokens}
	if err := t.withExcerpt(in, func(excerpt *take.Audio) error { return listen.Check(excerpt, request) }); err != nil {
		return work, err
	}
	run := func(ctx context.Context) (out *described, err error) {
		ctx, cancel := context.WithTimeout(ctx, arg.Duration(in.Timeout))
		defer cancel()
		mcp.Progress(ctx, "asking the model", 0)
		err = t.withExcerpt(in, func(excerpt *take.Audio) error {
			answer, err := listener.Describe(ctx, excerpt, request)
			if err == nil {
				start := arg.Duration(in.Start)
				out = &described{in.ID, windowSeconds(take.Span{Start: start, End: start + excerpt.Duration()}), *answer, t.provenanceOf(in.ID)}
			}
			return err
		})
		return out, err
	}
	return mcp.Work[*described]{Name: in.ID, Expected: usualAnswerTime, Background: true, Run: run}, nil
}

func (t tools) withExcerpt(in listenArgs, use func(*take.Audio) error) error {
	audio, err := t.home.Audio(in.ID)
	if err != nil {
		return err
	}
	defer audio.Close()
	if in.Start < 0 || in.Start >= audio.Duration().Seconds() {
		return fmt.Errorf("start_s: %g is outside %s, which lasts %g s", in.Start, in.ID, arg.Seconds(audio.Duration()))
	}
	excerpt := audio.Slice(arg.Duration(in.Start), arg.Duration(in.Start+in.Seconds))
	if len(in.Channels) > 0 {
		excerpt, err = excerpt.Pick(in.Channels...)
		if err != nil {
			return err
		}
	}
	return use(excerpt)
}
