package op1tools

import (
	"context"
	"fmt"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/op1tools/internal/manual"
)

func (t *tools) manualTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("op1_search_manual", "Search the person's own copy of the OP-1 field manual.", t.searchManual),
	}
}

type (
	manualArgs struct {
		Query string `json:"query" required:"true"`
	}
	manualResult struct {
		Manual  string           `json:"manual"`
		Matches []manual.Passage `json:"matches"`
	}
)

func (t *tools) searchManual(ctx context.Context, in manualArgs) (manualResult, error) {
	const most = 5
	path, err := t.manualPath()
	if err != nil {
		return manualResult{}, err
	}
	content, err := manual.Read(ctx, path)
	return manualResult{path, manual.Search(content, in.Query, most)}, err
}

func (t *tools) manualPath() (string, error) {
	config, err := t.home.Config()
	if err != nil {
		return "", err
	}
	if config.Manual != "" {
		return store.Abs(config.Manual)
	}
	for _, name := range []string{"manual.txt", "manual.md", "manual.pdf"} {
		if store.Exists(t.home.Path(name)) {
			return t.home.Path(name), nil
		}
	}
	return "", fmt.Errorf("the manual is the maker's and is not included. The person can save their copy as %s (or .txt), or run: mcpserver settings set manual=PATH. Meanwhile use get_guide device and op1_human_steps", t.home.Path("manual.pdf"))
}
