package stream

import (
	"context"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// An answer is what the model makes of a cut. Its Gesture has no times yet.
type answer struct {
	cut // that is reported
	Gesture
	asked        cut  // of the Sample
	isBackground bool // nothing is happening
}

// isEvent reports whether the answer names something.
func (a answer) isEvent() bool { return !a.Unknown && !a.isBackground }

// mostDamaged is the share of a gesture's time samples that may have been bridged.
const mostDamaged = 0.05

// ask has the model answer for a cut, and learn nothing from it. Where the cut
// reaches past the feed's start or end, or past a break, the sensor is taken to have stood still.
func (r *Recogniser) ask(ctx context.Context, c cut) answer {
	a := answer{cut: r.tape.unbroken(c), asked: c}
	a.Sample = r.recorded(c)
	if len(a.Sample.Re) == 0 { // no points
		a.isBackground = true
		return a
	}
	isDamaged := r.tape.damageIn(a.cut) > mostDamaged
	if r.model != nil {
		predict := r.model.Predict
		if r.live != nil {
			predict = r.live.Try
		}
		a.Prediction, a.Err = predict(ctx, r.surrounded(a.Sample, c))
	}
	a.Unknown = a.Unknown || a.Err != nil || isDamaged
	a.isBackground = slices.Contains(r.reading.Background, a.Label)
	return a
}

// recorded copies a cut from the tape.
func (r *Recogniser) recorded(c cut) nd.Array {
	sample := r.tape.copy(c, r.tape.unbroken(c).start)
	if r.model == nil || r.reading.Kind == data.Points {
		return sample
	}
	// With the Reading's own axes, the model takes the sample as it is, and picks no channels a second time.
	return sample.MoveAxis(0, r.reading.TimeAxis())
}

// surrounded lets the model's filters see the feed around a cut, for as long as the tape holds that.
func (r *Recogniser) surrounded(sample nd.Array, c cut) nd.Array {
	if r.before+r.after == 0 {
		return sample
	}
	sample.Surroundings = func(_ context.Context, before, after int) (nd.Array, int, error) {
		held := r.tape.unbroken(cut{c.start - int64(before), c.end + int64(after)})
		wide := cut{min(c.start, held.start), max(c.end, held.end)}
		return r.recorded(wide), int(c.start - wide.start), nil
	}
	return sample
}

// announce gives an answer out, unless it is background. A Recogniser that adapts learns from it, and only from it.
func (r *Recogniser) announce(ctx context.Context, a answer) {
	if a.isBackground {
		return
	}
	if r.live != nil && !a.Unknown && r.fault == nil {
		_, r.fault = r.live.Predict(ctx, r.surrounded(a.Sample, a.asked))
	}
	g := a.Gesture
	g.Start, g.End, g.Heard = a.start, a.end, r.tape.now
	if d := r.downsampler; d != nil {
		g.Start, g.End, g.Heard = d.inFeed(a.start), d.inFeed(a.end), d.heard()
	}
	g.Start, g.End, g.Heard = g.Start+r.skipped, g.End+r.skipped, g.Heard+r.skipped
	g.Skipped = r.skipped
	r.found = append(r.found, g)
}
