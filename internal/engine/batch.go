package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// A batch is some samples at one place in a pipeline. It implements stage.Batch, and never changes.
type batch struct {
	points []any
	pass   *Pass // that the samples belong to; nil for the points that a model keeps

	// While some points are still a column's, that column's shared tables apply to them.
	column *column
	rows   []int // in the Store
}

func (b *batch) Points() []any { return b.points }

func (b *batch) Groups(column string) ([]string, error) {
	if b.pass == nil || b.pass.store == nil {
		return nil, nil
	}
	return b.pass.store.source.Groups(column, b.rows)
}

func (b *batch) DistancesAmong(ctx context.Context, m stage.Metric, places []int) (*nd.Matrix, error) {
	some := b.pick(places)
	switch {
	case b.column != nil && some.changed() == nil:
		return some.fromSharedTable(ctx, m, some)
	case b.pass == nil || b.column != nil || isQuickToMeasure(m, b.points):
		return pairs(ctx, m, some.points)
	}
	all, err := b.DistancesTo(ctx, m, b) // which the kernel will need too
	if err != nil {
		return nil, err
	}
	return all.Pick(places, places), nil
}

// pick returns some of the samples.
func (b *batch) pick(places []int) *batch {
	if len(places) == len(b.points) {
		return b
	}
	some := &batch{points: nd.Pick(b.points, places), pass: b.pass, column: b.column}
	if b.rows != nil {
		some.rows = nd.Pick(b.rows, places)
	}
	return some
}

// replaced returns the same samples with other points.
func (b *batch) replaced(points []any) *batch {
	out := &batch{points: points, pass: b.pass, column: b.column, rows: b.rows}
	if b.column != nil && len(out.changed()) == len(points) {
		out.column = nil
	}
	return out
}

// changed lists the points that are no longer the column's, such as the few that flat has cropped.
func (b *batch) changed() (places []int) {
	for i, row := range b.rows {
		if b.points[i] != b.column.points[row] {
			places = append(places, i)
		}
	}
	return places
}

func (b *batch) DistancesTo(ctx context.Context, m stage.Metric, other stage.Batch) (*nd.Matrix, error) {
	to := other.(*batch)
	switch {
	case b.column != nil && b.column == to.column && b.pass.scope == to.pass.scope && to.changed() == nil:
		return b.fromSharedTable(ctx, m, to)
	case b == to && isQuickToMeasure(m, b.points):
		return pairs(ctx, m, b.points)
	case b == to:
		key := memoKey{what: "pairs", of: b, how: m.Key}
		return remember(b.memo(), fitting, key, func() (*nd.Matrix, error) { return pairs(ctx, m, b.points) })
	case b.pass == nil || b.pass.large:
		return m.Between(ctx, b.points, to.points)
	}
	key := memoKey{what: "distances", of: b, how: m.Key}
	known, _ := remember(b.memo(), b.pass.phase, key, func() (*measured, error) { return new(measured), nil })
	return addWork(b.memo(), key, func() (*nd.Matrix, error) { return known.to(ctx, m, b.points, to.points) })
}

// isQuickToMeasure reports whether a table among some points is large to keep, and takes little longer to make again
// than its kernel does. So it is with the short vectors that compress gives in each view of each fold.
func isQuickToMeasure(m stage.Metric, points []any) bool {
	const fewestPoints, manyPoints, fewBytes, mostBytes = 400, 1000, 256, 2048
	if m.Takes != stage.Vectors || len(points) < fewestPoints {
		return false
	}
	bytes := m.Takes.Bytes(points[0])
	return bytes <= fewBytes || bytes <= mostBytes && len(points) >= manyPoints
}

func (b *batch) memo() *memo {
	if b.pass == nil {
		return nil
	}
	return b.pass.memo
}

// sharedTable returns that of the batch's column.
func (b *batch) sharedTable(ctx context.Context, m stage.Metric) (sharedTable, error) {
	name := fmt.Sprint("table ", b.column.front.key(), m.Key, b.pass.scope)
	return rememberShared(b.memo(), name, func() (sharedTable, time.Duration, error) {
		table, err := b.pass.store.table(ctx, b.column, m, b.pass.scope)
		return table, table.took, err
	})
}

// fromSharedTable copies from the column's table, and measures afresh only the points that have changed.
// The copy is not remembered, as it is quick to make again and large to keep.
func (b *batch) fromSharedTable(ctx context.Context, m stage.Metric, to *batch) (*nd.Matrix, error) {
	table, err := b.sharedTable(ctx, m)
	if err != nil {
		return nil, err
	}
	dists, changed := table.pick(b.rows, to.rows), b.changed()
	if changed == nil {
		return dists, nil
	}
	fresh, err := m.Between(ctx, nd.Pick(b.points, changed), to.points)
	if err != nil {
		return nil, err
	}
	for k, i := range changed {
		copy(dists.Row(i), fresh.Row(k))
	}
	return dists, nil
}

// measured holds the distances from one batch to every point that they were asked for. So a head and the guard,
// or the heads of a sweep, can each own their training points, and none of those is measured twice.
type measured struct {
	columns []any
	table   *nd.Matrix
}

func (known *measured) to(ctx context.Context, m stage.Metric, from, to []any) (*nd.Matrix, error) {
	if known.table == nil {
		table, err := m.Between(ctx, from, to)
		if err == nil {
			known.columns, known.table = to, table
		}
		return table, err
	}
	if slices.Equal(known.columns, to) {
		return known.table, nil
	}
	place := make(map[any]int, len(known.columns))
	for j, point := range known.columns {
		place[point] = j
	}
	var missing []any
	cols := make([]int, len(to))
	for k, point := range to {
		j, isKnown := place[point]
		if !isKnown {
			j = len(known.columns) + len(missing)
			missing = append(missing, point)
		}
		cols[k] = j
	}
	if missing != nil {
		more, err := m.Between(ctx, from, missing)
		if err != nil {
			return nil, err
		}
		known.columns = slices.Concat(known.columns, missing)
		known.table = sideBySide(known.table, more)
	}
	return known.table.Pick(nd.Range(len(from)), cols), nil
}

func sideBySide(left, right *nd.Matrix) *nd.Matrix {
	both := nd.NewMatrix(left.Rows, left.Cols+right.Cols)
	for i := range both.Rows {
		copy(both.Row(i), left.Row(i))
		copy(both.Row(i)[left.Cols:], right.Row(i))
	}
	return both
}
