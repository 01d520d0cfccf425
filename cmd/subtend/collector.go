package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/subtend/subtend/internal/memlimit"
)

// tuneCollector lets the heap grow by a tenth, and by 50 MB more (less on a small board), between collections.
// Large jobs then peak lower, and small ones do not collect after every sample.
// A command that only answers gets 18 MB, which one answer does not use up.
func tuneCollector(command string) {
	headroom := min(50<<20, memlimit.Bytes()/80)
	if command == "predict" || command == "stream" {
		headroom = min(headroom, 18<<20)
	}
	if os.Getenv("GOGC") == "" {
		retune(headroom)
	}
}

// retune sets the growth for the heap as it is, and has the next collection call it again.
func retune(headroom float64) {
	const leastPercent, leastHeap = 10, 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(leastPercent + int(100*headroom/float64(max(leastHeap, live[0].Value.Uint64()))))
	// A cleanup would wait for the end of the sweep, by when the heap has grown by the old percentage.
	runtime.SetFinalizer(new([64]byte), func(*[64]byte) { retune(headroom) })
}
