package preset_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

// ping is a tone that starts at once after some silence, and dies away.
func ping(hz, lead float64) *take.Audio {
	return render(lead+0.4, 44100, func(t float64) float64 {
		t -= lead
		if t < 0 {
			return 0
		}
		return 0.5 * math.Exp(-30*t) * math.Sin(2*math.Pi*hz*t)
	})
}

// namedHits gives each name a tone of its own: 200 Hz, 300 Hz and so on.
func namedHits(names ...string) (hits []preset.Sample) {
	for i, name := range names {
		hits = append(hits, preset.Sample{Path: name + ".wav", Audio: ping(float64(200+100*i), 0.05)})
	}
	return hits
}

func keyAudio(t *testing.T, p *preset.Preset, key score.Pitch) []float32 {
	first, last := p.Slice(int(key - drums.LowKey))
	audio, err := p.Audio()
	require.NoError(t, err)
	x := make([]float32, last-first+1)
	_, err = audio.Mono().Read(x, first)
	require.NoError(t, err)
	return x
}

// toneOf counts the crossings in a tenth of a second.
func toneOf(x []float32) (hz float64) {
	for i := 100; i < 100+4410; i++ {
		if x[i-1] < 0 != (x[i] < 0) {
			hz += 5
		}
	}
	return hz
}

func TestSamplesGoWhereTheFactoryKitsHaveThemWithTheHatsInAChokeGroup(t *testing.T) {
	names := []string{"Crash", "808_HatOpen", "HH closed", "SD0010", "handclap", "BD", "Snare Pack - kick", "hat 2", "low tom", "cowbell"}
	keys := []score.Pitch{68, 63, 60, 55, 58, 53, 54, 61, 57, 66}
	draft, err := preset.NewKit(t.Context(), "x", namedHits(names...), nil)
	require.NoError(t, err)
	for i, key := range keys {
		x := keyAudio(t, draft.Preset, key)
		assert.InDelta(t, 200+100*i, toneOf(x), 10, names[i])
		assert.Greater(t, peak(x[:88]), 0.5, "%s speaks within 2 ms", names[i])
		assert.Equal(t, names[i]+".wav", draft.Kit.Keys[key].Notes)
	}
	for i, k := range draft.Keys {
		key := score.Pitch(53 + i)
		assert.Equal(t, key == 60 || key == 61 || key == 63, k.Mode == 20480, "choke of %d", key)
		assert.Equal(t, slices.Contains(keys, key), k.End > k.Start, "sound on %d", key)
	}
	for role, key := range map[string]score.Pitch{"BD": 53, "BD2": 54, "SN": 55, "CL": 58, "CH": 60, "CH_CHOKE": 61, "OH": 63, "CY": 68} {
		assert.Equal(t, key, draft.Kit.Roles[role], role)
	}
}

func TestTwentyFourOfOneKindFillEveryKey(t *testing.T) {
	draft, err := preset.NewKit(t.Context(), "x", namedHits(slices.Repeat([]string{"kick"}, 24)...), nil)
	require.NoError(t, err)
	tones := map[float64]bool{}
	for key := range score.Pitch(24) {
		tones[math.Round(toneOf(keyAudio(t, draft.Preset, 53+key))/100)] = true
	}
	assert.Len(t, tones, 24)

	_, err = preset.NewKit(t.Context(), "x", make([]preset.Sample, 25), nil)
	require.ErrorIs(t, err, preset.ErrTooMany)
	assert.ErrorContains(t, err, "24 sounds and 20 s")
}

func TestPositionsAreOnTheScaleOfTheBank(t *testing.T) {
	for second, mono := range map[int]bool{107374182: false, 178956970: true} {
		draft, err := preset.SliceKit(t.Context(), "x", noise(2, 44100), &preset.KitOptions{Slices: 2, Mono: mono})
		require.NoError(t, err)
		assert.Equal(t, second, draft.Keys[1].Start)
		assert.Equal(t, mono, draft.NeedsField() == "")
		assert.Equal(t, mono, !strings.Contains(string(encode(t, draft.Preset)[:2000]), `"pan"`))
	}
}

func TestTooMuchAudioIsRefusedOrTheLongestSoundsAreCut(t *testing.T) {
	hits := append(namedHits("kick"), preset.Sample{Path: "crash", Audio: noise(7, 44100)}, preset.Sample{Path: "ride", Audio: noise(8, 44100)})
	_, err := preset.NewKit(t.Context(), "x", hits, &preset.KitOptions{Mono: true})
	require.ErrorIs(t, err, preset.ErrTooLong)
	assert.ErrorContains(t, err, "12 s")

	draft, err := preset.NewKit(t.Context(), "x", hits, &preset.KitOptions{Mono: true, Truncate: true})
	require.NoError(t, err)
	requireFitForAUnit(t, draft)
	assert.InDelta(t, 529200, draft.Frames(), 2)
	assert.Len(t, draft.Notes, 2)
	assert.Len(t, keyAudio(t, draft.Preset, 68), len(keyAudio(t, draft.Preset, 69)))

	_, err = preset.SliceKit(t.Context(), "x", sine(100, 20.1, 8000), &preset.KitOptions{Slices: 4})
	require.ErrorIs(t, err, preset.ErrTooLong)
	draft, err = preset.SliceKit(t.Context(), "x", sine(100, 20.1, 8000), &preset.KitOptions{Slices: 1, Truncate: true})
	require.NoError(t, err)
	requireFitForAUnit(t, draft)
}

func TestAFolderGivesItsAudioFilesInTheOrderThatABrowserShows(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"kick 10.wav", "Kick 2.WAV", "kick.aif", "._kick.wav", "~kick.aif", "notes.txt", "zap.mp3"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("ID3 and nothing else"), 0o644))
	}
	found, err := preset.FindSamples(dir)
	require.NoError(t, err)
	var names []string
	for _, s := range found {
		names = append(names, filepath.Base(s.Path))
	}
	assert.Equal(t, []string{"kick.aif", "Kick 2.WAV", "kick 10.wav", "zap.mp3"}, names)

	_, err = preset.NewKit(t.Context(), "x", found, nil)
	for _, name := range names {
		assert.ErrorContains(t, err, name)
	}
	_, err = preset.FindSamples(t.TempDir())
	assert.ErrorContains(t, err, "no WAV")
}

func TestRealHitsWithMeaninglessNamesArePlacedByEar(t *testing.T) {
	var hits []preset.Sample
	for i, name := range []string{"closed-hat-1", "snare-1", "cymbal-1", "kick-1"} {
		audio, err := take.Open(testenv.Corpus(t, "listening", "drums", "hits", name+".wav"))
		require.NoError(t, err)
		defer audio.Close()
		hits = append(hits, preset.Sample{Path: fmt.Sprint(i), Audio: audio})
	}
	draft, err := preset.NewKit(t.Context(), "x", hits, nil)
	require.NoError(t, err)
	for i, key := range []score.Pitch{60, 55, 68, 53} {
		assert.Equal(t, fmt.Sprint(i), draft.Kit.Keys[key].Notes)
	}
	again, err := draft.MapKit(t.Context())
	require.NoError(t, err)
	assert.Equal(t, draft.Kit.Roles, again.Roles)
}
