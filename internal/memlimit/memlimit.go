// Package memlimit refuses work that would not fit in memory, before the memory is taken.
package memlimit

import (
	"fmt"
	"math"
	"runtime/debug"
	"sync"

	"github.com/pbnjay/memory"
)

// Bytes returns the memory that this process may use: the machine's, or GOMEMLIMIT if that is less.
var Bytes = sync.OnceValue(func() float64 {
	limit := float64(min(debug.SetMemoryLimit(-1), math.MaxInt))
	if total := memory.TotalMemory(); total > 0 {
		limit = min(limit, float64(total))
	}
	return limit
})

// Check refuses to hold something that would leave no room to work.
func Check(bytes float64, what, cure string) error {
	const usableShare = 0.75
	if bytes <= usableShare*Bytes() {
		return nil
	}
	return fmt.Errorf("%s need %.2g GB or more, and there is %.2g GB of memory; %s", what, bytes/1e9, Bytes()/1e9, cure)
}

// CheckTable asks for room for a table of distances among n samples, and for a fold's copy and kernel beside it.
func CheckTable(n int) error {
	const tables, bytesEach = 3, 8
	what := fmt.Sprintf("the distances among %d samples", n)
	cure := "use fewer samples, or a learner that needs no such table: auto or ridge"
	return Check(tables*bytesEach*float64(n)*float64(n), what, cure)
}
