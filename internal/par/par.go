// Package par is the only fan-out in the numerical code.
//
// A caller works too, and borrows processors only while some are idle, so loops
// nest without deadlock and never run more than GOMAXPROCS workers.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/subtend/subtend/internal/simd"
)

// borrowed counts running helpers, less the workers that are blocked in wait.
var borrowed atomic.Int64

func borrow(limit int64) bool {
	for {
		n := borrowed.Load()
		if n >= limit {
			return false
		}
		if borrowed.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// wait lends the caller's processor to other loops while block runs.
func wait(block func()) {
	borrowed.Add(-1)
	defer borrowed.Add(1)
	block()
}

// Do calls f(0) to f(n-1) and returns the error of the lowest index that fails.
// Calls start in order, and none starts after a failure or after ctx ends.
func Do(ctx context.Context, n int, f func(i int) error) error {
	return DoAtMost(ctx, n, n, f)
}

// DoAtMost is Do with at most workers calls in flight, for work that is heavy on memory.
func DoAtMost(ctx context.Context, n, workers int, f func(i int) error) error {
	l := &loop{ctx: ctx, n: n, f: f, spare: int64(runtime.GOMAXPROCS(0) - 1), failedAt: n}
	l.vacancies.Store(int64(workers - 1))
	l.work()
	if l.helped.Load() {
		wait(l.helpers.Wait)
	}
	return l.err
}

type loop struct {
	ctx       context.Context
	n         int
	f         func(int) error
	spare     int64
	next      atomic.Int64
	vacancies atomic.Int64
	helped    atomic.Bool
	helpers   sync.WaitGroup

	mu       sync.Mutex
	failedAt int
	err      error
}

func (l *loop) work() {
	for {
		i := int(l.next.Add(1) - 1)
		if i >= l.n {
			return
		}
		if i+1 < l.n {
			l.recruit()
		}
		err := l.ctx.Err()
		if err == nil {
			err = l.f(i)
		}
		if err != nil {
			l.fail(i, err)
		}
	}
}

// recruit starts one more helper if a processor is idle.
func (l *loop) recruit() {
	if l.vacancies.Add(-1) < 0 || !borrow(l.spare) {
		l.vacancies.Add(1)
		return
	}
	l.helped.Store(true)
	l.helpers.Go(func() {
		defer borrowed.Add(-1)
		l.work()
	})
}

func (l *loop) fail(i int, err error) {
	l.next.Store(int64(l.n))
	l.mu.Lock()
	defer l.mu.Unlock()
	if i < l.failedAt {
		l.failedAt, l.err = i, err
	}
}

// Ranges cuts 0 to n into runs of the given size and calls f on each, by Do.
func Ranges(ctx context.Context, n, size int, f func(lo, hi int)) error {
	return Do(ctx, (n+size-1)/size, func(i int) error {
		f(i*size, min((i+1)*size, n))
		return nil
	})
}

// Sum cuts 0 to n into runs of the given size, has f add each run's share to
// width zeros of its own, and adds those up in order. The bits do not depend on the workers.
func Sum(ctx context.Context, n, size, width int, f func(lo, hi int, sum []float64) error) ([]float64, error) {
	total := make([]float64, width)
	parts := make([][]float64, min((n+size-1)/size, 4*runtime.GOMAXPROCS(0)))
	for start := 0; start < n; start += size * len(parts) {
		parts = parts[:min(len(parts), (n-start+size-1)/size)]
		err := Do(ctx, len(parts), func(i int) error {
			if clear(parts[i]); parts[i] == nil {
				parts[i] = make([]float64, width)
			}
			return f(start+i*size, min(start+(i+1)*size, n), parts[i])
		})
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			simd.Axpy(1, part, total)
		}
	}
	return total, nil
}

// Map returns f(0) to f(n-1), computed by Do.
func Map[T any](ctx context.Context, n int, f func(i int) (T, error)) ([]T, error) {
	out := make([]T, n)
	err := Do(ctx, n, func(i int) (err error) {
		out[i], err = f(i)
		return err
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// A Once holds a result that several workers need. The first computes it, and
// the others lend it their processors meanwhile. A failure is not kept.
type Once[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

// Get returns the result, calling compute if there is none yet.
func (o *Once[T]) Get(compute func() (T, error)) (T, error) {
	if !o.mu.TryLock() {
		wait(o.mu.Lock)
	}
	defer o.mu.Unlock()
	if !o.done {
		value, err := compute()
		if err != nil {
			return value, err
		}
		o.value, o.done = value, true
	}
	return o.value, nil
}
