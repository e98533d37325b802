package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/usb"
)

func TestAMissingOP1SuggestsTheSimulator(t *testing.T) {
	port := usbPort{usb.New(&usb.Options{MIDIName: "no such unit", AudioName: "no such unit"})}
	_, err := port.Open(t.Context(), op1.Config{})
	assert.ErrorIs(t, err, op1.ErrNotConnected)
	assert.ErrorContains(t, err, "--sim")
	_, err = port.probe(t.Context())
	assert.ErrorContains(t, err, "--sim")
}
