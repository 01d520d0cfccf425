package eval

import (
	"context"
	"errors"
	"fmt"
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
	st, err := newStudy(ctx, set, []notation.Spec{notation.Spec(spec)}, opts)
	if err != nil {
		return nil, err
	}
	t := triangle{st, max(1, min(most, len(st.usable)/fewestRows))}
	return &Work[*Transformed]{Identity: st.identity(t.parts), Parts: t.parts, Do: t.measure, Join: t.join}, nil
}

// A triangle is the distances among a study's samples, in parts of equal area.
type triangle struct {
	*study
	parts int
}

// firstRow returns where a part starts, and the one before it ends.
func (t triangle) firstRow(part int) int {
	return int(float64(len(t.usable)) * math.Sqrt(float64(part)/float64(t.parts)))
}

func (t triangle) measure(ctx context.Context, part int) ([]byte, error) {
	if part < 0 || part >= t.parts {
		return nil, fmt.Errorf("there is no part %d of %d", part, t.parts)
	}
	fitted, err := t.fitOnAll(ctx)
	if err != nil {
		return nil, err
	}
	points := fitted.Examples(0)[:t.firstRow(part+1)]
	return encode(fitted.Metric(0).Between(ctx, points[t.firstRow(part):], points))
}

func (t triangle) join(_ context.Context, part func(int) ([]byte, error)) (*Transformed, error) {
	n := len(t.usable)
	if err := memlimit.CheckTable(n); err != nil {
		return nil, err
	}
	table := nd.NewMatrix(n, n)
	for k := range t.parts {
		lo, hi := t.firstRow(k), t.firstRow(k+1)
		rows, err := decode[nd.Matrix](part, k)
		if err != nil {
			return nil, err
		}
		if rows.Rows != hi-lo || rows.Cols != hi || rows.Check() != nil {
			return nil, fmt.Errorf("part %d belongs to other work", k)
		}
		for i := lo; i < hi; i++ {
			copy(table.Row(i)[:i], rows.Row(i-lo))
		}
	}
	return t.transformed(engine.TableOutput(stage.Distances, engine.RowsOf(linalg.Mirror(table))), nil), nil
}
