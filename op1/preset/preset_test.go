package preset_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/preset"
	"github.com/backline/backline/take"
)

const harpJSON = `{"adsr":[64,9000,20000,12288,2048,64,6144,18021],"fx_active":true,"fx_params":[9000,12000,8000,10000,8000,8000,8000,8000],` +
	`"fx_type":"spring","knobs":[4000,12000,3000,11000,0,0,0,0],"lfo_active":false,"lfo_params":[16000,0,0,16000,0,0,0,0],` +
	`"lfo_type":"tremolo","mtime":1790000000.0,"name":"wire harp","octave":0,"synth_version":3,"type":"string"}`

func chunk(id, body string) string {
	s := id + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)))) + body
	return s + strings.Repeat("\x00", len(body)%2)
}

// Four frames of mono at 44,100 Hz, spelled out from the format's description.
const (
	shortCOMM = "\x00\x01" + "\x00\x00\x00\x04" + "\x00\x10" + "\x40\x0E\xAC\x44\x00\x00\x00\x00\x00\x00"
	unitCOMM  = shortCOMM + "sowt\x29Signed integer (little-endian) linear PCM"
	ssnd      = "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x40" + "\x00\xC0" + "\x01\x00" + "\x00\x00"
)

func aifc(settings string, more ...string) []byte {
	return []byte(chunk("FORM", "AIFC"+chunk("FVER", "\xA2\x80\x51\x40")+chunk("COMM", unitCOMM)+
		chunk("APPL", "op-1"+settings)+strings.Join(more, "")+chunk("SSND", ssnd)))
}

func parse(t testing.TB, data []byte) *preset.Preset {
	t.Helper()
	p, err := preset.Parse(data)
	require.NoError(t, err)
	return p
}

func encode(t require.TestingT, p *preset.Preset) []byte {
	data, err := p.MarshalBinary()
	require.NoError(t, err)
	return data
}

func samples(t require.TestingT, p *preset.Preset) []float32 {
	audio, err := p.Audio()
	require.NoError(t, err)
	x, err := audio.Samples()
	require.NoError(t, err)
	return x
}

func paths(problems preset.Problems) (all []string) {
	for _, p := range problems {
		all = append(all, p.Path)
	}
	return all
}

func TestAPresetDecodesToTypedValues(t *testing.T) {
	p := parse(t, aifc(harpJSON+"\n"))
	assert.Equal(t, preset.Settings{
		Type: "string", Name: "wire harp", Version: 3,
		Effect:   preset.Block{Type: "spring", Active: true, Params: preset.Params{9000, 12000, 8000, 10000, 8000, 8000, 8000, 8000}},
		LFO:      preset.Block{Type: "tremolo", Params: preset.Params{16000, 0, 0, 16000}},
		Envelope: preset.Params{64, 9000, 20000, 12288, 2048, 64, 6144, 18021},
		Knobs:    preset.Params{4000, 12000, 3000, 11000},
	}, p.Settings)
	assert.Equal(t, op1.Synth, p.Kind())
	assert.Equal(t, "poly", p.Voicing())
	assert.Equal(t, []int{1, 44100, 4}, []int{p.Channels(), p.Rate(), p.Frames()})
	assert.Equal(t, []float32{0.5, -0.5, 1.0 / 32768, 0}, samples(t, p))
	assert.Empty(t, p.Problems())
	assert.Empty(t, p.Warnings())
}

func TestTheWaysThatProgramsWriteAPresetAllReadAlike(t *testing.T) {
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(harpJSON), "", " "))
	wrongSize := aifc(harpJSON)
	wrongSize[7] -= 4
	want := parse(t, aifc(harpJSON+"\n")).Settings
	for name, data := range map[string][]byte{
		"no padding": aifc(harpJSON), "odd size": aifc(harpJSON + "\n "), "NULs": aifc(harpJSON + "\x00\x00\x00"),
		"indented": aifc(indented.String()), "wrong FORM size": wrongSize,
		"unsorted":       aifc(`{"type":"string",` + strings.Replace(harpJSON[1:], `,"type":"string"`, "", 1)),
		"left-over keys": aifc(`{"base_freq":440,"fademode":null,` + harpJSON[1:]),
		"other chunks":   aifc(harpJSON, chunk("MARK", "\x00\x00"), chunk("APPL", "stocabc")),
		"trailing zeros": append(aifc(harpJSON), make([]byte, 20000)...),
	} {
		p := parse(t, data)
		assert.Equal(t, want, p.Settings, name)
		assert.Empty(t, p.Problems(), name)
		assert.Equal(t, data, encode(t, p), name)
	}
}

func TestPlainAIFFIsBigEndian(t *testing.T) {
	p := parse(t, []byte(chunk("FORM", "AIFF"+chunk("COMM", shortCOMM)+chunk("APPL", "op-1"+harpJSON)+chunk("SSND", ssnd))))
	assert.Equal(t, []float32{0x40 / 32768.0, 0xC0 / 32768.0, 0x100 / 32768.0, 0}, samples(t, p))
	assert.Empty(t, p.Problems())
	assert.Equal(t, []string{"audio"}, paths(p.Warnings()))
}

