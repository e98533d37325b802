package studio

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backline/backline/internal/progress"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
)

// drive returns where to look for the unit's disk: at dir, if that is given.
func (s *Studio) drive(dir string) (disk.Drive, error) {
	switch {
	case s.Home().Simulated() && dir != "":
		return nil, errors.New("no real volume is opened beside a simulator; leave volume out")
	case dir != "":
		return disk.At(dir), nil
	case s.Drive != nil:
		return s.Drive, nil
	case s.Home().Simulated():
		return nil, errors.New("the simulator was given no disk")
	}
	return disk.System(), nil
}

// Volume returns the unit's disk, or [disk.ErrNotMounted]. dir is its path, or "" to look for it.
func (s *Studio) Volume(ctx context.Context, dir string) (*disk.Volume, error) {
	drive, err := s.drive(dir)
	if err != nil {
		return nil, err
	}
	return disk.Find(ctx, drive)
}

// mount waits for disk mode, and has the studio's hands enter it. The device
// stays free meanwhile, since a person may take minutes.
func (s *Studio) mount(ctx context.Context, drive disk.Drive, patience time.Duration) (*disk.Volume, error) {
	const toAppear = 30 * time.Second
	step, _ := op1.FindStep("disk_mode") // the id is ours
	progress.Report(ctx, "waiting for disk mode. Tell the person: "+step.Keys, 0)
	if s.Hands == nil {
		return disk.Wait(ctx, drive, patience)
	}
	volume, err := disk.Find(ctx, drive)
	if !errors.Is(err, disk.ErrNotMounted) {
		return volume, err
	}
	if err := s.Hands.Do(ctx, step); err != nil {
		return nil, err
	}
	return disk.Wait(ctx, drive, max(patience, toAppear))
}

// An Install backs up the slots that have a preset staged, copies the presets,
// ejects, and listens to each. Its Result has Installed. With nothing staged,
// planning it gives [disk.ErrNothingStaged].
type Install struct {
	// Wait is how long the disk may take to appear.
	Wait time.Duration
	// Volume is the disk's path, if it is not found.
	Volume string
	// Allow, if set, is asked before anything is written to the disk.
	Allow func(context.Context, *disk.Volume) error
}

// Installed says how far an [Install] got.
type Installed struct {
	*disk.Report
	// StaleNotes lists the slots whose note was written for the sound that they had before.
	StaleNotes []op1.Slot
}

func (job Install) plan(_ context.Context, p *Plan, dev *op1.Device) error {
	const perSlot, toReturn = 3 * time.Second, 10 * time.Second
	staged, err := p.studio.Store().Check(dev)
	if err != nil {
		return err
	}
	drive, err := p.studio.drive(job.Volume)
	p.Expected = toReturn + time.Duration(len(staged))*perSlot
	p.run = func(ctx context.Context) (*Result, error) {
		volume, err := p.studio.mount(ctx, drive, job.Wait)
		if err == nil && job.Allow != nil {
			err = job.Allow(ctx, volume)
		}
		if err != nil {
			return nil, err
		}
		return install(ctx, p, volume)
	}
	return err
}

func install(ctx context.Context, p *Plan, volume *disk.Volume) (*Result, error) {
	notes, err := p.studio.SlotNotes()
	if err != nil {
		return nil, err
	}
	report, err := locked(ctx, p, func(ctx context.Context, dev *op1.Device) (*disk.Report, error) {
		report := func(step string) { progress.Report(ctx, step, 0) }
		return p.studio.Store().Install(ctx, volume, &disk.InstallOptions{Device: dev, Progress: report})
	})
	if report == nil {
		return nil, err
	}
	installed := &Installed{Report: report}
	for _, outcome := range report.Slots {
		if notes[outcome.Slot] != "" {
			installed.StaleNotes = append(installed.StaleNotes, outcome.Slot)
		}
	}
	return &Result{Installed: installed, Warnings: report.Warnings}, err
}

// A DiskBackup copies everything on the unit's disk to a dated folder. Its Result
// has Backup, which comes with an error if a file could not be copied.
type DiskBackup struct {
	// Folder, if set, is copied instead: the disk's path, or a folder taken from the unit.
	Folder string
	// Eject leaves disk mode afterwards, if everything was copied.
	Eject bool
	// Allow, if set, is asked before each file is read.
	Allow func(path string) error
}

// BackedUp is the outcome of a [DiskBackup].
type BackedUp struct {
	*disk.Copied
	// Ejected says that the unit has left disk mode, and EjectErr why it could not.
	Ejected  bool
	EjectErr error
}

func (job DiskBackup) plan(ctx context.Context, p *Plan, _ *op1.Device) (err error) {
	s := p.studio
	var volume *disk.Volume
	if job.Folder == "" {
		volume, err = s.Volume(ctx, "")
	} else {
		volume, err = disk.Folder(job.Folder) // also beside a simulator, since it is only read
	}
	switch {
	case err == nil:
		p.Expected = s.Store().EstimateBackUp(ctx, volume)
	case errors.Is(err, disk.ErrNotMounted) && s.Hands != nil:
		p.MayOverrun = true
	default:
		return err
	}
	p.run = func(ctx context.Context) (*Result, error) {
		if job.Folder != "" || s.Hands == nil {
			return job.copy(ctx, p, volume)
		}
		drive, _ := s.drive("") // the plan has looked there
		mounted, err := s.mount(ctx, drive, 0)
		if err != nil {
			return nil, err
		}
		return job.copy(ctx, p, mounted)
	}
	return nil
}

func (job DiskBackup) copy(ctx context.Context, p *Plan, volume *disk.Volume) (*Result, error) {
	report := func(fraction float64) { progress.Report(ctx, "copying", fraction) }
	copied, err := p.studio.Store().BackUp(ctx, volume, &disk.BackUpOptions{Allow: job.Allow, Progress: report})
	if err != nil {
		return nil, err
	}
	done := &Result{Summary: copied.Summary(), Backup: &BackedUp{Copied: copied}}
	if len(copied.Missed) > 0 {
		return done, fmt.Errorf("%s; keep the originals, and back up again", done.Summary)
	}
	if job.Eject && (job.Folder == "" || !p.studio.Home().Simulated()) {
		// Under the device's lock, so that it cannot cut into an install.
		done.Backup.EjectErr = p.studio.Use(ctx, p.Purpose, func(ctx context.Context, _ *op1.Device) error { return volume.Eject(ctx) })
		done.Backup.Ejected = done.Backup.EjectErr == nil
	}
	return done, nil
}
