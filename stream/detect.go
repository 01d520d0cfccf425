package stream

import (
	"math"
	"slices"
)

// Levels are measured in blocks of the feed, in decibels. These lengths count blocks.
const (
	blocksInGesture = 16
	longestPause    = 6                    // within a gesture
	longestBurst    = 5 * blocksInGesture  // anything longer is a new background
	remembered      = 12 * blocksInGesture // for the floor
)

// edgeShare is the share of the rise from which a block belongs to a gesture.
const edgeShare = 0.6

// A floor follows the level of a feed at rest.
type floor struct {
	history []float64 // the latest levels
}

// add takes a level, and reports whether that says anything of the noise.
func (f *floor) add(level float64) bool {
	if math.IsNaN(level) || level == still {
		return false
	}
	f.history = append(f.history[max(0, len(f.history)+1-remembered):], level)
	return true
}

// threshold returns the floor, which is the lower quartile, and a rise of at least some decibels that noise
// never makes. For Gaussian levels that quartile is one standard deviation above the lowest twentieth.
func (f *floor) threshold(least float64) (level, rise float64) {
	sorted := slices.Sorted(slices.Values(f.history))
	level = sorted[len(sorted)/4]
	return level, max(least, min(6*(level-sorted[len(sorted)/20]), 3*least))
}

// A detector finds bursts in a series of levels, one for each block.
type detector struct {
	rise  float64 // the least that a gesture stands above the floor
	pause int64   // the most quiet blocks within a burst
	floor

	first, last int64 // the loud blocks of the open burst
	loud        int   // how many; 0 if none is open
	peaked      bool
	// woke is the block after the latest that was still, or 0 if none has been since the last burst.
	woke int64
}

// next takes a block's level, which is NaN if the block was damaged, and reports whether a gesture has ended.
func (d *detector) next(block int64, level float64) (ended bool) {
	if d.add(level) {
		if floor, rise := d.threshold(d.rise); level > floor+edgeShare*rise {
			if d.loud == 0 {
				d.first, d.peaked = block, false
			}
			d.last, d.loud, d.peaked = block, d.loud+1, d.peaked || level > floor+rise
		}
	}
	if level == still {
		d.fallStill(block)
	}
	if d.loud > 0 && block-d.first >= longestBurst {
		d.history, d.loud = d.history[max(0, len(d.history)-longestBurst/2):], 0
	}
	ended = block-d.last > d.pause && d.close()
	if ended && d.woke <= d.first {
		d.woke = 0
	}
	return ended
}

// fallStill takes all that lies between two still blocks for a burst, as a sensor with no noise has no floor.
func (d *detector) fallStill(block int64) {
	if moved := block - d.woke; d.woke > 0 && moved > 0 && moved < longestBurst {
		if d.loud == 0 || d.first > d.woke {
			d.first = d.woke
		}
		d.last, d.loud, d.peaked = block-1, d.loud+int(moved), true
	}
	d.woke = block + 1
}

// close ends the open burst, and reports whether it was a gesture and not a click.
func (d *detector) close() bool {
	found := d.loud >= 2 && d.peaked
	d.loud = 0
	return found
}
