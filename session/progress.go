package session

import (
	"context"

	"github.com/backline/backline/internal/progress"
)

// WithProgress returns a context in which long work calls report with what it is
// doing, in a word or two, and how far it is, from 0 to 1. A fraction of 0 means unknown.
func WithProgress(ctx context.Context, report func(stage string, fraction float64)) context.Context {
	return progress.With(ctx, report)
}
