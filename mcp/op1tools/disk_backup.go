package op1tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/tape"
	"github.com/backline/backline/session"
)

type (
	diskBackupArgs struct {
		Volume string `json:"volume" doc:"the disk's path if it is not found, or a folder copied from the unit"`
		Eject  bool   `json:"eject" doc:"leave disk mode afterwards"`
	}
	diskBackupResult struct {
		BackedUp bool   `json:"backed_up"`
		Summary  string `json:"summary,omitempty"`
		Name     string `json:"name"`
		Path     string `json:"path"`
		Files    int    `json:"files"`
		// Tapes are folders that op1_backup_tape reads as stems.
		Tapes      []string `json:"tapes,omitempty"`
		NotReached []string `json:"not_reached,omitempty"`
		Ejected    bool     `json:"ejected"`
		Next       string   `json:"next,omitempty"`
	}
)

// backupOptions check each file of a folder that the caller named, which may hold some that no tool reads.
func backupOptions(ctx context.Context, named string) *disk.BackUpOptions {
	opts := &disk.BackUpOptions{Progress: func(fraction float64) { session.Progress(ctx, "copying", fraction) }}
	if named != "" {
		opts.Allow = func(path string) error {
			_, err := mcp.ReadPath(ctx, path)
			return err
		}
	}
	return opts
}

func (t *tools) backupDisk(ctx context.Context, in diskBackupArgs) (work mcp.Work[diskBackupResult], err error) {
	volume, err := t.backupSource(ctx, in.Volume)
	if err != nil {
		return work, askForHands(err)
	}
	work.Expected = t.store().EstimateBackUp(ctx, volume)
	work.Run = func(ctx context.Context) (diskBackupResult, error) {
		copied, err := t.store().BackUp(ctx, volume, backupOptions(ctx, in.Volume))
		if err != nil {
			return diskBackupResult{}, err
		}
		out := viewCopied(copied)
		switch {
		case len(copied.Missed) > 0:
			return out, mcp.Refuse(fmt.Errorf("%s; keep the originals, and back up again", out.Summary), out)
		case in.Eject && (in.Volume == "" || !t.home.Simulated()):
			out.Ejected, out.Next = t.eject(ctx, volume)
		case in.Volume == "":
			out.Next = stillInDiskMode
		}
		return out, nil
	}
	return work, nil
}

// backupSource also takes a folder beside a simulator, since that is only read.
func (t *tools) backupSource(ctx context.Context, folder string) (*disk.Volume, error) {
	if folder == "" {
		return t.findVolume(ctx, volumeArgs{})
	}
	dir, err := mcp.ReadPath(ctx, folder)
	if err != nil {
		return nil, err
	}
	return disk.Folder(dir)
}

func (t *tools) eject(ctx context.Context, volume *disk.Volume) (ejected bool, next string) {
	// Under the device's lock, so that it cannot cut into an install.
	err := t.use(ctx, "op1_backup_disk", func(ctx context.Context, _ *op1.Device) error { return volume.Eject(ctx) })
	if err != nil {
		return false, fmt.Sprintf("the eject failed (%v), so %s", err, stillInDiskMode)
	}
	return true, ""
}

func viewCopied(c *disk.Copied) diskBackupResult {
	const mostListed = 16
	out := diskBackupResult{BackedUp: len(c.Missed) == 0, Name: c.Name, Path: c.Dir, Files: c.Files}
	summary := []string{fmt.Sprintf("%d file(s) were copied", c.Files)}
	if len(c.Missed) > 0 {
		summary = append(summary, fmt.Sprintf("%d file(s) or folder(s) could not be", len(c.Missed)))
	}
	for _, m := range c.Missed[:min(len(c.Missed), mostListed)] {
		out.NotReached = append(out.NotReached, fmt.Sprintf("%s: %v", m.Name, m.Err))
	}
	for _, absent := range c.Absent {
		what, _, _ := strings.Cut(absent, ";")
		summary, out.NotReached = append(summary, what), append(out.NotReached, absent)
	}
	out.Summary = strings.Join(summary, "; ")
	tapes, _ := tape.FindFolders(c.Dir) // the backup stands without the list
	for _, folder := range tapes[:min(len(tapes), mostListed)] {
		out.Tapes = append(out.Tapes, folder.Dir)
	}
	return out
}
