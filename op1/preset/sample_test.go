package preset_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

func newKit(t *testing.T, samples []preset.Sample, opts *preset.KitOptions) *preset.Draft {
	t.Helper()
	draft, err := preset.NewKit(t.Context(), "x", samples, opts)
	require.NoError(t, err)
	return draft
}

func filesOn(draft *preset.Draft, keys ...score.Pitch) (names []string) {
	for _, key := range keys {
		names = append(names, strings.TrimSuffix(draft.Kit.Keys[key].Notes, ".wav"))
	}
	return names
}

func TestAChosenKeyStandsAndTheOthersGoAroundIt(t *testing.T) {
	hits := namedHits("kick", "crash", "snare")
	hits[1].Key = 53
	draft := newKit(t, hits, nil)
	assert.Equal(t, []string{"crash", "kick", "snare"}, filesOn(draft, 53, 54, 55))
	assert.InDelta(t, 300, toneOf(keyAudio(t, draft.Preset, 53)), 10)
	assert.EqualValues(t, 54, draft.Kit.Roles["BD"])
}

func TestInOrderKeepsTheListAndLeavesTheKeyOfASkippedFileEmpty(t *testing.T) {
	hits := namedHits("crash", "hat", "gone", "snare", "kick")
	hits[2].Audio, hits[4].Key = nil, 54
	draft := newKit(t, hits, &preset.KitOptions{InOrder: true})
	assert.Equal(t, []string{"crash", "kick", "hat", "", "snare"}, filesOn(draft, 53, 54, 55, 56, 57))
	assert.Zero(t, hits[0].Key, "the caller's list is not changed")
}

func TestAKeysOptionsAreStoredOnTheUnitsScales(t *testing.T) {
	hits := namedHits("kick", "kick 2")
	hits[0].KeyOptions = preset.KeyOptions{Gain: -12.643, Pan: -0.5, Semitones: -3, Reverse: true} // half the volume, as measured
	hits[1].KeyOptions = preset.KeyOptions{Gain: 24, Pan: 1, Semitones: 48}
	draft := newKit(t, hits, nil)
	requireFitForAUnit(t, draft)
	a, b := draft.Keys[0], draft.Keys[1]
	assert.Equal(t, []int{4096, 8192, -1536, 24576}, []int{a.Volume, a.Pan, a.Pitch, int(a.Direction)})
	assert.Equal(t, []int{32766, 24576, 8192}, []int{b.Pan, b.Pitch, int(b.Direction)})
}

func TestEveryBadChoiceIsListedAtOnce(t *testing.T) {
	hits := namedHits("a", "b", "c")
	hits[0].Key, hits[1].Key, hits[2].Key = 60, 60, 36
	hits[0].KeyOptions = preset.KeyOptions{Gain: 40, Pan: 0.5, Semitones: math.NaN()}
	_, err := preset.NewKit(t.Context(), "x", hits, &preset.KitOptions{Mono: true})
	for _, want := range []string{"a.wav: gain_db", "a.wav: semitones", "a mono kit has none", "b.wav: key: 60 is also given to a.wav", "c.wav: key: is 36; use 53 to 76"} {
		assert.ErrorContains(t, err, want)
	}
}

func TestUnreadableAndSilentFilesAreSkippedAndNamed(t *testing.T) {
	dir := t.TempDir()
	mp3, err := os.ReadFile("../../take/internal/audiofile/testdata/sweep.mp3")
	require.NoError(t, err)
	require.NoError(t, ping(100, 0).WriteWAV(filepath.Join(dir, "kick.wav")))
	require.NoError(t, sine(0, 0.1, 44100).WriteWAV(filepath.Join(dir, "nothing.wav")))
	for name, data := range map[string]string{"crash.mp3": string(mp3), "broken.wav": "RIFF", "half.ogg": "OggS"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(data), 0o644))
	}
	found, err := preset.FindSamples(dir)
	require.NoError(t, err)
	draft := newKit(t, found, nil)
	assert.Equal(t, []string{"kick", "crash.mp3"}, filesOn(draft, draft.Kit.Roles["BD"], draft.Kit.Roles["CY"]))
	require.Len(t, draft.Skipped, 3)
	for i, name := range []string{"broken.wav", "half.ogg", "nothing.wav"} {
		assert.ErrorContains(t, draft.Skipped[i], name+" was skipped")
	}
}

func TestTooManySamplesAreAnsweredWithTheirNames(t *testing.T) {
	var many []preset.Sample
	for i := range 3000 {
		many = append(many, preset.Sample{Path: fmt.Sprintf("pack/hit %d.wav", i)})
	}
	_, err := preset.NewKit(t.Context(), "x", many[:30], nil)
	require.ErrorIs(t, err, preset.ErrTooMany)
	for _, s := range many[:30] {
		assert.ErrorContains(t, err, filepath.Base(s.Path))
	}
	_, err = preset.NewKit(t.Context(), "x", many, nil)
	require.ErrorContains(t, err, " more")
	assert.Less(t, len(err.Error()), 6000)
}

func inverted(t *testing.T, a *take.Audio, gain float32) *take.Audio {
	x, err := a.Samples()
	require.NoError(t, err)
	for i := range x {
		x[i] *= -gain
	}
	other, err := take.New(a.Rate(), x)
	require.NoError(t, err)
	return stereo(t, a, other)
}

