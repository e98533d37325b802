package session

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backline/backline/internal/spool"
	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/op1/seed"
	"github.com/backline/backline/take"
)

const cutShort = "cut short by a failure or a kill; this is what had been recorded"

func (h *Home) tempDir() string { return h.Path("tmp") }

// recoverRecordings makes takes and seeds, in the current session, of what
// failures and kills have left in the temporary folder. It returns the takes
// that could not be moved, as on a full disk, and the unfinished stems. They open
// where they are.
func (h *Home) recoverRecordings() (stranded []*Take) {
	h.recovering.Lock()
	defer h.recovering.Unlock()
	for dir := range spool.Abandoned(h.tempDir()) {
		err := h.recoverSeed(dir)
		for _, t := range takesIn(dir) {
			unmoved := h.adopt(t)
			if unmoved != nil {
				stranded, err = append(stranded, t), unmoved
			}
		}
		if err == nil {
			_ = dir.Remove() // only silence is left
		}
	}
	return append(stranded, h.unfinishedStems()...)
}

// unfinishedStems describes the stems with sound whose copy of the tape has not ended.
func (h *Home) unfinishedStems() (stems []*Take) {
	dir, _ := h.StemDir()         // listing the takes reports the error
	entries, _ := os.ReadDir(dir) // no folder, no stems
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if strings.HasSuffix(path, spool.Unfinished) && !isBlank(path) {
			t := &Take{ID: store.BaseName(path), Kind: "stem", WAV: path, Simulated: h.simulated, Incomplete: "its copy of the tape was cut short, or is still running"}
			t.measureLength()
			stems = append(stems, t)
		}
	}
	return stems
}

func (h *Home) recoverSeed(dir *spool.Dir) error {
	messages, err := dir.MIDI()
	if err != nil {
		return err
	}
	s := Seed{Seed: seed.FromMIDI(messages), Simulated: dir.Simulated, Incomplete: cutShort + ", and any audio is among the takes"}
	if s.Events == 0 {
		return nil
	}
	err = h.seeds().Add("recovered", func(id, base string) error {
		s.ID = id
		return store.WriteJSON(base+".json", s)
	})
	if err != nil {
		return err
	}
	return dir.ForgetMIDI()
}

// takesIn describes each file that has sound. The main mix goes with the first
// track, if there is one.
func takesIn(dir *spool.Dir) []*Take {
	paths := slices.DeleteFunc(dir.WAVs(), isBlank)
	var mix string
	i := slices.Index(paths, dir.WAV(spool.Mix))
	if i >= 0 && len(paths) > 1 {
		mix = paths[i]
		paths = slices.Delete(paths, i, i+1)
	}
	var takes []*Take
	for _, path := range paths {
		t := &Take{ID: store.BaseName(path), Kind: "recovered", Created: dir.Started, WAV: path, MainWAV: mix, Simulated: dir.Simulated, Incomplete: cutShort}
		if t.ID == "all" { // the first release's one file, with every channel
			t.ID = store.BaseName(dir.WAV("all"))
		}
		t.measureLength()
		takes, mix = append(takes, t), ""
	}
	return takes
}

// isBlank reports whether a file is known to hold no sound. One that cannot be read may.
func isBlank(path string) bool {
	const floor = 1e-5 // -100 dBFS; an idle channel of the unit is exact zero
	info, err := os.Stat(path)
	if err == nil && info.Size() == 0 {
		return true
	}
	audio, err := take.Open(path)
	if err != nil {
		return false
	}
	defer audio.Close()
	block := make([]float32, 4096*audio.Channels())
	for frame := 0; frame < audio.Frames(); {
		n, err := audio.Read(block, frame)
		if err != nil || slices.ContainsFunc(block, func(v float32) bool { return math.Abs(float64(v)) > floor }) {
			return false
		}
		frame += n
	}
	return true
}

// adopt moves a take's files into the current session, under the id that it has.
func (h *Home) adopt(t *Take) error {
	dir, err := h.takes().Dir()
	if err != nil {
		return err
	}
	base := filepath.Join(dir, t.ID)
	moved := *t
	moved.WAV, moved.MainWAV = base+".wav", ""
	if err := store.WriteJSON(base+".json", moved); err != nil {
		return err
	}
	if err := store.Move(t.WAV, moved.WAV); err != nil {
		return errors.Join(err, store.Remove(base+".json"))
	}
	if t.MainWAV != "" {
		return store.Move(t.MainWAV, base+mainSuffix)
	}
	return nil
}

// recovered returns the take with that id, if it has no sidecar yet.
func (h *Home) recovered(id string) *Take {
	for _, t := range h.recoverRecordings() {
		if t.ID == strings.TrimSpace(id) && store.Exists(t.WAV) {
			return t
		}
	}
	return nil
}

// measureLength fills in the length of a take whose sidecar was written before it was known.
func (t *Take) measureLength() {
	audio, err := take.Open(t.WAV)
	if err == nil {
		t.Seconds = rounded(audio.Duration())
		_ = audio.Close()
	}
}
