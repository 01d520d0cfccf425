package engine

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"time"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// A Shelf holds pieces of work that several processes need, so that only one of them builds each.
// It calls take once for each key, in any order, with what build gave here or elsewhere.
type Shelf func(
	ctx context.Context, keys []string, build func(k int) ([]byte, error), take func(k int, content []byte) error,
) error

// Share returns one piece from a Shelf, which is a value that gob can encode.
func Share[T any](ctx context.Context, shelf Shelf, key string, build func() (T, error)) (value T, err error) {
	err = shelf(ctx, []string{key},
		func(int) ([]byte, error) { return Encode(build()) },
		func(_ int, content []byte) error { return Decode(content, &value) })
	return value, err
}

// Encode packs a value for another process, unless it comes with an error.
func Encode(value any, err error) ([]byte, error) {
	var out bytes.Buffer
	if err == nil {
		err = gob.NewEncoder(&out).Encode(value)
	}
	return out.Bytes(), err
}

// Decode undoes Encode.
func Decode(content []byte, into any) error {
	return gob.NewDecoder(bytes.NewReader(content)).Decode(into)
}

// A shelvedTable is a table of distances on its way between processes.
type shelvedTable struct {
	Rows [][]float64 // up to the diagonal
	Took time.Duration
}

// among returns the distances among some of a column's points, and the time that it took to measure them.
func (s *Store) among(ctx context.Context, c *column, m stage.Metric, rows []int) (*nd.Matrix, time.Duration, error) {
	measure := func() (*nd.Matrix, time.Duration, error) {
		start := time.Now()
		square, err := pairs(ctx, m, nd.Pick(c.points, rows))
		return square, time.Since(start), err
	}
	if s.source.Shelf == nil {
		return measure()
	}
	if err := memlimit.CheckTable(len(rows)); err != nil {
		return nil, 0, err
	}
	key := fmt.Sprintf("table %q %q %v", c.front.key(), m.Key, rows)
	table, err := Share(ctx, s.source.Shelf, key, func() (table shelvedTable, err error) {
		square, took, err := measure()
		for i := 0; err == nil && i < square.Rows; i++ {
			table.Rows = append(table.Rows, square.Row(i)[:i+1])
		}
		table.Took = took
		return table, err
	})
	if err != nil {
		return nil, 0, err
	}
	square := nd.NewMatrix(len(rows), len(rows))
	for i, row := range table.Rows[:min(len(table.Rows), len(rows))] {
		copy(square.Row(i), row)
	}
	return linalg.Mirror(square), table.Took, nil
}
