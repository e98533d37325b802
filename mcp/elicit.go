package mcp

import (
	"context"
	"crypto/rand"
	"maps"
	"sync"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// askPatience is how long a question waits for its answer. Some clients say
// that they can ask, and then never do.
const askPatience = 2 * time.Minute

const answerField = "confirm"

// form asks for a required boolean: one client accepts an empty form unseen.
func (q Question) form() protocol.ElicitationParams {
	field := &schema{Type: "boolean", Title: "Go ahead", Description: "Make exactly these changes"}
	return protocol.ElicitationParams{
		Message:         q.String(),
		RequestedSchema: &schema{Type: "object", Properties: map[string]*schema{answerField: field}, Required: []string{answerField}},
	}
}

func saidYes(answer *protocol.ElicitationResult) bool {
	if answer == nil || answer.Action != protocol.ElicitationResponseActionAccept {
		return false
	}
	content, _ := answer.Content.(map[string]any)
	return content[answerField] == true
}

func (q Question) declined() error {
	return q.refuse("The person was asked and did not agree, so do not try again unless they ask for it. If they saw no question, this client answers in their place: they can start the server with --confirm model, which never asks.", "")
}

// askNow is for protocols in which the server may send requests of its own.
func (s *Server) askNow(ctx context.Context, q Question) bool {
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	request := protocol.ElicitationRequest{Params: q.form()}
	request.Method = string(protocol.MethodElicitationCreate)
	answer, err := s.protocol.RequestElicitation(ctx, request)
	return err == nil && saidYes(answer)
}

// openQuestions are those sent back to clients of the newest protocol, which
// answer by making the call again.
type openQuestions struct {
	mu      sync.Mutex
	byState map[string]openQuestion
}

type openQuestion struct {
	Question
	tool    *boundTool
	expires time.Time
}

func (o *openQuestions) ask(t *boundTool, q Question) *protocol.CallToolResult {
	o.mu.Lock()
	defer o.mu.Unlock()
	maps.DeleteFunc(o.byState, func(_ string, q openQuestion) bool { return time.Now().After(q.expires) })
	state := rand.Text()
	o.byState[state] = openQuestion{q, t, time.Now().Add(askPatience)}
	return server.NewInputRequestBuilder(state).Elicit(answerField, q.form()).ToolResult()
}

// take returns the question that a repeated call answers, once.
func (o *openQuestions) take(t *boundTool, state string) (Question, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	q, ok := o.byState[state]
	delete(o.byState, state)
	return q.Question, ok && q.tool == t && time.Now().Before(q.expires)
}
