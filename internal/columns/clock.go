package columns

import (
	"cmp"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/linalg"
)

// A Timing is what a clock shows.
type Timing struct {
	Rate float64 // rows a second, or 0 if the clock does not show it
	// Doubt is the share by which Rate may be out, as the clock is rounded or jitters.
	Doubt float64
	// Guessed says that the clock states no unit, and that Rate takes it for a fraction of a second.
	Guessed bool
	Gaps    []int // the rows before which it jumps, forwards or back
}

// TimingOf reads the first of a file's clocks that gives a rate, or else its first.
func TimingOf(sheet *table.Sheet, uses []Use) (timing Timing) {
	for i, use := range Having(uses, Clock) {
		c := sheet.Columns[use.Place]
		tick := secondsInName(use.Column)
		if c.Holds == table.Stamps {
			tick = 1
		}
		next := readClock(c.Re, tick)
		if next.Rate > 0 {
			return next
		}
		if i == 0 {
			timing = next
		}
	}
	return timing
}

// readClock takes the clock's values, and the seconds in one of its ticks, or 0 if that is not stated.
func readClock(values []float64, tick float64) (timing Timing) {
	known := finite(values)
	if len(known) < 2 || 2*len(known) <= len(values) {
		return timing
	}
	steps := stepsOf(values)
	usual := linalg.Median(stepsOf(known))
	for i, step := range steps {
		if math.IsNaN(step) || math.IsInf(step, 0) { // a row with no time is taken to keep the beat
			steps[i] = usual
		}
	}
	longest := longestOrdinaryStep(steps)
	var elapsed, largest float64
	count := 0
	for i, step := range steps {
		if math.Abs(step) > longest {
			timing.Gaps = append(timing.Gaps, i+1)
			continue
		}
		elapsed += step
		largest = max(largest, step)
		count++
	}
	if !(elapsed > 0) || math.IsInf(elapsed, 0) {
		return Timing{}
	}
	period := elapsed / float64(count)
	tick = cmp.Or(tick, unixTick(known[0]), dayTick(known[0], period))
	if tick == 0 && keepsABeat(steps) {
		tick = guessTick(period)
		timing.Guessed = tick < 1
	}
	if rate := 1 / (period * tick); tick > 0 && !math.IsInf(rate, 0) {
		timing.Rate = rate
	}
	// Either end of each run may be late by as much as a step is, and late steps may be lost rows.
	const mostJitter = 0.2
	late := largest - period
	timing.Doubt = 2 * late * float64(1+len(timing.Gaps)) / elapsed
	if late > beatTolerance*period {
		timing.Doubt = max(timing.Doubt, mostJitter)
	}
	return timing
}

// Steps returns a clock's usual step, and the size beyond which one is a gap. Both are 0 if it stands.
func Steps(clock []float64) (usual, longest float64) {
	if len(clock) < 2 {
		return 0, 0
	}
	steps := finite(stepsOf(clock))
	if len(steps) == 0 {
		return 0, 0
	}
	longest = longestOrdinaryStep(steps)
	steps = slices.DeleteFunc(steps, func(step float64) bool { return math.Abs(step) > longest })
	for _, step := range steps {
		usual += step / float64(len(steps))
	}
	if !(usual > 0) {
		return 0, 0
	}
	if median := linalg.Median(steps); median > usual/2 { // the rows do not come in bursts
		usual = median
	}
	return usual, longest
}

// longestOrdinaryStep returns the size beyond which a step is a gap.
func longestOrdinaryStep(steps []float64) float64 {
	const (
		gapSteps  = 10 // a few lost rows, or a late one, do not part a recording
		gapBursts = 4  // where rows come in bursts that share a time, a gap is as long as this many of those
		// burstShare is the share of steps that are no longer than the wait between bursts.
		burstShare = 0.995
	)
	at := func(share float64) float64 { return linalg.Select(steps, int(share*float64(len(steps)-1))) }
	const lowerQuartile, median = 0.25, 0.5
	comesInBursts := at(lowerQuartile) <= max(0, at(mostlyShare)/gapSteps) // many steps are next to nothing
	if !comesInBursts {
		return gapSteps * at(median)
	}
	longWait := at(burstShare)
	waits := slices.DeleteFunc(slices.Clone(steps), func(step float64) bool { return step <= 0 })
	if len(waits) == 0 {
		return 0
	}
	return gapBursts * max(longWait, linalg.Median(waits))
}

// longestPeriod is the most seconds between the rows of a clock that states no unit.
const longestPeriod = 0.5

// ticks are the units that clocks count in, in seconds.
var ticks = []float64{1, 1e-3, 1e-6, 1e-9}

// unixTick returns the unit in which a value is a Unix time of this century, or 0.
func unixTick(value float64) float64 {
	const year2001, year2100 = 1e9, 4.1e9
	for _, tick := range ticks {
		if value*tick >= year2001 && value*tick <= year2100 {
			return tick
		}
	}
	return 0
}

// areDates reports whether values from lowest to highest can only be Unix times. Radio
// frequencies and the counts of a 32-bit converter are as large, but seldom in so narrow a range.
func areDates(lowest, highest float64) bool {
	const year2010, year2036, tenYears = 1.26e9, 2.1e9, 3.2e8
	tick := unixTick(lowest)
	return lowest*tick >= year2010 && highest*tick <= year2036 && (highest-lowest)*tick <= tenYears
}

// dayTick returns the seconds in a day if a clock counts days, as those of spreadsheets and MATLAB do, or else 0.
func dayTick(value, period float64) float64 {
	const (
		day                         = 86400
		spreadsheet2000, matlab2000 = 36526, 730486 // the first day of that year
		century                     = 36525
	)
	isDate := func(first float64) bool { return value >= first && value < first+century }
	if period*day <= longestPeriod && (isDate(spreadsheet2000) || isDate(matlab2000)) {
		return day
	}
	return 0
}

// keepsABeat tells the steps of a device's clock from those between events that come when they will.
func keepsABeat(steps []float64) bool {
	const mostSpread = 3 // between the quartiles; for random arrivals it is nearly 5
	forwards := slices.DeleteFunc(slices.Clone(steps), func(step float64) bool { return step <= 0 })
	slices.Sort(forwards)
	return forwards[3*len(forwards)/4] <= mostSpread*forwards[len(forwards)/4]
}

// guessTick returns the seconds in a tick of a clock that does not say: the unit that gives a rate
// from 2 to 2000 Hz. It is 0 if the clock may as well be a counter.
func guessTick(period float64) float64 {
	for _, tick := range ticks {
		if period*tick <= longestPeriod && period != 1 {
			return tick
		}
	}
	return 0
}

// RoundRate gives a measured rate as its device would state it: 256 for 256.03.
func RoundRate(rate float64) float64 {
	const near, digits = 0.002, 1000
	if whole := math.Round(rate); math.Abs(rate-whole) <= near*rate {
		return whole
	}
	scale := math.Pow(10, math.Floor(math.Log10(digits/rate))+1)
	return math.Round(rate*scale) / scale
}
