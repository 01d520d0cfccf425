package geom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Subspace is a point of a Grassmann manifold. Like vectors, subspaces of
// different lengths are compared with their centres aligned and zeros around.
type Subspace struct {
	basis  *nd.Matrix // orthonormal rows, and then a row of zeros for each dimension that is missing
	blocks int        // equal parts of a row, each aligned by itself
	rank   int
}

// NewSubspace returns the span of a matrix's columns.
func NewSubspace(columns *nd.Matrix) (*Subspace, error) {
	if err := columns.Check(); err != nil {
		return nil, err
	}
	return spanOf(columns.T(), 1), nil
}

// spanOf orthonormalises rows in place. A row that adds no direction is left out.
func spanOf(rows *nd.Matrix, blocks int) *Subspace {
	s := &Subspace{basis: rows, blocks: blocks}
	for i := range rows.Rows {
		row := slices.Clone(rows.Row(i))
		clear(rows.Row(i))
		if peak := linalg.MaxAbs(row); peak > 1e-300 {
			simd.Scale(1/peak, row)
			if linalg.Orthogonalise(row, rows.RowRange(0, s.rank)) > 1e-13 {
				copy(rows.Row(s.rank), row)
				s.rank++
			}
		}
	}
	return s
}

// RestoreSubspace undoes Basis and Blocks, without changing a bit.
func RestoreSubspace(basis *nd.Matrix, blocks int) (*Subspace, error) {
	if err := basis.Check(); err != nil {
		return nil, err
	}
	if blocks < 1 || basis.Rows%blocks != 0 {
		return nil, errors.New("the basis does not divide into its blocks")
	}
	s := &Subspace{basis: basis.T(), blocks: blocks}
	for i := range s.basis.Rows {
		switch length := linalg.Norm(s.basis.Row(i)); {
		case math.Abs(length-1) < 1e-9 && s.rank == i:
			s.rank++
		case length != 0:
			return nil, errors.New("the basis is not orthonormal")
		}
	}
	return s, nil
}

// Basis returns orthonormal columns, and then zeros for any dimension that the data did not have.
func (s *Subspace) Basis() *nd.Matrix { return s.basis.T() }

// Blocks returns how many stacked parts a basis vector has: those of ARMA, or else 1.
func (s *Subspace) Blocks() int { return s.blocks }

// An SVD is the leading left singular vectors and values of a matrix.
type SVD struct {
	*Subspace // each vector has its largest-magnitude entry positive
	Values    []float64
}

// NewSVD decomposes a real matrix, or frames as columns, up to the given rank.
// A singular value under 1e-7 of the first counts as 0, and its vector is zeros.
func NewSVD(ctx context.Context, a nd.Array, rank int) (*SVD, error) {
	if len(a.Shape) != 2 {
		steps, err := byTime(a)
		if err != nil {
			return nil, err
		}
		return truncatedSVD(ctx, steps, rank, 1)
	}
	if err := checkReal(a); err != nil {
		return nil, err
	}
	a = a.Standard()
	return matrixSVD(ctx, &nd.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: a.Re}, rank)
}

// matrixSVD leaves out empty rows, where every vector is 0. Most rows of a thresholded spectrogram are.
func matrixSVD(ctx context.Context, m *nd.Matrix, rank int) (*SVD, error) {
	filled := slices.DeleteFunc(nd.Range(m.Rows), func(i int) bool { return linalg.MaxAbs(m.Row(i)) == 0 })
	if len(filled) == m.Rows || len(filled) < max(rank, 1) {
		return truncatedSVD(ctx, m.T(), rank, 1)
	}
	kept := nd.NewMatrix(len(filled), m.Cols)
	for k, i := range filled {
		copy(kept.Row(k), m.Row(i))
	}
	svd, err := truncatedSVD(ctx, kept.T(), rank, 1)
	if err != nil {
		return nil, err
	}
	short := svd.basis
	svd.basis = nd.NewMatrix(rank, m.Rows)
	for k := range rank {
		for j, v := range short.Row(k) {
			svd.basis.Row(k)[filled[j]] = v
		}
	}
	return svd, nil
}

