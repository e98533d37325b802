package xr18

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/xr18/internal/preset"
)

const (
	// rehearsalGap is how long the mixer must go unused for the next use to
	// start a rehearsal, at which the board is saved.
	rehearsalGap = 6 * time.Hour
	// keptSessionStarts is how many of those boards are kept.
	keptSessionStarts = 10
	// keptLoadBackups is how many of the boards saved before a load are kept.
	keptLoadBackups = 20
)

// useStamp says when and where a mixer was last used.
type useStamp struct {
	Used    time.Time `json:"used"`
	Address string    `json:"address,omitempty"`
}

// answeredLately reports whether a mixer was at an address in this rehearsal, so
// that a program which has just started waits for it as long as one that runs on.
func (c *Client) answeredLately(remote *net.UDPAddr) bool {
	files, _ := os.ReadDir(c.path("journal")) // missing at first
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		var stamp useStamp
		return filepath.Ext(file.Name()) == ".json" && store.ReadJSON(c.path("journal", file.Name()), &stamp) == nil &&
			stamp.Address == remote.String() && time.Since(stamp.Used) < rehearsalGap
	})
}

// noteUse records that the mixer is in use, and saves the board if it has not
// been for rehearsalGap. Only callers' requests count: a server that stays
// connected overnight still starts a new rehearsal in the morning.
func (c *Client) noteUse(ctx context.Context, s *session) error {
	if c.opts.Dir == "" || c.opts.NoSessionStart {
		return nil
	}
	now := time.Now().Round(0)
	c.mu.Lock()
	noted := now.Sub(c.lastStamp) < time.Minute
	c.mu.Unlock()
	if noted {
		return nil
	}
	// In turn, so that no other goroutine's write comes before the backup.
	return c.inTurn(ctx, func() error {
		var stamp useStamp
		path := c.path("journal", s.info.key()+".json")
		_ = store.ReadJSON(path, &stamp) // without a stamp, a rehearsal starts
		if now.Sub(stamp.Used) >= rehearsalGap {
			if _, err := c.backup(ctx, s, moment{}, preset.SessionStart, keptSessionStarts); err != nil {
				return err
			}
		}
		stamp = useStamp{Used: now, Address: s.info.Address}
		c.mu.Lock()
		c.lastStamp = now
		c.mu.Unlock()
		return store.WriteJSON(path, stamp)
	})
}

// backup saves the board, as read since a moment, and returns the preset's name.
func (c *Client) backup(ctx context.Context, s *session, since moment, prefix string, keep int) (string, error) {
	if err := s.read(ctx, boardNodes(), since); err != nil || c.opts.Dir == "" {
		return "", err
	}
	mixer := preset.Mixer{Name: s.info.Name, Model: s.info.Model, Firmware: s.info.Firmware}
	return preset.Backup(c.path(preset.Folder), prefix, keep, mixer, c.live.copy().All())
}
