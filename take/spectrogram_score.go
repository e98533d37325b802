package take

import (
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/backline/backline/internal/chart"
	"github.com/backline/backline/score"
)

// marks gives each verdict its ink and its name in the legend, in drawing order:
// faults come last, so that nothing covers them. A note with no verdict was not checked.
var marks = []struct {
	verdict Verdict
	ink     chart.Ink
	name    string
}{
	{"", chart.White, "in the score"},
	{Heard, chart.White, "heard"},
	{Unsure, chart.Pink, "unsure"},
	{WrongPitch, chart.Amber, "wrong pitch"},
	{Missing, chart.Red, "missing"},
}

// roomyNote is the width in pixels from which a note that was heard gets a frame.
// A narrower frame would hide the sound in it, so the note is a line.
const roomyNote = 6

// A drawnNote is a note of the score, placed in the picture.
type drawnNote struct {
	left, right int
	pitch       score.Pitch
	verdict     Verdict
	sounded     *score.Pitch
}

func (n drawnNote) isFault() bool { return n.verdict != Heard && n.verdict != "" }

func (s *spectrogram) alignment() Alignment {
	if s.Report == nil {
		return Alignment{}
	}
	return s.Report.Alignment
}

// placeNotes returns every note of the score, in or out of view.
func (s *spectrogram) placeNotes() []drawnNote {
	notes, alignment := make([]drawnNote, len(s.Timeline.Notes)), s.alignment()
	for i, n := range s.Timeline.Notes {
		left, right := s.time.Pixel(alignment.At(n.Start).Seconds()), s.time.Pixel(alignment.At(n.End).Seconds())
		notes[i] = drawnNote{left: left, right: max(left+1, right), pitch: n.Pitch}
	}
	if s.Report != nil {
		for _, result := range s.Report.Notes {
			if i := result.Index; i >= 0 && i < len(notes) && notes[i].pitch == result.Pitch {
				notes[i].verdict, notes[i].sounded = result.Verdict, result.Sounded
			}
		}
	}
	return notes
}

func (s *spectrogram) drawScore() {
	notes := slices.DeleteFunc(s.placeNotes(), func(n drawnNote) bool { return n.right <= plotLeft || n.left >= plotRight })
	roll := s.drawRollGrid(notes)
	over := s.canvas.Within(s.plot)
	under := s.canvas.Within(image.Rect(plotLeft, rollTop, plotRight, rollBottom))
	for _, mark := range marks {
		for _, n := range notes {
			if n.verdict != mark.verdict {
				continue
			}
			if s.showsDrums() {
				s.markHit(over, n, mark.ink)
			} else {
				s.markNote(over, n, mark.ink)
			}
			if bar := roll.bar(n, s.showsDrums()); n.isFault() {
				under.Fill(bar.Inset(-1), mark.ink)
				s.canvas.Pointer(max(n.left, plotLeft), plotTop-2, mark.ink)
			} else {
				under.Fill(bar, chart.Dim)
			}
		}
	}
}

// markNote frames the place of the note's fundamental, so that a missing note is
// an empty frame. A wrong note also gets a dotted line at the pitch that sounded.
func (s *spectrogram) markNote(over *chart.Canvas, n drawnNote, ink chart.Ink) {
	y := s.freq.Pixel((n.pitch + score.Pitch(s.alignment().Transposed)).Hz())
	frame := image.Rect(n.left, y-4, n.right, y+4)
	if n.isFault() {
		over.Outline(frame.Inset(-1), ink)
	}
	if n.isFault() || frame.Dx() >= roomyNote {
		over.Outline(frame, ink)
	} else {
		over.Fill(image.Rect(n.left, y, n.right, y+1), ink)
	}
	if n.verdict == WrongPitch && n.sounded != nil {
		y := s.freq.Pixel(n.sounded.Hz())
		for x := n.left; x < n.right; x += 4 {
			over.Fill(image.Rect(x, y-1, x+2, y+1), ink)
		}
	}
}

// markHit draws a dashed line where a hit that was not heard was due. A drum's key says nothing of its frequency.
func (s *spectrogram) markHit(over *chart.Canvas, n drawnNote, ink chart.Ink) {
	for y := plotTop; n.isFault() && y < plotBottom; y += 8 {
		over.Fill(image.Rect(n.left, y, n.left+1, y+4), ink)
	}
}

