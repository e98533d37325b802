package take

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/take/internal/bs1770"
)

// MeasureOptions adjusts Measure. The zero value measures all of the audio.
type MeasureOptions struct {
	// Window is the stretch to measure. An End of 0 means the end of the audio.
	Window Span
	// F0 is the fundamental in Hz whose harmonics are wanted, from 20 to half
	// the sample rate. When it is 0, the measured pitch is used.
	F0 float64
}

// minF0 is the lowest MeasureOptions.F0, in Hz.
const minF0 = 20

// A Measurement describes a sound, with no score to go by. What the sound does
// not have, such as a pitch, is nil or empty.
type Measurement struct {
	// Window is the stretch that was measured.
	Window Span
	// Silent is true when the sound never reaches -70 dBFS. Only Levels, Loudness and Bands are then set.
	Silent   bool
	Levels   Levels
	Loudness Loudness
	Bands    Bands

	Brightness Brightness
	// Flatness is about 1 for white noise and 0 for pure tones.
	Flatness float64
	// Harmonicity is the share of the power that repeats at one period: about 1
	// for a single note, and less for bells, chords and noise.
	Harmonicity float64
	// Width is the share of the power that a mono mix loses: 0 for equal channels,
	// 0.5 for two unrelated ones or a hard pan, and 1 for opposed ones.
	Width float64

	Pitch *PitchSummary
	// PitchTrack holds the pitch in Hz every PitchTrackStep from the window's start, and 0 where there is none.
	PitchTrack []float64
	// Harmonics holds the first twelve, or as many as fit under half the sample
	// rate, each relative to the first.
	Harmonics []DB
	// Modulation is a regular movement of level or brightness.
	Modulation *Modulation
	// Onsets are counted from the audio's first sample, not from the window's.
	Onsets []time.Duration

	// Warnings say what is wrong with the audio, a sentence each.
	Warnings []string
}

// Loudness follows ITU-R BS.1770-4, with a weight of 1 for every channel.
type Loudness struct {
	// Integrated is in LUFS. It is nil for less than 400 ms of audio, where it is not defined.
	Integrated *DB `json:"integrated_lufs"`
	TruePeak   DB  `json:"true_peak_dbtp"`
}

// Measure describes the sound in a recording: its levels, spectrum, pitch,
// movement and onsets. Levels, loudness and bands count every channel; the rest is of the mono mix.
func Measure(ctx context.Context, audio *Audio, opts *MeasureOptions) (*Measurement, error) {
	if opts == nil {
		opts = &MeasureOptions{}
	}
	if f0 := opts.F0; f0 != 0 && (math.IsNaN(f0) || f0 < minF0 || f0 >= float64(audio.rate)/2) {
		return nil, fmt.Errorf("take: a fundamental of %g Hz is outside %d to %d", f0, minF0, audio.rate/2)
	}
	window, err := audio.clamp(opts.Window)
	if err != nil {
		return nil, err
	}
	part := audio.Slice(window.Start, window.End)
	sound, err := part.inspect(ctx)
	if err != nil {
		return nil, err
	}
	m := &Measurement{Window: window, Silent: sound.silent, Width: dsp.Round(sound.width, 3), Warnings: sound.warnings}
	if err := m.measureLevels(ctx, part); err != nil {
		return nil, err
	}
	m.Loudness, err = audio.loudness(ctx, audio.frameAt(window.Start), audio.frameAt(window.End))
	if err != nil {
		return nil, err
	}
	spectrum, err := sound.centred.averageSpectrum(ctx)
	if err != nil {
		return nil, err
	}
	m.Bands = spectrum.bands()
	if m.Silent {
		return m, nil
	}

	contour, err := sound.mono.contour(ctx)
	if err != nil {
		return nil, err
	}
	m.Brightness, m.Flatness, m.Modulation = contour.brightness(), contour.medianFlatness(), contour.modulation()
	if err := m.measurePitch(ctx, sound.mono, contour); err != nil {
		return nil, err
	}
	if m.Modulation.isJustVibrato(m.Pitch) {
		m.Modulation = nil
	}
	if opts.F0 != 0 {
		m.Harmonics = spectrum.harmonics(opts.F0)
	} else if m.Pitch != nil && m.Pitch.isOneNote() {
		m.Harmonics = spectrum.harmonics(m.Pitch.F0)
	}
	m.Onsets, err = sound.mono.Onsets(ctx)
	if err != nil {
		return nil, err
	}
	if err := m.placeOnsets(ctx, audio); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Measurement) measureLevels(ctx context.Context, a *Audio) (err error) {
	m.Levels, err = a.levels(ctx)
	if err != nil {
		return err
	}
	if m.Levels.Invalid > 0 {
		m.Warnings = append(m.Warnings, fmt.Sprintf("%d samples are not numbers, and were taken as silence", m.Levels.Invalid))
	}
	if m.Levels.Clipping > 1e-4 {
		m.Warnings = append(m.Warnings, fmt.Sprintf("%.2f%% of the samples are at full scale or beyond, so the audio is probably clipped", 100*m.Levels.Clipping))
	}
	return nil
}

// loudness measures the frames from one up to another.
func (a *Audio) loudness(ctx context.Context, from, to int) (Loudness, error) {
	before, after := make([]float32, bs1770.Margin*a.channels), make([]float32, bs1770.Margin*a.channels)
	if err := errors.Join(a.readPadded(before, from-bs1770.Margin), a.readPadded(after, to)); err != nil {
		return Loudness{}, err
	}
	meter, peak := bs1770.NewMeter(a.rate, a.channels), bs1770.NewPeakMeter(a.channels)
	peak.Add(before)
	err := a.sliceFrames(from, to).eachBlock(ctx, func(block []float32) error {
		meter.Add(block)
		peak.Add(block)
		return nil
	})
	peak.Add(after)
	l := Loudness{TruePeak: AmplitudeDB(peak.Peak())}
	if lufs, ok := meter.Integrated(); ok {
		l.Integrated = new(DB(lufs))
	}
	return l, err
}

// placeOnsets counts the onsets from the audio's first sample. A window that cuts
// into a sound makes an onset of its own, which stays only if the level rises there.
func (m *Measurement) placeOnsets(ctx context.Context, audio *Audio) error {
	const edge = 30 * time.Millisecond
	start := m.Window.Start
	if start > 0 && len(m.Onsets) > 0 && m.Onsets[0] < edge {
		before, err := audio.Slice(start-edge, start).levels(ctx)
		if err != nil {
			return err
		}
		after, err := audio.Slice(start, start+2*edge).levels(ctx)
		if err != nil {
			return err
		}
		if after.Peak < before.Peak+3 {
			m.Onsets = m.Onsets[1:]
		}
	}
	for i := range m.Onsets {
		m.Onsets[i] += start
	}
	return nil
}
