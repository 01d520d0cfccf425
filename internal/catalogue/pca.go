package catalogue

import (
	"context"
	"math/rand/v2"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

var pcaOfVectors = stage.Def[reduce.PCA]{
	Name:     "pca",
	Help:     "the leading principal components, without whitening; of clouds, those of all their points",
	Traits:   stage.Traits{Memorises: true},
	Defaults: usualPCA,
	Options:  pcaOptions,
	Does:     stage.Fit(fitPCA, func(_ reduce.PCA, r *modelfile.Reader) vectorMap { return loadProjection(r) }),
}

var usualPCA = reduce.PCA{Dim: 30}

func pcaOptions(o *reduce.PCA) []stage.Binding {
	return []stage.Binding{stage.Whole(&o.Dim, "dim", 1, 4096, "components to keep, at most")}
}

var euclidean = stage.MetricOf(geom.Euclid{})

// fitPCA works on the covariance of short vectors, and on the distances among long ones.
func fitPCA(ctx context.Context, pca reduce.PCA, points []*geom.Vector, t *stage.Training) (vectorMap, error) {
	window, err := geom.WindowOf(points)
	if err != nil {
		return nil, err
	}
	if t.Landmarks > 0 && window.Size() > t.Landmarks {
		t.Note("the training samples are many, so pca is fitted on %d landmarks", t.Landmarks)
		landmarks := rand.New(rand.NewPCG(t.Seed, 5)).Perm(len(points))[:t.Landmarks]
		p, err := pca.Fit(ctx, nd.Pick(points, landmarks))
		return projection{p}, err
	}
	if window.Size() <= len(points) {
		p, err := pca.Fit(ctx, points)
		return projection{p}, err
	}
	dists, err := t.Distances(ctx, euclidean)
	if err != nil {
		return nil, err
	}
	e, err := pca.Embed(ctx, dists)
	if err != nil {
		return nil, err
	}
	if t.HeldOutInTable {
		return embedding{e, t.Batch}, nil
	}
	p, err := e.Projection(ctx, points)
	return projection{p}, err
}

// A projection multiplies by the principal components.
type projection struct{ components *reduce.Projection }

func (p projection) Apply(ctx context.Context, points []*geom.Vector, _ stage.Batch) ([]*geom.Vector, error) {
	scores, err := p.components.Apply(ctx, points...)
	if err != nil {
		return nil, err
	}
	return rowVectors(ctx, scores)
}

func (p projection) Save(w *modelfile.Writer) {
	w.Ints("window", p.components.Window)
	w.Floats("mean", p.components.Mean)
	w.Matrix("components", p.components.Components)
	w.Floats("variance", p.components.Variance)
}

func loadProjection(r *modelfile.Reader) projection {
	p := &reduce.Projection{Window: r.Shape("window"), Variance: r.Floats("variance", modelfile.AnySize)}
	p.Mean = r.Floats("mean", p.Window.Size())
	p.Components = r.Matrix("components", len(p.Variance), p.Window.Size())
	return projection{p}
}

// An embedding gives a projection's scores, up to their signs, from distances to the training vectors.
// Where those are in a shared table, it never reads a feature, and so costs a fold next to nothing.
type embedding struct {
	places   *reduce.Embedding
	training stage.Batch
}

func (e embedding) Apply(ctx context.Context, _ []*geom.Vector, batch stage.Batch) ([]*geom.Vector, error) {
	dists, err := batch.DistancesTo(ctx, euclidean, e.training)
	if err != nil {
		return nil, err
	}
	scores, err := e.places.Place(ctx, dists)
	if err != nil {
		return nil, err
	}
	return rowVectors(ctx, scores)
}

// Save writes the projection that gives the same scores.
func (e embedding) Save(w *modelfile.Writer) {
	p, err := e.places.SameProjection(context.Background(), stage.Typed[*geom.Vector](e.training.Points()))
	w.Fail(err)
	if err == nil {
		projection{p}.Save(w)
	}
}

func rowVectors(ctx context.Context, m *nd.Matrix) ([]*geom.Vector, error) {
	return stage.MapEach(ctx, nd.Range(m.Rows), func(i int) (*geom.Vector, error) {
		return geom.NewVector(nd.Real(m.Row(i)))
	})
}
