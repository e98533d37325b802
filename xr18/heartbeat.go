package xr18

import (
	"context"
	"errors"
	"time"

	"github.com/backline/backline/xr18/internal/wire"
)

const (
	// heartbeat is how often the subscriptions, which last 10 s, are renewed.
	heartbeat = 2 * time.Second
	// sweepNodes are read again at each heartbeat, in rotation, because a lost
	// notification is never repeated.
	sweepNodes = 32
	// sleptAfter is a pause between heartbeats after which the subscriptions may
	// have run out.
	sleptAfter = 8 * time.Second
)

// subscribe asks for the input meters, and for other clients' changes. Our own
// would come back looking like theirs, and late ones would undo what has been
// read since.
func (s *session) subscribe(ctx context.Context) error {
	return errors.Join(s.send(ctx, wire.Encode("/xremotenfb")), s.watchInputs(ctx))
}

// keepAlive renews the subscriptions, and reads the board again after any gap.
func (c *Client) keepAlive() {
	// Without its monotonic part, the time also passes while the computer sleeps.
	last := time.Now().Round(0)
	for beat := 0; sleep(c.life, heartbeat) == nil; beat++ {
		if s := c.current(); s != nil && (time.Now().Round(0).Sub(last) > sleptAfter || c.beat(s, beat) != nil) {
			c.drop(s)
		}
		if s, err := c.connected(c.life); err == nil {
			_ = c.journalOutside(s) // the next write reports a journal that cannot be written
		}
		last = time.Now().Round(0)
	}
}

// drop ends a session, so that the next call connects again.
func (c *Client) drop(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session == s {
		c.session = nil
	}
}

var errOtherMixer = errors.New("xr18: another mixer now answers at this address; plan again")

// checkIdentity ends the session if its mixer has been replaced.
func (c *Client) checkIdentity(ctx context.Context, s *session) error {
	info, err := identify(ctx, s.transport)
	if err == nil && info.key() != s.info.key() {
		c.drop(s)
		return errOtherMixer
	}
	return err
}

func (c *Client) beat(s *session, n int) error {
	start := time.Now()
	if err := c.checkIdentity(c.life, s); err != nil {
		return err
	}
	nodes := sessionNodes()
	if time.Since(start) < heartbeat/2 { // after a longer silence it may have restarted
		first := n * sweepNodes % len(nodes)
		nodes = nodes[first:min(first+sweepNodes, len(nodes))]
	}
	return errors.Join(s.subscribe(c.life), s.retryMissing(c.life), s.read(c.life, nodes, s.now()))
}
