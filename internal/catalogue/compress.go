package catalogue

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/reduce"
)

var (
	compressVectors = compressOf(func(v *geom.Vector) *geom.Vector { return v })
	compressCells   = compressOf((*geom.Product).Vector)
)

// compressOf defines compress for a kind of point that is a vector at heart.
func compressOf[P any](vectorOf func(P) *geom.Vector) stage.Def[reduce.Compress] {
	type encoder = stage.Map[P, *geom.Vector]
	fit := func(ctx context.Context, o reduce.Compress, points []P, t *stage.Training) (encoder, error) {
		c := coding[P]{vectorOf: vectorOf}
		window, table, err := featureTable(c.vectors(points), "resize the samples")
		if err != nil {
			return nil, err
		}
		o.Seed = t.Seed
		c.code, err = o.Fit(ctx, window, table, len(points))
		return c, err
	}
	load := func(_ reduce.Compress, r *modelfile.Reader) encoder {
		return coding[P]{loadCode(r), vectorOf}
	}
	return stage.Def[reduce.Compress]{
		Name:     "compress",
		Help:     "a few small whole numbers with nearly the same distances, up to scale, so that a model is small",
		Defaults: reduce.Compress{Dim: 96},
		Options: func(o *reduce.Compress) []stage.Binding {
			const dimHelp = "directions to keep; all are kept where that takes little more room"
			const levelsHelp = "steps of rounding in a typical vector's length; auto adds under 0.2% to the variance"
			return []stage.Binding{
				stage.Whole(&o.Dim, "dim", 1, 4096, dimHelp).Or("all", 0),
				stage.Number(&o.Levels, "levels", 1, 1e6, levelsHelp).Or("auto", 0),
			}
		},
		Does: stage.Fit(fit, load),
	}
}

type coding[P any] struct {
	code     *reduce.Code
	vectorOf func(P) *geom.Vector
}

func (c coding[P]) vectors(points []P) []*geom.Vector {
	vectors := make([]*geom.Vector, len(points))
	for i, p := range points {
		vectors[i] = c.vectorOf(p)
	}
	return vectors
}

func (c coding[P]) Apply(ctx context.Context, points []P, _ stage.Batch) ([]*geom.Vector, error) {
	codes, err := c.code.Apply(ctx, c.vectors(points)...)
	if err != nil {
		return nil, err
	}
	return rowVectors(ctx, codes)
}

func (c coding[P]) Save(w *modelfile.Writer) {
	w.Ints("window", c.code.Window)
	w.Floats("mean", c.code.Mean)
	w.Floats("gains", c.code.Gains)
	if c.code.Basis != nil {
		w.Matrix("basis", geom.Window{c.code.Window.Size()}.Rows(c.code.Basis))
	}
}

func loadCode(r *modelfile.Reader) *reduce.Code {
	c := &reduce.Code{Window: r.Shape("window")}
	c.Mean = r.Floats("mean", c.Window.Size())
	rows := 1
	if r.Has("basis") {
		c.Basis = geom.ByteVectors(r.ByteRows("basis", c.Window.Size()))
		rows = len(c.Basis)
	}
	c.Gains = r.Floats("gains", rows)
	return c
}
