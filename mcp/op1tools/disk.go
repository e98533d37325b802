package op1tools

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/disk"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/op1/studio"
)

func (t *tools) diskTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("op1_install_presets", "Put the staged presets on the unit, as a job: waits for disk mode, backs up the slots, copies, ejects, and listens to each. If one is invalid, none is copied.", t.install).Destructive(),
		mcp.Long("op1_backup_disk", "Copy everything on the unit's disk, or in a folder taken from it (volume), to a dated folder: presets, tapes and mixdowns.", t.backupDisk).Outcome("backed_up"),
		mcp.Reads("op1_read_slots", "What the 16 slots hold, from the mounted disk or else the backups, and which backups there are.", t.readSlots),
		mcp.Acts("op1_learn_engines", "Learn values from the unit's own presets, on its disk or in the latest backup. Only authoring with the fazer needs it.", t.learnEngines),
	}
}

type volumeArgs struct {
	Volume string `json:"volume" doc:"the disk's path, if it is not found"`
}

// volumePath checks a disk or a folder that the caller named, if one was.
func volumePath(ctx context.Context, named string) (string, error) {
	if named == "" {
		return "", nil
	}
	return mcp.ReadPath(ctx, named)
}

func (t *tools) findVolume(ctx context.Context, in volumeArgs) (*disk.Volume, error) {
	dir, err := volumePath(ctx, in.Volume)
	if err != nil {
		return nil, err
	}
	return t.studio.Volume(ctx, dir)
}

// checkWritable lets an install write to a named folder only if that is one of the
// computer's removable disks, or a place where tools may write.
func checkWritable(ctx context.Context, v *disk.Volume) error {
	if mounts, err := disk.System().Mounts(ctx); err == nil && slices.Contains(mounts, v.Dir) {
		return nil
	}
	for _, kind := range []op1.Kind{op1.Synth, op1.Drum} {
		if _, err := mcp.WritePath(ctx, filepath.Join(v.Dir, string(kind), "user", "new.aif.part")); err != nil {
			return err
		}
	}
	return nil
}

type (
	installArgs struct {
		WaitSeconds float64 `json:"wait_seconds" default:"180" range:"0,3600" doc:"for the disk to appear"`
		volumeArgs
	}
	installedRow struct {
		fileRow
		Hearing disk.Hearing `json:"listened"`
		Reason  string       `json:"reason"`
	}
	installResult struct {
		Installed  []installedRow `json:"installed"`
		Message    string         `json:"message,omitempty"`
		Backup     *string        `json:"backup_of_replaced"`
		Ejected    bool           `json:"ejected"`
		Returned   bool           `json:"field_back_in_normal_mode"`
		NeedsHands []op1.Step     `json:"needs_hands,omitempty"`
		Warnings   []string       `json:"warnings,omitempty"`
		began      bool
	}
)

func (t *tools) install(ctx context.Context, in installArgs) (w mcp.Work[installResult], err error) {
	job := studio.Install{Wait: arg.Duration(in.WaitSeconds)}
	job.Volume, err = volumePath(ctx, in.Volume)
	if job.Volume != "" {
		job.Allow = checkWritable
	}
	if err == nil {
		w, err = work(ctx, t, "op1_install_presets", job, viewInstalled)
	}
	if errors.Is(err, disk.ErrNothingStaged) {
		w.Run = func(context.Context) (installResult, error) { return installResult{Message: "nothing staged"}, nil }
		return w, nil
	}
	nothingCopied := installResult{Message: "nothing was copied"}
	if err != nil {
		return w, withProblems(mcp.Refuse(err, nothingCopied))
	}
	run := w.Run
	w.Background = true
	w.Run = func(ctx context.Context) (installResult, error) {
		out, err := run(ctx)
		if err != nil && !out.began {
			err = mcp.Refuse(err, nothingCopied)
		}
		return out, withProblems(err)
	}
	return w, nil
}

