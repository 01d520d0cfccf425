package par

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
)

func TestNestedLoopsVisitEveryIndexOnce(t *testing.T) {
	var visits [40][40]atomic.Int32
	err := Do(t.Context(), 40, func(i int) error {
		return Do(t.Context(), 40, func(j int) error { visits[i][j].Add(1); return nil })
	})
	for i := range 1600 {
		if n := visits[i/40][i%40].Load(); n != 1 || err != nil {
			t.Fatalf("index %d: %d visits, error %v", i, n, err)
		}
	}
	if n := borrowed.Load(); n != 0 {
		t.Errorf("%d processors are still borrowed", n)
	}
}

func TestLowestFailureWins(t *testing.T) {
	for range 200 {
		err := Do(t.Context(), 100, func(i int) error {
			if i >= 17 {
				return fmt.Errorf("%d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "17" {
			t.Fatalf("got %v, want 17", err)
		}
	}
}

func TestCancelStopsTheLoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	err := DoAtMost(ctx, 100, 1, func(int) error { calls++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("%d calls, error %v", calls, err)
	}
}

func TestOnceKeepsResultsButNotFailures(t *testing.T) {
	var once Once[int]
	if _, err := once.Get(func() (int, error) { return 0, errors.New("no") }); err == nil {
		t.Fatal("the failure was lost")
	}
	calls := 0
	got, _ := Map(t.Context(), 50, func(int) (int, error) {
		return once.Get(func() (int, error) { calls++; return 7, nil })
	})
	if calls != 1 || got[49] != 7 {
		t.Errorf("%d computations gave %v", calls, got)
	}
}
