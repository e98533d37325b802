package mcp

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/session"
)

// maxResult is below the 10 MiB at which the TypeScript client hangs up.
const maxResult = 8 << 20

func (s *Server) register(prompts []Prompt) {
	s.protocol = server.NewMCPServer("backline", cmp.Or(s.opts.Version, "devel"),
		server.WithInstructions(s.instructions), server.WithToolCapabilities(false),
		server.WithResourceCapabilities(false, false), server.WithPromptCapabilities(false),
		server.WithLogging(), server.WithCompletions(), server.WithToolResultSizeLimit(maxResult), server.WithRecovery())
	for _, t := range s.tools {
		tool := protocol.NewToolWithRawSchema(t.name, t.info.Description, t.info.InputSchema)
		tool.RawOutputSchema = t.info.OutputSchema
		tool.Annotations = protocol.ToolAnnotation{
			ReadOnlyHint: &t.readOnly, DestructiveHint: &t.destructive, IdempotentHint: &t.idempotent, OpenWorldHint: &t.openWorld,
		}
		s.protocol.AddTool(tool, func(ctx context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
			return s.handle(ctx, t, request), nil
		})
	}
	for _, p := range prompts {
		s.registerPrompt(p)
	}
	s.registerGuides()
}

func (s *Server) handle(ctx context.Context, t *boundTool, request protocol.CallToolRequest) *protocol.CallToolResult {
	c := &call{server: s, tool: t, args: request.Params.RawArguments, confined: ctx.Value(remoteKey{}) != nil}
	c.caller, c.canAsk = describeClient(ctx)
	c.arrival = s.arrivals.claim(t.name, c.args)
	ctx = s.withProgress(ctx, request.Params.Meta)
	if q, ok := s.questions.take(t, request.Params.RequestState); ok {
		if !saidYes(server.ElicitationResponse(request.Params.InputResponses, answerField)) {
			return s.present(t, nil, q.declined()).toProtocol()
		}
		c.approved = &q
	}
	for {
		value, err := c.run(ctx)
		q, ask := errors.AsType[mustAsk](err)
		switch {
		case !ask:
			return s.present(t, value, err).toProtocol()
		case server.IsModernRequest(ctx):
			return s.questions.ask(t, q.Question)
		case !s.askNow(ctx, q.Question):
			return s.present(t, nil, q.declined()).toProtocol()
		}
		c.approved = &q.Question
	}
}

func describeClient(ctx context.Context) (name string, canAsk bool) {
	var asks *protocol.ElicitationCapability
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		if info.ClientInfo != nil {
			name = info.ClientInfo.Name
		}
		if info.ClientCapabilities != nil {
			asks = info.ClientCapabilities.Elicitation
		}
	} else if client, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		name, asks = client.GetClientInfo().Name, client.GetClientCapabilities().Elicitation
	}
	// A client that names no mode has forms.
	return cmp.Or(text.Clip(name, 60), "MCP client"), asks != nil && (asks.Form != nil || asks.URL == nil)
}

func (s *Server) withProgress(ctx context.Context, meta *protocol.Meta) context.Context {
	if meta == nil || meta.ProgressToken == nil {
		return ctx
	}
	const every = 250 * time.Millisecond
	var sent time.Time
	var last float64
	return session.WithProgress(ctx, func(stage string, fraction float64) {
		if fraction <= last || time.Since(sent) < every { // the protocol wants it to rise
			return
		}
		sent, last = time.Now(), fraction
		// A client that has stopped listening loses only the progress.
		_ = s.protocol.SendProgressNotificationToClient(ctx, protocol.NewProgressNotification(meta.ProgressToken, fraction, new(1.0), &stage))
	})
}

// toProtocol gives the JSON both as text and structured, since clients differ
// in which they show a model. Some lose a picture beside the structured form.
func (r Result) toProtocol() *protocol.CallToolResult {
	if r.PNG != nil {
		return protocol.NewToolResultImage(string(r.JSON), base64.StdEncoding.EncodeToString(r.PNG), "image/png")
	}
	result := protocol.NewToolResultStructured(r.JSON, string(r.JSON))
	result.IsError = r.IsError
	return result
}

func (s *Server) registerPrompt(p Prompt) {
	prompt := protocol.Prompt{Name: p.Name, Description: p.Doc}
	for _, a := range p.Arguments {
		prompt.Arguments = append(prompt.Arguments, protocol.PromptArgument{Name: a.Name, Description: a.Doc})
	}
	s.protocol.AddPrompt(prompt, func(_ context.Context, request protocol.GetPromptRequest) (*protocol.GetPromptResult, error) {
		var blanks []string
		for _, a := range p.Arguments {
			blanks = append(blanks, "{"+a.Name+"}", cmp.Or(request.Params.Arguments[a.Name], a.Default))
		}
		message := protocol.NewTextContent(strings.NewReplacer(blanks...).Replace(s.rename.Replace(p.Text)))
		return protocol.NewGetPromptResult(p.Doc, []protocol.PromptMessage{protocol.NewPromptMessage(protocol.RoleUser, message)}), nil
	})
}

func (s *Server) registerGuides() {
	read := func(_ context.Context, request protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
		uri := request.Params.URI
		g, err := s.guide(uri[strings.LastIndexByte(uri, '/')+1:])
		return []protocol.ResourceContents{protocol.TextResourceContents{URI: uri, MIMEType: "text/markdown", Text: g.Text}}, err
	}
	for _, topic := range s.topics() {
		s.protocol.AddResource(protocol.NewResource("backline://guide/"+topic, topic,
			protocol.WithResourceDescription("The "+topic+" guide"), protocol.WithMIMEType("text/markdown")), read)
	}
	s.protocol.AddResourceTemplate(protocol.NewResourceTemplate("opbridge://guide/{topic}", "guide",
		protocol.WithTemplateDescription("A guide, at the address that op-bridge gave it"), protocol.WithTemplateMIMEType("text/markdown")), read)
}
