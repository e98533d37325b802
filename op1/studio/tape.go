package studio

import (
	"context"
	"errors"
	"time"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/tape"
)

// A TapeBackup plays the tape, and saves each track and the main mix. Its Result has Stems.
type TapeBackup struct {
	Name string
	// Length is how much is saved. The default is all of the tape, less the silence at its end.
	Length time.Duration
	// Dir receives the stems. The default is the home's folder for them.
	Dir string
}

func (job TapeBackup) plan(_ context.Context, p *Plan, dev *op1.Device) error {
	dir, err := p.studio.stemDir(job.Dir)
	if err != nil {
		return err
	}
	opts := &tape.BackupOptions{Name: job.Name, Length: job.Length}
	p.Name = job.Name
	p.Expected, err = p.deck(dev, dir).EstimateBackup(opts)
	p.runLocked(func(ctx context.Context, dev *op1.Device) (*Result, error) {
		return withStems(p.deck(dev, dir).Backup(ctx, opts))
	})
	return err
}

// A TapeFolder saves the stems of a tape that was copied from the unit, without
// playing it. Its Result has Stems.
type TapeFolder struct {
	Name   string
	Folder *tape.Folder
}

func (job TapeFolder) plan(_ context.Context, p *Plan, _ *op1.Device) error {
	if job.Folder == nil {
		return errors.New("studio: there is no tape folder to read")
	}
	dir, err := p.studio.stemDir("")
	p.run = func(ctx context.Context) (*Result, error) { return withStems(job.Folder.SaveStems(ctx, dir, job.Name)) }
	return err
}

func withStems(stems *tape.Stems, err error) (*Result, error) {
	if stems == nil {
		return nil, err
	}
	return &Result{Stems: stems, Warnings: stems.Warnings}, err
}
