package xr18

import (
	"fmt"
	"strings"
)

// sockets is what a model has behind its 16 input choices.
type sockets struct {
	mics, lines int
	linePair    bool // the aux input is a pair of sockets, and not a USB stick's player
}

// socketsOf matches by prefix, since newer units append "V2".
func socketsOf(model string) sockets {
	model = strings.ToUpper(model)
	switch {
	case strings.HasPrefix(model, "XR12"), strings.HasPrefix(model, "MR12"):
		return sockets{mics: 4, lines: 8}
	case strings.HasPrefix(model, "XR16"):
		return sockets{mics: 8, lines: 8}
	}
	return sockets{mics: 16, linePair: true}
}

const (
	firstLineAmp = 17 // line sockets have their trims from /headamp/17 on
	sourceLeft   = 16 // the input choices L and R
	sourceRight  = 17
)

// Input is where a strip's signal comes from.
type Input struct {
	// Name is "input 3", "aux input", "USB 5", "USB 17/18", "FX 2", "player" or "none".
	Name string
	// Gain and Phantom are the addresses of those controls, or empty where
	// the input has none. They belong to the socket, which strips may share.
	Gain, Phantom string
	// Meters are the input's places in the bank [InputMeters]: two for a
	// stereo input, and none where it has no meter.
	Meters []int
}

// Input follows a channel or a return to its real socket or USB return.
func (b *Board) Input(s Strip) Input {
	usb := b.step(s.Address() + "/config/rtnsrc")
	switch trim := s.Address() + "/preamp/rtntrim"; {
	case !s.is(sourceKinds):
		return Input{Name: "none"}
	case b.On(s.Address()+"/preamp/rtnsw") && s.Kind == Channel:
		return Input{Name: fmt.Sprintf("USB %d", usb+1), Gain: trim, Meters: []int{firstUSBMeter + usb}}
	case b.On(s.Address() + "/preamp/rtnsw"):
		left := firstUSBMeter + 2*usb
		return Input{Name: fmt.Sprintf("USB %d/%d", 2*usb+1, 2*usb+2), Gain: trim, Meters: []int{left, left + 1}}
	case s.Kind == FXReturn:
		return Input{Name: fmt.Sprintf("FX %d", s.Number)}
	}
	return b.socketOf(s)
}

// socketOf returns the input of a channel or the aux input while it does not take USB.
func (b *Board) socketOf(s Strip) Input {
	if s.Kind != AuxIn {
		return b.socket(b.step(s.Address() + "/config/insrc"))
	}
	in := b.socket(sourceLeft)
	in.Meters = []int{sourceLeft, sourceRight}
	return in
}

// socket describes a value of insrc.
func (b *Board) socket(source int) Input {
	model := socketsOf(b.Model)
	in := Input{Name: fmt.Sprintf("input %d", source+1), Meters: []int{source}}
	switch aux := source == sourceLeft || source == sourceRight; {
	case source < model.mics:
		in.Gain, in.Phantom = headamp(source+1)+"/gain", headamp(source+1)+"/phantom"
	case source < model.mics+model.lines:
		in.Gain = headamp(firstLineAmp+source-model.mics) + "/gain"
	case aux && model.linePair:
		in.Name, in.Gain = "aux input", headamp(firstLineAmp)+"/gain"
	case aux:
		in.Name = "player"
	default:
		return Input{Name: "none"}
	}
	return in
}

func headamp(n int) string { return fmt.Sprintf("/headamp/%02d", n) }

// fedBy returns the strips that hear the socket of a headamp node.
func (b *Board) fedBy(node string) []Strip {
	var fed []Strip
	for _, s := range Strips(Channel, AuxIn) {
		if b.Input(s).Gain == node+"/gain" {
			fed = append(fed, s)
		}
	}
	return fed
}
