package patch

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/testenv"
	"github.com/backline/backline/maxmsp/ref"
)

// The counts are those that the corpus lists for each file.
var corpus = map[string]Counts{
	"max7-jitter.maxpat": {37, 33, 130, 127}, "max8-node.maxpat": {97, 84, 97, 84}, "max8-gen.maxpat": {12, 11, 43, 27},
	"max8-gen-nested.gendsp": {46, 54, 236, 211}, "max8-mc.maxpat": {83, 101, 83, 101},
	"max8-bpatcher-embedded.maxpat": {51, 34, 235, 189}, "max9-large.maxpat": {52, 3, 1023, 1137},
	"max91-layout.maxpat": {16, 19, 39, 44}, "device-plain.amxd": {58, 55, 189, 214},
	"device-frozen.amxd": {43, 41, 74, 71}, "clipboard-compressed.txt": {20, 20, 20, 20},
}

func eachRealFile(t *testing.T, check func(t *testing.T, name string, data []byte, f *File)) {
	for name := range corpus {
		data, err := os.ReadFile(testenv.Corpus(t, "max", name))
		require.NoError(t, err)
		f, err := Parse(data)
		require.NoError(t, err, name)
		t.Run(name, func(t *testing.T) { check(t, name, data, f) })
	}
}

// plainJSON decodes the first JSON object in a file with the standard library,
// keeping the spelling of numbers.
func plainJSON(t *testing.T, data []byte) (v map[string]any) {
	if bytes.Contains(data[:60], []byte(beginWord)) {
		var err error
		data, err = inflate(data)
		require.NoError(t, err)
	}
	dec := json.NewDecoder(bytes.NewReader(data[bytes.Index(data, []byte("{\n")):]))
	dec.UseNumber()
	require.NoError(t, dec.Decode(&v))
	return v
}

func TestRealFilesReadWithTheirCountsAndWriteBackEqual(t *testing.T) {
	eachRealFile(t, func(t *testing.T, name string, data []byte, f *File) {
		assert.Equal(t, corpus[name], f.Patcher.Counts())
		written, err := f.Encode(f.Format)
		require.NoError(t, err)
		assert.True(t, assert.ObjectsAreEqual(plainJSON(t, data), plainJSON(t, written)))
		again, err := Parse(written)
		require.NoError(t, err)
		assert.Empty(t, Diff(f.Patcher, again.Patcher))
		assert.Equal(t, f.Device, again.Device)
	})
}

func TestRealClipboardTextInflatesToItsChecksum(t *testing.T) {
	data, err := os.ReadFile(testenv.Corpus(t, "max", "clipboard-compressed.txt"))
	require.NoError(t, err)
	inflated, err := inflate(data)
	require.NoError(t, err)
	assert.Equal(t, "fcea51f740679f6aded388a34866d4d50599443750243656868cf4831e4bf4a1", fmt.Sprintf("%x", sha256.Sum256(inflated)))
}

func TestARealFrozenDeviceGivesUpItsFiles(t *testing.T) {
	f, err := Open(testenv.Corpus(t, "max", "device-frozen.amxd"))
	require.NoError(t, err)
	var types []string
	for _, b := range f.Bundled {
		types = append(types, b.Type)
	}
	assert.ElementsMatch(t, []string{"JSON", "svg", "svg", "svg"}, types)
}

func errorsIn(f *File) (found []Finding) {
	for _, finding := range f.Lint() {
		if finding.Severity == Error {
			found = append(found, finding)
		}
	}
	return found
}

func TestRealFilesHaveNoErrorUntilACordIsMoved(t *testing.T) {
	eachRealFile(t, func(t *testing.T, _ string, _ []byte, f *File) {
		assert.Empty(t, errorsIn(f))
		cord := f.Patcher.Cords[len(f.Patcher.Cords)/2]
		for _, port := range []*int{&cord.Inlet, &cord.Outlet} {
			*port += 99
			assert.Len(t, errorsIn(f), 1)
			*port -= 99
		}
	})
}

func TestTheViewOfRealFilesIsWholeAndATenthOfTheirSize(t *testing.T) {
	saved, viewed := 0, 0
	eachRealFile(t, func(t *testing.T, _ string, data []byte, f *File) {
		saved += len(data)
		for _, p := range f.Patcher.Levels() {
			view := p.View(nil)
			viewed += len(view)
			words := strings.Join(strings.Fields(view), " ")
			for _, b := range p.Boxes {
				assert.Contains(t, words, strings.Join(strings.Fields(b.Text), " "))
			}
			for _, c := range p.Cords {
				assert.Regexp(t, fmt.Sprintf(`(?m)^%s\b(.|\n  )* %d[-~]>(\S+,)?%s:%d\b`, c.From, c.Outlet, c.To, c.Inlet), view)
			}
		}
	})
	t.Logf("%d of %d bytes: %.1f%%", viewed, saved, 100*float64(viewed)/float64(saved))
	assert.LessOrEqual(t, viewed*10, saved)
}

func TestPortsFromTextAgreeWithThoseMaxSaved(t *testing.T) {
	agree, all := 0, 0
	eachRealFile(t, func(_ *testing.T, _ string, _ []byte, f *File) {
		for _, p := range f.Patcher.Levels() {
			for _, b := range p.Boxes {
				if got := p.derivePorts(b); got.Inlets != ref.Unknown && got.Outlets != ref.Unknown {
					all++
					if got.Inlets == b.Inlets && got.Outlets == b.Outlets {
						agree++
					}
				}
			}
		}
	})
	t.Logf("%d of %d boxes", agree, all)
	assert.Greater(t, float64(agree), 0.99*float64(all))
}

func TestRealFilesDrawAtFullSizeOrLarger(t *testing.T) {
	if testing.Short() {
		t.Skip("encoding large pictures is slow under the race detector")
	}
	eachRealFile(t, func(t *testing.T, _ string, _ []byte, f *File) {
		var out bytes.Buffer
		require.NoError(t, f.Patcher.Draw(&out, nil))
		size, err := png.DecodeConfig(&out)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, float64(size.Width), bounds(f.Patcher.Boxes).Width)
	})
}
