package tape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backline/backline/internal/store"
	"github.com/backline/backline/op1"
)

// ErrLooping means that the tape did not come to its end, so that a copy of it may not be whole.
var ErrLooping = errors.New("tape: the tape was still sounding after six minutes, so it loops or runs slow, and part of it may not have been heard; switch the loop off, set the tape's speed to normal, and try again")

// BackupOptions adjust [Deck.Backup].
type BackupOptions struct {
	// Name starts the names of the files, before the date and time. The default is "tape".
	Name string
	// Length is how much of the tape to copy, up to [MaxLength]. With 0, all of
	// it is played, and the silence after the last sound is trimmed.
	Length time.Duration
}

// Backup plays the tape, in real time on a real unit, and saves each track as
// it leaves the mixer. Tracks that the device has muted are brought up for a
// second pass, and muted again, and a loop that it set is switched off meanwhile.
// If it is cancelled, the unit is unplugged or the disk fills,
// the stems so far are returned with the error. opts may be nil.
func (d *Deck) Backup(ctx context.Context, opts *BackupOptions) (*Stems, error) {
	opts = cmp.Or(opts, &BackupOptions{})
	if _, err := d.EstimateBackup(opts); err != nil {
		return nil, err
	}
	unit, err := d.awaitQuiet(ctx)
	if err != nil {
		return nil, err
	}
	places := []int{1, 2, 3, 4}
	if unit.Channels > 2*op1.Tracks {
		places = append(places, mainMix)
	}
	if err := d.checkSpace(len(places), opts.Length); err != nil {
		return nil, err
	}
	set, err := createStems(d.opts.BackupDir, opts.Name, places...)
	if err != nil {
		return nil, err
	}

	muted, warnings := d.mutedTracks()
	heard, hidden := set, stemSet{}
	for _, track := range muted {
		heard[track], hidden[track] = nil, set[track]
	}
	d.stage("playing the tape")
	first := &copier{stems: heard, length: opts.Length}
	failure := d.copyPastLoop(ctx, first)
	if first.now <= 0 {
		set.discard()
		return nil, failure
	}
	second := &copier{stems: hidden, length: opts.Length}
	if failure == nil && len(muted) > 0 {
		d.stage("playing the muted tracks")
		failure = d.withOpenStrips(ctx, muted, false, func() error { return d.copyPastLoop(ctx, second) })
	}

	frames, ended := set.soundLength(), EndOfTape
	switch {
	case errors.Is(failure, ErrLooping) || errors.Is(failure, errLoopWasOff):
		ended = Looping
	case failure != nil:
		frames, ended = first.copied(), CutShort
	case opts.Length > 0:
		frames, ended = frameOf(opts.Length), AtLength
	}
	stems, err := set.finish(frames, ended)
	stems.Warnings = append(warnings, stems.remarks()...)
	gaps := append(first.gaps, second.gaps...)
	if len(gaps) > 0 {
		stems.Warnings = append(stems.Warnings, droppedOut(gaps)+", and the stems lack whatever is there; back up again")
	}
	if err := errors.Join(failure, err); err != nil {
		return stems, err
	}
	return stems, d.run(ctx, locate(0))
}

// EstimateBackup returns about how long Backup would take on a real unit, or
// the error with which it would be refused. It sends nothing.
func (d *Deck) EstimateBackup(opts *BackupOptions) (time.Duration, error) {
	length := cmp.Or(opts, &BackupOptions{}).Length
	if length < 0 || length > MaxLength {
		return 0, refuse("seconds", "%g is out of range; a tape holds %g s", length.Seconds(), MaxLength.Seconds())
	}
	hold := d.dev.Beliefs().Hold
	if hold != nil {
		return 0, refuse("", "the tape may be armed (%s), and a backup would cancel that; record that take, or stop the tape to give it up", hold.Reason)
	}
	if d.opts.BackupDir == "" {
		return 0, errNoFolder
	}
	expected := cmp.Or(length, MaxLength) + time.Second
	muted, _ := d.mutedTracks()
	if len(muted) > 0 {
		expected *= 2
	}
	if d.looped() && length == 0 {
		expected *= 2
	}
	return expected, d.dev.Check(playback(0, MaxLength))
}

// checkSpace refuses stems that would not fit. How much of a whole tape is sound
// shows only as it plays, so room for a minute lets that begin; a stem that later
// reaches the disk's reserve ends the copy, and keeps what it has.
func (d *Deck) checkSpace(stems int, length time.Duration) error {
	const frameBytes = 2 * 4
	need := int64(stems) * int64(frameOf(cmp.Or(length, time.Minute))) * frameBytes
	if err := store.CheckSpace(d.opts.BackupDir, need); err != nil {
		return fmt.Errorf("tape: nothing was copied: %w", err)
	}
	return nil
}

// remarks says what is amiss with stems that were played from the unit.
func (s *Stems) remarks() (warnings []string) {
	if s.Main.Path == "" {
		warnings = append(warnings, "there is no main mix in 8CH mode; set the unit to 10CH (hand step usb_audio_mode)")
	}
	if s.Main.Clipping > 0 {
		warnings = append(warnings, "the main mix clips; turn the tracks or the master down")
	}
	if s.allBlank() {
		warnings = append(warnings, "nothing was heard: the tape is blank there, its tracks are muted, or the unit ignores controllers (hand step midi_settings)")
	}
	return warnings
}

// keepTrack copies all of a track that is about to be cleared. Any doubt that
// the copy is whole is an error.
func (d *Deck) keepTrack(ctx context.Context, track int) (*Stems, error) {
	if _, err := d.awaitQuiet(ctx); err != nil {
		return nil, err
	}
	if err := d.checkSpace(1, 0); err != nil {
		return nil, err
	}
	set, err := createStems(d.opts.BackupDir, "before-clearing", track)
	if err != nil {
		return nil, err
	}
	c := &copier{stems: set}
	failure := d.withOpenStrips(ctx, []int{track}, true, func() error { return d.copyPastLoop(ctx, c) })
	if failure == nil && len(c.gaps) > 0 {
		failure = errors.New(droppedOut(c.gaps) + "; try again")
	}
	if set[track].end == 0 {
		set.discard()
		return nil, cmp.Or(failure, errors.New("it was silent this time; see that it is not muted, and try again"))
	}
	ended := EndOfTape
	if failure != nil {
		ended = CutShort
	}
	stems, err := set.finish(set.soundLength(), ended)
	return stems, errors.Join(failure, err)
}

func droppedOut(gaps []time.Duration) string {
	return fmt.Sprintf("the audio dropped out %d time(s), first at %.2f s", len(gaps), gaps[0].Seconds())
}
