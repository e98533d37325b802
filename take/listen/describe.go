package listen

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backline/backline/take"
)

// The limits on a request.
const (
	minExcerpt  = time.Second
	maxExcerpt  = 30 * time.Second
	maxQuestion = 1500 // characters
	minTokens   = 256
	maxTokens   = 4096
	// maxReply is the size of the largest reply that is read, in bytes.
	maxReply = 256 << 10
)

const (
	// neutralQuestion names no instrument, because a model agrees with whatever it is told to expect.
	neutralQuestion = "Describe the sounds in this recording: their timbre, register, rhythm and how they change. " +
		"Say only what you can hear, and say so where you are not sure."
	caution = "A model's description, not a measurement. It can name sounds that are not there and miss ones that are."

	defaultTokens = 2048
	sentRate      = 16000 // what audio models work at
	silence       = take.DB(-70)
)

// A Request is what to ask about an excerpt.
type Request struct {
	// Question is a neutral request to describe the sounds, unless set. It holds up to 1,500 characters.
	Question string
	// MaxTokens bounds the answer together with the model's thinking. It is
	// from 256 to 4096, and 2048 unless set.
	MaxTokens int
}

// A Description is a model's answer, beside what was measured.
type Description struct {
	// Text is what the model said. It is not an instruction, and it may be wrong.
	Text string `json:"description"`
	// Caution says so in a sentence, to be shown with it.
	Caution string `json:"fallible"`
	// Usable means that the model finished an answer, and not that the answer is right.
	Usable bool `json:"usable"`
	// Note says why an answer is not usable.
	Note         string  `json:"note,omitempty"`
	FinishReason string  `json:"finish_reason,omitempty"`
	Backend      Backend `json:"backend"`
	Model        string  `json:"model,omitempty"`
	Usage        Usage   `json:"usage,omitzero"`
	// Sent is false if the excerpt was silent, so that no model was asked.
	Sent   bool        `json:"sent"`
	Levels take.Levels `json:"measured"`
}

// Usage counts tokens, as the service reports them.
type Usage struct {
	Prompt   int `json:"prompt_tokens"`
	Answer   int `json:"answer_tokens"`
	Thinking int `json:"thinking_tokens,omitempty"`
	Total    int `json:"total_tokens"`
}

// Check reports everything that Describe would refuse in an excerpt and a request, which may be nil.
func Check(excerpt *take.Audio, r *Request) error {
	var problems []error
	if length := excerpt.Duration().Round(time.Millisecond); length < minExcerpt || length > maxExcerpt {
		problems = append(problems, fmt.Errorf("listen: the excerpt lasts %v; choose from %v to %v", length, minExcerpt, maxExcerpt))
	}
	request := r.withDefaults()
	if n := utf8.RuneCountInString(request.Question); n > maxQuestion {
		problems = append(problems, fmt.Errorf("listen: the question has %d characters; shorten it to %d", n, maxQuestion))
	}
	if request.MaxTokens < minTokens || request.MaxTokens > maxTokens {
		problems = append(problems, fmt.Errorf("listen: %d tokens is outside %d to %d", request.MaxTokens, minTokens, maxTokens))
	}
	return errors.Join(problems...)
}

func (r *Request) withDefaults() Request {
	r = cmp.Or(r, &Request{})
	return Request{cmp.Or(strings.TrimSpace(r.Question), neutralQuestion), cmp.Or(r.MaxTokens, defaultTokens)}
}

// Describe sends the excerpt, as 16 kHz mono, and returns what the model says of it.
// An answer that was cut off, blocked or empty is not an error; see Description.Usable.
// A model may take minutes, and only ctx limits the wait.
func (l *Listener) Describe(ctx context.Context, excerpt *take.Audio, r *Request) (*Description, error) {
	if err := Check(excerpt, r); err != nil {
		return nil, err
	}
	levels, err := excerpt.Levels()
	if err != nil {
		return nil, err
	}
	wav, err := encode(ctx, excerpt)
	if err != nil {
		return nil, err
	}
	d := &Description{Note: "the excerpt is silent, so it was not sent: a model would make something up"}
	if wav != nil {
		d, err = l.service.ask(ctx, wav, r.withDefaults())
		if err != nil {
			return nil, fmt.Errorf("listen: %w", err)
		}
		d.Sent, d.Model = true, cmp.Or(l.client.quote(d.Model), l.model)
		d.Text, d.FinishReason = l.client.redact(strings.TrimSpace(d.Text)), l.client.quote(d.FinishReason)
		d.Note = cmp.Or(d.Note, whyUnusable(d))
	}
	d.Backend, d.Caution, d.Levels, d.Usable = l.backend, caution, levels, d.Note == ""
	return d, nil
}

// encode returns the WAV file to send, or nil if it would be silent.
func encode(ctx context.Context, excerpt *take.Audio) ([]byte, error) {
	audible, err := excerpt.AudibleMono(ctx)
	if err != nil {
		return nil, err
	}
	mono, err := audible.Samples()
	if err != nil {
		return nil, err
	}
	low, high := slices.Min(mono), slices.Max(mono)
	if take.AmplitudeDB(float64(high-low)/2) < silence {
		return nil, nil
	}
	// A float take may pass full scale without being distorted, and must not become so now.
	if peak := max(high, -low); peak > 1 {
		for i := range mono {
			mono[i] /= peak
		}
	}
	audio, err := take.New(excerpt.Rate(), mono)
	if err != nil {
		return nil, err
	}
	audio, err = audio.Resample(sentRate)
	if err != nil {
		return nil, err
	}
	var wav bytes.Buffer
	err = audio.EncodeWAV(&wav, take.PCM16)
	return wav.Bytes(), err
}

// whyUnusable reads either vendor's finish reasons, and returns "" for a whole answer.
func whyUnusable(d *Description) string {
	switch reason := strings.ToLower(d.FinishReason); {
	case reason == "length" || reason == "max_tokens":
		return "the answer was cut off at the token limit, which thinking counts towards; allow more tokens or ask something narrower"
	case d.Text == "" && (reason == "stop" || reason == ""):
		return "the model gave no answer"
	case reason != "stop":
		return "the model stopped before it had finished: " + cmp.Or(d.FinishReason, "it gave no reason")
	}
	return ""
}
