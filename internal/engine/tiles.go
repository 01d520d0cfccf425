package engine

import (
	"context"

	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// A tile is a block of a square table, on or under its diagonal.
type tile struct{ top, bottom, left, right int }

// lowerTiles covers the lower triangle of a table.
func lowerTiles(n int) (tiles []tile) {
	const side = 192 // a whole number of the product's own tiles, of which two tables fit the second-level cache
	for top := 0; top < n; top += side {
		for left := 0; left <= top; left += side {
			tiles = append(tiles, tile{top, min(top+side, n), left, min(left+side, n)})
		}
	}
	return tiles
}

// end is where a row of the tile stops, which is at the diagonal if it gets there.
func (t tile) end(row int) int { return min(t.right, row+1) }

// A tileReader shows each row of a tile's distances to a function. Any number of goroutines may use it.
type tileReader func(t tile, see func(row int, dists []float64)) error

// tileReader reads the distances among the batch's points. It holds no table of its own, unless that is dear to make.
func (b *batch) tileReader(ctx context.Context, m stage.Metric) (tileReader, error) {
	switch {
	case b.column != nil && b.changed() == nil:
		table, err := b.sharedTable(ctx, m)
		if err != nil {
			return nil, err
		}
		return table.tileReader(b.rows), nil
	case b.column == nil && (b.pass == nil || isQuickToMeasure(m, b.points)):
		return measuringReader(ctx, m, b.points), nil
	}
	dists, err := b.DistancesTo(ctx, m, b)
	return func(t tile, see func(int, []float64)) error {
		for i := t.top; i < t.bottom; i++ {
			see(i, dists.Row(i)[t.left:t.end(i)])
		}
		return nil
	}, err
}

func (s sharedTable) tileReader(rows []int) tileReader {
	places := nd.Pick(s.place, rows)
	return func(t tile, see func(int, []float64)) error {
		dists := make([]float64, t.right-t.left)
		for i := t.top; i < t.bottom; i++ {
			cols := places[t.left:t.end(i)]
			s.gather(dists, places[i], cols)
			see(i, dists[:len(cols)])
		}
		return nil
	}
}

func measuringReader(ctx context.Context, m stage.Metric, points []any) tileReader {
	return func(t tile, see func(int, []float64)) (err error) {
		var dists *nd.Matrix
		if t.top == t.left {
			dists, err = m.Pairs(ctx, points[t.top:t.bottom])
		} else {
			dists, err = m.Between(ctx, points[t.top:t.bottom], points[t.left:t.right])
		}
		for i := t.top; i < t.bottom && err == nil; i++ {
			see(i, dists.Row(i - t.top)[:t.end(i)-t.left])
		}
		return err
	}
}
