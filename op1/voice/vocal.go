package voice

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

const (
	// clearSTOI is the least score of speech that a vocoder has kept clear.
	clearSTOI = 0.7
	// followsSpeech is the least match of loudness contours in a sound that speech has shaped.
	followsSpeech = 0.5
	// slowestVocoder is three times the measured latency. A match later than that is chance.
	slowestVocoder = 3 * vocoderLatency
	// noticeablyLate is how far off its beat a word may be before it is worth mending.
	noticeablyLate = 30 * time.Millisecond
	// carrierLeak is the level under which a take holds no more than the leak of a vocoder with no voice.
	carrierLeak take.DB = -60
)

// ClearSettings returns the vocoder's knobs at which op-bridge measured speech
// to be clearest, for [op1.Device.Set]: waveform, formant, bands and mix.
func ClearSettings() map[string]int {
	return map[string]int{"engine1": 0, "engine2": 64, "engine3": 120, "engine4": 0}
}

// A Vocal is a song, ready to play. Give its Score to [op1.Device.Play] or to a
// tape part, with Speech and SpeechAt as the Audio and AudioAt.
type Vocal struct {
	// Score holds the chords. It may be replaced, to sing a melody.
	Score *score.Score
	// Speech is every line in its place, from beat 0.
	Speech *take.Audio
	// SpeechAt is when the speech is sent: before beat 0, by the latency.
	SpeechAt time.Duration
	Lines    []PlacedLine
	Warnings []string
}

// A PlacedLine says where a line fell.
type PlacedLine struct {
	Index int // in the song's lines
	Text  string
	Beat  float64
	Span  take.Span // in the speech
}

// A Judgement says how the words came back.
type Judgement struct {
	// Silent says that nothing did.
	Silent bool
	// Intelligibility is nil for a silent take, and for too little speech to score.
	Intelligibility *take.Intelligibility
	// Vocoded says that the sound follows the speech. Only then is Late known:
	// how long after their beats the words came.
	Vocoded bool
	Late    time.Duration
	// Advice says what to change, or is empty. Setup says that it takes a
	// person to do the hand step vocoder_setup.
	Advice string
	Setup  bool
}

// Judge compares the speech that was sent with a take of the vocal, whose beat 0
// is at a time: a recording's Live and Beat0, or a stem of the tape.
func (v *Vocal) Judge(ctx context.Context, audio *take.Audio, beat0 time.Duration) (*Judgement, error) {
	if audio == nil {
		return nil, errors.New("voice: only a recorded vocal can be judged")
	}
	// From the moment that the speech was sent, so that the lag is never negative.
	sent := max(0, beat0+v.SpeechAt)
	live := audio.Slice(sent, audio.Duration())
	heard, err := live.Levels()
	if err != nil {
		return nil, err
	}
	spoken, err := v.Speech.Levels()
	switch {
	case err != nil:
		return nil, err
	case spoken.Peak <= carrierLeak:
		return &Judgement{Silent: heard.Peak <= carrierLeak, Advice: "the lines hold no speech, and a vocoder is silent without any"}, nil
	case heard.Peak <= carrierLeak:
		return &Judgement{Silent: true, Setup: true,
			Advice: "a vocoder is silent until its input is on and set to usb audio; if it is, check the MIDI channel and that the track is not muted"}, nil
	}
	measured, err := take.MeasureIntelligibility(ctx, v.Speech, live)
	if errors.Is(err, take.ErrTooShort) || errors.Is(err, take.ErrSilent) {
		return &Judgement{Advice: "there was sound, but too little speech to score; give a second or more"}, nil
	}
	if err != nil {
		return nil, err
	}
	afterWords, err := audio.Slice(beat0+v.Speech.Duration()-duration(carrierHang/2), beat0+v.Speech.Duration()).Levels()
	if err != nil {
		return nil, err
	}
	j := &Judgement{Intelligibility: measured, Vocoded: vocoded(measured, afterWords.RMS-heard.RMS)}
	if j.Vocoded {
		j.Late = sent + measured.Lag - beat0
	}
	j.Advice, j.Setup = v.advise(j)
	return j, nil
}

// vocoded tells a vocoder from a synth whose chords happen to start and stop with
// the speech: the synth sounds on after the last word, as loud as before.
func vocoded(m *take.Intelligibility, afterWords take.DB) bool {
	const unmistakable, sustained = 0.9, -6
	return m.Lag <= slowestVocoder && (m.EnvelopeMatch >= unmistakable || m.EnvelopeMatch >= followsSpeech && afterWords < sustained)
}

func (v *Vocal) advise(j *Judgement) (advice string, setup bool) {
	switch {
	case !j.Vocoded && -v.SpeechAt > slowestVocoder:
		return "the speech was sent so early that it came before its chords; set the input latency to about 100 ms", false
	case !j.Vocoded:
		return "the sound does not follow the words, so the slot that played is probably not a vocoder", true
	case j.Intelligibility.STOI < clearSTOI:
		return "for clearer words set engine1 to 0, engine2 to 64, engine3 to 120 and engine4 to 0, use chords of 3 or 4 notes with the lowest from Bb2 to F3, and speak at 130 to 140 words a minute", false
	case j.Late.Abs() > noticeablyLate:
		return fmt.Sprintf("the words are %d ms off their beats; set the input latency to %d ms", j.Late.Abs().Milliseconds(), (j.Late - v.SpeechAt).Milliseconds()), false
	}
	return "", false
}

// A LineTime says when a line is spoken, as takes store it.
type LineTime struct {
	Line    int     `json:"line"`
	Text    string  `json:"text"`
	Beat    float64 `json:"beat"`
	Start   float64 `json:"start_s"`
	Seconds float64 `json:"seconds"`
}

// Times lists the vocal's lines, to a thousandth of a beat and of a second.
func (v *Vocal) Times() (times []LineTime) {
	for _, l := range v.Lines {
		times = append(times, LineTime{l.Index, l.Text, dsp.Round(l.Beat, 3), dsp.Round(l.Span.Start.Seconds(), 3), dsp.Round(l.Span.Duration().Seconds(), 3)})
	}
	return times
}
