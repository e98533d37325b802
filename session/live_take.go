package session

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/take"
)

// BeginTake lists a take whose audio the caller is about to stream to its WAV
// path. Until [Home.EndTake] it is marked incomplete, which is how it stays if
// the program is killed.
func (h *Home) BeginTake(d Draft) (*Take, error) {
	t := &Take{
		Kind: cmp.Or(d.Kind, "take"), Created: time.Now().Truncate(time.Second), Simulated: d.Simulated, Origin: d.Origin,
		Incomplete: "cut short, unless it is still being recorded",
	}
	err := h.takes().Add(cmp.Or(d.Name, t.Kind), func(id, base string) error {
		t.ID = id
		t.locate(base)
		return store.WriteJSON(base+".json", t)
	})
	if err != nil {
		return nil, fmt.Errorf("session: storing the take: %w", err)
	}
	return t, nil
}

// EndTake completes a take from [Home.BeginTake]. failure, if not nil, is why it ended early.
func (h *Home) EndTake(t *Take, length time.Duration, dropouts []take.Span, failure error) error {
	t.Seconds, t.Dropouts, t.Incomplete = rounded(length), dropouts, ""
	if failure != nil {
		t.Incomplete = "cut short: " + failure.Error()
	}
	if err := store.WriteJSON(strings.TrimSuffix(t.WAV, ".wav")+".json", t); err != nil {
		return fmt.Errorf("session: storing the take: %w", err)
	}
	return nil
}
