package main

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/examples/mcpserver/internal/cli"
	"github.com/backline/backline/take"
)

func TestTheGuidesAndGridsAgreeOnTheLayout(t *testing.T) {
	c, _ := simulated(t, cli.Flags{})
	texts := guideTexts(t, c)
	findTable := regexp.MustCompile(`\| Drum \| Keys.*\n(\|.*\n)+`).FindString
	table := findTable(texts["drums"])
	assert.Equal(t, table, findTable(texts["sampler"]))
	for _, drum := range []take.Drum{take.Kick, take.Snare, take.Clap, take.ClosedHat, take.OpenHat, take.Cymbal} {
		key, err := drums.FactoryKit().KeyFor(string(drum))
		require.NoError(t, err)
		assert.Regexp(t, fmt.Sprintf(`\| %ss? \| %d`, drum, key), table)
	}
}
