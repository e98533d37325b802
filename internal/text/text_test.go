package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestByteOrderMarksDoNotChangeTheText(t *testing.T) {
	for _, data := range []string{"é1", "\xef\xbb\xbfé1", "\xff\xfe\xe9\x001\x00", "\xfe\xff\x00\xe9\x001"} {
		assert.Equal(t, "é1", string(Decode([]byte(data))))
	}
}

func TestFoldJoinsSpellingsOfOneName(t *testing.T) {
	assert.Equal(t, "café noir", Fold(" CAFE\u0301\u00a0 Noir\r"))
}

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	for in, want := range map[string]float64{"1,5": 1.5, " −3 ": -3, "+2.": 2, ".5": 0.5, "1e3": 1000, "0,125": 0.125} {
		got, err := Number(in)
		require.NoError(t, err, in)
		assert.InDelta(t, want, got, 0, in)
	}
	for _, in := range []string{"", "NaN", "inf", "0x10", "1_000", "1,2,3", "1e999"} {
		_, err := Number(in)
		require.ErrorContains(t, err, "not a number", in)
	}
	_, err := Number("1,500")
	require.ErrorContains(t, err, "write 1500 or 1.500")
}

func TestNearestGuessesSlipsOnly(t *testing.T) {
	names := []string{"attack", "release", "sustain_pedal", "fx1"}
	for in, want := range map[string]string{"atatck": "attack", "RELASE": "release", "pedal": "sustain_pedal", "zq": "", "banana": ""} {
		assert.Equal(t, want, Nearest(in, names), in)
	}
	assert.Equal(t, "use one of attack, release, sustain_pedal, fx1", Suggest("banana", names))
}

func TestANameThatStartsAnotherIsNearest(t *testing.T) {
	names := []string{"pan", "main", "gain_db_limit", "gain_db"}
	assert.Equal(t, "gain_db", Nearest("Gain", names))
	assert.Equal(t, "pan", Nearest("pam", names))
}
