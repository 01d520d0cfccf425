// Package progress lets a caller watch long work through its context.
package progress

import (
	"context"
	"sync"
)

// An Event says how far a task has come. An iteration that converges ends short of its Total.
type Event struct {
	Task        string
	Done, Total int
}

type key struct{}

type watcher struct {
	sync.Mutex
	report func(Event)
}

// Watch returns a context under which long work calls report, one call at a time.
// A nil report silences the work.
func Watch(ctx context.Context, report func(Event)) context.Context {
	return context.WithValue(ctx, key{}, &watcher{report: report})
}

// Start announces a task of total steps. It returns the function that counts
// one step, which any goroutine may call.
func Start(ctx context.Context, task string, total int) (step func()) {
	w, _ := ctx.Value(key{}).(*watcher)
	if w == nil || w.report == nil {
		return func() {}
	}
	done := -1
	step = func() {
		w.Lock()
		defer w.Unlock()
		done++
		w.report(Event{task, done, total})
	}
	step()
	return step
}
