// Playmidi plays a MIDI file on an OP-1 field, and says which notes were
// really heard and where the recording and its spectrogram are.
//
//	go run ./examples/playmidi --sim
//	go run ./examples/playmidi --slot "synth 3" --channels 2 song.mid
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/schollz/progressbar/v3"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/op1/usb"
	"github.com/backline/backline/score"
	"github.com/backline/backline/score/midifile"
	"github.com/backline/backline/session"
)

type options struct {
	File      string   `arg:"" optional:"" type:"path" help:"A MIDI file. Without one, a short piece is played."`
	Sim       bool     `help:"Play on the simulator."`
	SimSpeed  float64  `placeholder:"X" help:"The simulator's speed: 1 is real time (default: as fast as it can)."`
	Slot      op1.Slot `placeholder:"'synth 3'" help:"Select this sound first (default: the active one, or drum 1 for drums)."`
	Tracks    []int    `help:"Play only these tracks of the file."`
	Channels  []int    `help:"Play only these channels of the file."`
	BendRange float64  `placeholder:"SEMITONES" help:"The sound's pitch-bend range (default: 2)."`
	Home      string   `placeholder:"DIR" help:"Where takes are stored (default: $$BACKLINE_HOME or ~/Music/backline)."`
	Listen    bool     `help:"Open the recording in the system's player."`
}

func main() {
	var opts options
	cli := kong.Parse(&opts, kong.Name("playmidi"), kong.Description("Play a MIDI file on an OP-1 field, and report what was heard."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	err := run(ctx, opts, os.Stdout, os.Stderr)
	if errors.Is(err, op1.ErrNotConnected) && !opts.Sim {
		err = fmt.Errorf("%w; --sim switches it on", err)
	}
	cli.FatalIfErrorf(err)
}

func run(ctx context.Context, opts options, stdout, stderr io.Writer) error {
	name, song, err := load(opts, stdout)
	if err != nil {
		return err
	}
	if song.Drums && opts.Slot == (op1.Slot{}) {
		opts.Slot = op1.Slot{Kind: op1.Drum, Number: 1}
	}
	home, err := session.Open(opts.Home, &session.Options{Simulated: opts.Sim})
	if err != nil {
		return err
	}
	defer home.Close()
	var port op1.Port = usb.New(nil)
	if opts.Sim {
		port = op1test.New(&op1test.Options{Speed: opts.SimSpeed, Dir: home.DevicePath("op1")})
	}

	bar := progressbar.NewOptions(100, progressbar.OptionSetWriter(stderr), progressbar.OptionSetDescription("playing"),
		progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish())
	playing := session.WithProgress(ctx, func(_ string, fraction float64) { _ = bar.Set(int(100 * fraction)) })
	done, err := studio.New(home, port).Do(playing, studio.Part{Name: name, Score: song, Slot: opts.Slot, Fit: true})
	_ = bar.Clear()
	if done != nil && done.Take != nil { // a take that was cut short is stored too
		report(stdout, done.Take)
	}
	if err != nil || !opts.Listen {
		return err
	}
	return session.OpenInPlayer(done.Take.WAV)
}

func load(opts options, out io.Writer) (name string, song *score.Score, err error) {
	if opts.File == "" {
		song, err := littlePiece()
		return "little piece", song, err
	}
	piece, err := midifile.ReadFile(opts.File, &midifile.Options{Tracks: opts.Tracks, Channels: opts.Channels, BendRange: opts.BendRange})
	if err != nil {
		return "", nil, err
	}
	for _, part := range piece.Parts {
		fmt.Fprintln(out, "Part:", part)
	}
	for _, warning := range piece.Warnings {
		fmt.Fprintln(out, "Import:", warning)
	}
	return strings.TrimSuffix(filepath.Base(opts.File), filepath.Ext(opts.File)), piece.Score, nil
}

func littlePiece() (*score.Score, error) {
	return score.Build(score.Score{Tempo: 100}).
		Notes(0.5, "D4 F4 A4 C5 B4 G4 E4 G4").Chord(2, "D3 A3 F4").Chord(2, "G2 D3 B3").
		Notes(0.5, "A4 C5 E5 D5 C5 A4 G4 E4").Chord(4, "D3 A3 E4 F4").
		Score()
}

func report(out io.Writer, t *session.Take) {
	if t.Fitted != (score.Changes{}) {
		fmt.Fprintln(out, "To fit the OP-1:", t.Fitted)
	}
	where := "On the OP-1"
	if t.Simulated {
		where = "On the simulator"
	}
	fmt.Fprintf(out, "%s: %s.\n", where, t.Outcome())
	a := t.Analysis.Brief()
	if a != nil {
		for _, n := range a.Notes {
			fmt.Fprintf(out, "  %v at beat %.4g: %s\n", n.Pitch, n.Beat, n.Verdict)
		}
		if a.NotesLeftOut > 0 && !a.Silent {
			fmt.Fprintf(out, "  and %d more\n", a.NotesLeftOut)
		}
		for _, remark := range append(a.Remarks, a.Hint) {
			if remark != "" {
				fmt.Fprintln(out, "Note:", remark)
			}
		}
	}
	for _, warning := range t.Warnings {
		fmt.Fprintln(out, "Warning:", warning)
	}
	fmt.Fprintln(out, "Audio:      ", t.WAV)
	fmt.Fprintln(out, "Report:     ", strings.TrimSuffix(t.WAV, ".wav")+".json")
	if t.Spectrogram != "" {
		fmt.Fprintln(out, "Spectrogram:", t.Spectrogram)
	}
}
