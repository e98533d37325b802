package midifile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/backline/backline/internal/lenient"
)

// A file is a Standard MIDI File, decoded.
//
// It is read here because gomidi's reader panics on SMPTE time, allocates
// whatever a damaged length claims, and loses the track after any padding.
type file struct {
	format   int
	division uint16
	tracks   []*track
	// flaws are what was wrong with it, and what was done about each.
	flaws lenient.Problems
}

const (
	chunkHeader = 8 // bytes of name and length
	// longestWrapper is the most bytes that RIFF or MacBinary puts before the file.
	longestWrapper = 1024
)

// readFile reads whatever a player would play, and returns problems only if that is nothing.
func readFile(data []byte) (*file, lenient.Problems) {
	start := bytes.Index(data[:min(len(data), longestWrapper)], []byte("MThd"))
	if start < 0 || len(data)-start < 14 {
		return nil, lenient.Problems{{Message: "this is not a MIDI file: it does not begin with a whole MThd header"}}
	}
	head := data[start:]
	f := &file{format: int(binary.BigEndian.Uint16(head[8:])), division: binary.BigEndian.Uint16(head[12:])}
	promised := int(binary.BigEndian.Uint16(head[10:]))

	var problems lenient.Problems
	if f.format > 2 {
		problems.Add("header", "format %d is unknown; save the file as format 0 or 1", f.format)
	}
	if f.division == 0 || f.smpte() && f.division&0xFF == 0 {
		problems.Add("header", "its time division is 0, so no time can be worked out; export the file again")
	}
	problems.Nest("", f.readTracks(data, start+14))
	if len(f.tracks) < min(promised, maxTracks) || len(f.tracks) == 0 {
		f.flaws.Add("header", "it counts %d tracks, but the file holds %d; if a part is missing, copy or export it again", promised, len(f.tracks))
	}
	if !slices.ContainsFunc(f.tracks, (*track).hasNotes) {
		problems = append(problems, f.flaws...)
	}
	return f, problems
}

func (f *file) readTracks(data []byte, at int) error {
	for at+chunkHeader <= len(data) {
		name, body := data[at:at+4], at+chunkHeader
		end := int64(body) + int64(binary.BigEndian.Uint32(data[at+4:]))
		switch {
		case string(name) == trackChunk && len(f.tracks) == maxTracks:
			return fmt.Errorf("the file is over the limit of %d tracks; export fewer", maxTracks)
		case string(name) == trackChunk:
			at = f.readTrack(data, body, end)
		case end <= int64(len(data)) && isChunkName(name):
			at = int(end)
		default: // padding
			at = nextTrack(data, at+1)
		}
	}
	return nil
}

// readTrack reads the track that starts at body, and returns where to go on.
// Its stated end is believed only where the file ends or another chunk begins.
func (f *file) readTrack(data []byte, body int, statedEnd int64) int {
	end := int(min(statedEnd, int64(len(data))))
	if rest := data[end:]; statedEnd > int64(len(data)) || len(rest) > 0 && (len(rest) < chunkHeader || !isChunkName(rest[:4])) {
		end = nextTrack(data, body)
	}
	r := trackReader{data: data[:end], at: body}
	f.tracks = append(f.tracks, r.read(statedEnd))
	for _, flaw := range r.flaws {
		f.flaws.Add(fmt.Sprintf("track %d, byte %d", len(f.tracks), flaw.at), "%s", flaw)
	}
	return nextTrack(data, r.at)
}

const trackChunk = "MTrk"

// nextTrack returns where the next track starts, or else the file's length.
func nextTrack(data []byte, from int) int {
	if i := bytes.Index(data[from:], []byte(trackChunk)); i >= 0 {
		return from + i
	}
	return len(data)
}

func isChunkName(name []byte) bool {
	return !bytes.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' })
}

// smpte reports whether ticks are parts of a second rather than of a beat.
func (f *file) smpte() bool { return f.division&0x8000 != 0 }

// ticksPerBeat takes a beat of SMPTE time for half a second.
func (f *file) ticksPerBeat() int64 {
	if f.smpte() {
		return int64(0.5 / f.smpteTickSeconds())
	}
	return int64(f.division)
}

func (f *file) smpteTickSeconds() float64 {
	frames := float64(256 - f.division>>8)
	if frames == 29 {
		frames = 30000.0 / 1001
	}
	return 1 / (frames * float64(f.division&0xFF))
}

// flawList puts the first flaws into words.
func (f *file) flawList() (lines []string) {
	const most = 12
	lines = lenient.Lines(f.flaws[:min(len(f.flaws), most)])
	if len(f.flaws) > most {
		lines = append(lines, "the file has more flaws")
	}
	return lines
}
