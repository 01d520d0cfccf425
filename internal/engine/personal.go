package engine

import (
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// personal is what a Fitted has learned of its user. It adds to the head's scores, and leaves the head as it was.
type personal struct {
	points []*batch     // the user's samples, in each view
	labels learn.Labels // of the first of them; its classes start with the head's
	shape  likeness
	// correction runs over the examples, and then over the user's samples.
	correction *learn.Expansion
}

// A likeness makes the kernel of a correction from the table that the views give.
type likeness struct {
	gamma float64 // if positive, the table has distances d, and the kernel is exp(−gamma d²)
	power int     // narrows that kernel
}

func (l likeness) of(table *nd.Matrix) *nd.Matrix {
	if l.gamma == 0 && l.power == 1 {
		return table
	}
	values := table.Clone()
	for i, v := range values.Data {
		if l.gamma > 0 {
			v = learn.Gauss{Gamma: l.gamma}.At(v)
		}
		values.Data[i] = math.Pow(v, float64(l.power))
	}
	return values
}

// joined returns, in each view, the points of one batch and then those of another.
func joined(first, second []*batch) []*batch {
	both := make([]*batch, len(first))
	for k := range both {
		both[k] = &batch{points: slices.Concat(first[k].points, second[k].points)}
	}
	return both
}

// scoresAndCorrections returns the head's scores of some points, and what to add to them if f has learned its user.
func (f *Fitted) scoresAndCorrections(ctx context.Context, points []*batch) (scores, corrections [][]float64, _ error) {
	if f.own == nil {
		scores, err := f.head.scores(ctx, f, points)
		return scores, nil, err
	}
	table, err := f.tableBetween(ctx, points, joined(f.examples(), f.own.points))
	if err != nil {
		return nil, nil, err
	}
	scores, err = f.scoresGiven(ctx, points, table)
	if err != nil {
		return nil, nil, err
	}
	corrections, err = scoreRows(ctx, f.own.correction, f.own.shape.of(table))
	return scores, corrections, err
}

// Own returns how many of its user's samples f holds, with labels and without.
func (f *Fitted) Own() (labelled, unlabelled int) {
	if f.own == nil {
		return 0, 0
	}
	return len(f.own.labels.Of), len(f.own.points[0].points) - len(f.own.labels.Of)
}

// References returns the points of a view that are known to be genuine: the examples, and the user's labelled samples.
func (f *Fitted) References(view int) []any {
	labelled, _ := f.Own()
	if labelled == 0 {
		return f.Examples(view)
	}
	return slices.Concat(f.Examples(view), f.own.points[view].points[:labelled])
}

func (f *Fitted) saveOwn(w *modelfile.Writer) {
	saveLabels(w, f.own.labels)
	for k, v := range f.views {
		v.points.Save(w.In(ViewFolder(k)), f.own.points[k].points)
	}
	w.Number("gamma", f.own.shape.gamma)
	w.Ints("power", []int{f.own.shape.power})
	w.Matrix("weights", f.own.correction.Weights)
	w.Floats("offsets", f.own.correction.Offsets)
}

func (f *Fitted) loadOwn(r *modelfile.Reader, classes int) *personal {
	own := &personal{labels: loadLabels(r, classes)}
	if len(own.labels.Of) > 0 {
		r.Fail(own.labels.Check())
		r.Require((own.labels.Values == nil) == (f.labels.Values == nil))
	}
	for k, v := range f.views {
		own.points = append(own.points, &batch{points: v.points.Load(r.In(ViewFolder(k)))})
		count := len(own.points[k].points)
		r.Require(count == len(own.points[0].points) && count >= max(1, len(own.labels.Of)))
	}
	gamma, power := r.Number("gamma"), r.Ints("power", 1)
	if !r.Require(gamma >= 0 && !f.refits()) {
		return nil
	}
	own.shape = likeness{gamma, power[0]}
	columns := len(f.labels.Of) + len(own.points[0].points)
	own.correction = &learn.Expansion{
		Centres: nd.Range(columns),
		Weights: r.Matrix("weights", classes, columns),
		Offsets: r.Floats("offsets", classes),
	}
	return own
}
