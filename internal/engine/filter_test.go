package engine

import (
	"context"
	"slices"
	"testing"

	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// delayed appends a task that delays a vector by one time sample, and says so if it is a filter.
func delayed(f front, isFilter bool) front {
	apply := func(_ stage.Call, point any) (any, error) {
		x := point.(nd.Array).Re
		return nd.Real(append([]float64{-1}, x[:len(x)-1]...)), nil
	}
	t := task{op: stage.EachOp{Gives: stage.Arrays, Apply: apply}, key: f.key() + "alone "}
	if isFilter {
		t.key, t.reach = f.key()+"filter ", func(float64) (int, int) { return 1, 0 }
	}
	return append(slices.Clip(f), t)
}

func TestEachFrontGetsItsOwnMargins(t *testing.T) {
	recording := nd.Real([]float64{0, 1, 2, 3, 4, 5, 6, 7, 8})
	sample := recording.Between(5, 8)
	sample.Surroundings = func(_ context.Context, before, after int) (nd.Array, int, error) {
		return recording.Between(5-before, 8+after), before, nil
	}
	once := delayed(nil, true)
	fronts := []front{nil, once, delayed(once, true), delayed(once, false), delayed(delayed(nil, false), true)}
	points, err := runFronts(t.Context(), sample, fronts, unobserved)
	if err != nil {
		t.Fatal(err)
	}
	for k, want := range [][]float64{{5, 6, 7}, {4, 5, 6}, {3, 4, 5}, {-1, 4, 5}, {-1, -1, 5}} {
		if got := points[k].point.(nd.Array); !slices.Equal(got.Re, want) || got.Surroundings != nil {
			t.Errorf("%q gives %v, and not %v", fronts[k].key(), got.Re, want)
		}
	}
}