// truncatedSVD finds the directions that the rows spread along, from the smaller of their two Gram matrices.
func truncatedSVD(ctx context.Context, rows *nd.Matrix, rank, blocks int) (*SVD, error) {
	if rank < 1 || rank > rows.Cols {
		return nil, fmt.Errorf("its columns have %d entries, so they cannot give a subspace of rank %d", rows.Cols, rank)
	}
	peak := linalg.MaxAbs(rows.Data)
	if peak < 1e-300 {
		return nil, errors.New("it is all zeros, so it spans nothing")
	}
	if peak < 1e-100 || peak > 1e100 {
		rows = scaled(rows.Clone(), 1/peak)
	} else {
		peak = 1
	}
	left, right := linalg.T(rows), linalg.N(rows)
	if rows.Rows < rows.Cols {
		left, right = right, left
	}
	e, err := linalg.LeadingEigen(ctx, linalg.MulSymmetric(left, right), rank)
	if err != nil {
		return nil, err
	}
	if rows.Rows < rows.Cols {
		e.Vectors = product(e.Vectors, rows)
	}
	basis, values := nd.NewMatrix(rank, rows.Cols), make([]float64, rank)
	for k, square := range e.Values {
		if square > 1e-14*e.Values[0] {
			simd.Axpy(linalg.LeadingSign(e.Vectors.Row(k)), e.Vectors.Row(k), basis.Row(k))
			values[k] = peak * math.Sqrt(square)
		}
	}
	return &SVD{spanOf(basis, blocks), values}, nil
}

// ARMA describes a series by the linear system z(t+1) = A z(t), x(t) = C z(t) of order Dim.
type ARMA struct{ Dim, Blocks int }

// System fits C, the leading left singular vectors, and A, by least squares on the states z = C'x.
func (m ARMA) System(ctx context.Context, series nd.Array) (c, a *nd.Matrix, err error) {
	steps, err := byTime(series)
	if err != nil {
		return nil, nil, err
	}
	if m.Dim >= steps.Rows {
		return nil, nil, fmt.Errorf("%d time steps are too few for a system of order %d", steps.Rows, m.Dim)
	}
	svd, err := truncatedSVD(ctx, steps, m.Dim, 1)
	if err != nil {
		return nil, nil, err
	}
	states := scaled(linalg.Mul(linalg.N(steps), linalg.T(svd.basis)), 1/svd.Values[0])
	before, after := states.RowRange(0, states.Rows-1), states.RowRange(1, states.Rows)
	e, err := linalg.SymmetricEigen(linalg.MulSymmetric(linalg.T(before), linalg.N(before)))
	if err != nil {
		return nil, nil, err
	}
	pseudoInverse := e.Func(func(v float64) float64 {
		if v > 1e-15*e.Values[0] && v > 0 {
			return 1 / v
		}
		return 0
	})
	return svd.Basis(), product(linalg.Mul(linalg.T(after), linalg.N(before)), pseudoInverse), nil
}

// Subspace returns the span of the observability matrix [C; CA; …; CA^(Blocks−1)].
func (m ARMA) Subspace(ctx context.Context, series nd.Array) (*Subspace, error) {
	block, a, err := m.System(ctx, series)
	if err != nil {
		return nil, err
	}
	if count, err := nd.Count(m.Blocks, block.Rows, block.Cols); count == 0 {
		return nil, cmp.Or(err, errors.New("one or more blocks are needed"))
	}
	stacked := &nd.Matrix{Rows: m.Blocks * block.Rows, Cols: block.Cols}
	for range m.Blocks {
		stacked.Data, block = append(stacked.Data, block.Data...), product(block, a)
	}
	if nd.FirstNonFinite(stacked.Data) >= 0 {
		return nil, errors.New("the system is unstable; use fewer blocks")
	}
	return spanOf(stacked.T(), m.Blocks), nil
}

// align pads the subspaces to one length.
func align(points []*Subspace) ([]*Subspace, error) {
	if len(points) == 0 {
		return nil, errors.New("there are no subspaces")
	}
	first, width := points[0], 0
	for _, p := range points {
		if p.basis.Rows != first.basis.Rows || p.blocks != first.blocks {
			return nil, fmt.Errorf("a subspace of rank %d in %d blocks cannot be compared with one of rank %d in %d", p.basis.Rows, p.blocks, first.basis.Rows, first.blocks)
		}
		width = max(width, p.basis.Cols/p.blocks)
	}
	points = slices.Clone(points)
	for i, p := range points {
		if lines := p.basis.Rows * p.blocks; p.basis.Cols < width*p.blocks {
			padded := Window{lines, width}.Pad(nd.Real(p.basis.Data, lines, p.basis.Cols/p.blocks))
			points[i] = &Subspace{&nd.Matrix{Rows: p.basis.Rows, Cols: width * p.blocks, Data: padded.Re}, p.blocks, p.rank}
		}
	}
	return points, nil
}

// stack returns all the bases, one under another.
func stack(points []*Subspace) *nd.Matrix {
	m := &nd.Matrix{Rows: len(points) * points[0].basis.Rows, Cols: points[0].basis.Cols}
	m.Data = make([]float64, 0, m.Rows*m.Cols)
	for _, p := range points {
		m.Data = append(m.Data, p.basis.Data...)
	}
	return m
}
