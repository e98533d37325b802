package advise

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/backline/backline/internal/chart"
	"github.com/backline/backline/internal/dsp"
	"github.com/backline/backline/xr18"
)

const (
	pictureWidth = 900
	floorDB      = -90
	calmInk      = chart.Ink(chart.HeatSteps * 5 / 8)
)

// WritePNG draws what the analyser showed: each band's usual level as a bar
// with its peak above it, and the rings marked.
func (f *Feedback) WritePNG(w io.Writer) error {
	const height = 420
	c := chart.New(pictureWidth, height)
	plot := image.Rect(56, 56, pictureWidth-16, height-32)
	x := chart.Axis{Low: bandHz(-0.5), High: bandHz(rtaBands - 0.5), From: plot.Min.X, To: plot.Max.X, Log: true}
	y := chart.Axis{Low: floorDB, High: 0, From: plot.Max.Y, To: plot.Min.Y}
	c.Text(plot.Min.X, 16, c.Fit(fmt.Sprintf("Analyser on %s, dBFS: median (bars), peak (lines), rings (red)", f.Strip), plot.Dx()))
	for _, db := range y.Multiples(15) {
		c.Fill(image.Rect(plot.Min.X, y.Pixel(db), plot.Max.X, y.Pixel(db)+1), chart.Rule)
		label := strconv.Itoa(int(db))
		c.Text(plot.Min.X-8-c.Width(label), y.Pixel(db), label)
	}
	for _, hz := range []float64{20, 50, 100, 200, 500, 1000, 2000, 5000, 10000} {
		c.Fill(image.Rect(x.Pixel(hz), plot.Min.Y, x.Pixel(hz)+1, plot.Max.Y+4), chart.Rule)
		label := fmt.Sprintf("%g Hz", hz)
		c.Text(x.Pixel(hz)-c.Width(label)/2, plot.Max.Y+16, label)
	}
	for band := 0; band < rtaBands && len(f.frames) > 0; band++ {
		levels := make([]float64, len(f.frames))
		for t, frame := range f.frames {
			levels[t] = frame[band]
		}
		ink := calmInk
		if slices.ContainsFunc(f.Rings, func(r Ring) bool { return r.Band == band }) {
			ink = chart.Red
		}
		left, right := x.Pixel(bandHz(float64(band)-0.5))+1, x.Pixel(bandHz(float64(band)+0.5))
		peak := y.Pixel(slices.Max(levels))
		c.Within(plot).Fill(image.Rect(left, min(y.Pixel(dsp.Median(levels)), plot.Max.Y), right, plot.Max.Y), ink)
		c.Within(plot).Fill(image.Rect(left, peak-1, right, peak+1), chart.White)
	}
	for _, ring := range f.Rings[:min(len(f.Rings), maxCuts)] {
		label := fmt.Sprintf("%.0f Hz", ring.Hz)
		c.Text(min(x.Pixel(ring.Hz)-c.Width(label)/2, plot.Max.X-c.Width(label)), plot.Min.Y-20, label)
		c.Pointer(x.Pixel(ring.Hz), plot.Min.Y-2, chart.Red)
	}
	return c.Encode(w)
}

// DrawMeters draws a bank of levels as a PNG: each meter's average as a bar and
// its peak as a line, with the strips' names from the board. Meters that showed
// nothing are left out, unless their strip has a name.
func DrawMeters(w io.Writer, b *xr18.Board, m *xr18.Meters) error {
	const rowHeight, top = 22, 56
	var shown []int
	labels := m.Bank.Labels()
	for i := range labels {
		name := meterName(b, m.Bank, i)
		if name != "" || m.Peak(i) > noSignalDB {
			shown, labels[i] = append(shown, i), labels[i]+"  "+name
		}
	}
	c := chart.New(pictureWidth, top+rowHeight*len(shown)+16)
	plot := image.Rect(220, top, pictureWidth-160, top+rowHeight*len(shown))
	x := chart.Axis{Low: noSignalDB, High: 0, From: plot.Min.X, To: plot.Max.X}
	c.Text(12, 16, "Meters, dBFS: average (bars) and peak (lines); amber is hot, red clips")
	for _, db := range x.Multiples(10) {
		c.Fill(image.Rect(x.Pixel(db), plot.Min.Y-4, x.Pixel(db)+1, plot.Max.Y), chart.Rule)
		label := strconv.Itoa(int(db))
		c.Text(x.Pixel(db)-c.Width(label)/2, top-14, label)
	}
	for row, i := range shown {
		y, peak := top+rowHeight*row+rowHeight/2, m.Peak(i)
		ink := cmp.Or(map[string]chart.Ink{"hot": chart.Amber, "clipping": chart.Red}[xr18.Verdict(peak)], calmInk)
		at := func(level xr18.DB) int { return x.Pixel(min(max(float64(level), noSignalDB), 0)) }
		c.Text(12, y, c.Fit(labels[i], plot.Min.X-20))
		c.Fill(image.Rect(plot.Min.X, y-7, at(m.Average(i)), y+7), ink)
		if peak > noSignalDB {
			c.Fill(image.Rect(at(peak)-2, y-9, at(peak), y+9), chart.White)
			c.Text(plot.Max.X+12, y, fmt.Sprintf("%.1f  %s", float64(peak), xr18.Verdict(peak)))
		} else {
			c.Text(plot.Max.X+12, y, xr18.Verdict(peak))
		}
	}
	return c.Encode(w)
}

// meterName returns the name of the strip that a meter belongs to, or that its input feeds.
func meterName(b *xr18.Board, bank xr18.Bank, meter int) string {
	id, _, _ := strings.Cut(bank.Labels()[meter], " ")
	for _, s := range xr18.Strips() {
		if b.Name(s) != "" && (id == s.String() || bank == xr18.InputMeters && slices.Contains(b.Input(s).Meters, meter)) {
			return b.Name(s)
		}
	}
	return ""
}
