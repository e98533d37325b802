package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPortAloneMeansLoopback(t *testing.T) {
	for given, want := range map[string]string{"8765": "127.0.0.1:8765", ":0": "127.0.0.1:0", "localhost:1": "localhost:1", "[::1]:2": "[::1]:2"} {
		assert.Equal(t, want, listenAddress(given))
	}
}
