package tape

import (
	"context"
	"errors"
	"fmt"

	"github.com/backline/backline/op1"
)

// Values of the mixer's controllers.
const (
	faintVolume = 8 // below this a track counts as muted
	usualVolume = 100
	centrePan   = 64
)

// strip returns what the device has itself set for a track. Tracks are heard
// through the mixer, and what a person set there is not known.
func (d *Deck) strip(track int) (strip op1.Mix) {
	controls := d.dev.Beliefs().Controls
	if volume, ok := controls[fmt.Sprintf("mixer_volume %d", track)]; ok {
		strip.Volume = &volume
	}
	if pan, ok := controls[fmt.Sprintf("mixer_pan %d", track)]; ok {
		strip.Pan = &pan
	}
	if mute, ok := controls[fmt.Sprintf("mixer_mute %d", track)]; ok {
		strip.Mute = new(mute >= 64)
	}
	return strip
}

// opening returns the change that lets a track be heard, or if exact is set at its
// own level and with both of its sides, and the change that undoes it. Both are
// zero if none is needed.
func (d *Deck) opening(track int, exact bool) (open, restore op1.Mix) {
	strip := d.strip(track)
	if strip.Mute != nil && *strip.Mute {
		open.Mute, restore.Mute = new(false), strip.Mute
	}
	if strip.Volume != nil && (*strip.Volume < faintVolume || exact && *strip.Volume != usualVolume) {
		open.Volume, restore.Volume = new(usualVolume), strip.Volume
	}
	if exact && strip.Pan != nil && *strip.Pan != centrePan {
		open.Pan, restore.Pan = new(centrePan), strip.Pan
	}
	return open, restore
}

// muted reports whether the device itself has silenced a track.
func (d *Deck) muted(track int) bool {
	open, _ := d.opening(track, false)
	return open != op1.Mix{}
}

// mutedTracks lists the muted tracks that may be brought up for a backup, with
// a warning for every muted one.
func (d *Deck) mutedTracks() (tracks []int, warnings []string) {
	limits, _ := d.dev.Constraints() // the gate reports the error
	for track := 1; track <= op1.Tracks; track++ {
		switch {
		case !d.muted(track):
		case limits != nil && limits.NoMixer:
			warnings = append(warnings, fmt.Sprintf("track %d is muted or turned down in the mixer, and allow_mixer is false, so its stem is not a copy of it", track))
		default:
			tracks = append(tracks, track)
			warnings = append(warnings, fmt.Sprintf("track %d is muted or turned down in the mixer, so it is not in the main mix; its stem is from a second pass, for which it is brought up", track))
		}
	}
	return tracks, warnings
}

// withOpenStrips calls do with the tracks opened, and puts the mixer back whatever happens.
func (d *Deck) withOpenStrips(ctx context.Context, tracks []int, exact bool, do func() error) (err error) {
	for _, track := range tracks {
		open, restore := d.opening(track, exact)
		if open == (op1.Mix{}) {
			continue
		}
		if err := d.dev.SetMixer(ctx, track, open); err != nil {
			return err
		}
		defer func() {
			failure := d.dev.SetMixer(context.WithoutCancel(ctx), track, restore)
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("tape: track %d was left open in the mixer: %w", track, failure))
			}
		}()
	}
	return do()
}
