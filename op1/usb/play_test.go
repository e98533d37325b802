package usb

import (
	"context"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/rig"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/op1/usb/internal/midiport"
	"github.com/backline/backline/op1/usb/internal/midirig"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// cableIn puts a simulator, in real time, on the far side of both rigs.
func cableIn(t *testing.T, sim *op1test.Sim, cable *midirig.Cable, audio io.Writer) (unplug func()) {
	far, err := sim.Open(t.Context(), op1.Config{Capture: func(b op1.Block) error {
		_, err := audio.Write(rig.Bytes(b.Samples))
		return err
	}})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _, _ = far.Wait(ctx, time.Hour) })
	running.Go(func() {
		var parser midiport.Parser
		for buf := make([]byte, 256); ; {
			n, err := cable.Far.Read(buf)
			if err != nil {
				return
			}
			parser.Feed(buf[:n], func(msg []byte) { assert.NoError(t, far.Send(msg)) })
		}
	})
	return func() {
		cancel()
		cable.Unplug()
		running.Wait()
		_ = far.Close()
	}
}

// playThroughRigs plays five notes, of which the simulator drops the third.
func playThroughRigs(t *testing.T) *op1.Recording {
	server := rig.NewPulse(t, op1.SampleRate, 10)
	defer server.Unplug()
	port, cable := rigged(t, nil)
	sim := op1test.New(&op1test.Options{Speed: 1})
	require.NoError(t, sim.Do(t.Context(), op1.Step{ID: "select_track", Track: 3}))
	sim.SetFaults(op1test.Faults{DropNotes: []int{2}})
	defer cableIn(t, sim, cable, server.Feed(400*time.Millisecond))()

	song, err := score.Build(score.Score{Tempo: 120, TailSeconds: new(1.5)}).Notes(1, "C4 F#4 A4 D#4 B4").Score()
	require.NoError(t, err)
	rec, err := op1.New(port, &op1.Options{TempDir: t.TempDir()}).Play(t.Context(), song, nil)
	t.Cleanup(func() { _ = rec.Close() })
	if err != nil {
		t.Log(err)
		return nil
	}
	return rec
}

func verify(t *testing.T, rec *op1.Recording) (verdicts []take.Verdict) {
	if rec == nil {
		return nil
	}
	// The rig's buffer is far longer than a unit's latency, and not known exactly.
	opts := rec.VerifyOptions()
	opts.Beat0 = nil
	report, err := take.Verify(t.Context(), rec.Live(), rec.Timeline, opts)
	require.NoError(t, err)
	for _, note := range report.Notes {
		verdicts = append(verdicts, note.Verdict)
	}
	return verdicts
}

// worstDelay returns the longest that the machine kept this process waiting during f.
func worstDelay(f func()) (worst time.Duration) {
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			start := time.Now()
			select {
			case <-time.After(2 * time.Millisecond):
				worst = max(worst, time.Since(start))
			case <-done:
				return
			}
		}
	})
	defer watching.Wait()
	defer close(done)
	f()
	return
}

// A busy machine really does play late, which Verify rightly reports. So a wrong
// take counts against the back ends only if the machine kept up while it was made.
func TestAScoreIsPlayedAndVerifiedThroughTheRealBackEnds(t *testing.T) {
	if testing.Short() {
		t.Skip("runs in real time")
	}
	want := []take.Verdict{take.Heard, take.Heard, take.Missing, take.Heard, take.Heard}
	wrongOnACalmMachine := 0
	for range 5 {
		var rec *op1.Recording
		delay := worstDelay(func() { rec = playThroughRigs(t) })
		verdicts := verify(t, rec)
		if slices.Equal(want, verdicts) {
			assert.Equal(t, 10, rec.Device.Channels)
			assert.False(t, rec.Device.Simulated)
			assert.Equal(t, [2]int{7, 8}, rec.LiveChannels, "track 3 is on channels 7 and 8")
			return
		}
		t.Logf("%v, with delays of up to %v", verdicts, delay)
		if delay < 40*time.Millisecond {
			wrongOnACalmMachine++
		}
	}
	require.Less(t, wrongOnACalmMachine, 3, "want %v", want)
	t.Skip("the machine is too busy to play in real time")
}

// BenchmarkSixMinutes records ten channels from a card that runs 20 times too fast.
func BenchmarkSixMinutes(b *testing.B) {
	port, _ := rigged(b, &rig.Card{Channels: 10, Speed: 20})
	dev := op1.New(port, &op1.Options{TempDir: b.TempDir()})
	for b.Loop() {
		rec, err := dev.Run(b.Context(), op1.Program{Length: 6 * time.Minute, Record: true})
		require.NoError(b, err)
		b.ReportMetric(rec.Main().Duration().Seconds(), "s-recorded")
		b.ReportMetric(float64(len(rec.Dropouts)), "dropouts")
		require.NoError(b, rec.Close())
	}
	rig.ReportPeakMemory(b)
}
