package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/subtend/subtend/internal/memlimit"
)

// A headroom is the bytes by which the heap may grow between collections, on top of a tenth of its size.
// It starts at the least, and gains half of the heap's size until it is the most.
type headroom struct{ least, most float64 }

// tuneCollector gives 50 to 200 MB, or less on a small board. Large jobs then peak lower than by default, and small
// ones do not collect after every sample. A command that only answers gets 18 MB, which one answer does not use up.
func tuneCollector(command string) {
	h := headroom{min(50<<20, memlimit.Bytes()/80), min(200<<20, memlimit.Bytes()/40)}
	if command == "predict" || command == "stream" {
		h.least = min(h.least, 18<<20)
		h.most = h.least
	}
	if os.Getenv("GOGC") == "" {
		h.retune()
	}
}

// retune sets the growth for the heap as it is, and has the next collection call it again.
func (h headroom) retune() {
	const leastPercent, leastHeap = 10, 4 << 20
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := float64(max(leastHeap, sample[0].Value.Uint64()))
	debug.SetGCPercent(leastPercent + int(100*min(h.least+live/2, h.most)/live))
	// A cleanup would wait for the end of the sweep, by when the heap has grown by the old percentage.
	runtime.SetFinalizer(new([64]byte), func(*[64]byte) { h.retune() })
}
