package accuracy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// costRounds is how often each command runs. They take turns, so that a busy machine slows them alike.
const costRounds = 7

// A command is one whole process, with what each of its runs cost.
type command struct {
	args      []string
	cpu       []float64 // user and system seconds
	mebibytes float64   // the highest peak, or 0 where the system does not tell
}

func (c *command) run(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	forgetOwnPeak()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.500s", filepath.Base(c.args[0]), err, out)
	}
	c.cpu = append(c.cpu, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
	c.mebibytes = max(c.mebibytes, peakMebibytes(cmd.ProcessState))
	return nil
}

func (c *command) seconds() float64 { return dsp.Median(c.cpu) }

// cost times import_take on the long take, as a whole process with its picture, beside aubio on the same file.
func cost(ctx context.Context, corpus Corpus) ([]Row, error) {
	dir, err := os.MkdirTemp("", "cost")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	server := filepath.Join(dir, "mcpserver.exe")
	build := command{args: []string{"go", "build", "-o", server, "github.com/backline/backline/examples/mcpserver"}}
	if err := build.run(ctx); err != nil {
		return nil, err
	}
	short, errShort := writeLongTake(corpus, filepath.Join(dir, "once"), 1)
	long, errLong := writeLongTake(corpus, filepath.Join(dir, "ten-times"), 10)
	if err := errors.Join(errShort, errLong); err != nil {
		return nil, err
	}
	importing := func(in importArgs) *command {
		args, _ := json.Marshal(in)
		return &command{args: []string{server, "call", "import_take", string(args), "--sim", "--home", filepath.Join(dir, "home")}}
	}
	told, untold, tenfold := importing(short), importing(importArgs{Path: short.Path, Score: short.Score}), importing(long)
	onsets, pitch := &command{args: []string{"aubioonset", short.Path}}, &command{args: []string{"aubiopitch", short.Path}}
	for range costRounds {
		for _, c := range []*command{onsets, pitch, told, untold, tenfold} {
			if err := c.run(ctx); err != nil {
				return nil, err
			}
		}
	}

	peer := onsets.seconds() + pitch.seconds()
	ratio := func(name string, c *command, against, target float64) Row {
		return Row{Name: name, Value: c.seconds() / against, Target: target, AtMost: true, Format: "%.2f×", Detail: fmt.Sprintf("%.3f s against %.3f s", c.seconds(), against)}
	}
	rows := []Row{
		ratio("CPU of `import_take`, against `aubioonset` plus `aubiopitch`", told, peer, 1),
		ratio("The same, finding beat 0 itself", untold, peer, 1),
		ratio("CPU for ten times the length", tenfold, told.seconds(), 11),
	}
	if peak := max(told.mebibytes, untold.mebibytes); peak > 0 {
		rows = append(rows, Row{
			Name: "Peak memory of `import_take`", Value: peak, Target: 80, AtMost: true, Format: "%.0f MiB",
			Detail: fmt.Sprintf("%.0f MiB at ten times the length", tenfold.mebibytes),
		})
	}
	return rows, nil
}

type importArgs struct {
	Path  string   `json:"path"`
	Score string   `json:"score"`
	Beat0 *float64 `json:"beat0_s,omitempty"`
}

// writeLongTake saves the corpus's long take, played the given number of times, as a 16-bit WAV file and a score.
func writeLongTake(corpus Corpus, base string, times int) (importArgs, error) {
	var manifest struct {
		Long struct {
			File  string
			Beat0 float64 `json:"beat0_s"`
			Score score.Score
		}
	}
	if err := corpus.Manifest(&manifest); err != nil {
		return importArgs{}, err
	}
	args := importArgs{base + ".wav", base + ".json", &manifest.Long.Beat0}
	return withAudio(corpus, manifest.Long.File, func(once *take.Audio) (importArgs, error) {
		song := manifest.Long.Score
		song.Notes = nil
		for i := range times {
			for _, note := range manifest.Long.Score.Notes {
				note.Start += float64(i) * once.Duration().Minutes() * song.Tempo
				song.Notes = append(song.Notes, note)
			}
		}
		data, err := json.Marshal(song)
		return args, errors.Join(err, os.WriteFile(args.Score, data, 0o600), writeRepeated(args.Path, once, times))
	})
}

func writeRepeated(path string, once *take.Audio, times int) error {
	samples, err := once.Mono().Samples()
	if err != nil {
		return err
	}
	audio, err := take.New(once.Rate(), slices.Repeat(samples, times))
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(audio.EncodeWAV(file, take.PCM16), file.Close())
}
