package engine

import (
	"context"
	"slices"
	"time"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// A sharedTable holds the distances among the usable points of a column, in one scope.
// Every fold copies its own from it.
type sharedTable struct {
	dists linalg.Triangle
	place []int // of each row of the Store
	took  time.Duration
}

// A scope is the rows that a shared table is among: those of one part, or else all.
type scope struct {
	part   string
	isPart bool
}

// scopeOf returns the least one that holds some rows.
func (s *Store) scopeOf(rows []int) scope {
	parts := s.source.Parts
	isInAnother := func(row int) bool { return parts[row] != parts[rows[0]] }
	if parts == nil || len(rows) == 0 || slices.ContainsFunc(rows, isInAnother) {
		return scope{}
	}
	return scope{parts[rows[0]], true}
}

// usableIn lists the usable rows of a scope.
func (s *Store) usableIn(in scope) []int {
	return slices.DeleteFunc(s.Usable(), func(row int) bool { return in.isPart && s.source.Parts[row] != in.part })
}

// hasRoomForTables reports whether the folds of a scope may share tables. Those of every part stay until the work ends,
// so together they may be no larger than one table of mostShared rows.
func (s *Store) hasRoomForTables(in scope) bool {
	if isSmall := len(s.faults) <= mostShared; isSmall || !in.isPart {
		return isSmall
	}
	sizes, entries := map[string]int{}, 0.0
	for _, row := range s.Usable() {
		sizes[s.source.Parts[row]]++
	}
	for _, size := range sizes {
		if size <= mostShared { // a larger part has no table
			entries += float64(size * size)
		}
	}
	return sizes[in.part] <= mostShared && entries <= float64(mostShared*mostShared)
}

type tableKey struct {
	metric string
	scope
}

// table returns a column's table under a metric. The first fold to ask computes it, and the others wait.
func (s *Store) table(ctx context.Context, c *column, m stage.Metric, in scope) (sharedTable, error) {
	key := tableKey{m.Key, in}
	c.mu.Lock()
	if c.tables[key] == nil {
		c.tables[key] = new(par.Once[sharedTable])
	}
	once := c.tables[key]
	c.mu.Unlock()
	return once.Get(func() (sharedTable, error) {
		rows := s.usableIn(in)
		measured, err := s.among(ctx, c, m, rows)
		if err != nil {
			return sharedTable{}, err
		}
		t := sharedTable{dists: measured.Dists, place: make([]int, len(c.points)), took: measured.Took}
		for i, row := range rows {
			t.place[row] = i
		}
		return t, nil
	})
}

// pairs returns the distances among some points, if there is room for them.
func pairs(ctx context.Context, m stage.Metric, points []any) (*nd.Matrix, error) {
	if err := memlimit.CheckTable(len(points)); err != nil {
		return nil, err
	}
	return m.Pairs(ctx, points)
}

// pick copies the distances between two lists of the Store's rows.
func (t sharedTable) pick(rows, cols []int) *nd.Matrix {
	out, symmetric := nd.NewMatrix(len(rows), len(cols)), slices.Equal(rows, cols)
	cols = nd.Pick(t.place, cols)
	for k, i := range nd.Pick(t.place, rows) {
		if symmetric {
			t.gather(out.Row(k), i, cols[:k])
		} else {
			t.gather(out.Row(k), i, cols)
		}
	}
	if symmetric {
		linalg.Mirror(out)
	}
	return out
}

// gather copies the distances from one place in the table to some others.
func (t sharedTable) gather(dst []float64, i int, places []int) {
	own := t.dists.Row(i)
	dst = dst[:len(places)]
	for k, j := range places {
		if uint(j) < uint(len(own)) {
			dst[k] = own[j]
		} else {
			dst[k] = t.dists.Row(j)[i]
		}
	}
}
