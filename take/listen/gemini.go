package listen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// gemini speaks Google's generateContent.
type gemini struct {
	client *client
	model  string
}

// geminiModel keeps a model's name to one segment of the path that it goes into.
var geminiModel = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)

func newGemini(o Options) (*Listener, error) {
	if !o.AllowRemote {
		return nil, fmt.Errorf("the Gemini API is Google's: %w", ErrRemote)
	}
	if o.Key == "" {
		return nil, fmt.Errorf("%w for Gemini", ErrNoKey)
	}
	base, err := parseBase(o.URL, defaultGeminiURL)
	if err != nil {
		return nil, err
	}
	if base.Scheme != "https" && !isLoopback(base) {
		return nil, errors.New("the key would travel unencrypted; give Gemini an https URL")
	}
	model := strings.TrimPrefix(strings.ToLower(cmp.Or(o.Model, defaultGeminiModel)), "models/")
	if !geminiModel.MatchString(model) {
		return nil, fmt.Errorf("the model's name is not like %s", defaultGeminiModel)
	}
	c := newClient(base, o.Key)
	c.header.Set("x-goog-api-key", o.Key)
	return &Listener{backend: Gemini, model: model, client: c, service: gemini{c, model}}, nil
}

type geminiRequest struct {
	Contents []geminiContent `json:"contents"`
	Config   struct {
		MaxOutputTokens int `json:"maxOutputTokens"`
		CandidateCount  int `json:"candidateCount"`
		Thinking        struct {
			Level string `json:"thinkingLevel"`
		} `json:"thinkingConfig,omitzero"`
	} `json:"generationConfig"`
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Audio   *geminiBlob `json:"inlineData,omitempty"`
	Text    string      `json:"text,omitempty"`
	Thought bool        `json:"thought,omitempty"`
}

type geminiBlob struct {
	MIMEType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

type geminiReply struct {
	Candidates []struct {
		Content      geminiContent
		FinishReason string
	}
	PromptFeedback struct{ BlockReason string }
	ModelVersion   string
	UsageMetadata  struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount, TotalTokenCount int }
}

func (g gemini) ask(ctx context.Context, wav []byte, r Request) (*Description, error) {
	request := geminiRequest{Contents: []geminiContent{{Role: "user", Parts: []geminiPart{{Audio: &geminiBlob{"audio/wav", wav}}, {Text: r.Question}}}}}
	request.Config.MaxOutputTokens, request.Config.CandidateCount = r.MaxTokens, 1
	// Thinking levels came with the third generation, and older models refuse them.
	if !strings.HasPrefix(g.model, "gemini-2.") {
		request.Config.Thinking.Level = "LOW"
	}
	var reply geminiReply
	if err := g.client.call(ctx, "models/"+g.model+":generateContent", request, &reply); err != nil {
		return nil, err
	}
	used := reply.UsageMetadata
	d := &Description{
		Model: reply.ModelVersion,
		Usage: Usage{used.PromptTokenCount, used.CandidatesTokenCount, used.ThoughtsTokenCount, used.TotalTokenCount},
	}
	if reason := reply.PromptFeedback.BlockReason; reason != "" {
		d.Note = "Gemini blocked the request: " + g.client.quote(reason)
	}
	if len(reply.Candidates) > 0 {
		d.FinishReason = reply.Candidates[0].FinishReason
		for _, part := range reply.Candidates[0].Content.Parts {
			if !part.Thought {
				d.Text += part.Text
			}
		}
	}
	return d, nil
}

func (gemini) probe(_ context.Context, s *Status) error {
	s.Note = "Gemini is allowed and has a key. Google was not contacted, so the key and the model's name are unchecked"
	return nil
}
