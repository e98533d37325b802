package op1tools

import (
	"context"
	"fmt"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/op1/tape"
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

// allowRead checks each file of a folder that the caller named, which may hold some that no tool reads.
func allowRead(ctx context.Context, named string) func(path string) error {
	if named == "" {
		return nil
	}
	return func(path string) error {
		_, err := mcp.ReadPath(ctx, path)
		return err
	}
}

func (t *tools) backupDisk(ctx context.Context, in diskBackupArgs) (mcp.Work[diskBackupResult], error) {
	folder, err := volumePath(ctx, in.Volume)
	if err != nil {
		return mcp.Work[diskBackupResult]{}, err
	}
	job := studio.DiskBackup{Folder: folder, Eject: in.Eject, Allow: allowRead(ctx, folder)}
	return work(ctx, t, "op1_backup_disk", job, func(done *studio.Result) diskBackupResult {
		out := viewCopied(done.Backup.Copied)
		out.Ejected = done.Backup.Ejected
		if done.Backup.EjectErr != nil {
			out.Next = fmt.Sprintf("the eject failed (%v), so %s", done.Backup.EjectErr, stillInDiskMode)
		} else if out.BackedUp && !out.Ejected && folder == "" {
			out.Next = stillInDiskMode
		}
		return out
	})
}

func viewCopied(c *disk.Copied) diskBackupResult {
	const mostListed = 16
	out := diskBackupResult{BackedUp: len(c.Missed) == 0, Summary: c.Summary(), Name: c.Name, Path: c.Dir, Files: c.Files}
	for _, m := range c.Missed[:min(len(c.Missed), mostListed)] {
		out.NotReached = append(out.NotReached, fmt.Sprintf("%s: %v", m.Name, m.Err))
	}
	out.NotReached = append(out.NotReached, c.Absent...)
	tapes, _ := tape.FindFolders(c.Dir) // the backup stands without the list
	for _, folder := range tapes[:min(len(tapes), mostListed)] {
		out.Tapes = append(out.Tapes, folder.Dir)
	}
	return out
}
