package op1tools

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/mcp/arg"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/tape"
	"github.com/backline/backline/op1/voice"
	"github.com/backline/backline/session"
	"github.com/backline/backline/take"
)

type (
	streamArgs struct {
		WAVPath string `json:"wav_path" doc:"an audio file or a take's id, instead of text"`
		speechArgs
		Gain    float64 `json:"gain_db" default:"0"`
		Start   string  `json:"start" default:"now" enum:"play,now" doc:"play first presses play and counts in"`
		CountIn float64 `json:"count_in_beats" default:"4" range:"0,"`
		Tempo   float64 `json:"tempo" range:"20,300" doc:"of the tape's bars; default: the last one set"`
		FromBar int     `json:"from_bar" range:"1," doc:"put it on this bar, in two calls as op1_record_to_tape"`
		Track   int     `json:"track" range:"1,4" doc:"with from_bar; default: the selected one"`
		Overdub bool    `json:"overdub" doc:"with from_bar: add to what the track holds"`
		Record  bool    `json:"record" default:"true"`
		Name    string  `json:"name"`
		Verify  bool    `json:"verify" default:"true" doc:"prove the take by playback"`
	}
	streamResult struct {
		Streamed bool `json:"streamed"`
		tapeOutcome
		SourceWAV string   `json:"source_wav"`
		Seconds   float64  `json:"seconds"`
		CountIn   float64  `json:"count_in_seconds"`
		Start     string   `json:"start"`
		LagMS     int64    `json:"lag_ms,omitempty"`
		Landed    *landing `json:"landed,omitempty"`
		arg.Take
	}
	// A landing is where audio starts on the tape.
	landing struct {
		Seconds float64 `json:"seconds"`
		Bar     int     `json:"bar,omitempty"`
		Beat    float64 `json:"beat,omitempty"`
		Tempo   float64 `json:"tempo,omitempty"`
	}
)

func (t *tools) stream(ctx context.Context, in streamArgs) (work mcp.Work[streamResult], err error) {
	dev, err := t.unit.Peek()
	if err != nil {
		return work, err
	}
	opts := &voice.StreamOptions{Gain: take.DB(in.Gain), Play: in.Start == "play", Tempo: in.Tempo, SkipProof: !in.Verify, Dir: t.home.DevicePath("tape")}
	if opts.Play {
		const usualTempo = 120
		opts.Delay = arg.Duration(in.CountIn * 60 / cmp.Or(in.Tempo, dev.Beliefs().Tempo.Value, usualTempo))
	}
	audio, path, err := t.streamSource(ctx, in)
	if err != nil {
		return work, err
	}
	defer audio.Close()
	prepared, err := voice.NewStream(audio, opts)
	if err != nil {
		return work, err
	}
	work.Name = cmp.Or(in.Name, "input-tape")
	out := streamResult{SourceWAV: path, Seconds: arg.Seconds(audio.Duration()), CountIn: arg.Seconds(opts.Delay), Start: in.Start}
	send := prepared.Send
	// Finding where it landed takes as long as the tape before it, and a track in use has to be copied.
	work.MayOverrun = true
	if in.FromBar == 0 && in.Track == 0 {
		work.Expected, err = prepared.Estimate(dev)
	} else {
		place := voice.Place{Name: work.Name, Track: in.Track, FromBar: in.FromBar, Overdub: in.Overdub}
		out.CountIn = 0
		work.Expected, err = t.estimate(func(_ *op1.Device, d *tape.Deck) (time.Duration, error) { return prepared.EstimatePlace(d, place) })
		send = func(ctx context.Context, dev *op1.Device) (*voice.Streamed, error) {
			deck, err := t.deck(dev, nil)
			if err != nil {
				return nil, err
			}
			return prepared.Place(ctx, deck, place)
		}
	}
	work.Run = func(ctx context.Context) (_ streamResult, err error) {
		if path == "" {
			if out.SourceWAV, err = t.saveSpeech(in.Name, audio); err != nil {
				return out, err
			}
		}
		origin := session.Origin{Text: in.Text, SourceWAV: out.SourceWAV, SpeechWAV: out.SourceWAV}
		err = t.send(session.WithLength(ctx, work.Expected), send, session.Draft{Name: work.Name, Kind: "input", Origin: origin}, in.Record, &out)
		if err == nil && out.Recorded != nil && !*out.Recorded && in.FromBar == 0 && in.Track == 0 {
			err = needStep("input_to_tape", out.Reason, out)
		}
		return out, err
	}
	return work, err
}

