package columns

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/linalg"
)

// What a column's values must show, each with the case that needs it.
const (
	fewestToJudge    = 12   // rows; in fewer, a signal may well rise or stand still by chance
	fewestToStand    = 5    // rows; in fewer, a signal may well have one value
	fewestForALine   = 32   // rows; in fewer, a slow movement is as straight as a clock
	mostlyShare      = 0.9  // of the steps; a clock may jitter backwards, wrap round or skip
	beatTolerance    = 0.35 // of a step; a clock at 256 Hz, rounded to milliseconds, steps by 3 or 4
	lineTolerance    = 0.04 // of its whole rise; a clock that is read in bursts strays this far from a line
	fewestTicks      = 8    // a line of fewer steps is a staircase, as labels in order are
	shortestHold     = 8    // rows between changes, on average, of a label or a marker
	mostCodes        = 64   // labels or events that differ
	markerIdleShare  = 0.8  // of the rows, in which a marker shows no event
	leastBusyShare   = 0.25 // of the steps, in which a coarsely rounded signal still changes
	wanderingShare   = 0.2  // of the rows, on which a signal goes up, and on which it goes down
	exactTolerance   = 0.01 // of a step; a clock that is computed strays this far in single precision
	longestPulseRows = 4    // a marker that is held for longer may as well be a label
)

// evidence is what one column's values show in one file.
type evidence struct {
	holds     table.Content
	amounts   bool    // words such as "1.5 g"
	sparse    bool    // most cells are empty
	whole     bool    // every value is an integer
	rising    bool    // nearly every step is upwards or level
	even      bool    // and nearly all are of one size
	straight  bool    // or else the values keep to a line
	climbs    bool    // it never falls, and rises often
	falls     bool    // by even steps, as a countdown does
	numbers   bool    // it has each of a run of integers once, in any order
	counts    bool    // the steps are 1
	unix      bool    // it has the size of Unix time
	dated     bool    // and its values could be nothing else
	evenSoFar bool    // it is even, over however few rows
	exact     bool    // its steps are of just one size, as no sensor's are
	pace      float64 // the usual step, if it goes one way
	wanders   bool    // it goes both up and down on many rows
	distinct  bool    // it has integers, and none of them twice
	constant  bool    // it has one value
	held      bool    // it is constant, or holds a few codes for long stretches
	binary    bool    // there are at most two of those
	pulses    bool    // it is idle but for brief codes
	busy      bool    // it changes often
	blocks    int     // how many long runs it has, if each has a value of its own

	value, last     float64 // its first number and its last
	lowest, highest float64
	word            string // its first cell, if it holds words
}

func evidenceOf(sheet *table.Sheet, column int) evidence {
	c := sheet.Columns[column]
	var e evidence
	switch {
	case c.Im != nil:
		e.busy = true
	case c.Holds == table.Numbers:
		e = evidenceOfNumbers(c.Re)
	case c.Holds == table.Words:
		e.amounts = sheet.HoldsAmounts(column)
		if !sheet.Named {
			texts := sheet.Texts(column)
			e.word, e.blocks = texts[0], countBlocks(texts)
		}
	}
	e.holds, e.sparse = c.Holds, 2*c.Blanks > sheet.Rows()
	return e
}

func evidenceOfNumbers(values []float64) evidence {
	e := evidence{holds: table.Numbers}
	values = finite(values)
	if len(values) == 0 {
		return e
	}
	ups, downs := countSteps(values)
	steps, changes := float64(len(values)-1), ups+downs
	enough := len(values) >= fewestToJudge
	e.value, e.last = values[0], values[len(values)-1]
	e.lowest, e.highest = f64.Min(values), f64.Max(values)
	e.whole = linalg.AreWhole(values)
	e.constant = changes == 0
	e.busy = float64(changes) >= leastBusyShare*steps
	e.wanders = enough && float64(min(ups, downs)) >= wanderingShare*float64(len(values))
	e.measureRise(values, ups, downs)
	e.unix = unixTick(e.lowest) > 0 && unixTick(e.highest) > 0
	e.dated = !e.constant && areDates(e.lowest, e.highest)
	if e.whole && len(values) >= fewestForALine && e.highest-e.lowest >= steps {
		e.distinct = areDistinct(values)
		e.numbers = e.distinct && e.highest-e.lowest == steps
	}
	if e.constant && len(values) >= fewestToStand || enough && e.whole && changes*shortestHold <= len(values) {
		codes, pulses := countCodes(values, changes)
		e.held, e.binary, e.pulses = codes <= mostCodes, codes <= 2, pulses
		e.blocks = countBlocks(values)
	}
	return e
}

