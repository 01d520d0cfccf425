package geom

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// MaxCloud is the most points of a cloud that EMD and Hausdorff take.
const MaxCloud = 2048

// Hausdorff is the farthest that a point of either cloud lies from the other cloud.
type Hausdorff struct{}

// Pairs implements Metric.
func (m Hausdorff) Pairs(ctx context.Context, points []*Cloud) (*nd.Matrix, error) {
	return pairwise(ctx, points, nil, m.dist)
}

// Between implements Metric.
func (m Hausdorff) Between(ctx context.Context, rows, cols []*Cloud) (*nd.Matrix, error) {
	return pairwise(ctx, rows, append([]*Cloud{}, cols...), m.dist)
}

func (Hausdorff) dist(a, b *Cloud) (float64, error) {
	costs, err := groundDistances(a, b)
	if err != nil {
		return 0, err
	}
	farthest, nearest := 0.0, slices.Clone(costs.Row(0))
	for row := range slices.Chunk(costs.Data, costs.Cols) {
		farthest = max(farthest, slices.Min(row))
		for j, d := range row {
			nearest[j] = min(nearest[j], d)
		}
	}
	return max(farthest, slices.Max(nearest)), nil
}

// groundDistances returns the distances between two clouds' points, the same whichever comes first.
func groundDistances(a, b *Cloud) (*nd.Matrix, error) {
	if a.Dim() != b.Dim() || max(a.Len(), b.Len()) > MaxCloud {
		return nil, fmt.Errorf("clouds of %d x %d and %d x %d cannot be compared; they need one dimension, and at most %d points", a.Dim(), a.Len(), b.Dim(), b.Len(), MaxCloud)
	}
	if cmp.Or(a.Len()-b.Len(), slices.Compare(a.points.Data, b.points.Data)) < 0 {
		a, b = b, a
	}
	costs := nd.NewMatrix(a.Len(), b.Len())
	linalg.Sum{Term: simd.SquaredDiff, A: linalg.N(a.points), B: linalg.T(b.points)}.Add(costs)
	return takeRoots(costs, false)
}

// EMD is the earth mover's distance: the exact cost of the best transport between two clouds.
type EMD struct{}

// Pairs implements Metric.
func (m EMD) Pairs(ctx context.Context, points []*Cloud) (*nd.Matrix, error) {
	return pairwise(ctx, points, nil, m.dist(ctx))
}

// Between implements Metric.
func (m EMD) Between(ctx context.Context, rows, cols []*Cloud) (*nd.Matrix, error) {
	return pairwise(ctx, rows, append([]*Cloud{}, cols...), m.dist(ctx))
}

func (EMD) dist(ctx context.Context) func(a, b *Cloud) (float64, error) {
	return func(a, b *Cloud) (float64, error) {
		costs, err := groundDistances(a, b)
		if err != nil {
			return 0, err
		}
		return transport(ctx, costs)
	}
}

// transport ships Cols units from each row to take up Rows units at each column,
// by successive shortest paths, and returns the cost of a unit.
func transport(ctx context.Context, costs *nd.Matrix) (float64, error) {
	rows, cols := costs.Rows, costs.Cols
	flow, room := make([]int32, cols*rows), slices.Repeat([]int32{int32(rows)}, cols) // flow is by column, then row
	price, dist := make([]float64, cols), make([]float64, cols)
	from, via := make([]int, cols), make([]int, rows) // the row that reaches each column, and the column each row
	open := nd.Range(cols)
	for source := range rows {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		for supply := int32(cols); supply > 0; {
			for j, c := range costs.Row(source) {
				dist[j], from[j] = c-price[j], source
			}
			for i := range via[:source+1] {
				via[i] = -1
			}
			// Dijkstra's search over columns, until one has room. Those after left are closed.
			var sink int
			left := cols
			for {
				best := 0
				for k, j := range open[:left] {
					if dist[j] < dist[open[best]] {
						best = k
					}
				}
				if sink = open[best]; room[sink] > 0 {
					break
				}
				left--
				open[best], open[left] = open[left], sink
				for i, units := range flow[sink*rows:][:source] { // rows that could ship elsewhere instead
					if units == 0 || via[i] >= 0 {
						continue
					}
					via[i] = sink
					row := costs.Row(i)
					base := dist[sink] - row[sink] + price[sink]
					for _, j := range open[:left] {
						if d := base + row[j] - price[j]; d < dist[j] {
							dist[j], from[j] = d, i
						}
					}
				}
			}
			for _, j := range open[left:] {
				price[j] += dist[j] - dist[sink]
			}
			units := min(supply, room[sink])
			for i := from[sink]; i != source; i = from[via[i]] {
				units = min(units, flow[via[i]*rows+i])
			}
			for j := sink; ; j = via[from[j]] {
				if flow[j*rows+from[j]] += units; from[j] == source {
					break
				}
				flow[via[from[j]]*rows+from[j]] -= units
			}
			supply, room[sink] = supply-units, room[sink]-units
		}
	}
	total := 0.0
	for at, units := range flow {
		total += float64(units) * costs.At(at%rows, at/rows)
	}
	return total / float64(rows*cols), nil
}
