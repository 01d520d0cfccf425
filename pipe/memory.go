package pipe

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"sync"

	"github.com/pbnjay/memory"

	"github.com/subtend/subtend/nd"
)

// memoryLimit is the machine's memory, or GOMEMLIMIT if that is less.
var memoryLimit = sync.OnceValue(func() float64 {
	limit := float64(min(debug.SetMemoryLimit(-1), math.MaxInt))
	if total := memory.TotalMemory(); total > 0 {
		limit = min(limit, float64(total))
	}
	return limit
})

// checkMemory refuses to hold something that would leave no room to work.
func checkMemory(bytes float64, what, cure string) error {
	if bytes > 0.75*memoryLimit() {
		return fmt.Errorf("%s need %.2g GB or more, and there is %.2g GB of memory; %s", what, bytes/1e9, memoryLimit()/1e9, cure)
	}
	return nil
}

// tabulates reports whether the learner reads the distances among all the samples.
func (s Spec) tabulates() bool {
	return s.learner != nil && s.learner.fitRule != nil && !s.takesLandmarks()
}

// CheckTable asks for room for a table of distances among n samples, and for a fold's copy and kernel beside it.
func CheckTable(n int) error {
	return checkMemory(3*8*float64(n)*float64(n), fmt.Sprintf("the distances among %d samples", n), "use fewer samples, or a learner that needs no such table: auto or ridge")
}

// pairs is m.pairs, if there is room.
func pairs(ctx context.Context, m metric, points []any) (*nd.Matrix, error) {
	if err := CheckTable(len(points)); err != nil {
		return nil, err
	}
	return m.pairs(ctx, points)
}
