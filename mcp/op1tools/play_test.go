package op1tools_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/mcp/op1tools"
	"github.com/backline/backline/mcp/taketools"
	"github.com/backline/backline/mcp/tooltest"
	"github.com/backline/backline/op1"
	"github.com/backline/backline/op1/op1test"
	"github.com/backline/backline/session"
)

// A studio is a client of every OP-1 and take tool, on a simulator.
type studio struct {
	*tooltest.Client
	sim  *op1test.Sim
	home *session.Home
}

func newStudio(t *testing.T, speed float64) studio {
	t.Helper()
	home := tooltest.Home(t)
	sim := op1test.New(&op1test.Options{Speed: speed, Dir: home.DevicePath("op1")})
	probe := func(context.Context) (op1.Info, error) { return op1.Info{Name: "OP-1", Channels: 8}, nil }
	sets := append(taketools.Toolsets(home), op1tools.Toolsets(home, home.OP1(sim), &op1tools.Options{Probe: probe})...)
	return studio{tooltest.New(t, home, sets, nil), sim, home}
}

const arpeggio = `{"tempo":"120","tail_seconds":0.2,"notes":[{"start":0,"duration":0.9,"pitch":"c4"},{"start":1,"duration":0.9,"pitch":"E♭4"},{"start":2,"duration":0.9,"pitch":"67"}]}`

func TestPlayListsOnlyTheNotesThatWereNotHeard(t *testing.T) {
	s := newStudio(t, 0)
	s.sim.SetFaults(op1test.Faults{DropNotes: []int{1}})
	r := s.Call("op1_play", `{"score":%q,"name":"Try 1"}`, arpeggio)
	assert.Equal(t, []any{true, true, "heard 2 of 3 notes"}, []any{r.Get("played"), r.Get("simulated"), r.Get("summary")})
	assert.Equal(t, []any{1, 1.0, "missing", false}, []any{r.Get("analysis.notes.#"), r.Get("analysis.notes.0.index"), r.Get("analysis.notes.0.verdict"), r.Get("analysis.notes.0.heard")})
	assert.Equal(t, 3, s.Call("get_take", `{"take_id":%q,"all_notes":true}`, r.Get("take_id")).Get("analysis.notes.#"))
	assert.Equal(t, r.Get("take_id"), s.Call("list_takes", "").Get("takes.0.id"))
	assert.Equal(t, "\x89PNG", string(s.Call("view_spectrogram", `{"id":%q}`, r.Get("take_id")).PNG[:4]))
}

func TestABadScoreIsNotPlayed(t *testing.T) {
	s := newStudio(t, 0)
	const bad = `{"score":{"notes":[{"start":-1,"duration":1,"pitch":"H4"}]}}`
	r := s.Fail("op1_play", bad)
	assert.Equal(t, []any{false, 2}, []any{r.Get("played"), r.Get("problems.#")})
	checked := s.Call("validate_score", bad)
	assert.Equal(t, []any{false, r.Get("problems")}, []any{checked.Get("ok"), checked.Get("problems")})
	assert.Empty(t, s.sim.Log())
}

func TestTheWrongChannelGivesASilentTakeThatSaysWhatToCheck(t *testing.T) {
	s := newStudio(t, 0)
	require.NoError(t, s.sim.Update(func(state *op1test.State) { state.Settings.Channel = 5 }))
	r := s.Call("op1_hold_chord", `{"pitches":["C4",64],"beats":1}`)
	assert.Equal(t, true, r.Get("analysis.silent"))
	assert.Contains(t, r.Get("analysis.hint"), "midi_settings")
	assert.Contains(t, r.Get("summary"), "silent")
}

func TestAnUnplugIsAnErrorThatNamesTheAudioSoFar(t *testing.T) {
	s := newStudio(t, 0)
	s.sim.SetFaults(op1test.Faults{UnplugAt: time.Second})
	r := s.Fail("op1_play", `{"score":%s}`, arpeggio)
	assert.Contains(t, r.Get("error"), "unplugged")
	assert.Equal(t, false, r.Get("played"))
	assert.FileExists(t, r.Get("wav").(string))
}

func TestABusyDeviceNamesTheJobAndPanicCancelsIt(t *testing.T) {
	t.Parallel()
	s := newStudio(t, 1)
	id := s.Try("op1_hold_chord", `{"pitches":"C4","beats":200}`).Get("job_id")
	assert.Equal(t, id, s.Fail("op1_hold_chord", `{"pitches":"D4"}`).Get("job_id"))
	assert.Equal(t, id, s.Call("get_status", "").Get("op1.busy_with.job_id"))
	s.Call("op1_panic", "")
	job := s.Call("job_status", `{"job_id":%q}`, id)
	assert.Equal(t, "cancelled", job.Get("status"))
	assert.FileExists(t, job.Get("result.wav").(string))
	assert.Empty(t, s.sim.State().Held)
}

func TestControlsReachTheUnitAndShowInTheStatus(t *testing.T) {
	s := newStudio(t, 0)
	assert.Equal(t, false, s.Call("op1_select_sound", `{"kind":"Synth","slot":"3"}`).Get("observed"))
	s.Call("op1_set_parameters", `{"values":{"engine2":11}}`)
	assert.Contains(t, s.Call("op1_set_tempo", `{"bpm":"92,4"}`).Get("warning"), "cents")
	s.Call("op1_set_mixer", `{"track":2,"volume":50}`)
	s.Call("op1_set_master", `{"values":{"eq_low":20}}`)
	s.Call("op1_song_position", "")
	s.Call("op1_tape", `{"action":"loop_toggle"}`)
	s.Call("op1_set_device_state", `{"master_fx":"spring"}`)

	state := s.sim.State()
	assert.Equal(t, []int{3, 11, 92, 50, 20}, []int{state.SynthSlot, state.Synths[2].Knobs[1], int(state.Tempo), state.Mixer[1].Volume, state.Master.EQ[0]})
	status := s.Call("get_status", "")
	for path, want := range map[string]any{
		"mode": "freeform", "session": "default", "op1.usb_mode": "8CH", "op1.device_state.synth_slot": 3.0,
		"op1.device_state.knobs.synth 3.engine2": 11.0, "op1.device_state.master_fx_source": "human",
	} {
		assert.Equal(t, want, status.Get(path), path)
	}
}

