package score

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

const (
	// releaseGap is how long a key is up before it is struck again.
	releaseGap = 2 * time.Millisecond
	// unisonWindow is how close two starts of one pitch must be to leave no
	// room for a note and a gap between them.
	unisonWindow = releaseGap + time.Millisecond
)

// strikeKeys returns the notes' events. A MIDI key is either down or up, so it
// first changes the notes to match: a note ends before its pitch is struck
// again, and unisons become one stroke, as long and as loud as the greatest.
func strikeKeys(notes []TimedNote) []Event {
	var byKey [maxPitch + 1][]*TimedNote
	for i := range notes {
		byKey[notes[i].Pitch] = append(byKey[notes[i].Pitch], &notes[i])
	}
	events := make([]Event, 0, 2*len(notes))
	for _, waiting := range byKey {
		slices.SortStableFunc(waiting, func(a, b *TimedNote) int { return cmp.Compare(a.Start, b.Start) })
		for len(waiting) > 0 {
			stroke, merged := nextStroke(waiting)
			for _, n := range waiting[:merged] {
				n.Start, n.End, n.Velocity = stroke.Start, stroke.End, stroke.Velocity
			}
			source := "notes[" + strconv.Itoa(stroke.Index) + "]"
			events = append(events,
				Event{At: stroke.Start, Kind: NoteOn, Number: int(stroke.Pitch), Value: stroke.Velocity, Source: source},
				Event{At: stroke.End, Kind: NoteOff, Number: int(stroke.Pitch), Source: source})
			waiting = waiting[merged:]
		}
	}
	return events
}

// nextStroke merges the first of one key's notes with its unisons, and says how
// many notes that took.
func nextStroke(notes []*TimedNote) (stroke TimedNote, merged int) {
	stroke = *notes[0]
	merged = 1
	for ; merged < len(notes); merged++ {
		next := notes[merged]
		// Jitter must not pull a written unison apart into a flam.
		if next.Beat != stroke.Beat && next.Start-stroke.Start >= unisonWindow {
			stroke.End = min(stroke.End, next.Start-releaseGap)
			break
		}
		stroke.End, stroke.Velocity = max(stroke.End, next.End), max(stroke.Velocity, next.Velocity)
	}
	return stroke, merged
}
