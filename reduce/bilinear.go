package reduce

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Train is all that a reducer of SPD matrices can see.
type Train struct {
	Points []*geom.SPD
	Labels learn.Labels // for the supervised methods
	// Dists, if set, gives the distances among Points, for a caller that has them already.
	Dists func(geom.Metric[*geom.SPD]) (*nd.Matrix, error)
}

// Search holds the settings that all the SPD reducers share.
type Search struct {
	Dim      int // the order to reduce to; 0 means half, rounded up
	MaxSteps int // 0 means 200 for Isometry and LGSPDDR, and 100 for the others
	// Restarts adds as many random starts, and keeps the best end.
	Restarts int
	Seed     uint64
}

// A Bilinear maps X to W'XW.
type Bilinear struct {
	W     *nd.Matrix // D x d, with orthonormal columns
	Log   bool       // map X to exp(W' log(X) W) instead
	Trace Trace
}

// A Trace says how a fit went.
type Trace struct {
	Loss []float64 `json:"loss"` // at the start, and after each step
	Stop Stop      `json:"stop"`
	// Stress, for Isometry, is sqrt(Σ (g − |W'(log X_i − log X_j)W|)² / Σ g²) over the geodesic distances g that it used.
	Stress float64 `json:"stress,omitempty"`
}

// A Stop is why an iteration ended.
type Stop string

const (
	Converged  Stop = "converged"
	OutOfSteps Stop = "ran out of steps"
)

func (t Trace) String() string {
	text := fmt.Sprintf("%s after %d steps, with the loss from %.6g to %.6g", t.Stop, len(t.Loss)-1, t.Loss[0], t.last())
	if t.Stress > 0 {
		text += fmt.Sprintf(" and a distance stress of %.3f", t.Stress)
	}
	return text
}

func (t Trace) last() float64 { return t.Loss[len(t.Loss)-1] }

// Apply reduces one matrix.
func (b *Bilinear) Apply(x *geom.SPD) (*geom.SPD, error) {
	if x.Order() != b.W.Rows {
		return nil, fmt.Errorf("the matrix has order %d, and the reducer takes %d", x.Order(), b.W.Rows)
	}
	if !b.Log {
		return x.Project(b.W)
	}
	log, err := logOf(x)
	if err != nil {
		return nil, err
	}
	return geom.Exp(sandwich(b.W.T(), log))
}

// Inside this package a basis is W', with orthonormal rows.

// sandwich returns W'AW for a symmetric A.
func sandwich(basis, a *nd.Matrix) *nd.Matrix {
	return linalg.MulSymmetric(linalg.N(linalg.Mul(linalg.N(basis), linalg.N(a))), linalg.T(basis))
}

// logOf goes through the point's own copy, which folds share.
func logOf(x *geom.SPD) (*nd.Matrix, error) {
	v, err := x.LogVector()
	if err != nil {
		return nil, err
	}
	return geom.Symmetric(v)
}

// centredLogs returns A_i = log X_i − mean log X, each flattened to a row.
func centredLogs(ctx context.Context, points []*geom.SPD) (*nd.Matrix, error) {
	logs := nd.NewMatrix(len(points), points[0].Order()*points[0].Order())
	err := par.Do(ctx, len(points), func(i int) error {
		log, err := logOf(points[i])
		if err == nil {
			copy(logs.Row(i), log.Data)
		}
		return err
	})
	linalg.CentreColumns(logs)
	return logs, err
}

// check settles the dimension, and confirms that the training set suits it.
func (s *Search) check(t Train, supervised bool) error {
	if len(t.Points) < 2 {
		return errors.New("two or more training samples are needed")
	}
	order := t.Points[0].Order()
	for _, p := range t.Points {
		if p.Order() != order {
			return fmt.Errorf("the matrices have orders %d and %d", order, p.Order())
		}
	}
	if s.Dim == 0 {
		s.Dim = (order + 1) / 2
	}
	if s.Dim < 1 || s.Dim > order {
		return fmt.Errorf("matrices of order %d cannot be reduced to %d", order, s.Dim)
	}
	if supervised && len(t.Labels.Of) != len(t.Points) {
		return errors.New("a label is needed for each sample")
	}
	if supervised {
		return t.Labels.Check()
	}
	return nil
}

// squaredDists returns a table of its own.
func (t Train) squaredDists(ctx context.Context, m geom.Metric[*geom.SPD]) (*nd.Matrix, error) {
	dists, err := t.dists(ctx, m)
	if err != nil {
		return nil, err
	}
	squares := dists.Clone()
	for i, d := range squares.Data {
		squares.Data[i] = d * d
	}
	return squares, nil
}

func (t Train) dists(ctx context.Context, m geom.Metric[*geom.SPD]) (*nd.Matrix, error) {
	if t.Dists == nil {
		return m.Pairs(ctx, t.Points)
	}
	dists, err := t.Dists(m)
	if err == nil && (dists.CheckSquare() != nil || dists.Rows != len(t.Points)) {
		err = errors.New("the table of distances does not match the points")
	}
	return dists, err
}

// best runs solve from the start and from each random restart, and keeps the least loss.
func (s Search) best(start *nd.Matrix, solve func(start *nd.Matrix) (*nd.Matrix, Trace, error)) (best *Bilinear, err error) {
	rng := rand.New(rand.NewPCG(s.Seed, 1))
	for range 1 + max(0, s.Restarts) {
		basis, trace, err := solve(start)
		if err != nil {
			return nil, err
		}
		if best == nil || trace.last() < best.Trace.last() {
			best = &Bilinear{W: basis.T(), Trace: trace}
		}
		start = nd.NewMatrix(start.Rows, start.Cols)
		for i := range start.Data {
			start.Data[i] = rng.NormFloat64()
		}
		linalg.Orthonormalise(start)
	}
	return best, nil
}
