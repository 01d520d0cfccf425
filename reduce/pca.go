// Package reduce learns maps that make points smaller.
//
// Each method is a struct of settings whose Fit returns another type, the map.
// Only the map can be applied, and any number of goroutines may apply it.
package reduce

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// PCA finds the Dim directions in which vectors vary most, without whitening.
// Directions with no variance are dropped, so fewer may come back.
type PCA struct{ Dim int }

// A Projection maps x to Components (x − Mean).
type Projection struct {
	Window     geom.Window // the shape that vectors are padded or cropped to
	Mean       []float64
	Components *nd.Matrix // one in each row, with its largest-magnitude entry positive
	Variance   []float64  // along each component, dividing by n − 1
}

// Fit works on the covariance matrix or, when there are more features than
// vectors, on the distances among them.
func (p PCA) Fit(ctx context.Context, vectors []*geom.Vector) (*Projection, error) {
	w, err := geom.WindowOf(vectors)
	if err != nil {
		return nil, err
	}
	if w.Size() > len(vectors) {
		dists, err := geom.Euclid{}.Pairs(ctx, vectors)
		if err != nil {
			return nil, err
		}
		e, err := p.Embed(ctx, dists)
		if err != nil {
			return nil, err
		}
		return e.Projection(ctx, vectors)
	}
	x := w.Rows(vectors)
	mean := linalg.CentreColumns(x)
	scatter := nd.NewMatrix(x.Cols, x.Cols)
	if err := (linalg.Sum{A: linalg.T(x), B: linalg.N(x), Lower: true}).AddParallel(ctx, scatter); err != nil {
		return nil, err
	}
	e, err := p.leading(ctx, scatter)
	if err != nil {
		return nil, err
	}
	return newProjection(w, mean, e.Vectors, e.Values, len(vectors)), nil
}

// leading returns up to Dim eigenpairs of a scatter matrix that stand clear of rounding error.
func (p PCA) leading(ctx context.Context, scatter *nd.Matrix) (linalg.Eigen, error) {
	if p.Dim < 1 {
		return linalg.Eigen{}, fmt.Errorf("the dimension must be at least 1, not %d", p.Dim)
	}
	e, err := linalg.LeadingEigen(ctx, scatter, p.Dim)
	if err != nil {
		return e, err
	}
	rank := 0
	for rank < len(e.Values) && e.Values[rank] > max(0, 1e-13*e.Values[0]) {
		rank++
	}
	if rank == 0 {
		return e, errors.New("the training samples are all the same")
	}
	return e.Top(rank), nil
}

func newProjection(w geom.Window, mean []float64, components *nd.Matrix, scatter []float64, n int) *Projection {
	p := &Projection{Window: w, Mean: mean, Components: components}
	for k, s := range scatter {
		simd.Scale(linalg.LeadingSign(components.Row(k)), components.Row(k))
		p.Variance = append(p.Variance, s/float64(n-1))
	}
	return p
}

// Apply returns the scores of each vector in a row. A row's bits do not depend on the other vectors.
func (p *Projection) Apply(ctx context.Context, vectors ...*geom.Vector) (*nd.Matrix, error) {
	scores := nd.NewMatrix(len(vectors), p.Components.Rows)
	return scores, p.Window.Strips(ctx, vectors, func(left int, strip *nd.Matrix) error {
		for i := range strip.Rows {
			simd.Axpy(-1, p.Mean[left:][:strip.Cols], strip.Row(i))
		}
		return linalg.Sum{A: linalg.N(strip), B: linalg.T(p.Components).RowRange(left, left+strip.Cols)}.AddParallel(ctx, scores)
	})
}

// An Embedding is PCA known only through distances to the training vectors
// (classical scaling). It gives a Projection's scores, up to each one's sign,
// without reading a feature, so one table of distances serves every fold.
type Embedding struct {
	meanSquares []float64  // of the distances to each training vector
	weights     *nd.Matrix // row k is u_k / sqrt(λ_k)
	scatter     []float64  // the λ_k
}

