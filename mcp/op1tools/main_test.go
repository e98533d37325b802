package op1tools_test

import (
	"testing"

	"github.com/backline/backline/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
