package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backline/backline/xr18"
	"github.com/backline/backline/xr18/xr18test"
)

//go:embed requests.tsv
var requestTable string

type request struct{ said, want string }

func requests() (all []request) {
	for line := range strings.Lines(requestTable) {
		if said, want, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			all = append(all, request{said, want})
		}
	}
	return all
}

// newSim is the simulated band's mixer, with a mix in every monitor so that any can be raised.
func newSim() (*xr18test.Mixer, error) {
	sim := xr18test.New(nil)
	settings := map[string]string{"/ch/14/mix/on": "OFF", "/fxsend/2/mix/fader": "-5", "/bus/5/mix/fader": "-8", "/bus/6/mix/fader": "-8"}
	for _, source := range []string{"/ch/01", "/ch/02", "/ch/06", "/ch/07", "/ch/08", "/ch/09", "/ch/11", "/ch/12", "/rtn/aux", "/rtn/1"} {
		settings[source+"/mix/05/level"], settings[source+"/mix/06/level"] = "-20", "-20"
	}
	for address, value := range settings {
		if err := sim.Set(address, value); err != nil {
			_ = sim.Close()
			return nil, err
		}
	}
	return sim, nil
}

// evaluate gives a model each request, in a new chat on a new simulator, and
// compares the boards before and after.
func evaluate(ctx context.Context, m *model, out io.Writer) error {
	// A model that cannot answer at all would pass the requests that change nothing.
	if err := m.checkTools(ctx); err != nil {
		return err
	}
	if _, err := m.complete(ctx, []message{{Role: "user", Content: "Say hello."}}, toolSpecs()); err != nil {
		return err
	}
	all, right := requests(), 0
	for _, r := range all {
		e, changes, err := attempt(ctx, m, r.said)
		if err != nil {
			return err
		}
		if e.Problem == "" && matches(changes, r.want) {
			right++
			fmt.Fprintf(out, "ok    %s\n", r.said)
		} else {
			fmt.Fprintf(out, "WRONG %s\n      wanted %s\n      got    %v %s\n", r.said, r.want, changes, plain(e.Problem+e.Words))
		}
	}
	fmt.Fprintf(out, "%d of %d right with %s, on the simulator\n", right, len(all), m.name)
	return nil
}

func attempt(ctx context.Context, m *model, said string) (e exchange, changes []xr18.Change, err error) {
	sim, err := newSim()
	if err != nil {
		return e, nil, err
	}
	defer sim.Close()
	mixer, err := sim.Client(&xr18.Options{Timeout: time.Minute}) // the model may starve this process
	if err != nil {
		return e, nil, err
	}
	defer mixer.Close()
	before, c := sim.Board(), &chat{mixer: mixer, model: m}
	e = c.say(ctx, said)
	if e.Proposal != nil {
		e = c.answer(ctx, e.Proposal.ID, true) // what is judged is what the model asked for
	}
	return e, before.Diff(sim.Board()), ctx.Err()
}

func matches(changes []xr18.Change, want string) bool {
	if want == "none" {
		return len(changes) == 0
	}
	wanted := strings.Split(want, "; ")
	for _, one := range wanted {
		address, how, _ := strings.Cut(one, " ")
		if !slices.ContainsFunc(changes, func(c xr18.Change) bool { return c.Address == address && moved(c, how) }) {
			return false
		}
	}
	return len(changes) == len(wanted)
}

func moved(c xr18.Change, how string) bool {
	const step = 0.3 // a send moves in steps of up to half a dB here
	from, to := c.From.Number(), c.To.Number()
	target, absolute := strings.CutPrefix(how, "=")
	amount, err := strconv.ParseFloat(target, 64)
	switch {
	case how == "up":
		return to > from
	case how == "down":
		return to < from && !math.IsInf(to, -1)
	case err != nil:
		return c.To.String() == target
	case absolute:
		return to == amount || math.Abs(to-amount) < step
	}
	return math.Abs(to-from-amount) < step
}
