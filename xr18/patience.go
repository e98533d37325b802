package xr18

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/backline/backline/xr18/internal/wire"
	"github.com/backline/backline/xr18/param"
)

const identityAddress = "/xinfo"

// patience returns how long the mixer may stay silent.
func (t *transport) patience() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.timeoutLocked()
}

func (t *transport) timeoutLocked() time.Duration {
	switch {
	case t.timeout > 0:
		return t.timeout
	case t.known:
		return knownTimeout
	}
	return firstTimeout
}

func (t *transport) expectAnswers() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.known = true
}

// noteWait learns from the wait for an answer how slow the link is. A longer wait
// than any link's lag was a silence.
func (t *transport) noteWait(wait time.Duration) {
	const kept, longestLag = 8, time.Second
	if wait <= longestLag {
		t.waits = append(t.waits[max(len(t.waits)-kept+1, 0):], wait)
	}
}

// lag returns the link's round trip: one of the shorter waits of late, since the
// longer ones may include a lost packet, and the shortest a late twin.
func (t *transport) lag() time.Duration {
	if len(t.waits) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(t.waits))[len(t.waits)/4]
}

var errMissing = errors.New("this mixer does not answer for it")

// fetch is ask for an address that a mixer may lack. One that it has never answered
// for, while it goes on answering otherwise, gives errMissing from then on.
func (t *transport) fetch(ctx context.Context, address string, since moment) (wire.Message, error) {
	// A link that loses a third of all reads fails this often once in two million.
	const tries = 13
	t.mu.Lock()
	missing, everAnswered := t.missing[address], t.topic(address).read.serial > 0
	t.mu.Unlock()
	if missing {
		return wire.Message{}, errMissing
	}
	missed := 0
	return t.askUntil(ctx, address, since, func() error {
		missed++
		if everAnswered || missed < 3 {
			return nil
		}
		// This waits through a silence, which therefore counts as one miss.
		_, err := t.ask(ctx, identityAddress, t.now())
		if err != nil || missed < tries {
			return err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.missing[address] = true
		return errMissing
	})
}

func (t *transport) isMissing(node *param.Node) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.missing[node.Address]
}

func (t *transport) missingNodes() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Sorted(maps.Keys(t.missing))
}

// retryMissing asks once more for each missing node. An answer ends its absence.
func (t *transport) retryMissing(ctx context.Context) error {
	for _, address := range t.missingNodes() {
		if err := t.send(ctx, wire.Encode(address)); err != nil {
			return err
		}
	}
	return nil
}

// forgetAnswers is for another mixer, which may lack other nodes.
func (t *transport) forgetAnswers() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.missing)
	for _, topic := range t.topics {
		topic.read = moment{}
	}
}

// sleep waits for d, or less if ctx ends.
func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
