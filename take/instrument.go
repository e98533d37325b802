package take

import "github.com/backline/backline/take/internal/audiofile"

// An Instrument is what a file tells a sampler: a WAV file in its smpl chunk, or
// an AIFF file in its INST chunk.
type Instrument struct {
	// Root is the MIDI note of the recording, with a fraction if it is between
	// two. Editors write 60 when nobody has set it. It is 0 if there is none.
	Root float64
	// Loop is what repeats while a key is held. It is empty if nothing does.
	Loop Span
}

// Instrument returns the root and the loop that are stored in the audio's file. A view has none.
func (a *Audio) Instrument() Instrument { return a.instrument }

// instrumentOf keeps as much of what a file claims as makes sense for its audio.
func (a *Audio) instrumentOf(claimed *audiofile.Instrument) (in Instrument) {
	if claimed == nil {
		return in
	}
	if claimed.Root > 0 && claimed.Root < 128 {
		in.Root = claimed.Root
	}
	// Some editors count the end one frame too far.
	if end := min(claimed.LoopEnd, int64(a.frames)); claimed.LoopStart < end && claimed.LoopEnd <= end+1 {
		in.Loop = Span{Start: a.timeAt(int(claimed.LoopStart)), End: a.timeAt(int(end))}
	}
	return in
}
