package eval

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// A Transformed is the outcome of Transform.
type Transformed struct {
	*pipe.Output
	Names   []string // of the samples, in order
	Notes   []string
	Skipped []string
}

// Transform fits a pipeline that has no learner on a whole set, and returns what it makes of each sample.
func Transform(ctx context.Context, set *data.Set, spec pipe.Spec, opts Options) (*Transformed, error) {
	if spec.Learns() {
		return nil, errors.New("a transform stops before the learner")
	}
	st, err := newStudy(ctx, set, []notation.Spec{notation.Spec(spec)}, opts)
	if err != nil {
		return nil, err
	}
	f, err := st.store.Fold(st.training(st.usable), nil)
	if err != nil {
		return nil, err
	}
	out, err := outputOf(ctx, f, st.specs[0])
	if err != nil {
		return nil, err
	}
	return st.transformed(out, f.Notes()), nil
}

// outputOf returns what a pipeline makes of the samples that it is fitted on.
func outputOf(ctx context.Context, f *engine.Fold, spec notation.Spec) (*pipe.Output, error) {
	fitted, err := f.Fit(ctx, spec)
	if err != nil {
		return nil, err
	}
	entries, err := fitted.Transform(ctx, f.Trained())
	if err != nil {
		return nil, err
	}
	return fitted.Stack(entries)
}

// fitOnAll fits the study's one pipeline on all its samples.
func (st *study) fitOnAll(ctx context.Context) (*engine.Fitted, error) {
	f, err := st.store.Fold(st.training(st.usable), nil)
	if err != nil {
		return nil, err
	}
	return f.Fit(ctx, st.specs[0])
}

func (st *study) transformed(out *pipe.Output, notes []string) *Transformed {
	t := &Transformed{Output: out, Notes: slices.Concat(st.readingNotes, notes), Skipped: st.skipped}
	for _, i := range st.usable {
		t.Names = append(t.Names, st.samples[i].Name)
	}
	return t
}

// TransformInParts is Transform for a pipeline that ends in a distance. Each part has some rows of the lower triangle.
func TransformInParts(
	ctx context.Context, set *data.Set, spec pipe.Spec, opts Options, most int,
) (*Work[*Transformed], error) {
	const fewestRows = 16 // in a part
	if !notation.Spec(spec).EndsInDistance() {
		return nil, errors.New("only a pipeline that ends in a distance can be split into parts")
	}
	return division[*study, nd.Matrix, *Transformed]{
		start: func(ctx context.Context, opts Options) (*study, error) {
			return newStudy(ctx, set, []notation.Spec{notation.Spec(spec)}, opts)
		},
		size: func(st *study) int { return len(st.usable) / fewestRows },
		do:   measureRows,
		join: joinRows,
	}.plan(ctx, set, opts, most)
}

// firstRow returns where a part of the triangle starts, and the one before it ends. The parts have equal areas.
func (st *study) firstRow(part, parts int) int {
	return int(float64(len(st.usable)) * math.Sqrt(float64(part)/float64(parts)))
}

func measureRows(ctx context.Context, st *study, part, parts int) (nd.Matrix, error) {
	lo, hi := st.firstRow(part, parts), st.firstRow(part+1, parts)
	if lo == hi { // as most samples were left out
		return nd.Matrix{Cols: hi}, nil
	}
	fitted, err := st.fitOnAll(ctx)
	if err != nil {
		return nd.Matrix{}, err
	}
	points := fitted.Examples(0)[:hi]
	rows, err := fitted.Metric(0).Between(ctx, points[lo:], points)
	if err != nil {
		return nd.Matrix{}, err
	}
	return *rows, nil
}

func joinRows(_ context.Context, st *study, part func(int) (nd.Matrix, error), parts int) (*Transformed, error) {
	n := len(st.usable)
	if err := memlimit.CheckTable(n); err != nil {
		return nil, err
	}
	table := nd.NewMatrix(n, n)
	for k := range parts {
		lo, hi := st.firstRow(k, parts), st.firstRow(k+1, parts)
		rows, err := part(k)
		if err != nil {
			return nil, err
		}
		if rows.Rows != hi-lo || rows.Cols != hi || len(rows.Data) != rows.Rows*rows.Cols {
			return nil, errOtherWork(k)
		}
		for i := lo; i < hi; i++ {
			copy(table.Row(i)[:i], rows.Row(i-lo))
		}
	}
	return st.transformed(engine.TableOutput(stage.Distances, engine.RowsOf(linalg.Mirror(table))), nil), nil
}
