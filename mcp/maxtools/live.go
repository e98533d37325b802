package maxtools

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backline/backline/maxmsp"
	"github.com/backline/backline/maxmsp/patch"
	"github.com/backline/backline/mcp"
)

func (t tools) liveTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("max_status", "List the running harnesses with their patch, waiting batches, self-test and recent Max Console lines.", t.status),
		mcp.Acts("max_stage", "Propose edits to the patch open in Max. The batch is checked, then shown to the person, and nothing changes "+
			"until they click Apply; no tool can. Positions are optional. Follow it with max_batch_status.", t.stage),
		mcp.Reads("max_batch_status", "Say whether a batch is pending, applied, rejected, failed, stale, withdrawn or undone, "+
			"with what was seen of each operation.", t.batchStatus),
		mcp.Acts("max_withdraw", "Take a pending batch out of the person's review list.", t.withdraw).Idempotent(),
	}
}

type (
	harnessStatus struct {
		maxmsp.Info
		Error string `json:"error,omitempty"`
	}
	statusResult struct {
		Connected bool            `json:"connected"`
		Harnesses []harnessStatus `json:"harnesses"`
		Hint      string          `json:"hint,omitempty"`
	}
)

// listedConsole is how many console lines the status gives for each harness.
const listedConsole = 20

func (t tools) status(ctx context.Context, in instanceArg) (statusResult, error) {
	running, err := t.find(ctx)
	if err == nil && in.Instance != "" {
		var chosen maxmsp.Harness
		chosen, err = running.Choose(in.Instance)
		running = maxmsp.Harnesses{chosen}
	}
	if err != nil {
		return statusResult{}, withCommands(err)
	}
	var out statusResult
	if len(running) == 0 {
		out.Hint = withCommands(maxmsp.ErrNotRunning).Error()
	}
	for _, h := range running {
		s := harnessStatus{Info: h.Hello}
		s.Console = s.Console[max(0, len(s.Console)-listedConsole):]
		switch {
		case h.Err != nil:
			s.Error = withCommands(h.Err).Error()
		case len(s.SelfTest) == 0 && !s.Simulated:
			out.Hint = "the self-test has not been run; ask the person to click Self-test in the harness"
		}
		out.Connected, out.Harnesses = out.Connected || h.Err == nil, append(out.Harnesses, s)
	}
	return out, nil
}

// summary is Max's part of get_status: the status without its long lists.
func (t tools) summary(ctx context.Context) (any, error) {
	out, err := t.status(ctx, instanceArg{})
	for i := range out.Harnesses {
		h := &out.Harnesses[i]
		h.Console, h.SelfTest = nil, slices.DeleteFunc(h.SelfTest, func(c maxmsp.Check) bool { return c.Status != "fail" })
	}
	return out, err
}

type (
	stageArgs struct {
		Title string `json:"title" required:"true" doc:"one line that tells the person what the batch is for"`
		editArgs
		Subpatcher string `json:"subpatcher" doc:"the level to edit, from max_read_patch"`
		instanceArg
	}
	batchArgs struct {
		BatchID string `json:"batch_id" required:"true"`
		instanceArg
	}
	batchStatusArgs struct {
		batchArgs
		WaitSeconds float64 `json:"wait_seconds" default:"0" range:"0," doc:"wait for the click, 45 at most"`
		All         bool    `json:"all" doc:"of over 100 results, list those that went well too"`
	}
	opResult struct {
		Index int `json:"index"`
		maxmsp.Result
	}
	batchResult struct {
		BatchID   string          `json:"batch_id"`
		Status    maxmsp.Status   `json:"status"`
		Message   string          `json:"message,omitempty"`
		Next      string          `json:"next,omitempty"`
		Ahead     int             `json:"batches_ahead,omitempty"`
		Warnings  []patch.Problem `json:"warnings,omitempty"`
		Results   []opResult      `json:"results"`
		Tally     map[string]int  `json:"tally,omitempty"`
		Console   []string        `json:"console,omitempty"`
		Simulated bool            `json:"simulated"`
	}
)

const (
	listedResults = 100
	longestWait   = 45 // seconds
)

var nextSteps = map[maxmsp.Status]string{
	maxmsp.Pending:  "nothing has changed yet; ask the person to read the list in the harness and click Apply, then call max_batch_status with wait_seconds",
	maxmsp.Rejected: "ask the person what they would like instead; do not stage the same batch again",
	maxmsp.Failed:   "mend the operation that failed, and stage the whole batch again",
	maxmsp.Stale:    "read the patch again, and stage a batch that fits it",
}

func describe(h maxmsp.Harness, r *maxmsp.Report, all bool) batchResult {
	out := batchResult{
		BatchID: r.ID, Status: r.Status, Message: r.Message, Next: nextSteps[r.Status], Ahead: r.Ahead,
		Warnings: r.Warnings, Tally: map[string]int{}, Console: r.Console, Simulated: h.Hello.Simulated,
	}
	for i, result := range r.Results {
		out.Tally[result.Status]++
		if all || len(r.Results) <= listedResults || result.Status == "failed" || result.Detail != "" && len(out.Results) < listedResults {
			out.Results = append(out.Results, opResult{i, result})
		}
	}
	return out
}

func (t tools) stage(ctx context.Context, in stageArgs) (batchResult, error) {
	ops, err := in.operations()
	if err != nil {
		return batchResult{}, err
	}
	h, err := t.harness(ctx, in.Instance)
	if err != nil {
		return batchResult{}, err
	}
	report, err := h.Stage(ctx, maxmsp.Batch{Title: in.Title, Subpatcher: in.Subpatcher, Ops: ops})
	if err != nil {
		return batchResult{}, err
	}
	return describe(h, report, false), nil
}

// holder finds the harness that has a batch, so that its id is enough.
func (t tools) holder(ctx context.Context, in batchArgs) (maxmsp.Harness, error) {
	running, err := t.find(ctx)
	if err != nil {
		return maxmsp.Harness{}, err
	}
	if len(running) < 2 || in.Instance != "" {
		return running.Choose(in.Instance)
	}
	for _, h := range running {
		_, err = h.Report(ctx, in.BatchID)
		if err == nil {
			return h, nil
		}
	}
	return maxmsp.Harness{}, err
}

func (t tools) batchStatus(ctx context.Context, in batchStatusArgs) (batchResult, error) {
	h, err := t.holder(ctx, in.batchArgs)
	if err != nil {
		return batchResult{}, err
	}
	var report *maxmsp.Report
	if in.WaitSeconds > 0 {
		waiting, cancel := context.WithTimeout(ctx, time.Duration(min(in.WaitSeconds, longestWait)*float64(time.Second)))
		defer cancel()
		report, err = h.Wait(waiting, in.BatchID)
	}
	if in.WaitSeconds == 0 || errors.Is(err, context.DeadlineExceeded) {
		report, err = h.Report(ctx, in.BatchID)
	}
	if err != nil {
		return batchResult{}, err
	}
	return describe(h, report, in.All), nil
}

func (t tools) withdraw(ctx context.Context, in batchArgs) (batchResult, error) {
	h, err := t.holder(ctx, in)
	if err != nil {
		return batchResult{}, err
	}
	report, err := h.Withdraw(ctx, in.BatchID)
	if err != nil {
		return batchResult{}, err
	}
	return describe(h, report, false), nil
}
