package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/internal/text"
)

const maxSecretsFile = 1 << 20

var secretName = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

// SecretsPath returns the file that holds the secrets, as NAME=value lines
// that only its owner can read.
func (h *Home) SecretsPath() string { return h.Path("secrets.env") }

// Secret returns the environment variable of that name, or else the stored
// secret, or else "".
func (h *Home) Secret(name string) (string, error) {
	value := strings.TrimSpace(os.Getenv(name))
	if value != "" {
		return value, nil
	}
	secrets, err := h.secrets()
	return secrets[name], err
}

// secrets returns those in the file.
func (h *Home) secrets() (map[string]string, error) {
	lines, err := h.secretLines()
	secrets := map[string]string{}
	for _, line := range lines {
		name, value := parseSecret(line)
		secrets[name] = value
	}
	return secrets, err
}

// SetSecret stores a secret under a name such as GEMINI_API_KEY. An empty
// value removes it.
func (h *Home) SetSecret(ctx context.Context, name, value string) error {
	if !secretName.MatchString(name) {
		// The name is not quoted: it may be the secret, typed in the wrong place.
		return errors.New("session: a secret's name is in capitals, like GEMINI_API_KEY")
	}
	value = strings.TrimSpace(value)
	if strings.ContainsAny(value, "\r\n\x00") {
		return errors.New("session: a secret is one line of text")
	}
	unlock, err := store.Lock(ctx, h.SecretsPath()+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	lines, err := h.secretLines()
	if err != nil {
		return err
	}
	var content strings.Builder
	for _, line := range lines {
		key, _ := parseSecret(line)
		if key != name {
			fmt.Fprintln(&content, line)
		}
	}
	if value != "" {
		fmt.Fprintf(&content, "%s=%s\n", name, value)
	}
	// The new file takes the old one's mode, so that is put right first.
	if err := store.IgnoreMissing(os.Chmod(h.SecretsPath(), 0o600)); err != nil {
		return err
	}
	return store.WriteFile(h.SecretsPath(), []byte(content.String()))
}

func (h *Home) secretLines() ([]string, error) {
	data, err := store.ReadFile(h.SecretsPath(), maxSecretsFile)
	return strings.FieldsFunc(string(text.Decode(data)), func(r rune) bool { return r == '\n' || r == '\r' }), store.IgnoreMissing(err)
}

// parseSecret also reads a line as it is written for a shell.
func parseSecret(line string) (name, value string) {
	name, value, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
	return strings.TrimSpace(name), strings.Trim(strings.TrimSpace(value), `"'`)
}