// Embed fits PCA from the Euclidean distances among the training vectors, through
// the eigenpairs (λ_k, u_k) of their centred Gram matrix.
func (p PCA) Embed(ctx context.Context, dists *nd.Matrix) (*Embedding, error) {
	if err := dists.CheckSquare(); err != nil {
		return nil, err
	}
	gram, meanSquares := doubleCentre(dists)
	e, err := p.leading(ctx, gram)
	if err != nil {
		return nil, err
	}
	for k, value := range e.Values {
		u := e.Vectors.Row(k)
		linalg.CentreColumns(&nd.Matrix{Rows: len(u), Cols: 1, Data: u}) // Σ u = 0 but for rounding, which Place would amplify
		simd.Scale(1/math.Sqrt(value), u)
	}
	return &Embedding{meanSquares, e.Vectors, e.Values}, nil
}

// doubleCentre returns −J [d²] J / 2 with J = I − 11'/n, and the row means of d².
func doubleCentre(dists *nd.Matrix) (gram *nd.Matrix, means []float64) {
	n := dists.Rows
	gram, means = nd.NewMatrix(n, n), make([]float64, n)
	grand := 0.0
	for i := range n {
		means[i] = simd.Dot(dists.Row(i), dists.Row(i)) / float64(n)
		grand += means[i] / float64(n)
	}
	for i := range n {
		row := gram.Row(i)
		for j, d := range dists.Row(i) {
			row[j] = (means[i] + means[j] - grand - d*d) / 2
		}
	}
	return gram, means
}

// Place returns the scores of vectors whose distances to the training vectors are the rows of dists.
func (e *Embedding) Place(ctx context.Context, dists *nd.Matrix) (*nd.Matrix, error) {
	if dists.Cols != len(e.meanSquares) {
		return nil, fmt.Errorf("distances to %d vectors were given, and %d were fitted", dists.Cols, len(e.meanSquares))
	}
	scores := nd.NewMatrix(dists.Rows, e.weights.Rows)
	return scores, par.Ranges(ctx, dists.Rows, 64, func(lo, hi int) {
		inner := make([]float64, dists.Cols) // centred inner products, up to a constant that Σ u = 0 removes
		for i := lo; i < hi; i++ {
			for j, d := range dists.Row(i) {
				inner[j] = (e.meanSquares[j] - d*d) / 2
			}
			for k := range scores.Cols {
				scores.Set(i, k, simd.Dot(inner, e.weights.Row(k)))
			}
		}
	})
}

// Projection reads the training vectors once to get the components, Σ_i u_ki (x_i − mean) / sqrt(λ_k).
func (e *Embedding) Projection(ctx context.Context, vectors []*geom.Vector) (*Projection, error) {
	if len(vectors) != len(e.meanSquares) {
		return nil, fmt.Errorf("%d vectors were given, and %d were fitted", len(vectors), len(e.meanSquares))
	}
	w, err := geom.WindowOf(vectors)
	if err != nil {
		return nil, err
	}
	if _, err := nd.Count(e.weights.Rows, w.Size()); err != nil {
		return nil, fmt.Errorf("the components: %w; resize the samples or keep fewer", err)
	}
	mean, components := make([]float64, w.Size()), nd.NewMatrix(e.weights.Rows, w.Size())
	err = w.Strips(ctx, vectors, func(left int, strip *nd.Matrix) error {
		copy(mean[left:], linalg.CentreColumns(strip))
		part := linalg.Mul(linalg.N(e.weights), linalg.N(strip))
		for k := range part.Rows {
			copy(components.Row(k)[left:], part.Row(k))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newProjection(w, mean, components, e.scatter, len(vectors)), nil
}

// SameProjection is Projection with each component's sign chosen to give the scores that Place gives.
func (e *Embedding) SameProjection(ctx context.Context, vectors []*geom.Vector) (*Projection, error) {
	p, err := e.Projection(ctx, vectors)
	if err != nil {
		return nil, err
	}
	scores, err := p.Apply(ctx, vectors...)
	if err != nil {
		return nil, err
	}
	byComponent := scores.T()
	for k := range byComponent.Rows {
		// Place gives the training vectors sqrt(λ_k) u_k.
		if simd.Dot(byComponent.Row(k), e.weights.Row(k)) < 0 {
			simd.Scale(-1, p.Components.Row(k))
		}
	}
	return p, nil
}
