package kitmap

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backline/backline/drums"
	"github.com/backline/backline/score"
	"github.com/backline/backline/take"
)

func TestNamesFromSamplePacksAreUnderstood(t *testing.T) {
	for drum, names := range map[take.Drum][]string{
		take.Kick:       {"BD0025", "808kick", "Bass Drum 3", "KICK_01", "Snare Pack - kick"},
		take.Snare:      {"SD7575", "Snr 2", "TrapSnare"},
		take.Clap:       {"CP", "handclap"},
		take.ClosedHat:  {"CH", "hihat", "Hi-Hat closed", "closedhat", "HH_1", "closed hat"},
		take.OpenHat:    {"OH25", "openhat", "HatOpen", "hh_o", "open-hat-1", "Hi Hat (Open)"},
		take.Tom:        {"LT00", "floor tom", "HiTom"},
		take.Cymbal:     {"CY2550", "Ride", "crash2"},
		take.Percussion: {"RS", "cowbell", "percussion-3", "perc"},
		"":              {"custom", "that", "pride", "bottom", "001", "unsure", "silent", ""},
	} {
		for _, name := range names {
			assert.Equal(t, drum, Named(name), name)
		}
	}
}

func TestTheLayoutSettlesOnlyADoubt(t *testing.T) {
	doubt := &take.Hit{Label: take.UnsureDrum, Confidence: 0.3, Candidates: []take.Drum{take.Cymbal, take.OpenHat}}
	for key, want := range map[score.Pitch][2]string{63: {"open hat", "layout"}, 68: {"cymbal", "audio+layout"}, 53: {"unsure", "audio"}} {
		got := HeardAt(doubt, key)
		assert.Equal(t, want, [2]string{got.Label, got.Source})
	}
	assert.Equal(t, "cymbal", HeardAt(&take.Hit{Label: take.Cymbal, Confidence: 0.7, Candidates: doubt.Candidates}, 63).Label)
}

func TestTomsTakeTheirRolesByPitch(t *testing.T) {
	tom := func(hz float64) drums.Key { return Heard(&take.Hit{Label: take.Tom, Confidence: 1, Frequency: hz}) }
	kit := &drums.Kit{Keys: map[score.Pitch]drums.Key{57: tom(200), 59: tom(90), 72: tom(140)}}
	AssignRoles(kit)
	assert.Equal(t, map[string]score.Pitch{"TOM_LOW": 59, "TOM_MID": 72, "TOM_HIGH": 57}, kit.Roles)
}

func TestGridsAndAuthoredKitsAgreeOnTheLayout(t *testing.T) {
	for drum, authored := range Factory {
		key, err := drums.FactoryKit().KeyFor(string(drum))
		assert.NoError(t, err)
		assert.Equal(t, authored[0], key, drum)
	}
}
