package stream

import (
	"math"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
)

// A clock finds the gaps in a text feed from its column of times.
type clock struct {
	place          int     // of that column
	usual, longest float64 // steps, in its own ticks

	last    float64 // the time of the latest row that is believed
	doubted float64 // that of a row after it which jumped, or NaN
}

// clockOf returns the first clock that runs in a feed's first rows, or nil.
func clockOf(head *table.Sheet, uses []columns.Use) *clock {
	for _, use := range columns.Having(uses, columns.Clock) {
		if usual, longest := columns.Steps(head.Columns[use.Place].Re); usual > 0 {
			return &clock{place: use.Place, usual: usual, longest: longest, last: math.NaN(), doubted: math.NaN()}
		}
	}
	return nil
}

// next takes a row's time, or NaN. It returns the Gap before the row that was doubted, if
// this one bears it out, and whether this one is doubted in its turn.
func (c *clock) next(time float64) (gap Piece, isDoubted bool) {
	jumps := func() bool { return math.Abs(time-c.last) > c.longest }
	if step := c.doubted - c.last; !math.IsNaN(step) && (jumps() || math.IsNaN(time)) {
		gap = news(Gap, "the clock went back, so the device has restarted")
		if step > 0 {
			lost := int64(min(math.Round(step/c.usual)-1, 1<<53))
			gap = news(Gap, "the clock shows a gap of about %d time samples", lost)
			gap.Lost = lost
		}
		c.last = c.doubted
	}
	c.doubted = math.NaN()
	switch {
	case math.IsNaN(time) || math.IsInf(time, 0): // a row with no time is taken to keep the beat
		c.last += c.usual
	case jumps():
		c.doubted = time
		return gap, true
	default:
		c.last = time
	}
	return gap, false
}
