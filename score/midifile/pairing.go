package midifile

import "slices"

// A span is a note in a file: its note-on, and the tick at which it ends.
type span struct {
	on  message
	end int64
	// unreleased says that nothing in the file ends it.
	unreleased bool
	// within counts the later notes of its key that began and ended while it was held.
	within int
}

// A keyboard pairs the note-ons and note-offs of one key on one channel, so that
// a message with no partner changes no other note.
type keyboard struct {
	beat  int64 // in ticks
	spans []span
	held  []int // places in spans, oldest first
	// stray is the tick of a note-off that ended nothing, until the next message.
	stray *int64
	// reversed marks the newest note as struck on the tick of a stray note-off.
	reversed bool
}

func (k *keyboard) strike(on message) {
	k.settleReversed()
	k.reversed = k.stray != nil && *k.stray == on.tick
	k.stray = nil
	k.held = append(k.held, len(k.spans))
	k.spans = append(k.spans, span{on: on, unreleased: true})
}

// settleReversed ends a note that got no note-off after all. It is one of no
// length, whose two messages were sorted the wrong way round.
func (k *keyboard) settleReversed() {
	if k.reversed {
		k.release(k.spans[len(k.spans)-1].on.tick)
	}
}

// release ends the newest note that is held.
func (k *keyboard) release(tick int64) {
	k.reversed = false
	if len(k.held) == 0 {
		k.stray = &tick
		return
	}
	newest := k.held[len(k.held)-1]
	k.held = k.held[:len(k.held)-1]
	k.spans[newest].end, k.spans[newest].unreleased = tick, false
	k.spans[newest].within = len(k.spans) - 1 - newest
}

// releaseAll ends every note that is held. One that was struck again ends there.
func (k *keyboard) releaseAll(tick int64) {
	k.settleReversed()
	for _, i := range k.held {
		k.spans[i].end, k.spans[i].unreleased = tick, false
		if i+1 < len(k.spans) {
			k.spans[i].end = k.spans[i+1].on.tick
		}
	}
	k.held = nil
}

// finish returns the notes. One with no note-off lasts until its key is struck
// again, or else to the track's end.
func (k *keyboard) finish(end int64) []span {
	k.settleReversed()
	unreleased := k.held
	k.releaseAll(end)
	for _, i := range unreleased {
		k.spans[i].unreleased = true
	}
	// Each try reads all the notes within, so that a deep nest must not be tried at every level.
	const mostReadings = 8
	budget := mostReadings * len(k.spans)
	for i := 0; i < len(k.spans); i++ {
		within := k.spans[i].within
		if within == 0 {
			continue
		}
		budget -= within
		if budget > 0 && k.overlap(k.spans[i:i+1+within]) {
			i += within
		} else {
			k.spans[i].end = k.spans[i+1].on.tick // its note-off came far too late
		}
	}
	return k.spans
}

// overlap takes notes that all began and ended within the first. If they were
// played with each running a little into the next, it ends them in the order in
// which they began, and reports true.
func (k *keyboard) overlap(notes []span) bool {
	ends := make([]int64, len(notes))
	for i, n := range notes {
		ends[i] = n.end
	}
	slices.Sort(ends)
	legato := true
	for i, next := range notes[1:] {
		legato = legato && 4*(ends[i]-next.on.tick) < k.beat
	}
	closePair := len(notes) == 2 && notes[1].on.tick-notes[0].on.tick <= 2*k.beat && ends[1]-ends[0] <= 2*k.beat
	if !legato && !closePair {
		return false
	}
	for i := range notes {
		notes[i].end = ends[i]
	}
	return true
}
