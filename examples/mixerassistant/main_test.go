package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (l *llama) flags(t *testing.T, args ...string) []string {
	t.Setenv("XR18_TIMEOUT", "30")
	t.Setenv("XR18_DATA_DIR", t.TempDir())
	return append(args, "--sim", "--home", t.TempDir(), "--api-base", l.URL+"/v1/")
}

func TestTheTerminalChatUsesAliasesAsksAndUndoes(t *testing.T) {
	l := newLlama(t)
	args := l.flags(t)
	require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("XR18_DATA_DIR"), "aliases.json"), []byte(`{"Chitarra": "Acoustic"}`), 0o600))
	l.will(calls(`adjust_fader_db {"source": "chitarra", "delta_db": -1}`), says("ok"), calls(`channel_set_mute {"source": "main", "muted": true}`))
	var out strings.Builder
	require.NoError(t, run(t.Context(), args, strings.NewReader("meno chitarra\r\n\nundo\nmute everything\nSì\n"), &out))
	for _, want := range []string{`ch8 "Acoustic" fader: -10 dB -> -11 dB`, "-11 dB -> -10 dB", "Do it? [y/N]   lr: open -> muted"} {
		assert.Contains(t, out.String(), want)
	}
}

func TestTheServersLimitsHoldHereToo(t *testing.T) {
	t.Setenv("XR18_MAX_PATH_RISE_DB", "1")
	l := newLlama(t)
	l.will(calls(`adjust_fader_db {"source": "bass", "delta_db": 2}`), says("ok"))
	var out strings.Builder
	require.NoError(t, run(t.Context(), l.flags(t), strings.NewReader("more bass\nn\n"), &out))
	assert.Contains(t, out.String(), "the main mix can get 2 dB louder")
}

func TestWebPrintsALinkForEachMusician(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	done := make(chan error)
	args := newLlama(t).flags(t, "web", "--listen", "127.0.0.1:0", "--musician", "Zoë & co=monitor 6", "--token", "sixteen characters")
	go func() {
		err := run(ctx, args, nil, out)
		_ = out.Close()
		done <- err
	}()
	lines := bufio.NewScanner(printed)
	require.True(t, lines.Scan(), "the whole mixer's link")
	require.True(t, lines.Scan())
	link, found := strings.CutPrefix(lines.Text(), "Zoë & co: ")
	require.True(t, found, lines.Text())
	page, err := http.Get(strings.Replace(link, "/?", "/chat?", 1))
	require.NoError(t, err)
	defer page.Body.Close()
	body, _ := io.ReadAll(page.Body)
	assert.Contains(t, string(body), "A simulated XR18, monitor 6")
	cancel()
	assert.NoError(t, <-done)
}

func TestWrongFlagsSayWhatIsWrong(t *testing.T) {
	l := newLlama(t)
	for want, args := range map[string][]string{
		"names no strip":    {"--musician", "Zoe"},
		"one --musician":    {"--musician", "Anna", "--musician", "Ben"},
		"name of their own": {"web", "--musician", "=2"},
		"such as":           {"web", "--listen", "8018"},
	} {
		assert.ErrorContains(t, run(t.Context(), l.flags(t, args...), nil, io.Discard), want)
	}
}

func TestEvalTellsRightFromWrong(t *testing.T) {
	require.Len(t, requests(), 40)
	l := newLlama(t)
	l.will(says("hello"),
		calls(moreGuitar), says("ok"),
		calls(`adjust_send_db {"source": "kick", "bus": 3, "delta_db": -3}`), says("ok"),
		calls(moreGuitar, `channel_set_mute {"source": "bass", "muted": true}`), says("ok"))
	var out strings.Builder
	require.NoError(t, run(t.Context(), l.flags(t, "eval"), nil, &out))
	assert.Contains(t, out.String(), "ok    raise 1 dB of guitar in monitor 5\nWRONG lower the kick")
	assert.Contains(t, out.String(), "WRONG alza di 1 dB")
	assert.Contains(t, out.String(), "5 of 40 right", "the first, and the four that want no change")

	l.Close()
	assert.ErrorContains(t, run(t.Context(), l.flags(t, "eval"), nil, io.Discard), "cannot be reached")
}

func TestEveryExpectedChangeCanBeMetAndIsNotMetAlready(t *testing.T) {
	sim, err := newSim()
	require.NoError(t, err)
	defer sim.Close()
	before := sim.Board()
	for _, r := range requests() {
		after := before.Clone()
		for one := range strings.SplitSeq(r.want, "; ") {
			address, how, found := strings.Cut(strings.NewReplacer("up", "+2", "down", "-2").Replace(one), " ")
			if !found {
				continue
			}
			now := before.Get(address)
			value, err := now.Param.Parse(strings.TrimPrefix(how, "="))
			if how[0] != '=' {
				value, err = now.Param.Nearest(now.Number() + now.Param.Number(value))
			}
			require.NoError(t, err, r.said)
			require.NoError(t, after.Set(address, value))
		}
		assert.True(t, matches(before.Diff(after), r.want), r.said)
	}
}