// measureRise looks at how values go one way, if they do. They have so many steps up and down.
func (e *evidence) measureRise(values []float64, ups, downs int) {
	steps := float64(len(values) - 1)
	enough := len(values) >= fewestToJudge
	e.rising = ups > 0 && float64(ups) >= mostlyShare*float64(ups+downs)
	e.climbs = downs == 0 && ups >= fewestTicks && len(values) >= fewestForALine
	e.pace = (e.last - e.value) / max(1, steps)
	isFalling := enough && float64(downs) >= mostlyShare*steps
	if len(values) < fewestToStand || !e.rising && !isFalling {
		return
	}
	all := stepsOf(values)
	usual := linalg.Median(all)
	e.straight = e.rising && ups >= fewestTicks && isStraight(values)
	if !areNear(all, usual, beatTolerance) {
		return
	}
	e.pace = usual
	e.exact = areNear(all, usual, exactTolerance)
	e.falls = isFalling
	e.evenSoFar = e.rising
	e.even = e.rising && enough
	e.counts = e.even && usual == 1 && e.exact
}

func areDistinct(values []float64) bool {
	seen := map[float64]bool{}
	for _, v := range values {
		if seen[v] {
			return false
		}
		seen[v] = true
	}
	return true
}

// countBlocks counts the runs of equal values. It gives 0 if they are short, or if a value comes back.
func countBlocks[T comparable](values []T) int {
	seen := map[T]bool{}
	for i, v := range values {
		if i > 0 && v == values[i-1] {
			continue
		}
		if seen[v] || len(seen)*shortestHold > len(values) {
			return 0
		}
		seen[v] = true
	}
	return len(seen)
}

func countSteps(values []float64) (ups, downs int) {
	for i := 1; i < len(values); i++ {
		switch {
		case values[i] > values[i-1]:
			ups++
		case values[i] < values[i-1]:
			downs++
		}
	}
	return ups, downs
}

// Wanders reports whether values go both up and down on many rows, as those of a sorted or a held column do not.
func Wanders(values []float64) bool {
	ups, downs := countSteps(values)
	return float64(min(ups, downs)) >= wanderingShare*float64(len(values))
}

// finite returns the values that are numbers.
func finite(values []float64) []float64 {
	isMissing := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	if !slices.ContainsFunc(values, isMissing) {
		return values
	}
	return slices.DeleteFunc(slices.Clone(values), isMissing)
}

func stepsOf(values []float64) []float64 {
	steps := make([]float64, len(values)-1)
	for i := range steps {
		steps[i] = values[i+1] - values[i]
	}
	return steps
}

// areNear reports whether nearly all steps are within some share of the usual one.
func areNear(steps []float64, usual, tolerance float64) bool {
	near := 0
	for _, step := range steps {
		if math.Abs(step-usual) <= tolerance*math.Abs(usual) {
			near++
		}
	}
	return usual != 0 && float64(near) >= mostlyShare*float64(len(steps))
}

func isStraight(values []float64) bool {
	last := len(values) - 1
	rise := values[last] - values[0]
	for i, v := range values {
		if math.Abs(v-values[0]-rise*float64(i)/float64(last)) > lineTolerance*rise {
			return false
		}
	}
	return len(values) >= fewestForALine
}

// countCodes counts the distinct values, and reports whether all but one of them come in brief pulses.
func countCodes(values []float64, changes int) (codes int, pulses bool) {
	rows := map[float64]int{}
	idle := 0
	for _, run := range Runs(len(values), func(i int) bool { return values[i] != values[i-1] }) {
		v := values[run.Lo]
		rows[v] += run.Hi - run.Lo
		idle = max(idle, rows[v])
	}
	active := len(values) - idle
	isBrief := 2*active <= longestPulseRows*changes
	return len(rows), changes > 0 && isBrief && float64(idle) >= markerIdleShare*float64(len(values))
}

// A Run is rows Lo to Hi−1.
type Run struct{ Lo, Hi int }

// Runs parts rows before each one, from the second on, at which starts holds.
func Runs(rows int, starts func(row int) bool) (runs []Run) {
	lo := 0
	for row := 1; row <= rows; row++ {
		if row == rows || starts(row) {
			runs = append(runs, Run{lo, row})
			lo = row
		}
	}
	return runs
}

// Smoothness returns how well neighbouring values within the runs correlate: about 0 for
// rows that have nothing to do with each other, and near 1 for a slow signal.
func Smoothness(values []float64, runs []Run) float64 {
	var together, alone float64
	for _, run := range runs {
		part := finite(values[run.Lo:run.Hi])
		mean := 0.0
		for _, v := range part {
			mean += v / float64(len(part))
		}
		for i, v := range part {
			alone += (v - mean) * (v - mean)
			if i > 0 {
				together += (v - mean) * (part[i-1] - mean)
			}
		}
	}
	if !(alone > 0) || math.IsInf(alone, 0) {
		return 0
	}
	return together / alone
}

// IsSuspect reports whether a channel's values in one array leave it open that it is no signal.
func IsSuspect(values []float64) bool {
	e := evidenceOfNumbers(values)
	return e.held || e.evenSoFar || e.straight || e.falls || e.dated
}
