package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/backline/backline/internal/lenient"
)

// Inherit takes from another home, such as op-bridge's, each setting that is at
// its default here, the mode and the constraints among them, and each secret
// that is missing here. It returns their names.
func (h *Home) Inherit(ctx context.Context, other *Home) (taken []string, err error) {
	theirs, err := other.Config()
	if err != nil {
		return nil, err
	}
	_, err = h.UpdateConfig(ctx, func(ours *Config) (err error) {
		taken, err = ours.inherit(theirs)
		return err
	})
	if err != nil {
		return nil, err
	}
	secrets, err := h.inheritSecrets(ctx, other)
	return append(taken, secrets...), err
}

func (c *Config) inherit(other Config) (taken []string, err error) {
	var unset Config
	noDefaults := lenient.Decode([]byte("{}"), &unset, nil)
	defaults, err1 := unset.fields()
	ours, err2 := c.fields()
	theirs, err3 := other.fields()
	if err := errors.Join(noDefaults, err1, err2, err3); err != nil {
		return nil, fmt.Errorf("session: %w", err)
	}
	for _, key := range slices.Sorted(maps.Keys(theirs)) {
		if bytes.Equal(ours[key], defaults[key]) && !bytes.Equal(theirs[key], defaults[key]) {
			ours[key], taken = theirs[key], append(taken, key)
		}
	}
	merged, err := json.Marshal(ours)
	if err != nil {
		return nil, err
	}
	*c = Config{}
	return taken, lenient.Decode(merged, c, nil)
}

func (c *Config) fields() (fields map[string]json.RawMessage, err error) {
	data, err := json.Marshal(c)
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	return fields, err
}

func (h *Home) inheritSecrets(ctx context.Context, other *Home) (taken []string, err error) {
	ours, err := h.secrets()
	if err != nil {
		return nil, err
	}
	theirs, err := other.secrets()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		if ours[name] != "" || theirs[name] == "" || !secretName.MatchString(name) {
			continue
		}
		if err := h.SetSecret(ctx, name, theirs[name]); err != nil {
			return taken, err
		}
		taken = append(taken, name)
	}
	return taken, nil
}
