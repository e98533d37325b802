package xr18tools

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backline/backline/mcp"
	"github.com/backline/backline/xr18"
)

type (
	meterArgs struct {
		Seconds       float64 `json:"seconds" default:"3" range:"0.5,30"`
		Scope         string  `json:"scope" default:"channels" enum:"channels,inputs" doc:"strips before their faders, or the sockets and USB returns"`
		IncludeSilent bool    `json:"include_silent"`
		Bank          *int    `json:"bank" range:"0,9" doc:"instead of scope, a whole bank: 0 one strip, 1 channels, 2 inputs, 3 effects, 4 RTA, 5 outputs, 6 gain reduction, 7 automix, 8 DCAs, 9 recorder"`
		Target        string  `json:"target" doc:"the strip, for bank 0"`
	}
	meter struct {
		Meter   string   `json:"meter"`
		Name    string   `json:"name,omitempty"`
		Peak    *xr18.DB `json:"peak_db,omitempty"`
		Average *xr18.DB `json:"average_db,omitempty"`
		// Raw is the last value of a meter that is in an effect's own units.
		Raw     *int     `json:"raw,omitempty"`
		Lowest  *xr18.DB `json:"most_reduction_db,omitempty"`
		Verdict string   `json:"verdict,omitempty"`
	}
	meterReport struct {
		Bank   int     `json:"bank"`
		Frames int     `json:"frames"`
		Meters []meter `json:"meters"`
		Silent int     `json:"silent_left_out,omitempty"`
	}
)

func (t *tools) meterTools() []mcp.Tool {
	return []mcp.Tool{
		mcp.Long("xr18_read_meters", "Listen to the meters for a few seconds: peak and average in dBFS, with a verdict.", t.readMeters).ReadOnly(),
	}
}

func (t *tools) readMeters(_ context.Context, in meterArgs) (mcp.Work[meterReport], error) {
	bank := xr18.ChannelMeters
	switch {
	case in.Bank != nil:
		bank, in.IncludeSilent = xr18.Bank(*in.Bank), true
	case in.Target != "":
		bank, in.IncludeSilent = xr18.StripMeters, true
	case in.Scope == "inputs":
		bank = xr18.InputMeters
	}
	if in.Target != "" && bank != xr18.StripMeters {
		return mcp.Work[meterReport]{}, errors.New("a target goes with bank 0 alone")
	}
	d := time.Duration(in.Seconds * float64(time.Second))
	return mcp.Work[meterReport]{Name: "meters", Expected: d, Run: func(ctx context.Context) (meterReport, error) {
		out, err := t.listen(ctx, bank, d, in)
		return out, explain(err)
	}}, nil
}

func (t *tools) listen(ctx context.Context, bank xr18.Bank, d time.Duration, in meterArgs) (meterReport, error) {
	var names map[string]string
	strip := xr18.Strips()[0]
	err := t.mixer.View(ctx, func(b *xr18.Board) (err error) {
		names = meterNames(b, bank)
		if in.Target != "" {
			strip, err = b.Resolve(in.Target)
		}
		return err
	})
	if err != nil {
		return meterReport{}, err
	}
	mcp.Progress(ctx, "listening", 0)
	var meters *xr18.Meters
	if bank == xr18.StripMeters {
		meters, err = t.mixer.StripMeters(ctx, strip, d)
	} else {
		meters, err = t.mixer.Meters(ctx, bank, d)
	}
	if err != nil {
		return meterReport{}, err
	}
	out := meterReport{Bank: int(bank), Frames: len(meters.Frames)}
	for i, label := range bank.Labels() {
		row := meter{Meter: label, Name: names[label], Peak: new(tenths(meters.Peak(i))), Average: new(tenths(meters.Average(i)))}
		switch {
		case bank.Raw(i):
			row = meter{Meter: label, Raw: new(int(meters.Frames[len(meters.Frames)-1][i]))}
		case bank == xr18.ReductionMeters || bank == xr18.AutomixMeters || strings.HasSuffix(label, "reduction"):
			row.Lowest = new(tenths(slices.MinFunc(meters.Frames, func(a, b []xr18.DB) int { return int(256 * (max(a[i], -200) - max(b[i], -200))) })[i]))
		case bank == xr18.ChannelMeters || bank == xr18.InputMeters || bank == xr18.OutputMeters:
			row.Verdict = xr18.Verdict(meters.Peak(i))
		}
		if silent := row.Verdict == "no signal" || row.Verdict == "digital silence"; silent && !in.IncludeSilent {
			out.Silent++
		} else {
			out.Meters = append(out.Meters, row)
		}
	}
	return out, nil
}

func tenths(db xr18.DB) xr18.DB { return xr18.DB(math.Round(float64(db)*10) / 10) }

// meterNames gives, by label, the name of the strip that a meter belongs to or feeds.
func meterNames(b *xr18.Board, bank xr18.Bank) map[string]string {
	names, labels := map[string]string{}, bank.Labels()
	for _, s := range xr18.Strips() {
		var own []int
		if bank == xr18.InputMeters {
			own = b.Input(s).Meters
		}
		for i, label := range labels {
			if id, _, _ := strings.Cut(label, " "); (id == s.String() || slices.Contains(own, i)) && b.Name(s) != "" {
				names[label] = strings.TrimPrefix(names[label]+", "+b.Name(s), ", ")
			}
		}
	}
	return names
}
