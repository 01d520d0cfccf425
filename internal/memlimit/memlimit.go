// Package memlimit refuses work that would not fit in memory, before the memory is taken.
package memlimit

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"sync"

	cgroup "github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// Bytes returns the memory that this process may use:
// the least of the machine's, its container's, its Slurm job's, and GOMEMLIMIT.
var Bytes = sync.OnceValue(func() float64 {
	container, _ := cgroup.FromCgroup() // it is 0 where there is no such limit
	limit := float64(min(debug.SetMemoryLimit(-1), math.MaxInt))
	for _, bytes := range []float64{float64(memory.TotalMemory()), float64(container), ofSlurmJob()} {
		if bytes > 0 {
			limit = min(limit, bytes)
		}
	}
	return limit
})

// ofSlurmJob returns what a job was granted on this node, or 0. A cluster need not enforce that by a cgroup.
func ofSlurmJob() float64 {
	const megabyte = 1 << 20
	number := func(name string) float64 {
		v, _ := strconv.ParseFloat(os.Getenv(name), 64) // it is 0 if the variable is not set
		return v
	}
	return megabyte * cmp.Or(number("SLURM_MEM_PER_NODE"), number("SLURM_MEM_PER_CPU")*number("SLURM_CPUS_ON_NODE"))
}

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
