package catalogue

import (
	"context"
	"math"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
)

var standardize = stage.Def[none]{
	Name: "standardize",
	Help: "give each feature a mean of 0 and a deviation of 1 in training; a constant feature becomes 0",
	Does: stage.Fit(fitScaling, loadScaling),
}

// A scaling maps each feature x to (x − mean) gain.
type scaling struct {
	window     geom.Window
	mean, gain []float64
}

func fitScaling(_ context.Context, _ none, points []*geom.Vector, _ *stage.Training) (vectorMap, error) {
	const roundingShare = 1e-12 // a deviation under this share of the mean is only rounding
	window, table, err := featureTable(points, "put resize before it")
	if err != nil {
		return nil, err
	}
	s := scaling{window: window, mean: linalg.CentreColumns(table), gain: make([]float64, table.Cols)}
	features := table.T()
	for k := range s.gain {
		deviation := linalg.Norm(features.Row(k)) / math.Sqrt(float64(len(points)))
		if deviation > roundingShare*math.Abs(s.mean[k]) {
			s.gain[k] = 1 / deviation
		}
	}
	return s, nil
}

func (s scaling) Apply(ctx context.Context, points []*geom.Vector, _ stage.Batch) ([]*geom.Vector, error) {
	return stage.MapEach(ctx, points, func(v *geom.Vector) (*geom.Vector, error) {
		a := s.window.Fill(v)
		for k := range a.Re {
			a.Re[k] = (a.Re[k] - s.mean[k]) * s.gain[k]
		}
		return geom.NewVector(a)
	})
}

func (s scaling) Save(w *modelfile.Writer) {
	w.Ints("window", s.window)
	w.Floats("mean", s.mean)
	w.Floats("gain", s.gain)
}

func loadScaling(_ none, r *modelfile.Reader) vectorMap {
	window := geom.Window(r.Shape("window"))
	return scaling{window, r.Floats("mean", window.Size()), r.Floats("gain", window.Size())}
}
