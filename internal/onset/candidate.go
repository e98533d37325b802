package onset

import (
	"math"

	"github.com/backline/backline/internal/mlp"
)

const (
	// minJump is the least rise over the last 10 ms, in decibels summed over the bands, that makes a candidate.
	minJump = 9
	// masked is the share of a frame's power below which a band is not heard: -60 dB.
	masked = 1e-6
	// silence is the power of 16-bit dither: -96 dB.
	silence = 2.5e-10
)

// ones and wanders are the ratios by which each band must rise to count at all, and to be more than chance.
var ones, wanders = func() (ones, wanders Spectrum) {
	for band := range wanders {
		ones[band], wanders[band] = 1, float32(math.Pow(10, float64(wander(band))/10))
	}
	return ones, wanders
}()

// Rise returns how far a frame stands above the peaks that came before it, in
// decibels summed over the bands, less what noise would do by chance.
func Rise(frame, peaks *Spectrum) float64 { return rise(frame, peaks, &wanders) }

func rise(frame, peaks, allowance *Spectrum) float64 {
	floor := float32(peaks.Total()*masked + silence)
	product := 1.0
	for band, power := range frame {
		if limit := peaks[band]*allowance[band] + floor; power > limit {
			product *= float64(min(power/limit, 1e6))
		}
	}
	return 10 / math.Ln10 * math.Log(product)
}

// frame returns a recent frame. Those before the first are silent.
func (d *Detector) frame(i int) *Spectrum { return &d.frames[i&(history-1)] }

// peaks returns each band's highest power from one frame to another, inclusive.
func (d *Detector) peaks(from, to int) (s Spectrum) {
	for i := from; i <= to; i++ {
		s.Raise(d.frame(i))
	}
	return s
}

// means is like peaks for the mean power.
func (d *Detector) means(from, to int) (s Spectrum) {
	share := 1 / float32(to-from+1)
	for i := from; i <= to; i++ {
		for band, power := range d.frame(i) {
			s[band] += share * power
		}
	}
	return s
}

func (d *Detector) isCandidate(at int) bool {
	jump := d.jumps[at%history]
	for i := at - 3; i <= at+3 && jump >= minJump; i++ {
		if other := d.jumps[i&(history-1)]; other > jump || other == jump && i < at {
			return false
		}
	}
	return jump >= minJump
}

// register is how many bands are described together.
const register = 4

// describe adds the features of a candidate. A real onset tops the peaks of
// the last 30 ms, which span a period of the lowest note; stays up; and follows
// a decay, not a flutter.
func (d *Detector) describe(f *mlp.Features, at int) {
	strike, sustain := d.peaks(at, at+2), d.means(at+3, at+settle)
	justBefore, before, earlier := d.means(at-5, at-3), d.peaks(at-11, at-3), d.means(at-14, at-9)
	longBefore := d.peaks(at-past, at-12)
	floor := float32(max(strike.Total(), before.Total())*masked + silence)
	var whole Spectrum
	for band := range whole {
		whole[band] = float32(strike.Total())
	}
	for _, pair := range [...]struct {
		name        string
		over, under *Spectrum
	}{
		{"strike/justBefore", &strike, &justBefore},
		{"strike/before", &strike, &before},
		{"sustain/justBefore", &sustain, &justBefore},
		{"justBefore/earlier", &justBefore, &earlier},
		{"strike/longBefore", &strike, &longBefore},
		{"strike/whole", &strike, &whole},
	} {
		for first := 0; first < Bands; first += register {
			product := 1.0
			for band := first; band < first+register; band++ {
				product *= float64((pair.over[band] + floor) / (pair.under[band] + floor))
			}
			f.AddAt(pair.name, first, compress(10/math.Ln10*math.Log(product)/register))
		}
	}
	var usual, most float64
	for i := at - past; i < at-3; i++ {
		usual, most = usual+d.jumps[i&(history-1)]/past, max(most, d.jumps[i&(history-1)])
	}
	ratio := func(a, b float64) float64 { return compress(10 * math.Log10((a+silence)/(b+silence))) }
	f.Add("jump", compress(d.jumps[at%history]))
	f.Add("usualJump", compress(usual))
	f.Add("largestJump", compress(most))
	f.Add("strikeRise", compress(Rise(&strike, &before)))
	f.Add("sustainRise", compress(Rise(&sustain, &before)))
	f.Add("longRise", compress(Rise(&strike, &longBefore)))
	f.Add("sustainLevel", ratio(sustain.Total(), justBefore.Total()))
	f.Add("strikeLevel", ratio(strike.Total(), d.loudest))
}

// compress keeps small differences of level as they are, and draws large ones in.
func compress(db float64) float64 { return math.Copysign(math.Log1p(math.Abs(db)/4), db) }
