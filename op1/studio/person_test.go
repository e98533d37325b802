package studio_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/studio"
)

func TestThePersonIsAskedAndMayStop(t *testing.T) {
	var out bytes.Buffer
	p, step := studio.NewPerson(strings.NewReader("\r\nq\n"), &out), op1.Step{Keys: "Press tape."}
	assert.NoError(t, p.Do(t.Context(), step))
	assert.Contains(t, out.String(), "Press tape.")
	assert.ErrorIs(t, p.Do(t.Context(), step), op1.ErrDeclined)
	assert.ErrorIs(t, p.Do(t.Context(), step), op1.ErrDeclined, "the end of the input is no yes")
}