func TestAChangeKeepsUnknownKeysChunksAndTheSpellingOfNumbers(t *testing.T) {
	mark := chunk("MARK", "abc")
	p := parse(t, aifc(`{"zebra": {"a": 1.50},`+harpJSON[1:], mark))
	p.Name = "harp two"
	want := strings.Replace(harpJSON[:len(harpJSON)-1], "wire harp", "harp two", 1) + `,"zebra":{"a":1.50}}` + "\n"
	assert.Equal(t, aifc(want+strings.Repeat(" ", len(want)%2), mark), encode(t, p))
}

func TestEachFaultIsReportedAtItsKey(t *testing.T) {
	for _, c := range []struct{ old, now, path string }{
		{`"string"`, `"strings"`, "type"},
		{`"spring"`, `"Spring"`, "fx_type"},
		{`"tremolo"`, `"bend"`, "lfo_type"},
		{`"knobs":[4000,`, `"knobs":[8257,`, "knobs[0]"},
		{`11000,0,0,0,0]`, `8255,0,0,0,0]`, "knobs[3]"},
		{`11000,0,0,0,0]`, `11000,0,1,0,0]`, "knobs[5]"},
		{`11000,0,0,0,0]`, `11000,0,0,0]`, "knobs"},
		{`11000,0,0,0,0]`, `11000,0,0,0,null]`, "knobs"},
		{`"adsr":[64,`, `"adsr":[64.5,`, "adsr"},
		{`6144,18021`, `6144,0`, "adsr[7]"},
		{`10000,8000`, `10000,0`, "fx_params[4]"},
		{`"lfo_params":[16000`, `"lfo_params":[32441`, "lfo_params[0]"},
		{`"fx_active":true`, `"fx_active":1`, "fx_active"},
		{`"octave":0,`, ``, "octave"},
		{`"octave":0`, `"octave":9`, "octave"},
		{`"type":"string"`, `"type":"sampler"`, "base_freq"},
		{`"mtime"`, `"` + strings.Repeat("m", 800) + `"`, "settings"},
	} {
		require.Contains(t, harpJSON, c.old)
		assert.Equal(t, []string{c.path}, paths(parse(t, aifc(strings.Replace(harpJSON, c.old, c.now, 1))).Problems()), c.now)
	}
	whole := aifc(harpJSON)
	assert.Equal(t, []string{"audio"}, paths(parse(t, whole[:len(whole)-2]).Problems()))
}

