package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"
	"github.com/tphakala/simd/i8"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Code maps x to round(Gains · Basis' (x − Mean)). Its own numbers take little room too.
type Code struct {
	Window geom.Window
	Mean   []float64 // in single precision
	Basis  []int8    // a row for each entry of the window, and a column for each gain; nil stands for the identity
	Gains  []float64 // one for all, if Basis is nil
}

// Apply returns the code of each vector. Its bits do not depend on the other vectors.
func (c *Code) Apply(ctx context.Context, vectors ...*geom.Vector) ([]*geom.Vector, error) {
	const atOnce = 96
	if err := c.Window.CheckAxes(vectors...); err != nil {
		return nil, err
	}
	codes := make([]*geom.Vector, len(vectors))
	return codes, par.Do(ctx, (len(vectors)+atOnce-1)/atOnce, func(k int) error {
		some := vectors[k*atOnce : min((k+1)*atOnce, len(vectors))]
		rows, err := c.unrounded(ctx, some)
		if err != nil {
			return err
		}
		f64.Round(rows.Data, rows.Data)
		whole, err := geom.WholeVectors(rows)
		copy(codes[k*atOnce:], whole)
		return err
	})
}

var codeScratch, basisScratch linalg.Scratch[float32]

func (c *Code) unrounded(ctx context.Context, vectors []*geom.Vector) (*nd.Matrix, error) {
	if c.Basis == nil {
		rows := c.Window.Rows(vectors)
		for row := range slices.Chunk(rows.Data, rows.Cols) {
			f64.Sub(row, row, c.Mean)
			simd.Scale(c.Gains[0], row)
		}
		return rows, nil
	}
	x := codeScratch.Borrow(linalg.RoundUp(len(vectors), simd.TileRows), len(c.Mean)) // whole tiles need no copying
	defer x.Return()
	clear(x.RowRange(len(vectors), x.Rows).Data)
	gain := linalg.MaxAbs(c.Gains)
	if err := c.centre(ctx, x.Table, vectors, gain); err != nil {
		return nil, err
	}
	rows := c.products(x.Table).RowRange(0, len(vectors)).Matrix()
	shares := slices.Clone(c.Gains)
	simd.Scale(1/max(gain, math.SmallestNonzeroFloat64), shares)
	for row := range slices.Chunk(rows.Data, rows.Cols) {
		f64.Mul(row, row, shares)
	}
	return rows, nil
}

// centre sets each row of x to gain · (a vector − Mean).
func (c *Code) centre(ctx context.Context, x linalg.Table[float32], vectors []*geom.Vector, gain float64) error {
	const largest = 1e15 // so that no sum of products overflows single precision
	return par.Ranges(ctx, len(vectors), 128, func(lo, hi int) {
		row := make([]float64, x.Cols)
		for i := lo; i < hi; i++ {
			c.Window.FillInto(row, vectors[i])
			f64.Sub(row, row, c.Mean)
			f64.Scale(row, row, gain)
			f64.Clamp(row, row, -largest, largest)
			simd.Convert(x.Row(i), row)
		}
	})
}

// products returns x · Basis. It widens only as much of the basis at a time as stays in the cache.
func (c *Code) products(x linalg.Table[float32]) linalg.Table[float32] {
	const rowsAtOnce = 96
	directions := len(c.Gains)
	products, part := linalg.NewTable[float32](x.Rows, directions), basisScratch.Borrow(rowsAtOnce, directions)
	defer part.Return()
	for top := 0; top < x.Cols; top += rowsAtOnce {
		bottom := min(top+rowsAtOnce, x.Cols)
		i8.Dequantize(part.Data, c.Basis[top*directions:bottom*directions], 1, 0)
		linalg.SumOf[float32]{A: x.N().ColRange(top, bottom), B: part.N()}.Add(products)
	}
	return products
}