// A pianoRoll gives each pitch a row, from the bottom up.
type pianoRoll []score.Pitch

// span returns the pixels of a row.
func (r pianoRoll) span(row int) (top, bottom int) {
	const height = rollBottom - rollTop
	return rollBottom - (row+1)*height/len(r), rollBottom - row*height/len(r)
}

func (r pianoRoll) bar(n drawnNote, drums bool) image.Rectangle {
	row, _ := slices.BinarySearch(r, n.pitch)
	top, bottom := r.span(row)
	thickness := max(2, min(bottom-top-2, 12))
	top = (top + bottom - thickness) / 2
	// A gap at the end keeps repeated notes apart.
	width := max(1, n.right-n.left-1)
	if drums {
		width = min(width, 4)
	}
	return image.Rect(n.left, top, n.left+width, top+thickness)
}

// drawRollGrid lays out the piano roll: a row for each key that drums use, or
// for every semitone in the notes' range, with a line on each beat or few beats.
func (s *spectrogram) drawRollGrid(notes []drawnNote) pianoRoll {
	used := map[score.Pitch]bool{}
	for _, n := range notes {
		used[n.pitch] = true
	}
	roll := pianoRoll(slices.Sorted(maps.Keys(used)))
	if len(roll) > 0 && !s.showsDrums() {
		low, high := roll[0], roll[len(roll)-1]
		roll = nil
		for ; low <= high; low++ {
			roll = append(roll, low)
		}
	}

	s.canvas.Fill(image.Rect(plotLeft, rollTop, plotRight, rollBottom), chart.Ink(0))
	s.drawBeats()
	byOctaves := !s.showsDrums() && len(roll) > 24
	free := rollBottom + 1
	for row, pitch := range roll {
		top, bottom := roll.span(row)
		if y := (top + bottom) / 2; y < free && (byOctaves && pitch%12 == 0 || !byOctaves && used[pitch]) {
			s.labelLeft(y, pitch.String())
			free = y - 11
		}
	}
	return roll
}

// drawBeats rules the roll every 1, 4, 16 or more beats, whichever leaves room, and says which.
func (s *spectrogram) drawBeats() {
	x := func(beat int) int { return s.time.Pixel(s.alignment().At(s.Timeline.Time(float64(beat))).Seconds()) }
	pixelsPerBeat := float64(s.plot.Dx()) / (s.time.High - s.time.Low) * s.Timeline.Time(1).Seconds()
	if !(pixelsPerBeat > 0.001) { // a timeline made by hand may have no tempo
		return
	}
	every := 1
	for float64(every)*pixelsPerBeat < 16 {
		every *= 4
	}
	last := int(s.Timeline.Beat(s.Timeline.End))
	for beat := 0; beat <= last && x(beat) < plotRight; beat += every {
		if at := x(beat); at >= plotLeft {
			s.canvas.Fill(image.Rect(at, rollTop, at+1, rollBottom), chart.Rule)
		}
	}
	s.canvas.Text(plotRight+8, rollTop+8, "score")
	s.canvas.Text(plotRight+8, rollBottom-24, "grid:")
	if every == 1 {
		s.canvas.Text(plotRight+8, rollBottom-8, "1 beat")
	} else {
		s.canvas.Text(plotRight+8, rollBottom-8, fmt.Sprint(every, " beats"))
	}
}

// drawLegend counts the whole score's verdicts at the top right, and returns where it starts.
func (s *spectrogram) drawLegend() int {
	counts := map[Verdict]int{}
	for _, n := range s.placeNotes() {
		counts[n.verdict]++
	}
	x := plotRight
	for _, mark := range slices.Backward(marks) {
		if counts[mark.verdict] == 0 {
			continue
		}
		label := fmt.Sprint(counts[mark.verdict], " ", mark.name)
		x -= s.canvas.Width(label)
		s.canvas.Text(x, headerRow, label)
		s.canvas.Fill(image.Rect(x-15, headerRow-4, x-5, headerRow+5), mark.ink)
		x -= 32
	}
	return x
}
