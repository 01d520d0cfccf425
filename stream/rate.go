package stream

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/lowpass"
	"github.com/subtend/subtend/nd"
)

// Rate returns the feed's time samples a second, or 0 if nothing has said.
func (r *Recogniser) Rate() float64 {
	if r.downsampler != nil {
		return r.downsampler.rate
	}
	return cmp.Or(r.trueRate, r.reading.Rate, r.tape.rate)
}

// noteRate takes the rate that a title, a layout or a recording states, or 0. Options.Rate overrules it.
// One that the training files stated too stands for the model's rate, even if the user overruled it then.
func (r *Recogniser) noteRate(stated float64) error {
	isSame := func(rate float64) bool { return rate > 0 && data.Reading{Rate: rate}.CheckRate(stated) == nil }
	isAsInTraining := isSame(r.reading.ClockRate) || slices.ContainsFunc(r.reading.OverruledRates, isSame)
	switch {
	case stated == 0, r.trueRate > 0, isAsInTraining:
		return nil
	case r.downsampler == nil && r.tape.now == 0:
		return r.setRate(stated)
	}
	return data.Reading{Kind: r.reading.Kind, Rate: r.Rate()}.CheckRate(stated)
}

// setRate prepares for a feed at some rate. A faster signal is brought down to the model's rate.
// A slower one lacks frequencies that the model may need, and is refused.
func (r *Recogniser) setRate(rate float64) error {
	const longestStep = 1000 // a rate so far above the model's is in the wrong unit
	err := r.reading.CheckRate(rate)
	if err == nil {
		return nil
	}
	step := rate / r.reading.Rate
	if step < 1 || step >= longestStep || r.reading.Kind != data.Signal && r.reading.Kind != data.IQ {
		const format = "it is sampled at %g Hz, and the model was trained at %g Hz; " +
			"set the device to that rate, or give the true rate with --rate"
		return fmt.Errorf(format, rate, r.reading.Rate)
	}
	r.downsampler = &downsampler{rate: rate, step: step, width: r.layout.keptWidth}
	return nil
}

// A downsampler lowers the rate of a feed as it comes.
type downsampler struct {
	rate, step float64 // step is the number of the feed's time samples to one of the model's
	width      int

	re, im []float64 // the time samples that the filter still needs
	bad    []bool    // for each of them
	first  int64     // the place of the first of them in the feed

	damaged int64
	made    int64 // time samples at the model's rate
}

func (d *downsampler) heard() int64 { return d.first + int64(len(d.bad)) }

// inFeed turns a time at the model's rate into one at the feed's.
func (d *downsampler) inFeed(t int64) int64 {
	return min(d.heard(), int64(math.Round(float64(t)*d.step)))
}

// add takes one time sample. One that is not finite is bridged, so that the filter does not spread it.
func (d *downsampler) add(re, im []float64) {
	bad := nd.FirstNonFinite(re) >= 0 || nd.FirstNonFinite(im) >= 0
	if bad {
		re, im = lastOf(d.re, len(re)), lastOf(d.im, len(im))
		d.damaged++
	}
	d.re = append(d.re, re...)
	d.im = append(d.im, im...)
	d.bad = append(d.bad, bad)
}

// lastOf returns the last count values, or zeros if there are none yet.
func lastOf(values []float64, count int) []float64 {
	if len(values) == 0 {
		return make([]float64, count)
	}
	return values[len(values)-count:]
}

// isReady reports whether all that the next time sample depends on has come.
func (d *downsampler) isReady() bool { return int64(float64(d.made+lowpass.Lobes)*d.step) < d.heard() }

// hasRest reports whether a feed that has ended spans another time sample.
func (d *downsampler) hasRest() bool { return float64(d.made) < math.Round(float64(d.heard())/d.step) }

// next makes a time sample at the model's rate. It is NaN if the feed was damaged at that moment.
func (d *downsampler) next() (re, im []float64) {
	last := float64(len(d.bad) - 1)
	centre := min(float64(d.made)*d.step-float64(d.first), last)
	lo, weights := lowpass.Weights(centre, d.step, len(d.bad))
	// filter also returns the part without the time samples that no later one needs.
	filter := func(part []float64) (sample, rest []float64) {
		if part == nil {
			return nil, nil
		}
		sample, rest = make([]float64, d.width), part[lo*d.width:]
		for k, w := range weights {
			for j, x := range rest[k*d.width:][:d.width] {
				sample[j] += w * x
			}
		}
		return sample, rest
	}
	re, d.re = filter(d.re)
	im, d.im = filter(d.im)
	if d.bad[int(math.Round(centre))] {
		re[0] = math.NaN()
	}
	d.bad = d.bad[lo:]
	d.first += int64(lo)
	d.made++
	return re, im
}
