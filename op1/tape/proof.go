package tape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backline/backline/take"
)

const (
	proofWindow = 2048
	proofHop    = proofWindow / 2

	// faint is how far below its loudest moment, in power, a part still counts as playing: 30 dB.
	faint = 1e-3
	// wobble is how much of a track's sound may differ between two playbacks without meaning anything.
	wobble = 0.1
	// lowestRecordLevel is the least share of the live sound that counts as having reached the tape.
	lowestRecordLevel = 0.02
	// enough is the share of the part that has to be found.
	enough = 0.8
)

// evidence is one track in mono, three times over, each from the moment the tape started.
type evidence struct {
	before, live, after *take.Audio // before is nil if the track was blank
	playing             []take.Span // when notes were held, in order
	gaps                []take.Span // where any of the three dropped out
}

// playing returns the times during which the part holds a note or sends dry audio, from the head's place.
func (p *Plan) playing() (spans []take.Span) {
	if p.dry() {
		return []take.Span{{Start: p.lead, End: p.lead + p.Audio.Duration()}}
	}
	for _, n := range p.timeline.Notes {
		spans = append(spans, take.Span{Start: p.lead + n.Start, End: p.lead + n.End})
	}
	slices.SortFunc(spans, func(a, b take.Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:1]
	for _, s := range spans[1:] {
		last := &merged[len(merged)-1]
		if s.Start <= last.End+20*time.Millisecond {
			last.End = max(last.End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// A moment compares one window of the three. "New" is what the live sound had
// that the track did not, and the products say how much of the old sound, and
// of the change in the tape, lies in the same bins.
type moment struct{ newNew, oldNew, changeNew float64 }

// findings count the moments at which the part was playing.
type findings struct {
	shown, absent int  // those at which it would have been noticed on the tape
	unchanged     bool // the track plays back exactly as it did
	patchy        bool // most of the evidence was lost
}

// evaluate looks on the tape for what was not there before. The live sound alone
// proves nothing, and neither does the playback: on an overdub of the same
// part, both hold every note whether or not the tape was armed.
func (e evidence) evaluate(ctx context.Context) (findings, error) {
	liveLag, err1 := lagOf(e.before, e.live)
	afterLag, err2 := lagOf(e.before, e.after)
	if err := errors.Join(err1, err2); err != nil {
		return findings{}, err
	}
	var (
		a                  = newAnalyser(proofWindow)
		old, fresh, change spectrum
		moments            []moment
		oldSum, changeSum  float64
		lost               int
	)
	for frame := -proofHop; frame < e.live.Frames() && ctx.Err() == nil; frame += proofHop {
		if !touches(e.playing, frame, frame+proofWindow) {
			continue
		}
		if touches(e.gaps, frame-maxSlip, frame+proofWindow+maxSlip) {
			lost++
			continue
		}
		old = a.of(old, a.read(e.before, frame))
		fresh = a.of(fresh, a.read(e.live, frame+liveLag))
		change = a.of(change, a.read(e.after, frame+afterLag))
		fresh.distance(old)
		change.distance(old)
		moments = append(moments, moment{fresh.dot(fresh), old.dot(fresh), change.dot(fresh)})
		oldSum, changeSum = oldSum+old.dot(old), changeSum+change.dot(change)
	}
	f := count(moments)
	f.unchanged, f.patchy = changeSum <= 1e-6*oldSum, lost > len(moments)
	return f, cmp.Or(ctx.Err(), a.err)
}

func count(moments []moment) (f findings) {
	var loudest float64
	for _, m := range moments {
		loudest = max(loudest, m.newNew)
	}
	for _, m := range moments {
		switch {
		case m.newNew <= faint*loudest:
		case m.changeNew > wobble*m.oldNew && m.changeNew > lowestRecordLevel*m.newNew:
			f.shown++
		case m.newNew > 2*wobble*m.oldNew: // otherwise the old sound could be hiding it
			f.absent++
		}
	}
	return f
}

func (f findings) verdict(track int) (recorded *bool, reason string) {
	share := float64(f.shown) / float64(max(1, f.shown+f.absent))
	switch {
	case f.patchy:
		return nil, fmt.Sprintf("too much audio dropped out to tell; listen to track %d before recording again", track)
	case f.unchanged || f.absent > 0 && share < wobble:
		return new(false), fmt.Sprintf("track %d plays back as it did before, so the tape was probably not armed; record the part again. If it was, check that the unit takes controllers (hand step midi_settings)", track)
	case f.shown+f.absent == 0:
		return nil, fmt.Sprintf("the part is too quiet to be found under what track %d held; listen to it before recording again", track)
	case share < enough:
		return new(false), fmt.Sprintf("only %.0f%% of the part is on track %d: the tape may have been stopped, moved or looping; clear the track and record it again", 100*share, track)
	}
	return new(true), fmt.Sprintf("playing track %d back showed the new part", track)
}