func TestWhatIsNoPresetIsSaidToBeNoneAndNotQuoted(t *testing.T) {
	var wav bytes.Buffer
	require.NoError(t, sine(440, 0.1, 44100).EncodeWAV(&wav, take.PCM16))
	for name, data := range map[string][]byte{
		"empty": nil, "text": []byte("TOKEN=hunter2 and more"), "WAV": wav.Bytes(), "huge": make([]byte, 8<<20+1),
		"plain AIFF": []byte(chunk("FORM", "AIFF"+chunk("COMM", shortCOMM)+chunk("SSND", ssnd))),
	} {
		path := filepath.Join(t.TempDir(), "x.aif")
		require.NoError(t, os.WriteFile(path, data, 0o644))
		_, err := preset.Open(path)
		require.ErrorIs(t, err, preset.ErrNotPreset, name)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := preset.Parse(aifc(harpJSON[:50]))
	assert.ErrorContains(t, err, "damaged")
	_, err = new(preset.Preset).MarshalBinary()
	assert.Error(t, err)
}

// corpusRows returns the cells of each preset's row in the corpus's own table.
func corpusRows(t *testing.T) (rows [][]string) {
	table, err := os.ReadFile(testenv.Corpus(t, "op1", "SOURCES.md"))
	require.NoError(t, err)
	for line := range strings.Lines(string(table)) {
		cells := strings.Split(line, "|")
		for i := range cells {
			cells[i] = strings.Trim(cells[i], " `")
		}
		if len(cells) > 11 && strings.HasSuffix(cells[1], ".aif") && cells[4] != "-" {
			rows = append(rows, cells[1:])
		}
	}
	require.Len(t, rows, 40)
	return rows
}

func TestRealPresetsDecodeToTheirPublishedValuesAndAreWrittenBackTheSame(t *testing.T) {
	var faulty []string
	for _, row := range corpusRows(t) {
		data, err := os.ReadFile(testenv.Corpus(t, "op1", row[0]))
		require.NoError(t, err)
		p := parse(t, data)
		got := []string{p.Type, p.Name, p.Effect.Type + " / " + p.LFO.Type, fmt.Sprint(p.Channels()), fmt.Sprint(p.Rate()), fmt.Sprint(p.Frames())}
		assert.Equal(t, row[3:9], got, row[0])
		assert.True(t, bytes.Equal(data, encode(t, p)), row[0])
		if len(p.Problems()) > 0 {
			faulty = append(faulty, row[0])
		}

		// A change and its reversal go through the writer, which must write as a unit does.
		p.Octave++
		p = parse(t, encode(t, p))
		p.Octave--
		if !strings.HasPrefix(row[0], "other/") {
			assert.True(t, bytes.Equal(data, encode(t, p)), "%s, rewritten", row[0])
		}
	}
	assert.Equal(t, []string{"original/synth-dna-min.aif", "original/synth-fm-volume0.aif", "original/synth-unknown-engine.aif"}, faulty)
	_, err := preset.Open(testenv.Corpus(t, "op1", "other", "plain-audio.aif"))
	assert.ErrorIs(t, err, preset.ErrNotPreset)
}

func TestAuthoredKnobsAtTheirEndsAreWhatAFieldSavedThere(t *testing.T) {
	compared := 0
	for _, row := range corpusRows(t) {
		fraction, atEnd := map[string]float64{"engine encoders fully up": 1, "engine encoders fully down": 0}[strings.Split(row[10], ";")[0]]
		if !atEnd {
			continue
		}
		saved, err := preset.Open(testenv.Corpus(t, "op1", row[0]))
		require.NoError(t, err)
		draft, err := preset.NewSynth(saved.Type, "x", &preset.SynthOptions{Knobs: slices.Repeat([]float64{fraction}, 4)})
		require.NoError(t, err)
		assert.Equal(t, saved.Knobs[:4], draft.Knobs[:4], row[0])
		compared++
	}
	assert.Equal(t, 18, compared)
}

func TestRealPositionsDecodeToFrames(t *testing.T) {
	open := func(name string) *preset.Preset {
		p, err := preset.Open(testenv.Corpus(t, "op1", name))
		require.NoError(t, err)
		return p
	}
	// This kit's slices are on the frame grid, and tile its bank.
	kit, next := open("original/drum-v1-pitched.aif"), 0
	for i := range preset.KitKeys {
		first, last := kit.Slice(i)
		assert.Equal(t, next, first)
		next = last + 1
	}
	assert.Equal(t, kit.Frames(), next)
	assert.Equal(t, preset.Markers{LoopOut: 75374, End: 75374}, open("original/sampler-import.aif").Markers())
	reversed := open("field/sampler-reverse-max.aif")
	assert.Equal(t, 252756, reversed.Markers().Start)
	assert.Contains(t, reversed.Warnings().Error(), "past the end")
	assert.Equal(t, "legato", open("original/synth-drwave-legato.aif").Voicing())
	assert.Equal(t, -24320, open("field/dbox.aif").DBox[5][0])
}

func TestFFmpegDecodesOurFilesToTheSameSamples(t *testing.T) {
	ffmpeg := testenv.Program(t, "ffmpeg")
	synth, err := preset.NewSynth("fm", "a", nil)
	require.NoError(t, err)
	sampler, err := preset.NewSampler(t.Context(), "b", stereo(t, sine(220, 0.5, 48000), sine(330, 0.5, 48000)), nil)
	require.NoError(t, err)
	kit, err := preset.NewKit(t.Context(), "c", namedHits("kick", "snare"), nil)
	require.NoError(t, err)
	mono, err := preset.NewKit(t.Context(), "d", namedHits("kick"), &preset.KitOptions{Mono: true})
	require.NoError(t, err)
	for _, draft := range []*preset.Draft{synth, sampler, kit, mono} {
		cmd := exec.CommandContext(t.Context(), ffmpeg, "-v", "error", "-i", "-", "-f", "wav", "-c:a", "pcm_f32le", "-")
		cmd.Stdin = bytes.NewReader(encode(t, draft.Preset))
		out, err := cmd.Output()
		require.NoError(t, err)
		theirs, err := take.Decode(bytes.NewReader(out), int64(len(out)))
		require.NoError(t, err)
		x, err := theirs.Samples()
		require.NoError(t, err)
		assert.Equal(t, []int{draft.Rate(), draft.Channels()}, []int{theirs.Rate(), theirs.Channels()}, draft.Name)
		assert.True(t, slices.Equal(samples(t, draft.Preset), x), draft.Name)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(aifc(harpJSON))
	f.Add(aifc(strings.Replace(harpJSON, `"type":"string"`, `"type":"sampler","base_freq":440`, 1)))
	f.Add(aifc(`{"type":"drum","start":[` + strings.Repeat("4058,", 23) + `0],"end":[` + strings.Repeat("99999,", 23) + `0]}`))
	f.Add(aifc(`{"type":"dbox","dbox_data":[` + strings.Repeat("[0,0,0,0,0,0,0,0],", 23) + `[]]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := preset.Parse(data)
		if err != nil {
			return
		}
		require.Equal(t, data, encode(t, p))
		_, _, _, _ = p.Problems(), p.Warnings(), p.Voicing(), p.Root()
		_, _ = p.Audio()
		first, last := p.Slice(0)
		require.True(t, first >= 0 && first <= last && p.Markers().End <= p.Frames())
		p.Name = "renamed"
		require.Equal(t, p.Settings, parse(t, encode(t, p)).Settings)
	})
}
