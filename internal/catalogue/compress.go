package catalogue

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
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
		vectors := c.vectors(points)
		if _, err := windowWithRoom(vectors, "resize the samples"); err != nil {
			return nil, err
		}
		o.Seed = t.Seed
		var err error
		c.code, err = o.Fit(ctx, vectors)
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
	return c.code.Apply(ctx, c.vectors(points)...)
}

func (c coding[P]) Save(w *modelfile.Writer) {
	w.Ints("window", c.code.Window)
	w.Floats("mean", c.code.Mean)
	w.Floats("gains", c.code.Gains)
	if c.code.Basis != nil {
		columns := nd.NewMatrix(len(c.code.Mean), len(c.code.Gains))
		for i, v := range c.code.Basis {
			columns.Data[i] = float64(v)
		}
		w.Matrix("basis", columns.T())
	}
}

func loadCode(r *modelfile.Reader) *reduce.Code {
	c := &reduce.Code{Window: r.Shape("window")}
	c.Mean = r.Floats("mean", c.Window.Size())
	directions := 1
	if r.Has("basis") {
		rows, size := r.ByteRows("basis", c.Window.Size())
		directions = len(rows) / max(1, size)
		c.Basis = make([]int8, len(rows))
		for k := range directions {
			for j, v := range rows[k*size:][:size] {
				c.Basis[j*directions+k] = v
			}
		}
	}
	c.Gains = r.Floats("gains", directions)
	return c
}
