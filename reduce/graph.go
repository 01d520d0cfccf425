package reduce

import (
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Divergence is the δ that a graph method pulls together and pushes apart.
type Divergence int

const (
	SquaredAIRM Divergence = iota
	Stein
)

func (d Divergence) metric() geom.Averager[*geom.SPD] {
	if d == Stein {
		return geom.Stein{}
	}
	return geom.AIRM{}
}

// A pairTerm is one pair's share of a cost, and its derivatives in the two matrices if they were asked for.
type pairTerm struct {
	value    float64
	inX, inY *nd.Matrix
}

func (d Divergence) term(x, y *geom.SPD, gradient bool) (t pairTerm, err error) {
	if d == Stein {
		if t.value, err = (geom.Stein{}).Divergence(x, y); err == nil && gradient {
			t.inX, t.inY, err = geom.Stein{}.Gradients(x, y)
		}
		return t, err
	}
	e, err := relative(x, y, gradient)
	for _, lambda := range e.Values {
		t.value += geom.AIRM{}.Term(lambda)
	}
	if err == nil && gradient {
		t.inX, t.inY = spectralGradients(e, geom.AIRM{}.Slope)
	}
	return t, err
}

func relative(x, y *geom.SPD, vectors bool) (e linalg.Eigen, err error) {
	if vectors {
		e.Values, e.Vectors, err = geom.RelativeEigen(x, y)
	} else {
		e.Values, err = geom.RelativeValues(x, y)
	}
	return e, err
}

// spectralGradients differentiates Σ φ(λ): it is V φ'(Λ) V' in X, and −V Λ φ'(Λ) V' in Y.
func spectralGradients(e linalg.Eigen, slope func(float64) float64) (inX, inY *nd.Matrix) {
	return e.Func(slope), e.Func(func(lambda float64) float64 { return -lambda * slope(lambda) })
}

// An edge joins two points.
type edge struct {
	i, j   int
	weight float64
}

// edgesOf lists each unordered pair once, with the weight a_ij + a_ji.
func edgesOf(a *nd.Matrix) (edges []edge) {
	for i := range a.Rows {
		for j := range i {
			if w := a.At(i, j) + a.At(j, i); w != 0 {
				edges = append(edges, edge{i, j, w})
			}
		}
	}
	return edges
}

// A graph is the cost J(W) = Σ weight · δ(W'X_i W, W'X_j W) over its edges.
type graph struct {
	points []*geom.SPD
	edges  []edge
	delta  Divergence
}

// cost returns J, and adds its gradient to grad unless that is nil.
func (g graph) cost(ctx context.Context, basis, grad *nd.Matrix) (total float64, err error) {
	r, err := reduceAll(ctx, g.points, basis)
	if err != nil {
		return 0, err
	}
	for batch := range slices.Chunk(g.edges, 256) {
		terms, err := par.Map(ctx, len(batch), func(k int) (pairTerm, error) {
			return g.delta.term(r.small[batch[k].i], r.small[batch[k].j], grad != nil)
		})
		if err != nil {
			return 0, err
		}
		for k, t := range terms {
			total += batch[k].weight * t.value
			r.add(batch[k], t)
		}
	}
	return total, r.pullBack(ctx, grad)
}

// A reduction holds each Y_i = W'X_i W, and gathers the cost's derivative G_i in it.
type reduction struct {
	basis        *nd.Matrix
	large, small []*geom.SPD
	slopes       *nd.Matrix // a flattened G_i in each row
}

func reduceAll(ctx context.Context, points []*geom.SPD, basis *nd.Matrix) (reduction, error) {
	w := basis.T()
	small, err := par.Map(ctx, len(points), func(i int) (*geom.SPD, error) { return points[i].Project(w) })
	return reduction{basis, points, small, nd.NewMatrix(len(points), basis.Rows*basis.Rows)}, err
}

func (r reduction) add(e edge, t pairTerm) {
	if t.inX != nil {
		simd.Axpy(e.weight, t.inX.Data, r.slopes.Row(e.i))
		simd.Axpy(e.weight, t.inY.Data, r.slopes.Row(e.j))
	}
}

// pullBack adds the gradient in W, 2 Σ X_i W G_i, to grad unless that is nil.
func (r reduction) pullBack(ctx context.Context, grad *nd.Matrix) error {
	if grad == nil {
		return nil
	}
	sum, err := par.Sum(ctx, len(r.large), 8, len(grad.Data), func(lo, hi int, sum []float64) error {
		for i := lo; i < hi; i++ {
			turned := linalg.Mul(linalg.N(square(r.slopes, i)), linalg.N(r.basis))
			linalg.Sum{A: linalg.N(turned), B: linalg.N(r.large[i].Matrix())}.Add(shaped(grad, sum))
		}
		return nil
	})
	if err == nil {
		simd.Axpy(2, sum, grad.Data)
	}
	return err
}

var errEmptyGraph = errors.New("no two training samples are joined, so there is nothing to optimise; every class needs two or more")

// varianceStart returns the leading eigenvectors of Σ A_i².
func varianceStart(ctx context.Context, points []*geom.SPD, dim int) (*nd.Matrix, error) {
	logs, err := centredLogs(ctx, points)
	if err != nil {
		return nil, err
	}
	return quartic{logs, logs}.spectralStart(ctx, dim)
}

// minimiseGraph runs conjugate gradients on the Grassmann manifold, from the varianceStart of t.
func (s Search) minimiseGraph(ctx context.Context, t Train, g graph) (*Bilinear, error) {
	if len(g.edges) == 0 {
		return nil, errEmptyGraph
	}
	start, err := varianceStart(ctx, t.Points, s.Dim)
	if err != nil {
		return nil, err
	}
	return s.best(start, func(start *nd.Matrix) (*nd.Matrix, Trace, error) {
		x, trace, err := descent{
			cost:      func(x, grad []float64) (float64, error) { return g.cost(ctx, shaped(start, x), shaped(start, grad)) },
			project:   func(x, v []float64) { projectOut(shaped(start, x), shaped(start, v), false) },
			retract:   func(x []float64) { linalg.Orthonormalise(shaped(start, x)) },
			conjugate: true,
			maxSteps:  s.MaxSteps,
		}.minimise(ctx, start.Data)
		return shaped(start, x), trace, err
	})
}
