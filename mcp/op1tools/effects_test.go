package op1tools_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASweepAsksBeforeItLosesAKnobsPlace(t *testing.T) {
	c, sim, _, _ := tapeRig(t)
	const call = `{"slot": 1, "fx_type": "delay", "sweep": "level" %s}`
	assert.Contains(t, c.Try("op1_set_effect", call, "").Text, "could not be put back")
	assert.Empty(t, sim.Log())
	assert.EqualValues(t, 64, c.Call("op1_set_effect", call, `, "confirm": true`).Get("sweep.left_at"))
}
