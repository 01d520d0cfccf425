package engine

import (
	"context"
	"testing"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/stage"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// shelfInMemory is for one goroutine.
func shelfInMemory() Shelf {
	pieces := map[string][]byte{}
	return func(_ context.Context, keys []string, build func(int) ([]byte, error), take func(int, []byte) error) error {
		for k, key := range keys {
			if pieces[key] == nil {
				pieces[key] = Must(build(k))
			}
			Must(0, take(k, pieces[key]))
		}
		return nil
	}
}

func TestStoresThatShareAShelfMeasureATableOnce(t *testing.T) {
	arrays, spec, shelf := toneArrays(t), specOf("cov | airm"), shelfInMemory()
	metric, measured := stage.MetricOf(geom.AIRM{}), 0
	pairs := metric.Pairs
	metric.Pairs = func(ctx context.Context, points []any) (*nd.Matrix, error) {
		measured++
		return pairs(ctx, points)
	}
	tableWith := func(shelf Shelf) []float64 {
		s := storeOf(t, arrays, spec)
		s.source.Shelf = shelf
		table := Must(s.table(t.Context(), s.columns[planOf(spec).views[0].front.key()], metric, scope{}))
		return table.pick(s.Usable(), s.Usable()).Data
	}
	first, second := tableWith(shelf), tableWith(shelf)
	Within(t, "tables measured", float64(measured), 1, 0)
	Close(t, "the first", first, tableWith(nil), 0)
	Close(t, "the second", second, first, 0)
}