func TestASoundWhoseSidesCancelIsHeardInAMonoKit(t *testing.T) {
	for _, gain := range []float32{1, 0.8} {
		hits := append(namedHits("kick"), preset.Sample{Path: "snare.wav", Audio: inverted(t, ping(300, 0), gain)})
		draft := newKit(t, hits, &preset.KitOptions{Mono: true})
		assert.Greater(t, peak(keyAudio(t, draft.Preset, 55)), 0.8)
		assert.Contains(t, strings.Join(draft.Notes, "\n"), "snare.wav: the channels cancel")
	}
	t.Run("corpus", func(t *testing.T) {
		found, err := preset.FindSamples(testenv.Corpus(t, "faults", "antiphase"))
		require.NoError(t, err)
		draft := newKit(t, found, &preset.KitOptions{Mono: true})
		assert.Greater(t, peak(keyAudio(t, draft.Preset, draft.Kit.Roles["SN"])), 0.25)
	})
}

func strikes(t float64) float64 {
	t = math.Mod(t, 0.5)
	return math.Exp(-30*t) * math.Sin(2*math.Pi*300*t)
}

func TestALoopWhoseSidesCancelIsStillCutAtItsOnsets(t *testing.T) {
	draft, err := preset.SliceKit(t.Context(), "x", inverted(t, render(2, 44100, strikes), 1), nil)
	require.NoError(t, err)
	for i := range 4 {
		first, _ := draft.Slice(i)
		assert.InDelta(t, 22050*i, first, 441)
	}
}

func TestSilenceDoesNotCountAgainstALimit(t *testing.T) {
	late := render(25, 8000, func(t float64) float64 {
		if t < 21 || t > 22 {
			return 0
		}
		return math.Sin(2*math.Pi*220*t) / 2
	})
	assert.InDelta(t, 44100, newKit(t, []preset.Sample{{Path: "late", Audio: late}}, nil).Frames(), 441)
	for _, truncate := range []bool{false, true} {
		draft := newSampler(t, late, &preset.SamplerOptions{Truncate: truncate})
		assert.InDelta(t, 44100, draft.Frames(), 441)
		assert.EqualValues(t, 57, draft.Root())
	}
}

// withSmpl returns audio from a WAV file with a root, and a loop from one frame to another, both included.
func withSmpl(t *testing.T, audio *take.Audio, root, first, last uint32) *take.Audio {
	var file bytes.Buffer
	require.NoError(t, audio.EncodeWAV(&file, take.PCM16))
	file.WriteString("smpl")
	require.NoError(t, binary.Write(&file, binary.LittleEndian, []uint32{60, 0, 0, 0, root, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0}))
	opened, err := take.Decode(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	return opened
}

func assertLoop(t *testing.T, draft *preset.Draft, in, out float64) {
	t.Helper()
	m := draft.Markers()
	assert.InDeltaSlice(t, []float64{in, out}, []float64{float64(m.LoopIn) / 44100, float64(m.LoopOut) / 44100}, 0.003)
}

func TestASamplerTakesTheLoopAndRootStoredInItsFile(t *testing.T) {
	organ := withSmpl(t, sine(440, 2, 48000), 57, 24000, 59999) // it sounds an octave above its root
	draft := newSampler(t, organ, nil)
	assertLoop(t, draft, 0.5, 1.25)
	assert.InDelta(t, 220, draft.BaseFreq, 0.001)

	draft = newSampler(t, organ, &preset.SamplerOptions{Root: new(score.Pitch(69)), LoopIn: new(time.Second), LoopOut: new(1500 * time.Millisecond)})
	assertLoop(t, draft, 1, 1.5)
	assert.InDelta(t, 440, draft.BaseFreq, 0.001)
	assertLoop(t, newSampler(t, organ, &preset.SamplerOptions{OneShot: true}), 2, 2)
	assert.Contains(t, strings.Join(newSampler(t, organ, &preset.SamplerOptions{End: time.Second}).Notes, "\n"), "is not used")

	careless := newSampler(t, withSmpl(t, sine(220, 1, 44100), 60, 0, 1<<30), nil)
	assert.InDelta(t, 220, careless.BaseFreq, 0.1, "an editor's default root is not believed")

	t.Run("corpus", func(t *testing.T) {
		audio, err := take.Open(testenv.Corpus(t, "faults", "looped-smpl.wav"))
		require.NoError(t, err)
		defer audio.Close()
		draft := newSampler(t, audio, nil)
		assertLoop(t, draft, 1.5, 2)
		assert.Equal(t, "A3", draft.Root().String())
	})
}

func TestOnlyMissingAudioIsAProblemAndSpareBytesAreKept(t *testing.T) {
	exact := encode(t, newKit(t, namedHits("kick"), nil).Preset)
	at := bytes.LastIndex(exact[:8192], []byte("SSND")) + 4
	for _, spare := range []int{-2, 1, 2, 16} {
		data := slices.Concat(exact, make([]byte, 16))[:len(exact)+spare]
		binary.BigEndian.PutUint32(data[at:], uint32(len(data)-at-4))
		p := parse(t, data)
		assert.Equal(t, spare < 0, len(p.Problems()) > 0, spare)
		assert.Equal(t, data, encode(t, p))
	}
}

func TestWhatAFolderHoldsBesidesItsAudioFilesIsNamed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "Snares"), 0o755))
	_, err := preset.FindSamples(dir)
	require.ErrorContains(t, err, "Snares")

	for _, name := range []string{"kick.wav", "tom.wav", "clap", ".hidden"} {
		require.NoError(t, ping(100, 0).WriteWAV(filepath.Join(dir, name)))
	}
	found, err := preset.FindSamples(dir)
	require.NoError(t, err)
	skipped := newKit(t, found, nil).Skipped
	require.Len(t, skipped, 1)
	assert.ErrorContains(t, skipped[0], ": Snares, clap;")
}
