package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backline/backline/xr18"
)

// A seat is whom a chat is for: one musician with their bus or, with no name, the engineer.
type seat struct {
	musician string
	bus      xr18.Strip
}

// caller is the seat's name in the mixer's journal, by which Undo finds its own steps.
func (s seat) caller() string {
	if s.musician == "" {
		return "mixerassistant"
	}
	return "mixerassistant for " + s.musician
}

var (
	sources      = []xr18.Kind{xr18.Channel, xr18.AuxIn, xr18.FXReturn}
	destinations = []xr18.Kind{xr18.Bus, xr18.FXSend}

	myMix = []string{"my mix", "my monitor", "my wedge", "my ears", "my in-ears", "mine", "mio mix", "mio monitor", "mia spia", "mie cuffie"}

	// italian is tried only for a word that neither the board nor aliases.json knows.
	italian = map[string]string{
		"chitarra": "guitar", "acustica": "acoustic", "basso": "bass", "cassa": "kick", "grancassa": "kick", "rullante": "snare",
		"charleston": "hat", "batteria": "drums", "tastiera": "keys", "tastiere": "keys", "voce": "vox", "metronomo": "click",
		"riverbero": "reverb", "eco": "delay", "canale": "channel", "spia": "monitor", "mandata": "send", "generale": "main",
	}
	articles = []string{"the", "il", "lo", "la", "i", "le"}
)

// A lookup turns a person's words into strips, as seen from a seat.
type lookup struct {
	*xr18.Board
	seat seat
}

// A refusal is a request that the model may still put right, if it is told.
type refusal struct{ error }

func (l lookup) strip(said word, of ...xr18.Kind) (xr18.Strip, error) {
	words := strings.Fields(strings.ToLower(string(said)))
	if len(words) > 1 && slices.Contains(articles, words[0]) {
		words = words[1:]
	}
	if slices.Contains(myMix, strings.Join(words, " ")) && (len(of) == 0 || slices.Contains(of, xr18.Bus)) {
		if l.seat.musician == "" {
			return xr18.Strip{}, errors.New("this chat does not know which mix is yours; name the monitor")
		}
		return l.seat.bus, nil
	}
	s, err := l.Resolve(string(said), of...)
	if !isUnknown(err) {
		return s, err
	}
	translated := slices.Clone(words)
	for i, w := range words {
		if english, ok := italian[w]; ok {
			translated[i] = english
		}
	}
	for _, spelling := range [][]string{words, translated} {
		if s, err := l.Resolve(strings.Join(spelling, " "), of...); !isUnknown(err) {
			return s, err
		}
	}
	return s, refusal{err}
}

func isUnknown(err error) bool {
	name, ok := errors.AsType[*xr18.NameError](err)
	return ok && len(name.Candidates) == 0
}

func (l lookup) send(a args) (from, to xr18.Strip, err error) {
	from, err = l.strip(a.Source, sources...)
	if err == nil {
		to, err = l.strip(a.Bus, destinations...)
	}
	return from, to, err
}

// ownSend is send for a change.
func (l lookup) ownSend(a args) (from, to xr18.Strip, err error) {
	from, to, err = l.send(a)
	if err == nil {
		err = l.mayChange(to)
	}
	return from, to, err
}

// ownStrip is strip for a change.
func (l lookup) ownStrip(said word) (xr18.Strip, error) {
	s, err := l.strip(said)
	if err == nil {
		err = l.mayChange(s)
	}
	return s, err
}

func (l lookup) mayChange(s xr18.Strip) error {
	if partner, linked := l.Partner(s); l.seat.musician == "" || s == l.seat.bus || linked && partner == l.seat.bus {
		return nil
	}
	return refusal{fmt.Errorf(`this page changes only %s, not %s; ask for a source "in my mix"`, l.Label(l.seat.bus), l.Label(s))}
}
