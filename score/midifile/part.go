package midifile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/score"
)

// A Part is the notes of one track on one channel.
type Part struct {
	// Track counts from 1, and includes tracks without notes.
	Track   int    `json:"track"`
	Channel int    `json:"channel"`
	Name    string `json:"name,omitempty"` // the track's
	// Instrument is the name that the file gives the part's instrument.
	Instrument string `json:"instrument,omitempty"`
	// Program is the part's first General MIDI instrument, from 1, or 0 for none.
	Program int  `json:"program,omitempty"`
	Drums   bool `json:"drums"`
	Notes   int  `json:"notes"`
	// Low and High are its range, as written in the file.
	Low  score.Pitch `json:"low"`
	High score.Pitch `json:"high"`
}

// String describes the part in a few words.
func (p Part) String() string {
	s := fmt.Sprintf("track %d on channel %d", p.Track, p.Channel)
	if p.Name != "" {
		s += fmt.Sprintf(" %q", p.Name)
	}
	if p.Instrument != "" && p.Instrument != p.Name {
		s += fmt.Sprintf(" for %q", p.Instrument)
	}
	return s
}

// parts lists a file's parts by track and channel.
func (f *file) parts() []Part {
	var parts []Part
	var setUp [channels + 1]int // programs from tracks with no notes on the channel
	switches := f.drumSwitches()
	for i, t := range f.tracks {
		for channel, p := range t.parts(&switches) {
			if p.Notes == 0 {
				setUp[channel] = cmp.Or(setUp[channel], p.Program)
				continue
			}
			p.Track, p.Channel = i+1, channel
			p.Name, p.Instrument = t.name, cmp.Or(t.instruments[channel], t.instruments[0])
			parts = append(parts, p)
		}
	}
	for i, p := range parts {
		parts[i].Program = cmp.Or(p.Program, setUp[p.Channel])
	}
	return parts
}

// parts sums up each channel of a track. A part is drums if its channel plays
// them at its first note.
func (t *track) parts(switches *[channels + 1][]drumSwitch) (byChannel [channels + 1]Part) {
	for _, m := range t.messages {
		p := &byChannel[m.channel]
		switch {
		case m.kind == programChange && (p.Program == 0 || p.Notes == 0):
			p.Program = int(m.first) + 1
		case m.kind == noteOn:
			pitch := score.Pitch(m.first)
			if p.Notes == 0 {
				p.Low, p.Drums = pitch, playsDrums(switches[m.channel], int(m.channel), m.tick)
			}
			p.Notes++
			p.Low, p.High = min(p.Low, pitch), max(p.High, pitch)
		}
	}
	return byChannel
}

// setNames gives a score the names of its parts, and their program if they share one.
func setNames(s *score.Score, parts []Part) {
	const longest = 4 * longestName
	var names, instruments []string
	var programs []int
	for _, p := range parts {
		names, instruments = appendNew(names, p.Name), appendNew(instruments, p.Instrument)
		if p.Drums == s.Drums {
			programs = appendNew(programs, p.Program)
		}
	}
	s.Name, s.Instrument = text.Clip(strings.Join(names, ", "), longest), text.Clip(strings.Join(instruments, ", "), longest)
	if len(programs) == 1 {
		s.GMProgram = programs[0]
	}
}

// appendNew appends an item unless it is zero or there already.
func appendNew[T comparable](list []T, item T) []T {
	var zero T
	if item == zero || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// choose returns the parts that the options ask for, and a warning about each
// track or channel that was asked for in vain.
func (o *Options) choose(all []Part) (chosen []Part, warnings []string, err error) {
	if len(all) == 0 {
		return nil, nil, fmt.Errorf("midifile: %w", ErrNoNotes)
	}
	tracks, channels := slices.Compact(slices.Sorted(slices.Values(o.Tracks))), slices.Compact(slices.Sorted(slices.Values(o.Channels)))
	allows := func(sorted []int, n int) bool {
		_, found := slices.BinarySearch(sorted, n)
		return found || len(sorted) == 0
	}
	usedTracks, usedChannels := map[int]bool{}, map[int]bool{}
	for _, p := range all {
		if allows(tracks, p.Track) && allows(channels, p.Channel) {
			chosen, usedTracks[p.Track], usedChannels[p.Channel] = append(chosen, p), true, true
		}
	}
	if len(chosen) == 0 {
		return nil, nil, fmt.Errorf("midifile: %w on the chosen tracks and channels, which count from 1; the file has %s", ErrNoNotes, listSome(all))
	}
	if idle := slices.DeleteFunc(tracks, func(n int) bool { return usedTracks[n] }); len(idle) > 0 {
		warnings = append(warnings, "nothing was taken from track "+listSome(idle))
	}
	if idle := slices.DeleteFunc(channels, func(n int) bool { return usedChannels[n] }); len(idle) > 0 {
		warnings = append(warnings, "nothing was taken from channel "+listSome(idle))
	}
	return chosen, warnings, nil
}

func listSome[T Part | int | string](items []T) string {
	const most = 24
	words := make([]string, min(len(items), most))
	for i := range words {
		words[i] = fmt.Sprint(items[i])
	}
	if len(items) > most {
		words = append(words, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(words, ", ")
}
