package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAxisPlacesValuesAndPicksRoundTicks(t *testing.T) {
	linear := Axis{Low: 0, High: 8000, From: 400, To: 0}
	assert.Equal(t, 300, linear.Pixel(2000))
	assert.Equal(t, []float64{0, 2000, 4000, 6000, 8000}, linear.Ticks(60))

	log := Axis{Low: 30, High: 480, From: 0, To: 400, Log: true}
	assert.Equal(t, 200, log.Pixel(120))
	assert.InDelta(t, 240, log.Value(300), 1e-9)
	assert.Equal(t, []float64{30, 50, 100, 200, 300}, log.Ticks(0))
}

func TestAnyTitleFitsOnOneLine(t *testing.T) {
	c := New(200, 20)
	assert.Equal(t, "F# minor", c.Fit("F♯\nminor", 200))
	long := c.Fit(strings.Repeat("日本 take ", 1000), 150)
	assert.True(t, strings.HasSuffix(long, "…"))
	assert.LessOrEqual(t, c.Text(0, 10, long), 150)
}
