package stream

import (
	"math"
	"slices"
)

// A detector finds bursts in a series of levels, one for each block of the feed, in decibels.
// Its lengths count blocks, of which a usual gesture has blocksInGesture.
type detector struct {
	rise float64 // the least that a gesture stands above the floor

	history     []float64 // the latest levels
	first, last int64     // the loud blocks of the open burst
	loud        int       // how many; 0 if none is open
	peaked      bool
}

const (
	blocksInGesture = 16
	widestMargin    = 4
	longestPause    = 6                    // within a gesture
	longestBurst    = 5 * blocksInGesture  // anything longer is a new background
	remembered      = 12 * blocksInGesture // for the floor
)

// margins are the blocks kept before and after a burst, in the order that they are tried.
var margins = [][2]int64{{2, 2}, {1, 1}, {2, 0}, {0, 2}, {widestMargin, widestMargin}}

// threshold returns the floor, which is the lower quartile, and the rise that noise never makes.
// For Gaussian levels that quartile is one standard deviation above the lowest twentieth.
func (d *detector) threshold() (floor, rise float64) {
	sorted := slices.Sorted(slices.Values(d.history))
	floor = sorted[len(sorted)/4]
	return floor, max(d.rise, min(6*(floor-sorted[len(sorted)/20]), 3*d.rise))
}

// next takes a block's level, which is NaN if the block was damaged, and reports whether a gesture has ended.
func (d *detector) next(block int64, level float64) (ended bool) {
	if !math.IsNaN(level) {
		d.history = append(d.history[max(0, len(d.history)+1-remembered):], level)
		if floor, rise := d.threshold(); level > floor+0.6*rise {
			if d.loud == 0 {
				d.first, d.peaked = block, false
			}
			d.last, d.loud, d.peaked = block, d.loud+1, d.peaked || level > floor+rise
		}
	}
	if d.loud > 0 && block-d.first >= longestBurst {
		d.history, d.loud = d.history[max(0, len(d.history)-longestBurst/2):], 0
	}
	return block-d.last > longestPause && d.close()
}

// close ends the open burst, and reports whether it was a gesture and not a click.
func (d *detector) close() bool {
	found := d.loud >= 2 && d.peaked
	d.loud = 0
	return found
}
