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

// pairs is m.pairs, if there is room for the table and for a fold's copy and kernel beside it.
func pairs(ctx context.Context, m metric, points []any) (*nd.Matrix, error) {
	n := float64(len(points))
	if err := checkMemory(3*8*n*n, fmt.Sprintf("the distances among %d samples", len(points)), "use fewer samples"); err != nil {
		return nil, err
	}
	return m.pairs(ctx, points)
}
