package studio

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"strings"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/sound"
	"github.com/backline/backline/session"
)

// An Audition plays each probe in turn, and measures and stores it. Its Result has Auditions.
type Audition []sound.Probe

// Auditioned is one probe as it was heard. The recording's audio is in Take.
type Auditioned struct {
	*sound.Hearing
	Take *session.Take
}

func (job Audition) plan(_ context.Context, p *Plan, dev *op1.Device) (err error) {
	if len(job) == 0 {
		return errors.New("studio: an audition needs a probe")
	}
	p.verb = "randomize"
	p.edited = func(dev *op1.Device) (slots []op1.Slot) {
		var selected op1.Slot
		for _, probe := range job {
			selected = cmp.Or(probe.Slot, selected)
			slots = append(slots, dev.Randomizes(op1.Program{Slot: selected, Knobs: probe.Knobs})...)
		}
		return slots
	}
	p.Expected, err = sound.Estimate(dev, job...)
	p.runLocked(func(ctx context.Context, dev *op1.Device) (done *Result, err error) {
		for _, probe := range job {
			heard, err := sound.Audition(ctx, dev, probe)
			if err != nil {
				return done, err
			}
			stored, err := p.studio.saveAudition(ctx, heard.Recording)
			_ = heard.Close() // only temporary files are left
			if err != nil {
				return done, err
			}
			done = cmp.Or(done, new(Result))
			done.Auditions = append(done.Auditions, Auditioned{heard, stored})
		}
		return done, nil
	})
	return err
}

func (s *Studio) saveAudition(ctx context.Context, rec *op1.Recording) (*session.Take, error) {
	return s.Home().SaveRecording(ctx, rec, session.Draft{Name: "aud", Kind: "audition"})
}

// An Audit puts a slot's sound into words, and adds it to the index that
// [Studio.FindSounds] searches. Its Result has Entry and Take. For a slot that
// gives no sound, it has a Summary and no Entry.
type Audit struct {
	Slot op1.Slot
	// The studio sets Keep.
	sound.AuditOptions
}

func (job Audit) plan(_ context.Context, p *Plan, dev *op1.Device) error {
	s := p.studio
	profile, err := sound.LoadProfile(s.Store(), job.Slot)
	if err != nil {
		return err
	}
	notes, err := s.SlotNotes()
	if err != nil {
		return err
	}
	p.Expected, err = sound.EstimateAudit(dev, profile, &job.AuditOptions)
	p.run = func(ctx context.Context) (*Result, error) {
		done := &Result{Slot: job.Slot}
		job.Keep = func(rec *op1.Recording) (err error) {
			done.Take, err = s.saveAudition(ctx, rec)
			return err
		}
		entry, err := locked(ctx, p, func(ctx context.Context, dev *op1.Device) (*sound.Entry, error) {
			return sound.Audit(ctx, dev, profile, &job.AuditOptions)
		})
		if errors.Is(err, sound.ErrSilent) { // an observation, and no fault of the call
			done.Summary = err.Error()
			return done, nil
		}
		if err != nil {
			return nil, err
		}
		entry.Note, done.Entry = notes[job.Slot], entry
		if err := sound.NewIndex(s.Store()).Add(ctx, entry); err != nil {
			return nil, err
		}
		return done, nil
	}
	return err
}

// SlotNotes returns what people have said of each slot's sound.
func (s *Studio) SlotNotes() (map[op1.Slot]string, error) {
	palette, err := s.Home().Palette()
	notes := map[op1.Slot]string{}
	for slot, note := range palette {
		notes[slot] = note.Description
	}
	return notes, err
}

// FindSounds searches the audited sounds and the notes on their slots, in plain words.
func (s *Studio) FindSounds(description string, opts sound.FindOptions) (_ *sound.Found, err error) {
	opts.Notes, err = s.SlotNotes()
	if err != nil {
		return nil, err
	}
	return sound.NewIndex(s.Store()).Find(description, &opts)
}

// A KitMap works out what is on each key of a drum slot, and stores the map. A
// person's labels survive. Its Result has Kit and KitPath.
type KitMap struct {
	Slot int
	Name string
	// FromBackup reads the kit's file in the latest backup, and plays nothing.
	FromBackup bool
}

func (job KitMap) plan(_ context.Context, p *Plan, dev *op1.Device) (err error) {
	var mapKit func(context.Context) (*drums.Kit, error)
	if job.FromBackup {
		latest, err := p.studio.Store().Latest(op1.Slot{Kind: op1.Drum, Number: job.Slot})
		if err := errors.Join(err, latest.Err); err != nil {
			return err
		}
		mapKit = latest.Preset.MapKit
	} else {
		p.Expected, err = sound.EstimateKit(dev, job.Slot)
		mapKit = func(ctx context.Context) (*drums.Kit, error) {
			return locked(ctx, p, func(ctx context.Context, dev *op1.Device) (*drums.Kit, error) {
				return sound.MapKit(ctx, dev, job.Slot)
			})
		}
	}
	p.run = func(ctx context.Context) (*Result, error) {
		kit, err := mapKit(ctx)
		if err != nil {
			return nil, err
		}
		kit.Slot, kit.Name = job.Slot, strings.TrimSpace(job.Name)
		path, err := sound.SaveKit(ctx, p.studio.Store(), kit)
		if err != nil {
			return nil, err
		}
		return &Result{Kit: kit, KitPath: path}, nil
	}
	return err
}

// A Search turns a synth slot's engine and envelope knobs toward a description,
// and leaves the best roll. That is an [Edit]. Its Result has Search.
type Search struct {
	Slot op1.Slot
	Want string
	sound.SearchOptions
	// Repeat takes a Seed of 0 as given. Otherwise 0 means a new one.
	Repeat bool
}

// Searched is the outcome of a [Search].
type Searched struct {
	*sound.SearchResult
	// Wants are the qualities that the description was taken to mean.
	Wants []string
	// Seed repeats the search.
	Seed uint64
}

func (job Search) plan(_ context.Context, p *Plan, dev *op1.Device) error {
	profile, err := sound.LoadProfile(p.studio.Store(), job.Slot)
	if err != nil {
		return err
	}
	if !job.Repeat && job.Seed == 0 {
		job.Seed = rand.Uint64N(1e6)
	}
	search, err := sound.NewSearch(dev, profile, job.Want, &job.SearchOptions)
	if err != nil {
		return err
	}
	p.Name, p.verb = job.Slot.String(), "turn the engine and envelope knobs of"
	p.edited = func(*op1.Device) []op1.Slot { return []op1.Slot{job.Slot} }
	p.Expected, err = search.Estimate(dev)
	p.runLocked(func(ctx context.Context, dev *op1.Device) (*Result, error) {
		found, err := search.Run(ctx, dev)
		if found == nil {
			return nil, err
		}
		return &Result{Slot: job.Slot, Played: err == nil, Search: &Searched{found, search.Wants(), job.Seed}}, err
	})
	return err
}
