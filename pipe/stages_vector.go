package pipe

import (
	"context"
	"math/rand/v2"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

var pcaOptions = []Option{whole("dim", 30, 1, 4096, "components to keep, at most")}

var flatStage = &stage{
	name: "flat", in: arrays, out: vectors,
	help: "all the values as one vector, padded or cropped about the centre to the training size",
	each: plain(geom.NewVector),
	fit: func(_ context.Context, _ args, t *training) (mapping, error) {
		w, err := geom.WindowOf(typed[*geom.Vector](t.points))
		return window{w}, err
	},
	load: func(_ args, r *reader) mapping { return window{r.shape("window")} },
}

// A learner that reads vectors implies euclidStage, to tell what is unlike its training data.
var euclidStage = &stage{
	name: "euclid", in: vectors, out: distances, metric: fixed(geom.Euclid{}),
	help: "the Euclidean distance",
}

var vectorStages = []*stage{
	flatStage,
	{
		name: "pca", in: vectors, out: vectors, memorises: true,
		help:    "the leading principal components, without whitening; of clouds, those of all their points",
		options: pcaOptions,
		fit:     fitPCA,
		load:    func(_ args, r *reader) mapping { return loadProjection(r) },
	},
	standardizeStage,
	euclidStage,
}

// window is the fitted part of flat. It passes most vectors through, so their distances stay shared.
type window struct{ geom.Window }

func (w window) apply(ctx context.Context, points []any) ([]any, error) {
	return mapEach(ctx, points, w.Crop)
}

func (w window) save(out *writer) { out.ints("window", w.Window) }

func fitPCA(ctx context.Context, a args, t *training) (mapping, error) {
	pca, points := reduce.PCA{Dim: a.int("dim")}, typed[*geom.Vector](t.points)
	w, err := geom.WindowOf(points)
	if err != nil {
		return nil, err
	}
	if len(points) > mostExact && w.Size() > landmarkCount {
		t.note("with over %d training samples, pca is fitted on %d landmarks", mostExact, landmarkCount)
		p, err := pca.Fit(ctx, pick(points, rand.New(rand.NewPCG(t.Seed, 5)).Perm(len(points))[:landmarkCount]))
		return projection{p}, err
	}
	if w.Size() <= len(points) {
		p, err := pca.Fit(ctx, points)
		return projection{p}, err
	}
	euclid := metricOf(geom.Euclid{})
	dists, err := t.dists(euclid)
	if err != nil {
		return nil, err
	}
	e, err := pca.Embed(ctx, dists)
	if err != nil {
		return nil, err
	}
	if t.final {
		p, err := e.Projection(ctx, points)
		return projection{p}, err
	}
	return tableMapping{metric: euclid, place: func(ctx context.Context, dists *nd.Matrix) ([]any, error) {
		return rowVectors(e.Place(ctx, dists))
	}}, nil
}

type projection struct{ *reduce.Projection }

func (p projection) apply(ctx context.Context, points []any) ([]any, error) {
	return rowVectors(p.Apply(ctx, typed[*geom.Vector](points)...))
}

func (p projection) save(w *writer) {
	w.ints("window", p.Window)
	w.floats("mean", p.Mean)
	w.matrix("components", p.Components)
	w.floats("variance", p.Variance)
}

func loadProjection(r *reader) projection {
	p := &reduce.Projection{Window: r.shape("window"), Variance: r.floats("variance", anySize)}
	p.Mean = r.floats("mean", p.Window.Size())
	p.Components = r.matrix("components", len(p.Variance), p.Window.Size())
	return projection{p}
}

func rowVectors(m *nd.Matrix, err error) ([]any, error) {
	if err != nil {
		return nil, err
	}
	points := make([]any, m.Rows)
	for i := range points {
		if points[i], err = geom.NewVector(nd.Real(m.Row(i))); err != nil {
			return nil, pointError{i, err}
		}
	}
	return points, nil
}

// saveVectors writes each vector's shape, a bit for each entry that is not 0, and
// those entries' values, unless they are all 1.
func saveVectors(w *writer, points []any) {
	var shapes, values []float64
	var mask []byte
	ones, at := 0, 0
	for _, v := range typed[*geom.Vector](points) {
		a := v.Array()
		shapes = append(shapes, asFloats(a.Shape)...)
		mask = append(mask, make([]byte, (at+len(a.Re)+7)/8-len(mask))...)
		for _, x := range a.Re {
			if x != 0 {
				mask[at/8] |= 1 << (at % 8)
				if x == 1 && values == nil {
					ones++
				} else {
					for ; ones > 0; ones-- {
						values = append(values, 1)
					}
					values = append(values, x)
				}
			}
			at++
		}
	}
	w.array("shapes", nd.Real(shapes, len(points), len(shapes)/len(points)))
	w.bytes("mask", mask)
	w.floats("values", values)
}

func loadVectors(r *reader) (points []any) {
	shapes, mask, values := r.matrix("shapes", anySize, anySize), r.bytes("mask"), r.floats("values", anySize)
	binary, at := len(values) == 0, 0
	for i := range shapes.Rows {
		shape := r.asShape(shapes.Row(i))
		size := geom.Window(shape).Size()
		if !r.require(size <= 8*len(mask)-at) {
			return nil
		}
		entries := make([]float64, size)
		for k := range entries {
			switch set := mask[at/8]>>(at%8)&1 == 1; {
			case set && binary:
				entries[k] = 1
			case set && r.require(len(values) > 0):
				entries[k], values = values[0], values[1:]
			}
			at++
		}
		v, err := geom.NewVector(nd.Real(entries, shape...))
		r.fail(err)
		points = append(points, v)
	}
	return points
}
