package listen

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// local speaks OpenAI's chat completions.
type local struct {
	client *client
	model  string
}

func newLocal(o Options) (*Listener, error) {
	base, err := parseBase(o.URL, defaultLocalURL)
	if err != nil {
		return nil, err
	}
	if !o.AllowRemote && !isLoopback(base) {
		return nil, fmt.Errorf("%s is not a loopback address: %w", base.Host, ErrRemote)
	}
	// Ollama passes a call for a model with such a tag on to its own servers.
	if name := strings.ToLower(o.Model); !o.AllowRemote && (strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud")) {
		return nil, fmt.Errorf("%q is a hosted model: %w", o.Model, ErrRemote)
	}
	c := newClient(base, o.Key)
	if o.Key != "" {
		c.header.Set("Authorization", "Bearer "+o.Key)
	}
	return &Listener{backend: Local, model: o.Model, client: c, service: local{c, o.Model}}, nil
}

type chatRequest struct {
	Model     string        `json:"model,omitempty"`
	Messages  []chatMessage `json:"messages"`
	MaxTokens int           `json:"max_tokens"`
}

type chatMessage struct {
	Role    string     `json:"role"`
	Content []chatPart `json:"content"`
}

type chatPart struct {
	Type  string     `json:"type"`
	Text  string     `json:"text,omitempty"`
	Audio *chatAudio `json:"input_audio,omitempty"`
}

type chatAudio struct {
	Data   []byte `json:"data"`
	Format string `json:"format"`
}

type chatReply struct {
	Model   string
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct{ Content string }
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
	}
}

func (l local) ask(ctx context.Context, wav []byte, r Request) (*Description, error) {
	request := chatRequest{Model: l.model, MaxTokens: r.MaxTokens, Messages: []chatMessage{{
		Role:    "user",
		Content: []chatPart{{Type: "input_audio", Audio: &chatAudio{wav, "wav"}}, {Type: "text", Text: r.Question}},
	}}}
	var reply chatReply
	if err := l.client.call(ctx, "chat/completions", request, &reply); err != nil {
		return nil, withStartAdvice(err)
	}
	d := &Description{Model: reply.Model, Usage: Usage{Prompt: reply.Usage.Prompt, Answer: reply.Usage.Completion, Total: reply.Usage.Total}}
	if len(reply.Choices) > 0 {
		d.Text, d.FinishReason = withoutThinking(reply.Choices[0].Message.Content), reply.Choices[0].FinishReason
	}
	return d, nil
}

// withoutThinking drops the reasoning that a server leaves in front of the answer when it does not know the model's template.
func withoutThinking(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	}
	return text
}

func withStartAdvice(err error) error {
	if errors.Is(err, errUnreachable) {
		return fmt.Errorf("%w; start an OpenAI-compatible server, such as llama-server, with a model that takes audio", err)
	}
	return err
}

func (l local) probe(ctx context.Context, s *Status) error {
	const patience, mostModels = 10 * time.Second, 20
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var models struct{ Data []struct{ ID string } }
	if err := l.client.call(ctx, "models", nil, &models); err != nil {
		return withStartAdvice(err)
	}
	for _, m := range models.Data[:min(len(models.Data), mostModels)] {
		s.Models = append(s.Models, l.client.quote(m.ID))
	}

	// Only llama.cpp's server has this page.
	var props struct{ Modalities struct{ Audio *bool } }
	switch err := l.client.call(ctx, "../props", nil, &props); {
	case err != nil || props.Modalities.Audio == nil:
		s.Note = "the server does not say whether its model takes audio"
	case !*props.Modalities.Audio:
		return errors.New("the server's model does not take audio; " + needsAudioModel)
	}
	return nil
}
