package conform

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAReportTellsAFailureFromACheckThatWasNotMade(t *testing.T) {
	r := Report{Device: "XR18, firmware 1.17"}
	r.Add("it answers", "in 3 ms", nil)
	r.Add("it echoes", "", errors.New("no echo"))
	r.Add("it takes a name", "", fmt.Errorf("channel 16: %w", Skip("it would write")))
	assert.Equal(t, "XR18, firmware 1.17\nok    it answers: in 3 ms\nFAIL  it echoes: no echo\nskip  it takes a name: it would write", r.String())
}
