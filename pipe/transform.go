package pipe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/nd"
)

// An Output is what a pipeline makes of some samples, short of a learner: a
// point for each, or a row of distances or kernel values to the training samples.
type Output struct {
	Kind     string // such as "vectors" or "distances"
	Len      int    // the number of samples
	Shape    []int  // of each entry
	Complex  bool
	Padded   bool      // the samples differ in size, and are padded with zeros about their centres
	Reducers []Reducer // that were fitted on the way

	entry func(i int) nd.Array
}

// Entry returns the numbers for sample i.
func (o *Output) Entry(i int) nd.Array { return o.entry(i) }

// Transform fits a pipeline that has no learner on the training samples, and returns what it makes of them.
func (c *Cache) Transform(ctx context.Context, spec Spec, train Training) (*Output, []string, error) {
	f, err := c.Fold(train, nil)
	if err != nil {
		return nil, nil, err
	}
	if spec.Learns() || len(spec.views) == 0 {
		return nil, nil, errors.New("a transform stops before the learner")
	}
	f.final = true
	out, err := f.output(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	out.Reducers = f.reducers(spec)
	return out, f.notes, nil
}

func (f *Fold) output(ctx context.Context, spec Spec) (*Output, error) {
	v := spec.views[0]
	if _, ok := v.metric(); !ok {
		points, err := f.points(ctx, v, trainSide)
		if err != nil {
			return nil, err
		}
		return pointOutput(v.out(), points, nil)
	}
	table, err := f.fittedTable(ctx, spec)
	if err != nil {
		return nil, err
	}
	return rowOutput(v.out(), table.Rows, table.Row), nil
}

// EndsInDistance reports whether the pipeline's output is a table of distances.
func (s Spec) EndsInDistance() bool {
	return !s.Learns() && len(s.views) == 1 && s.views[0].out() == distances
}

// DistanceRows returns the distances from training samples lo to hi−1 to the first hi of them.
func (c *Cache) DistanceRows(ctx context.Context, spec Spec, train Training, lo, hi int) (*nd.Matrix, error) {
	f, err := c.Fold(train, nil)
	if err != nil {
		return nil, err
	}
	if !spec.EndsInDistance() || lo < 0 || hi <= lo || hi > len(train.Index) {
		return nil, fmt.Errorf("the pipeline has no distances in rows %d to %d", lo, hi)
	}
	f.final = true
	points, err := f.points(ctx, spec.views[0].maps(), trainSide)
	if err != nil {
		return nil, err
	}
	m, _ := spec.views[0].metric()
	return m.between(ctx, points[lo:hi], points[:hi])
}

// DistanceOutput wraps a table of distances.
func DistanceOutput(table *nd.Matrix) *Output { return rowOutput(distances, table.Rows, table.Row) }

// Transform returns what the model makes of new samples, up to its learner if it has one.
func (m *Model) Transform(ctx context.Context, samples []data.Sample) (*Output, error) {
	v := m.spec.views[0]
	if v[max(0, len(v)-1):].out() == distances && v[len(v)-1].implied { // by the learner
		v = v.maps()
	}
	_, measures := v.metric()
	finish := func(ctx context.Context, queries []*query) ([]any, error) {
		byView, err := m.mapViews(ctx, queries, nil)
		if err != nil {
			return nil, err
		}
		if !measures {
			return byView[0], nil
		}
		table, err := m.head.table(ctx, m.measure(ctx, byView), nil)
		if err != nil {
			return nil, err
		}
		return erased(slices.Collect(slices.Chunk(table.Data, table.Cols))), nil
	}
	var all []any
	for one, err := range inBatches(ctx, m, samples, finish) {
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	switch {
	case len(all) == 0:
		return nil, errors.New("there are no samples")
	case measures:
		return rowOutput(v.out(), len(all), func(i int) []float64 { return all[i].([]float64) }), nil
	}
	trained, _ := m.mappings[v.key()].(window)
	return pointOutput(v.out(), all, trained.Window)
}

func rowOutput(k *kind, n int, row func(int) []float64) *Output {
	return &Output{Kind: k.name, Len: n, Shape: []int{len(row(0))}, entry: func(i int) nd.Array { return nd.Real(row(i)) }}
}

// pointOutput pads the points to the window, or to the smallest that holds them if it is nil.
func pointOutput(k *kind, points []any, w geom.Window) (*Output, error) {
	out, shapes := &Output{Kind: k.name, Len: len(points)}, make([][]int, len(points))
	for i, p := range points {
		a := k.array(p)
		shapes[i], out.Complex = a.Shape, out.Complex || a.IsComplex()
		out.Padded = out.Padded || !slices.Equal(a.Shape, shapes[0])
	}
	if w == nil {
		var err error
		if w, err = geom.WindowAround(shapes); err != nil {
			return nil, fmt.Errorf("the results cannot be stacked: %w", err)
		}
	}
	if out.Shape = w; k == vectors {
		out.Shape = []int{w.Size()}
	}
	out.entry = func(i int) nd.Array {
		a := w.Pad(k.array(points[i]))
		if a.Shape = out.Shape; out.Complex && !a.IsComplex() {
			a.Im = make([]float64, len(a.Re))
		}
		return a
	}
	return out, nil
}
