package sound

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score"
)

// maxAuditNotes is the most notes that one audit plays.
const maxAuditNotes = 12

// ErrSilent means that the unit made no sound to describe. The error's text says
// what to check.
var ErrSilent = errors.New("sound: nothing was heard")

// AuditOptions adjust [Audit].
type AuditOptions struct {
	// Notes are played one after another. By default they are a low, a middle
	// and a high note of the profile's ideal range, or a kick, a snare and a hat.
	Notes []score.Pitch
	// Hold and Velocity are as in a [Probe].
	Hold     time.Duration
	Velocity int
	// ID names the entry; see [Entry.ID].
	ID string
	// Keep, if set, is shown the recording of the middle note before it is closed.
	Keep func(*op1.Recording) error
}

// EstimateAudit is [Estimate] for [Audit].
func EstimateAudit(dev *op1.Device, profile Profile, opts *AuditOptions) (time.Duration, error) {
	probes, err := cmp.Or(opts, &AuditOptions{}).probes(dev, profile)
	if err != nil {
		return 0, err
	}
	return Estimate(dev, probes...)
}

func (o *AuditOptions) probes(dev *op1.Device, profile Profile) ([]Probe, error) {
	err := profile.Slot.Check()
	switch {
	case err != nil:
		return nil, err
	case len(o.Notes) > maxAuditNotes:
		return nil, fmt.Errorf("sound: an audit plays at most %d notes, not %d", maxAuditNotes, len(o.Notes))
	case len(o.ID) > maxText:
		return nil, fmt.Errorf("sound: an id has at most %d bytes, not %d", maxText, len(o.ID))
	}
	notes := slices.Compact(slices.Sorted(slices.Values(o.Notes)))
	r := profile.Range
	switch {
	case len(notes) > 0:
	case profile.Slot.Kind == op1.Drum:
		notes = []score.Pitch{53, 55, 60}
	default:
		notes = []score.Pitch{allowed(dev, r.IdealLow), allowed(dev, (r.IdealLow+r.IdealHigh)/2), allowed(dev, r.IdealHigh)}
	}
	probes := make([]Probe, len(notes))
	for i, note := range notes {
		probes[i] = Probe{Slot: profile.Slot, Pitches: []score.Pitch{note}, Hold: o.Hold, Velocity: o.Velocity}
	}
	return probes, nil
}

// Audit plays a slot across its range and describes it, for an [Index].
func Audit(ctx context.Context, dev *op1.Device, profile Profile, opts *AuditOptions) (*Entry, error) {
	if opts == nil {
		opts = &AuditOptions{}
	}
	probes, err := opts.probes(dev, profile)
	if err == nil {
		_, err = Estimate(dev, probes...)
	}
	if err != nil {
		return nil, err
	}
	entry := newEntry(profile)
	entry.ID = opts.ID
	var heard []*Features
	var hint string
	for i, p := range probes {
		h, err := Audition(ctx, dev, p)
		if err != nil {
			return nil, err
		}
		if i == len(probes)/2 && opts.Keep != nil {
			err = opts.Keep(h.Recording)
		}
		if err := errors.Join(err, h.Close()); err != nil {
			return nil, err
		}
		register := p.Pitches[0].String()
		if len(probes) == len(registers) {
			register = registers[i]
		}
		entry.PerRegister[register], hint = []string{"silent"}, h.Hint
		if h.Features != nil {
			entry.PerRegister[register] = h.Features.Describe().Tags
			heard = append(heard, h.Features)
		}
	}
	if len(heard) == 0 {
		return nil, fmt.Errorf("%w from %s: %s", ErrSilent, profile.Slot, hint)
	}
	entry.Description = describe(heard[0], heard[len(heard)/2])
	if profile.Slot.Kind == op1.Drum {
		entry.Roles = []string{"percussive"}
	}
	return entry, nil
}

var registers = []string{"low", "mid", "high"}

func newEntry(profile Profile) *Entry {
	e := &Entry{
		Kind: profile.Slot.Kind, Number: profile.Slot.Number,
		Playable:    []string{profile.Range.Low.String(), profile.Range.High.String()},
		PerRegister: map[string][]string{},
		Fingerprint: fingerprint(profile.Preset),
	}
	p := profile.Preset
	if p != nil {
		e.Engine, e.Name = p.Type, p.Name
		if p.Effect.Active {
			e.Effect = p.Effect.Type
		}
		if p.Type == preset.TypeSampler {
			e.Root = p.Root().String()
		}
	}
	return e
}

// fingerprint tells one preset from another. It leaves out the file's date, which
// a unit may change, and is spelled out so that it is the same in every release.
func fingerprint(p *preset.Preset) string {
	if p == nil {
		return ""
	}
	facts := fmt.Appendln(nil, p.Type, p.Name, p.Knobs, p.Envelope, p.Frames(),
		p.Effect.Type, p.Effect.Active, p.Effect.Params, p.LFO.Type, p.LFO.Active, p.LFO.Params)
	sum := sha256.Sum256(facts)
	return fmt.Sprintf("%x", sum[:8])
}