func viewInstalled(done *studio.Result) installResult {
	report := done.Installed
	out := installResult{Ejected: report.Ejected, Returned: report.Returned, NeedsHands: report.Hands, Warnings: report.Warnings, began: true}
	if report.Backup.Dir != "" {
		out.Backup = &report.Backup.Dir
	}
	for _, o := range report.Slots {
		out.Installed = append(out.Installed, installedRow{viewFile(o.File), o.Hearing, o.Reason})
	}
	for _, slot := range report.StaleNotes {
		out.Warnings = append(out.Warnings, fmt.Sprintf("the note on %s was written for the sound it had before; see op1_describe_slot", slot))
	}
	return out
}

const stillInDiskMode = "the unit is still in disk mode, with no MIDI or audio: install what is staged, or have the person eject it (op1_human_steps exit_disk_mode)"

type slotsResult struct {
	Source   string                 `json:"source"`
	Synth    map[string]*presetView `json:"synth"`
	Drum     map[string]*presetView `json:"drum"`
	Backups  []string               `json:"backups"`
	Warnings []string               `json:"warnings,omitempty"`
}

func (t *tools) readSlots(ctx context.Context, in volumeArgs) (slotsResult, error) {
	out := slotsResult{Source: "mounted disk", Synth: map[string]*presetView{}, Drum: map[string]*presetView{}}
	volume, notMounted := t.findVolume(ctx, in)
	if errors.Is(notMounted, disk.ErrNotMounted) {
		out.Source = "latest backup"
	} else if notMounted != nil {
		return out, notMounted
	}
	copies, err := t.studio.Store().Slots(volume)
	if err != nil {
		return out, err
	}
	if len(copies) == 0 && volume == nil {
		return out, explain(notMounted)
	}
	for n := range op1.SlotsPerKind {
		out.Synth[strconv.Itoa(n+1)], out.Drum[strconv.Itoa(n+1)] = nil, nil
	}
	for _, c := range copies {
		map[op1.Kind]map[string]*presetView{op1.Synth: out.Synth, op1.Drum: out.Drum}[c.Slot.Kind][strconv.Itoa(c.Slot.Number)] = viewPreset(c.Preset)
		switch {
		case c.Err != nil:
			out.Warnings = append(out.Warnings, fmt.Sprintf("%s: %v", c.Slot, c.Err))
		case c.Rejected:
			out.Warnings = append(out.Warnings, fmt.Sprintf("%s: the unit seems to have rejected the file that was put there, and made a sampler of it; see op1_restore_slot", c.Slot))
		}
	}
	backups, err := t.studio.Store().Backups()
	const newest = 10
	for _, b := range backups[:min(len(backups), newest)] {
		out.Backups = append(out.Backups, b.Name)
	}
	return out, err
}

type learnResult struct {
	Read    int      `json:"presets_read"`
	Synth   []string `json:"synth_engines"`
	Drum    []string `json:"drum_engines"`
	Effects []string `json:"fx"`
	LFOs    []string `json:"lfo"`
	Catalog string   `json:"catalog"`
	Next    string   `json:"next,omitempty"`
}

func (t *tools) learnEngines(ctx context.Context, in volumeArgs) (out learnResult, err error) {
	volume, notMounted := t.findVolume(ctx, in)
	if notMounted == nil {
		out.Next = stillInDiskMode
		progress := func(fraction float64) { mcp.Progress(ctx, "copying", fraction) }
		_, err = t.studio.Store().BackUp(ctx, volume, &disk.BackUpOptions{Allow: allowRead(ctx, in.Volume), Progress: progress})
	} else if !errors.Is(notMounted, disk.ErrNotMounted) {
		err = notMounted
	}
	if err != nil {
		return out, err
	}
	c, read, err := t.studio.Store().Learn(ctx)
	if errors.Is(err, disk.ErrNoBackup) {
		return out, explain(notMounted)
	} else if err != nil {
		return out, err
	}
	ids := func(section map[string]preset.Examples) []string { return slices.Sorted(maps.Keys(section)) }
	return learnResult{read, ids(c.Synth), ids(c.Drum), ids(c.Effects), ids(c.LFOs), t.studio.Store().CatalogPath(), out.Next}, nil
}
