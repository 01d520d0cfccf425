package geom

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Euclid is the metric |a − b|.
//
// It sums squared differences and never expands them into inner products, so a
// large common offset costs no accuracy. Binary vectors go by population count.
type Euclid struct{}

// Pairs implements Metric.
func (Euclid) Pairs(ctx context.Context, points []*Vector) (*nd.Matrix, error) {
	return euclidTable(ctx, points, nd.NewMatrix(len(points), len(points)), true)
}

// Between implements Metric.
func (Euclid) Between(ctx context.Context, rows, cols []*Vector) (*nd.Matrix, error) {
	table := nd.NewMatrix(len(rows), len(cols))
	if len(rows) <= simd.TileRows && areBytes(rows, cols) {
		setSquaresOfFewBytes(rows, cols, table)
		return takeRoots(table, false)
	}
	return euclidTable(ctx, slices.Concat(rows, cols), table, false)
}

// Mean implements Averager.
func (Euclid) Mean(ctx context.Context, points []*Vector) (*Vector, error) {
	w, err := WindowOf(points)
	if err != nil {
		return nil, err
	}
	mean, err := par.Sum(ctx, len(points), 64, w.Size(), func(lo, hi int, sum []float64) error {
		for _, p := range points[lo:hi] {
			simd.Axpy(1/float64(len(points)), w.Fill(p).Re, sum)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return NewVector(nd.Real(mean, w...))
}

// euclidTable fills a table whose rows are the first of the points, and its columns the last.
func euclidTable(ctx context.Context, points []*Vector, table *nd.Matrix, symmetric bool) (*nd.Matrix, error) {
	if len(table.Data) == 0 {
		return table, nil
	}
	if err := fillSquares(ctx, points, table, symmetric); err != nil {
		return nil, err
	}
	return takeRoots(table, symmetric)
}

// fillSquares finds the squared distances in the quickest way for those points.
func fillSquares(ctx context.Context, points []*Vector, table *nd.Matrix, symmetric bool) error {
	if areBytes(points, nil) {
		return addSquaresOfBytes(ctx, points, table, symmetric)
	}
	w, err := WindowOf(points)
	switch {
	case err != nil:
		return err
	case !slices.ContainsFunc(points, func(v *Vector) bool { return !v.isBinary() }):
		return countDifferences(ctx, w, points, table, symmetric)
	case !symmetric && table.Rows <= simd.TileRows:
		return addSquaresOfFew(ctx, w, points, table)
	}
	return addSquares(ctx, w, points, table, symmetric)
}

// addSquares adds the squared distances to the table.
func addSquares(ctx context.Context, w Window, points []*Vector, table *nd.Matrix, lower bool) error {
	return w.Strips(ctx, points, func(_ int, strip *nd.Matrix) error {
		return linalg.Sum{
			Term:  simd.SquaredDiff,
			A:     linalg.N(strip.RowRange(0, table.Rows)),
			B:     linalg.T(strip.RowRange(len(points)-table.Cols, len(points))),
			Lower: lower,
		}.AddParallel(ctx, table)
	})
}

// addSquaresOfFew gives the same bits. With few rows the cost is in moving the columns, so it takes only as many as stay in the cache.
func addSquaresOfFew(ctx context.Context, w Window, points []*Vector, table *nd.Matrix) error {
	const block = 32
	rows, cols := points[:table.Rows], points[table.Rows:]
	return par.Do(ctx, (len(cols)+block-1)/block, func(k int) error {
		some := cols[k*block : min((k+1)*block, len(cols))]
		part := nd.NewMatrix(len(rows), len(some))
		err := addSquares(ctx, w, slices.Concat(rows, some), part, false)
		for i := range rows {
			copy(table.Row(i)[k*block:], part.Row(i))
		}
		return err
	})
}

// takeRoots turns squared distances into distances. If symmetric, it reads the lower triangle.
func takeRoots(table *nd.Matrix, symmetric bool) (*nd.Matrix, error) {
	for i := range table.Rows {
		row := table.Row(i)
		if symmetric {
			row = row[:i+1]
		}
		if !(f64.Sum(row) <= math.MaxFloat64) {
			return nil, errors.New("a distance overflows; scale the values down")
		}
		f64.Sqrt(row, row)
	}
	if symmetric {
		linalg.Mirror(table)
	}
	return table, nil
}

// countDifferences adds the squared distances of binary vectors to the table.
func countDifferences(ctx context.Context, w Window, points []*Vector, table *nd.Matrix, lower bool) error {
	const rowBlock, wordBlock = 64, 512 // four columns' words stay in the first-level cache
	stride := (wordsFor(w.Size()) + simd.HammingWords - 1) / simd.HammingWords * simd.HammingWords
	packed := make([]uint64, (len(points)+3)*stride) // Hamming4 may read three strings past the last
	err := par.Do(ctx, len(points), func(i int) error {
		w.pack(points[i], packed[i*stride:][:stride])
		return nil
	})
	if err != nil {
		return err
	}
	columns := packed[(len(points)-table.Cols)*stride:]
	return par.Ranges(ctx, table.Rows, rowBlock, func(top, bottom int) {
		cols := table.Cols
		if lower {
			cols = bottom
		}
		for k := 0; k < stride; k += wordBlock {
			words := min(wordBlock, stride-k)
			for j := 0; j < cols; j += 4 {
				for i := top; i < bottom; i++ {
					counts := simd.Hamming4(packed[i*stride+k:][:words], columns[j*stride+k:], stride)
					for c, n := range counts[:min(4, cols-j)] {
						table.Data[i*table.Cols+j+c] += float64(int64(n))
					}
				}
			}
		}
	})
}
