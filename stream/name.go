package stream

import (
	"context"
	"slices"

	"github.com/subtend/subtend/nd"
)

// A cut is time samples start to end−1 of the feed, at the model's rate.
type cut struct{ start, end int64 }

// A candidate is the cuts that one gesture may have, the likeliest first.
type candidate []cut

// end returns the first time sample after all the cuts.
func (c candidate) end() (end int64) {
	for _, one := range c {
		end = max(end, one.end)
	}
	return end
}

// burst returns the burst that has just ended, with each of the margins.
func (r *Recogniser) burst() (c candidate) {
	block := int64(r.block)
	for _, m := range margins {
		c = append(c, cut{max(0, (r.detector.first-m[0])*block), min(r.now, (r.detector.last+1+m[1])*block)})
	}
	return c
}

// nameNext names the candidate that has waited longest. It tries its other
// cuts if the first gives unknown, as the training samples were cut by another rule.
func (r *Recogniser) nameNext(ctx context.Context) (first Gesture) {
	next := r.waiting[0]
	r.waiting = r.waiting[1:]
	for k, c := range next {
		g := r.name(ctx, c)
		if !g.Unknown {
			return g
		}
		if k == 0 {
			first = g
		}
	}
	return first
}

// mostDamaged is the share of a gesture's time samples that may have been bridged.
const mostDamaged = 0.05

func (r *Recogniser) name(ctx context.Context, c cut) Gesture {
	sample := r.recorded(c)
	sample.Surroundings = func(_ context.Context, before, after int) (nd.Array, int, error) {
		wide := cut{max(0, c.start-int64(before)), min(r.now, c.end+int64(after))}
		return r.recorded(wide), int(c.start - wide.start), nil
	}
	damaged := 0.0
	for t := c.start; t < c.end; t++ {
		if r.bad[r.slot(t)] {
			damaged++
		}
	}
	g := Gesture{Start: c.start, End: c.end, Heard: r.now}
	if d := r.downsampler.Load(); d != nil {
		g.Start, g.End, g.Heard = d.inFeed(c.start), d.inFeed(c.end), d.heard()
	}
	isDamaged, predict := damaged > mostDamaged*float64(c.end-c.start), r.model.Predict
	if r.live != nil && !isDamaged {
		predict = r.live.Predict
	}
	g.Prediction, g.Err = predict(ctx, sample)
	g.Unknown = g.Unknown || g.Err != nil || isDamaged
	return g
}

// recorded copies a cut out of the ring, which must still hold it.
func (r *Recogniser) recorded(c cut) nd.Array {
	byTime := nd.Array{Shape: append([]int{int(c.end - c.start)}, r.layout.kept...)}
	for t := c.start; t < c.end; t++ {
		byTime.Re = append(byTime.Re, r.at(r.re, t)...)
		byTime.Im = append(byTime.Im, r.at(r.im, t)...)
	}
	// With the Reading's own axes, the model takes the sample as it is, and picks no channels a second time.
	time := r.reading.TimeAxis()
	sample := byTime.MoveAxis(0, time)
	sample.Axes = slices.Clone(r.reading.Axes)
	sample.Axes[time].Names = nil
	return sample
}
