package stream

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/model"
	"github.com/subtend/subtend/nd"
)

// An answer is what the model makes of a cut. Its Gesture has no times yet.
type answer struct {
	cut // that is reported
	Gesture
	asked        cut         // of the Sample
	prepared     model.Query // the Sample, for a Recogniser that adapts
	isBackground bool        // nothing is happening
}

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
	if r.live != nil {
		a.Prediction, a.prepared, a.Err = r.live.Ask(ctx, r.surrounded(a.Sample, c))
	} else if r.model != nil {
		a.Prediction, a.Err = r.model.Predict(ctx, r.surrounded(a.Sample, c))
	}
	switch {
	case a.Err != nil:
		a.Unknown, a.Reason = true, a.Err.Error()
	case r.tape.damageIn(a.cut) > mostDamaged:
		a.Unknown, a.Reason = true, "too many of its time samples were not numbers"
	}
	a.isBackground = slices.Contains(r.reading.Background, a.Label)
	return a
}

// doubted calls some events unknown that predict would name. A feed holds far more
// stray movement than a set of clips does. So one that is stranger than most genuine samples must be named
// surely, and have a likely length. A model that knows its background needs no such care.
func (r *Recogniser) doubted(a answer, isTooLong bool) answer {
	const (
		stricter = 5   // times the model's Reject
		sure     = 0.9 // as a probability
	)
	if a.Unknown || a.Scores == nil || len(r.reading.Background) > 0 || a.Typicality >= stricter*r.model.Reject {
		return a
	}
	areProbabilities := slices.Min(a.Scores) >= 0 && math.Abs(floats.Sum(a.Scores)-1) < 1e-6
	if isTooLong || areProbabilities && slices.Max(a.Scores) < sure {
		a.Unknown, a.Reason = true, "it is more like stray movement than like any class"
	}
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
	isPrepared := a.prepared.Recording != nil // which it is not, if it was asked before Adapt was called
	if r.live != nil && isPrepared && !a.Unknown && r.fault == nil {
		r.fault = r.live.Learn(ctx, a.prepared)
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
