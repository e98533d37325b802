package op1tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/internal/text"
	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/studio"
	"github.com/backline/backline/op1/voice"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

func (t *tools) voiceTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Reads("op1_list_voices", "List the computer's speech voices.", listVoices),
		mcp.Long("op1_speak_through_vocoder", "Speak words through the vocoder over held chords, and score how clear they came back. Needs the hand step vocoder_setup; see get_guide vocoder.", t.speak).Outcome("spoken").Destructive(),
		mcp.Long("op1_stream_to_tape", "Put speech or an audio file on the tape, dry. With from_bar it checks the track, asks for hands, and lands on that bar. Without, the person starts the recording (hand step input_to_tape), and the result says where it landed.", t.stream).Outcome("streamed").Destructive(),
		mcp.Acts("op1_probe_usb_input", "Send a test tone, and report whether the USB input reaches the tape, a vocoder or nothing.", t.probeInput),
	}
}

type (
	listVoicesArgs struct {
		Language string `json:"language" doc:"only voices for it, as in en"`
	}
	voiceList struct {
		Program string        `json:"program"`
		Voices  []voice.Voice `json:"voices"`
	}
)

func listVoices(ctx context.Context, in listVoicesArgs) (voiceList, error) {
	program, all, err := voice.Voices(ctx)
	out := voiceList{Program: program}
	for _, v := range all {
		if strings.HasPrefix(text.Fold(v.Language), text.Fold(in.Language)) {
			out.Voices = append(out.Voices, v)
		}
	}
	return out, err
}

type (
	speechArgs struct {
		Text  string `json:"text" doc:"[[slnc 300]] is a pause in ms"`
		Voice string `json:"voice"`
		Rate  int    `json:"rate" range:"80,450" doc:"words a minute, 140 if not given"`
	}
	lineArg struct {
		Text    string   `json:"text"`
		Beat    float64  `json:"beat"`
		Seconds *float64 `json:"seconds"`
		WAVPath string   `json:"wav_path"`
	}
	speakArgs struct {
		speechArgs
		Lines         []lineArg       `json:"lines" doc:"instead of text: text or an audio file, at a beat or seconds"`
		Chords        [][]score.Pitch `json:"chords" doc:"pitch lists, cycled"`
		BeatsPerChord float64         `json:"beats_per_chord" default:"2" range:"0.0625,"`
		Tempo         float64         `json:"tempo" default:"90" range:"20,300"`
		Slot          int             `json:"slot" range:"1,8" doc:"the vocoder's synth slot"`
		Gain          float64         `json:"speech_gain_db" default:"0"`
		Velocity      int             `json:"velocity" default:"100" range:"1,127"`
		HoldChords    bool            `json:"hold_chords" default:"true" doc:"hold a repeated chord"`
		SendClock     bool            `json:"send_clock"`
		MinBeats      float64         `json:"min_beats"`
		Latency       float64         `json:"input_latency_ms" default:"100"`
		partArgs
	}
	speakResult struct {
		Spoken          bool             `json:"spoken"`
		Intelligibility *intelligibility `json:"intelligibility,omitempty"`
		OnBeatError     *int64           `json:"on_beat_error_ms,omitempty"`
		Hint            string           `json:"hint,omitempty"`
		Lines           []voice.LineTime `json:"lines"`
		SpeechWAV       string           `json:"speech_wav"`
		OnTape          bool             `json:"on_tape"`
		Clock           bool             `json:"clock"`
		playResult
	}
	intelligibility struct {
		STOI          float64 `json:"stoi"`
		EnvelopeMatch float64 `json:"envelope_match"`
		Compared      float64 `json:"seconds_compared"`
	}
)

func (t *tools) speak(ctx context.Context, in speakArgs) (mcp.Work[speakResult], error) {
	vocal, err := t.render(ctx, in)
	if err != nil {
		return mcp.Work[speakResult]{}, err
	}
	part := in.apply(studio.Part{Vocal: vocal, Slot: studio.SlotOf(op1.Synth, in.Slot)})
	return work(ctx, t, "op1_speak_through_vocoder", part, func(done *studio.Result) speakResult {
		out := speakResult{Spoken: done.Spoken(), Lines: vocal.Times(), SpeechWAV: done.Source, OnTape: done.Tape.Shown(), Clock: in.SendClock, playResult: viewPlayed(done)}
		words := cmp.Or(done.Words, new(voice.Judgement))
		out.Hint = words.Advice
		m := words.Intelligibility
		if m != nil && !words.Silent {
			out.Intelligibility = &intelligibility{dsp.Round(m.STOI, 3), dsp.Round(m.EnvelopeMatch, 3), arg.Seconds(m.Compared)}
		}
		if words.Vocoded {
			out.OnBeatError = new(words.Late.Milliseconds())
		}
		return out
	})
}

func (t *tools) render(ctx context.Context, in speakArgs) (*voice.Vocal, error) {
	if len(in.Lines) == 0 {
		in.Lines = []lineArg{{Text: in.Text}}
	} else if len(in.Lines) > voice.MaxPhrases {
		return nil, fmt.Errorf("%d lines are over the limit of %d; split the song", len(in.Lines), voice.MaxPhrases)
	}
	song := voice.Song{
		Tempo: in.Tempo, SpeakOptions: voice.SpeakOptions{Voice: in.Voice, Rate: in.Rate}, Gain: take.DB(in.Gain),
		Chords: in.Chords, BeatsPerChord: in.BeatsPerChord, Restrike: !in.HoldChords, Velocity: in.Velocity,
		MinBeats: in.MinBeats, SendClock: in.SendClock, Latency: new(arg.Duration(in.Latency / 1000)),
	}
	for _, given := range in.Lines {
		line := voice.Line{Beat: given.Beat, Text: given.Text}
		if given.Seconds != nil {
			line.Beat = *given.Seconds * in.Tempo / 60
		}
		if given.WAVPath != "" {
			audio, _, err := t.openAudio(ctx, given.WAVPath)
			if err != nil {
				return nil, err
			}
			defer audio.Close()
			line.Audio = audio
		}
		song.Lines = append(song.Lines, line)
	}
	return song.Render(ctx)
}
