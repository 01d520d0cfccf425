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

// A measuredTable holds the distances among some points, and the time that it took to measure them.
type measuredTable struct {
	Dists linalg.Triangle
	Took  time.Duration
}

// among measures the distances among some of a column's points, unless another process has shelved them.
func (s *Store) among(ctx context.Context, c *column, m stage.Metric, rows []int) (measuredTable, error) {
	measure := func() (measuredTable, error) {
		start := time.Now()
		square, err := pairs(ctx, m, nd.Pick(c.points, rows))
		if err != nil {
			return measuredTable{}, err
		}
		took := time.Since(start)
		dists := linalg.NewTriangle(len(rows))
		for i := range rows {
			copy(dists.Row(i), square.Row(i))
		}
		return measuredTable{dists, took}, nil
	}
	if s.source.Shelf == nil {
		return measure()
	}
	if err := memlimit.CheckTable(len(rows)); err != nil {
		return measuredTable{}, err
	}
	key := fmt.Sprintf("table %q %q %v", c.front.key(), m.Key, rows)
	return Share(ctx, s.source.Shelf, key, measure)
}
