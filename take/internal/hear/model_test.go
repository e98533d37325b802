package hear

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheWeightsWereFittedToTheEvidenceAsItIs(t *testing.T) {
	const stale = "run the command in take/internal/hear/fit"
	require.Len(t, new(attack).row(nil, margin), Fitted().Timing.Inputs(), stale)
	l := NewListener(formula(Rate, func(t float64) float64 { return sine(440, t) }), []Note{{69, 96, 0, 1}}, 0)
	require.NoError(t, l.Measure(t.Context(), Fitted()))
	for _, round := range Fitted().Rounds {
		assert.Len(t, l.Evidence()[0], round.Inputs(), stale)
	}
}
