package catalogue

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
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
	squares := make([]float64, table.Cols)
	for row := range slices.Chunk(table.Data, table.Cols) {
		f64.MulAdd(squares, row, row)
	}
	for k, square := range squares {
		deviation := math.Sqrt(square / float64(len(points)))
		if deviation > roundingShare*math.Abs(s.mean[k]) {
			s.gain[k] = 1 / deviation
		}
	}
	return s, nil
}

var featureScratch linalg.Scratch[float64]

func (s scaling) Apply(ctx context.Context, points []*geom.Vector, _ stage.Batch) ([]*geom.Vector, error) {
	return stage.MapEach(ctx, points, func(v *geom.Vector) (*geom.Vector, error) {
		row := featureScratch.Borrow(1, len(s.mean))
		defer row.Return()
		s.window.FillInto(row.Data, v)
		f64.Sub(row.Data, row.Data, s.mean)
		f64.Mul(row.Data, row.Data, s.gain)
		return geom.NewVector(nd.Real(row.Data, s.window...))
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