// streamSource returns what to send, and its path unless it is spoken.
func (t *tools) streamSource(ctx context.Context, in streamArgs) (audio *take.Audio, path string, err error) {
	switch spoken := strings.TrimSpace(in.Text) != ""; {
	case spoken == (in.WAVPath != ""):
		return nil, "", errors.New("give either text or wav_path")
	case spoken:
		audio, err = voice.Speak(ctx, in.Text, &voice.SpeakOptions{Voice: in.Voice, Rate: in.Rate})
		return audio, "", err
	}
	return t.openAudio(ctx, in.WAVPath)
}

func (t *tools) send(ctx context.Context, send func(context.Context, *op1.Device) (*voice.Streamed, error), draft session.Draft, keep bool, out *streamResult) error {
	var sent *voice.Streamed
	played, err := t.perform(ctx, "op1_stream_to_tape", draft, func(ctx context.Context, dev *op1.Device) (_ *op1.Recording, err error) {
		sent, err = send(ctx, dev)
		if waiting, ok := errors.AsType[*tape.WaitingError](err); ok {
			out.Track, out.Stem = waiting.Track, waiting.Stem
		}
		if sent == nil {
			return nil, err
		}
		if !keep {
			err = errors.Join(err, sent.Close())
		}
		return sent.Recording, err
	})
	if sent == nil && out.Track != 0 {
		return mcp.Refuse(err, out.tapeOutcome)
	} else if sent == nil {
		return err
	}
	out.Streamed, out.LagMS = sent.Heard, sent.Lag.Milliseconds()
	out.tapeOutcome = tapeOutcome{Recorded: sent.Recorded, Reason: sent.Reason, Track: sent.Track}
	if out.Take = played.Take; out.Analysis != nil {
		out.Analysis.Hint = "" // it is about notes
	}
	out.Summary = sent.Landing()
	if sent.At != nil {
		out.Landed = &landing{Seconds: arg.Seconds(*sent.At), Tempo: sent.Tempo}
		out.Landed.Bar, out.Landed.Beat, _ = sent.Position()
	}
	if err != nil {
		return mcp.Refuse(err, out.tapeOutcome)
	}
	return nil
}

type (
	probeInputArgs struct {
		Seconds float64 `json:"seconds" default:"1.5" range:"0.1,10"`
		Gain    float64 `json:"gain_db" default:"-12"`
		Carrier bool    `json:"carrier" default:"true" doc:"hold a note if needed, to find a vocoder"`
	}
	probeInputResult struct {
		Route      voice.Route `json:"route"`
		Verdict    string      `json:"verdict"`
		Channels   []int       `json:"tone_heard_on_usb_channels"`
		Levels     []take.DB   `json:"levels_db"`
		Prominence take.DB     `json:"a4_prominence_db"`
		LagMS      int64       `json:"lag_ms,omitempty"`
	}
)

func (t *tools) probeInput(ctx context.Context, in probeInputArgs) (out probeInputResult, err error) {
	const shortestTone = 0.5
	opts := &voice.ProbeOptions{Length: arg.Duration(max(in.Seconds, shortestTone)), Gain: new(take.DB(in.Gain)), NoNote: !in.Carrier}
	err = t.use(ctx, "op1_probe_usb_input", func(ctx context.Context, dev *op1.Device) error {
		p, err := voice.Probe(ctx, dev, opts)
		if err == nil {
			out = probeInputResult{p.Route, p.Verdict, p.Channels, p.Levels, p.Prominence, p.Lag.Milliseconds()}
		}
		return err
	})
	return out, err
}
