package geom

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/i8"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Vectors of bytes have quicker ways to their distances. Each way is exact, so all give the same bits.

// mostBytesInDot keeps the sum of their products within 32 bits.
const mostBytesInDot = 1 << 16

// ByteVectors cuts small whole numbers into vectors of size values each, which go on sharing that memory.
func ByteVectors(values []int8, size int) []*Vector {
	shape, all := []int{size}, make([]Vector, len(values)/max(1, size))
	vectors, empty := make([]*Vector, len(all)), new(wide)
	for i := range all {
		own := values[i*size:][:size]
		all[i] = Vector{shape: shape, bytes: own, squares: int(i8.DotProduct(own, own)), wide: empty}
		vectors[i] = &all[i]
	}
	return vectors
}

// WholeVectors makes a point of each row of whole numbers, in bytes where they fit.
func WholeVectors(rows *nd.Matrix) (vectors []*Vector, err error) {
	if err := rows.Check(); err != nil {
		return nil, err
	}
	values := make([]int8, len(rows.Data))
	for i, v := range rows.Data {
		values[i] = int8(v)
	}
	vectors = ByteVectors(values, rows.Cols)
	for i := range vectors {
		if linalg.MaxAbs(rows.Row(i)) <= math.MaxInt8 {
			continue
		}
		if vectors[i], err = NewVector(nd.Real(rows.Row(i))); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// areBytes reports whether the vectors of both lists are all of bytes, and of one size. The first must have some.
func areBytes(some, others []*Vector) bool {
	if len(some) == 0 {
		return false
	}
	size := len(some[0].bytes)
	isOdd := func(v *Vector) bool { return len(v.bytes) != size }
	fitsDot := size > 0 && size <= mostBytesInDot
	return fitsDot && !slices.ContainsFunc(some, isOdd) && !slices.ContainsFunc(others, isOdd)
}

var byteScratch, squareScratch linalg.Scratch[float32]

// addSquaresOfBytes is addSquares in single precision, for as many entries at a time as that sums exactly.
func addSquaresOfBytes(ctx context.Context, points []*Vector, table *nd.Matrix, lower bool) error {
	const exactDepth = 256 // 256 · 255² < 2²⁴
	size := len(points[0].bytes)
	strip := byteScratch.Borrow(len(points), min(size, exactDepth))
	defer strip.Return()
	squares := squareScratch.Borrow(table.Rows, table.Cols)
	defer squares.Return()
	wide := make([]float64, table.Cols)
	for left := 0; left < size; left += exactDepth {
		depth := min(exactDepth, size-left)
		for i, v := range points {
			i8.Dequantize(strip.Row(i), v.bytes[left:][:depth], 1, 0)
		}
		clear(squares.Data)
		err := linalg.SumOf[float32]{
			Term:  simd.SquaredDiff,
			A:     strip.RowRange(0, table.Rows).N().ColRange(0, depth),
			B:     strip.RowRange(len(points)-table.Cols, len(points)).T().RowRange(0, depth),
			Lower: lower,
		}.AddParallel(ctx, squares.Table)
		if err != nil {
			return err
		}
		for i := range table.Rows {
			simd.Convert(wide, squares.Row(i))
			simd.Axpy(1, wide, table.Row(i))
		}
	}
	return nil
}

// setSquaresOfFewBytes reads the columns where they lie: |a − b|² = |a|² + |b|² − 2 a·b, in whole numbers.
func setSquaresOfFewBytes(rows, allCols []*Vector, table *nd.Matrix) {
	const atOnce = 128
	var values [atOnce][]int8
	var products [atOnce]int32
	for left := 0; left < table.Cols; left += atOnce {
		cols := allCols[left:min(left+atOnce, table.Cols)]
		for j, b := range cols {
			values[j] = b.bytes
		}
		for i, a := range rows {
			i8.DotProductBatch(products[:len(cols)], values[:len(cols)], a.bytes)
			squares := table.Row(i)[left:]
			for j, b := range cols {
				squares[j] = float64(int64(a.squares) + int64(b.squares) - 2*int64(products[j]))
			}
		}
	}
}
