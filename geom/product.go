package geom

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
)

// A Product is a list of SPD matrices of one order: a point of a product of SPD manifolds. It keeps only their logarithms.
type Product struct{ logs *Vector }

// NewProduct makes a point of a matrix with one SPD matrix's LogVector in each row. It may keep the values.
func NewProduct(logs *nd.Matrix) (*Product, error) {
	if err := logs.Check(); err != nil {
		return nil, err
	}
	_, err := Symmetric(denseVector([]int{logs.Cols}, logs.Row(0)))
	return &Product{denseVector([]int{logs.Rows, logs.Cols}, logs.Data).narrowed()}, err
}

// Logs returns a copy of what NewProduct takes.
func (p *Product) Logs() *nd.Matrix {
	return &nd.Matrix{Rows: p.Len(), Cols: p.logs.width(), Data: p.logs.Array().Re}
}

// Len returns the number of matrices.
func (p *Product) Len() int { return p.logs.shape[0] }

// Vector returns all the logarithms, a matrix to a row. Its Euclidean distances are the log-Euclidean ones.
func (p *Product) Vector() *Vector { return p.logs }

// Part returns matrix k, which must exist.
func (p *Product) Part(k int) (*SPD, error) {
	row := make([]float64, p.logs.width())
	p.logs.writeLine(k, row)
	log, err := Symmetric(denseVector([]int{len(row)}, row))
	if err != nil {
		return nil, err
	}
	return Exp(log)
}

// ProductOf extends a metric to products: squared distances add.
type ProductOf struct{ Part Averager[*SPD] }

// Pairs implements Metric.
func (m ProductOf) Pairs(ctx context.Context, points []*Product) (*nd.Matrix, error) {
	return m.table(ctx, points, len(points), true)
}

// Between implements Metric.
func (m ProductOf) Between(ctx context.Context, rows, cols []*Product) (*nd.Matrix, error) {
	return m.table(ctx, slices.Concat(rows, cols), len(rows), false)
}

func (m ProductOf) table(ctx context.Context, points []*Product, rows int, symmetric bool) (squares *nd.Matrix, err error) {
	vectors, err := productVectors(points)
	if err != nil {
		return nil, err
	}
	if m.Part == (LogEuclid{}) {
		return tableOf(ctx, Euclid{}, vectors, rows, symmetric)
	}
	for k := range points[0].Len() {
		parts, err := partsOf(ctx, points, k)
		if err != nil {
			return nil, err
		}
		dists, err := tableOf(ctx, m.Part, parts, rows, symmetric)
		if err != nil {
			return nil, err
		}
		if k == 0 {
			squares = nd.NewMatrix(dists.Rows, dists.Cols)
		}
		for i, d := range dists.Data {
			squares.Data[i] += d * d
		}
	}
	return takeRoots(squares, false)
}

func tableOf[P any](ctx context.Context, m Metric[P], points []P, rows int, symmetric bool) (*nd.Matrix, error) {
	if symmetric {
		return m.Pairs(ctx, points)
	}
	return m.Between(ctx, points[:rows], points[rows:])
}

func partsOf(ctx context.Context, points []*Product, k int) ([]*SPD, error) {
	return par.Map(ctx, len(points), func(i int) (*SPD, error) { return points[i].Part(k) })
}

func productVectors(points []*Product) (vectors []*Vector, err error) {
	if len(points) == 0 {
		return nil, errors.New("there are no points")
	}
	for _, p := range points {
		if first := points[0]; !slices.Equal(p.logs.shape, first.logs.shape) {
			return nil, fmt.Errorf("%d cells of %d values cannot be compared with %d of %d", p.Len(), p.logs.width(), first.Len(), first.logs.width())
		}
		vectors = append(vectors, p.Vector())
	}
	return vectors, nil
}

// Mean implements Averager, part by part.
func (m ProductOf) Mean(ctx context.Context, points []*Product) (*Product, error) {
	vectors, err := productVectors(points)
	if err != nil {
		return nil, err
	}
	logs := nd.NewMatrix(points[0].Len(), points[0].logs.width())
	if m.Part == (LogEuclid{}) {
		mean, err := Euclid{}.Mean(ctx, vectors)
		if err != nil {
			return nil, err
		}
		logs.Data = mean.Array().Re
		return NewProduct(logs)
	}
	err = par.Do(ctx, logs.Rows, func(k int) error {
		parts, err := partsOf(ctx, points, k)
		if err != nil {
			return err
		}
		mean, err := m.Part.Mean(ctx, parts)
		if err != nil {
			return err
		}
		log, err := mean.LogVector()
		if err == nil {
			copy(logs.Row(k), log.values)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return NewProduct(logs)
}
