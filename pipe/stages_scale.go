package pipe

import (
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
)

var standardizeStage = &stage{
	name: "standardize", in: vectors, out: vectors,
	help: "give each feature a mean of 0 and a deviation of 1 in training; a constant feature becomes 0",
	fit: func(_ context.Context, _ args, t *training) (mapping, error) {
		points := typed[*geom.Vector](t.points)
		w, err := geom.WindowOf(points)
		if err != nil {
			return nil, err
		}
		if err := checkMemory(16*float64(len(points))*float64(w.Size()), "the features", "put resize before it"); err != nil {
			return nil, err
		}
		x := w.Rows(points)
		s := standard{w, linalg.CentreColumns(x), nil}
		for feature := range slices.Chunk(x.T().Data, x.Rows) {
			if deviation := linalg.Norm(feature) / math.Sqrt(float64(x.Rows)); deviation > 1e-12*math.Abs(s.mean[len(s.gain)]) {
				s.gain = append(s.gain, 1/deviation)
			} else {
				s.gain = append(s.gain, 0)
			}
		}
		return s, nil
	},
	load: func(_ args, r *reader) mapping {
		w := geom.Window(r.shape("window"))
		return standard{w, r.floats("mean", w.Size()), r.floats("gain", w.Size())}
	},
}

type standard struct {
	window     geom.Window
	mean, gain []float64
}

func (s standard) apply(ctx context.Context, points []any) ([]any, error) {
	return mapEach(ctx, points, func(v *geom.Vector) (*geom.Vector, error) {
		a := s.window.Fill(v)
		simd.Axpy(-1, s.mean, a.Re)
		for i, gain := range s.gain {
			a.Re[i] *= gain
		}
		return geom.NewVector(a)
	})
}

func (s standard) save(w *writer) {
	w.ints("window", s.window)
	w.floats("mean", s.mean)
	w.floats("gain", s.gain)
}
