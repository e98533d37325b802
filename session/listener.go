package session

import (
	"cmp"
	"os"

	"github.com/backline/backline/take/listen"
)

// Listener returns an audio model as the person's settings and keys describe it.
// Only those can let audio leave the machine. With "" the model is theirs too.
func (h *Home) Listener(backend listen.Backend, model string) (*listen.Listener, error) {
	config, err := h.Config()
	if err != nil {
		return nil, err
	}
	secret := "LLAMA_API_KEY"
	opts := listen.Options{
		URL:         cmp.Or(config.ListenerURL, os.Getenv("LLAMA_API_BASE")),
		Model:       cmp.Or(model, config.ListenerModel, os.Getenv("LLAMA_MODEL")),
		AllowRemote: config.ListenerRemote,
	}
	if backend == listen.Gemini {
		secret = "GEMINI_API_KEY"
		opts = listen.Options{URL: config.GeminiURL, Model: cmp.Or(model, config.GeminiModel), AllowRemote: config.Gemini}
	}
	opts.Key, err = h.Secret(secret)
	if err != nil {
		return nil, err
	}
	return listen.New(backend, &opts)
}