func TestRevertSendsNothingAndGivesTheKeys(t *testing.T) {
	s := newStudio(t, 0)
	r := s.Call("op1_revert_sound", "")
	assert.Contains(t, r.Get("reason"), "CC 63")
	assert.Equal(t, s.Call("op1_human_steps", `{"topic":"revert_preset"}`).Get("steps"), r.Get("needs_hands"))
	assert.Empty(t, s.sim.Log())
}

func TestAToolOnlyTightens(t *testing.T) {
	s := newStudio(t, 0)
	assert.Equal(t, []any{"max_polyphony"}, s.Call("op1_set_constraints", `{"changes":{"max_polyphony":2}}`).Get("changed"))
	r := s.Call("op1_set_constraints", `{"changes":{"max_polyphony":5}}`)
	assert.Equal(t, []any{0, 2.0}, []any{r.Get("changed.#"), r.Get("constraints.max_polyphony")})
	s.Fail("op1_set_constraints", `{"changes":{"mode":"freeform"}}`)
}

func TestTheManualIsThePersonsOwn(t *testing.T) {
	s := newStudio(t, 0)
	assert.Contains(t, s.Fail("op1_search_manual", `{"query":"lift"}`).Text, "settings set manual")
	require.NoError(t, os.WriteFile(s.home.Path("manual.txt"), []byte("Drop pastes.\fLift cuts."), 0o600))
	assert.Equal(t, "Lift cuts.", s.Call("op1_search_manual", `{"query":"lift"}`).Get("matches.0.text"))
}

func TestAMalformedScoreAlsoListsThePitchesThatWouldBeRefused(t *testing.T) {
	s := newStudio(t, 0)
	const bad = `{"notes":[{"start":0,"duration":1,"pitch":"H4"},{"start":0,"duration":0,"pitch":"C9"}]}`
	for _, tool := range []string{"validate_score", "op1_play", "op1_record_to_tape"} {
		r := s.Try(tool, `{"score":%s}`, bad)
		assert.Equal(t, 3, r.Get("problems.#"), tool)
		assert.Contains(t, r.Get("problems.2"), "notes[1].pitch: C9", tool)
	}
	assert.Equal(t, 2, s.Fail("op1_play", `{"score":%s,"fit":true}`, bad).Get("problems.#"))
	assert.Contains(t, s.Fail("op1_hold_chord", `{"pitches":["C4","C9"]}`).Get("problems.0"), "pitches[1]: C9")
}

func TestWrongControlsAndWrongValuesAreReportedTogether(t *testing.T) {
	s := newStudio(t, 0)
	assert.Equal(t, 2, s.Fail("op1_set_parameters", `{"values":{"atack":1,"fx1":128}}`).Get("problems.#"))
	assert.Equal(t, 2, s.Fail("op1_set_master", `{"values":{"driv":1,"fx1":128}}`).Get("problems.#"))
}

func TestEveryWayToRandomizeNeedsConfirmation(t *testing.T) {
	const song = `{"tail_seconds":0,"notes":[{"start":0,"duration":0.2,"pitch":60}],"cc":[{"param":"62","points":[[0,127]]}]}`
	for tool, args := range map[string]string{
		"op1_set_parameters": `"values":{"Randomize":127}`,
		"op1_play":           `"record":false,"slot":"synth 3","score":` + song,
		"op1_record_to_tape": `"track":1,"score":` + song,
		"op1_play_arrangement_part": `"record":false,"part":"p","arrangement":{"nodes":{"a":{"type":"section","bars":1},
			"p":{"type":"part","sound":{"kind":"synth","slot":3},"clips":{"a":{"score":` + song + `,"loop":false}}}}}`,
	} {
		s := newStudio(t, 0)
		assert.Equal(t, true, s.Fail(tool, "{"+args+"}").Get("needs_confirmation"), tool)
		assert.Empty(t, s.sim.Log(), tool)
		done := s.Call(tool, `{"confirm":true,`+args+"}")
		if done.Get("needs_hands") == nil {
			assert.Contains(t, done.Get("warnings.0"), "no backup of", tool)
		}
	}
	newStudio(t, 0).Call("op1_set_parameters", `{"values":{"randomize":0}}`) // which does nothing
}

func TestRewindIsAnotherNameForStart(t *testing.T) {
	s := newStudio(t, 0)
	s.Call("op1_tape", `{"action":"rewind"}`)
	s.Call("op1_tape", `{"action":"start"}`)
	log := s.sim.Log()
	require.Len(t, log, 2)
	assert.Equal(t, log[1].Data, log[0].Data)
}

func TestTheSummaryOfAForgottenArmDoesNotReadAsASuccess(t *testing.T) {
	s := newStudio(t, 0)
	s.Call("op1_record_to_tape", `{"score":%s,"track":1}`, arpeggio)
	assert.Equal(t, "not on the tape; live, heard 3 of 3 notes", s.Call("op1_record_to_tape", `{"score":%s,"track":1}`, arpeggio).Get("summary"))
}
