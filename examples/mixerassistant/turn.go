package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/xr18"
)

// The most that one request may take: answers of the model, and tool calls in all.
const (
	maxRounds = 8
	maxCalls  = 40
)

//go:embed prompt.md
var prompt string

var errLoop = errors.New("the model went round in circles; say it more simply, one change at a time")

// A turn is the model working on one request. It only collects edits, so a
// model that fails half-way has changed nothing.
type turn struct {
	chat     *chat
	messages []message // of this turn
	calls    int
	edits    []xr18.Edit
	asked    []string // the same edits as text, to notice a repeat
	refused  []error  // in the last round of calls
}

// run returns the model's last words.
func (t *turn) run(ctx context.Context, said string) (string, error) {
	system := prompt
	if t.chat.seat.musician != "" {
		system += "\nThis person may change only their own monitor, which is called \"my mix\". With no monitor named, a source is a send with bus \"my mix\".\n"
	}
	t.messages = []message{{Role: "user", Content: said}}
	for range maxRounds {
		all := slices.Concat([]message{{Role: "system", Content: system}}, slices.Concat(t.chat.memory...), t.messages)
		reply, err := t.chat.model.complete(ctx, all, toolSpecs())
		if err != nil {
			return "", err
		}
		if len(reply.ToolCalls) == 0 {
			if strings.Contains(reply.Content, "<tool_call>") || strings.Contains(reply.Content, `"xr18_`) {
				return "", fmt.Errorf("the model wrote a call as plain text: %w", errNoTools)
			}
			return reply.Content, nil
		}
		t.messages, t.refused = append(t.messages, reply), nil
		for _, call := range reply.ToolCalls {
			answer, err := t.call(ctx, call)
			if err != nil {
				return "", err
			}
			t.messages = append(t.messages, message{Role: "tool", ToolCallID: call.ID, Content: answer})
		}
	}
	return "", errLoop
}

// call returns what to tell the model, or an error that ends the turn.
func (t *turn) call(ctx context.Context, call toolCall) (string, error) {
	t.calls++
	if t.calls > maxCalls {
		return "", errLoop
	}
	tool, args, err := parseCall(call)
	if err != nil {
		return "", err
	}
	answer, edit, err := tool.run(ctx, t.chat.mixer, t.chat.seat, args)
	if _, ok := errors.AsType[refusal](err); ok {
		t.refused = append(t.refused, err)
		return "Error: " + err.Error(), nil
	}
	if err != nil || tool.edit == nil {
		return answer, err
	}
	// The same raise twice would double it.
	asked := fmt.Sprint(edit.Target, edit.Param, edit.Dest, edit.Value, edit.Relative)
	if slices.Contains(t.asked, asked) {
		return "", errLoop
	}
	t.asked, t.edits = append(t.asked, asked), append(t.edits, edit)
	plan, err := t.chat.mixer.Plan(ctx, edit)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Accepted: %v. Do not call this again.", plan.Changes()), nil
}
