package catalogue

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// vectorMap is a fitted stage from vectors to vectors.
type vectorMap = stage.Map[*geom.Vector, *geom.Vector]

var flat = stage.Def[none]{
	Name: "flat",
	Help: "all the values as one vector, padded or cropped about the centre to the training size",
	Does: flatten[none](),
}

var euclid = distance("euclid", "the Euclidean distance", geom.Euclid{})

// flatten is the action of flat, for any stage that starts with it.
func flatten[O any]() stage.Action[O] {
	toVector := func(_ O, a nd.Array) (*geom.Vector, error) { return geom.NewVector(a) }
	fit := func(_ context.Context, _ O, points []*geom.Vector, _ *stage.Training) (vectorMap, error) {
		w, err := geom.WindowOf(points)
		return cropping{w}, err
	}
	load := func(_ O, r *modelfile.Reader) vectorMap { return cropping{r.Shape("window")} }
	return stage.Then(stage.Each(toVector), stage.Fit(fit, load))
}

// A cropping cuts vectors down to the size of the training ones.
// It passes most of them through as they are, so their distances stay shared.
type cropping struct{ window geom.Window }

func (c cropping) Apply(ctx context.Context, points []*geom.Vector, _ stage.Batch) ([]*geom.Vector, error) {
	return stage.MapEach(ctx, points, c.window.Crop)
}

func (c cropping) Save(w *modelfile.Writer) { w.Ints("window", c.window) }

func (c cropping) Padding() geom.Window { return c.window }

// windowWithRoom returns the window of some vectors, if there is room for a matrix of them and a copy.
func windowWithRoom(points []*geom.Vector, cure string) (geom.Window, error) {
	const bytesEach = 2 * 8
	window, err := geom.WindowOf(points)
	if err != nil {
		return nil, err
	}
	return window, memlimit.Check(bytesEach*float64(len(points))*float64(window.Size()), "the features", cure)
}

// featureTable returns the vectors as the rows of such a matrix.
func featureTable(points []*geom.Vector, cure string) (geom.Window, *nd.Matrix, error) {
	window, err := windowWithRoom(points, cure)
	if err != nil {
		return nil, nil, err
	}
	return window, window.Rows(points), nil
}
