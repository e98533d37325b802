package op1test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/op1/op1test/internal/signal"
	"github.com/backline/backline/score"
)

const (
	// playerDelay is how long the player takes to begin once someone listens.
	playerDelay = 250 * time.Millisecond
	// playerPoll is how often, in blocks, a listener looks for a player.
	playerPoll = 8
)

// A performance is what a player is about to play.
type performance struct {
	Keys []keyMove `json:"keys"`
}

// A keyMove is a key going down or, with no velocity, coming up.
type keyMove struct {
	At       time.Duration `json:"at_ns"`
	Pitch    uint8         `json:"pitch"`
	Velocity uint8         `json:"velocity,omitempty"`
}

// PlayKeys has a person play the notes of a score on the unit's own keys. They
// sound, and are sent to the computer. It returns at once, and replaces a
// performance that has not begun.
//
// The player begins when someone listens: when a connection that has a MIDI
// callback, and has sent no note or question, is waiting. With a folder that may
// be in another process, now or later. Until then such a connection runs in real time.
func (s *Sim) PlayKeys(sc *score.Score) error {
	timeline, err := sc.Compile()
	if err != nil {
		return err
	}
	p := new(performance)
	for _, e := range timeline.Events {
		switch e.Kind {
		case score.NoteOn:
			p.Keys = append(p.Keys, keyMove{e.At, uint8(e.Number), uint8(e.Value)})
		case score.NoteOff:
			p.Keys = append(p.Keys, keyMove{At: e.At, Pitch: uint8(e.Number)})
		}
	}
	if len(p.Keys) == 0 {
		return errors.New("op1test: the score has no notes for the player")
	}
	if s.opts.Dir != "" {
		return store.WriteJSON(filepath.Join(s.opts.Dir, playerFile), p)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued = p
	return nil
}

// awaitsPlayer starts a queued performance if c is listening for one, and
// reports whether it still has to wait. sim.mu is held.
func (c *conn) awaitsPlayer() bool {
	if c.cfg.MIDI == nil || c.engaged {
		return false
	}
	if c.frame%(playerPoll*blockFrames) != 0 {
		return true
	}
	p, err := c.sim.takePerformance()
	if err != nil {
		c.fail(fmt.Errorf("op1test: the player's notes: %w", err))
	}
	if p != nil {
		c.engaged = true
		c.sim.unit.perform(p)
	}
	return !c.engaged
}

func (s *Sim) takePerformance() (p *performance, err error) {
	if s.opts.Dir == "" {
		p, s.queued = s.queued, nil
		return p, nil
	}
	path := filepath.Join(s.opts.Dir, playerFile)
	p = new(performance)
	err = store.ReadJSON(path, p)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return p, errors.Join(err, os.Remove(path))
}

func (u *unit) perform(p *performance) {
	for _, k := range p.Keys {
		u.scheduler.add(scheduledEvent{
			frame:  u.frame + signal.Frames(playerDelay+k.At),
			do:     func() { u.moveKey(k.Pitch&127, k.Velocity&127) },
			tidies: k.Velocity == 0,
		})
	}
}

func (u *unit) moveKey(pitch, velocity byte) {
	status := byte(noteOff)
	if velocity == 0 {
		u.lift(int(pitch))
	} else {
		if !u.Settings.KeyVelocity {
			velocity = 127
		}
		status = noteOn
		u.press(int(pitch), int(velocity))
	}
	if u.Settings.Notes {
		u.send(status|byte(u.Settings.Channel-1), pitch, velocity)
	}
}
