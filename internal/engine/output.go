package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/stage"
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

	entry, unpadded func(i int) nd.Array
}

// Entry returns the numbers for sample i.
func (o *Output) Entry(i int) nd.Array { return o.entry(i) }

// Unpadded returns sample i at its own size, with the roles of its axes.
func (o *Output) Unpadded(i int) nd.Array { return o.unpadded(i) }

// outputKind is what the views give. A metric that is only the learner's own does not count.
func (f *Fitted) outputKind() *stage.Kind {
	if kind := f.spec.Views()[0].Gives(); kind == stage.Distances || kind == stage.KernelValues {
		return kind
	}
	return f.views[0].points
}

// Transform returns a point, or a row of a table, for each sample of a pass. Stack makes an Output of them.
func (f *Fitted) Transform(ctx context.Context, p *Pass) ([]any, error) {
	if f.outputKind().Point != nil {
		points, err := f.points(ctx, p, 0)
		if err != nil {
			return nil, err
		}
		return points.points, nil
	}
	var table *nd.Matrix
	var err error
	if p == f.views[0].examples.pass {
		table, err = f.tableAmongExamples(ctx)
	} else {
		table, err = f.table(ctx, p, f.examples())
	}
	if err != nil {
		return nil, err
	}
	return RowsOf(table), nil
}

// RowsOf returns a table as Transform does.
func RowsOf(table *nd.Matrix) []any {
	return stage.Erased(slices.Collect(slices.Chunk(table.Data, table.Cols)))
}

// Stack joins what Transform gave for one or more samples.
func (f *Fitted) Stack(entries []any) (*Output, error) {
	if len(entries) == 0 {
		return nil, errors.New("there are no samples")
	}
	kind := f.outputKind()
	if kind.Point == nil {
		out := TableOutput(kind, entries)
		out.Reducers = f.Reducers()
		return out, nil
	}
	out := &Output{Kind: kind.Name, Len: len(entries), Reducers: f.Reducers()}
	shapes := make([][]int, len(entries))
	for i, point := range entries {
		a := kind.Array(point)
		shapes[i] = a.Shape
		out.Complex = out.Complex || a.IsComplex()
		out.Padded = out.Padded || !slices.Equal(a.Shape, shapes[0])
	}
	window, err := f.window(shapes)
	if err != nil {
		return nil, fmt.Errorf("the results cannot be stacked: %w", err)
	}
	out.Shape = window
	if kind == stage.Vectors {
		out.Shape = []int{window.Size()}
	}
	out.unpadded = func(i int) nd.Array { return kind.Array(entries[i]) }
	out.entry = func(i int) nd.Array {
		padded := window.Pad(kind.Array(entries[i]))
		a := nd.Array{Shape: out.Shape, Re: padded.Re, Im: padded.Im}
		if out.Complex && !a.IsComplex() {
			a.Im = make([]float64, len(a.Re))
		}
		return a
	}
	return out, nil
}

// window returns the size that the last step was fitted to, or else the smallest that holds the shapes.
func (f *Fitted) window(shapes [][]int) (geom.Window, error) {
	if maps := f.views[0].fittedMaps; len(maps) > 0 {
		if padder, ok := maps[len(maps)-1].typed().(stage.Padder); ok {
			return padder.Padding(), nil
		}
	}
	return geom.WindowAround(shapes)
}

// TableOutput makes an Output of one or more rows of distances or kernel values.
func TableOutput(kind *stage.Kind, rows []any) *Output {
	entry := func(i int) nd.Array { return nd.Real(rows[i].([]float64)) }
	return &Output{Kind: kind.Name, Len: len(rows), Shape: entry(0).Shape, entry: entry, unpadded: entry}
}
