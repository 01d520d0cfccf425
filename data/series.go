package data

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// What shows that a table's rows are one time series. Neighbours on both sides of a split would then leak.
const (
	fewestSeriesRows  = 32  // fewer correlate by chance
	shortestSeriesRun = 8   // rows with one label, on average
	smoothInRuns      = 0.5 // the correlation of neighbours with one label, which samples sorted by label lack
	smoothAcrossRuns  = 0.9 // the same where the label changes on every row, as a number to estimate does
	smoothWhenThinned = 0.3 // smoothInRuns, for a log that was shuffled, and so may lack rows as well
	slowestSeries     = 5   // hertz; a slower clock stamps gestures, and not their time samples
	mostSeriesColumns = 32  // that are looked at
)

// A rowVerdict says what the rows of a table with a label column are.
type rowVerdict struct {
	areRecordings bool          // they are time samples, and each stretch of them is a sample
	together      []columns.Run // they are samples, and those of a run are alike
	doubt         error
}

var errSeries = errors.New("its rows follow one another as a time series does, and a split row by row would leak; " +
	"cut it with --window, as in --window 50, or give --kind vector if each row is a sample")

var errShuffled = errors.New("in the order of its clock, its rows are one time series, and a split row by row " +
	"would leak; sort it by time and cut it with --window, or give --kind vector if each row is a sample")

// isShuffledSeries reports whether a table's rows follow one another as a series does, once its clock orders them.
func isShuffledSeries(sheet *table.Sheet, uses []columns.Use, labels []string, features [][]float64) bool {
	clocks := columns.Having(uses, columns.Clock)
	if len(clocks) == 0 || len(sheet.Columns[clocks[0].Place].Re) != len(labels) {
		return false
	}
	times, order := sheet.Columns[clocks[0].Place].Re, nd.Range(len(labels))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	runs := runsOf(nd.Pick(labels, order))
	var sorted [][]float64
	for _, values := range survey.Evenly(features, mostSeriesColumns) {
		sorted = append(sorted, nd.Pick(values, order))
	}
	return len(runs)*shortestSeriesRun <= len(labels) && smoothness(sorted, runs) > smoothWhenThinned
}

// judgeRows tells a table of samples from a recording with a label on each row.
func judgeRows(sheet *table.Sheet, uses []columns.Use, opts Options) (verdict rowVerdict) {
	at := slices.IndexFunc(uses, opts.isLabel)
	if at < 0 || sheet.Rows() < fewestSeriesRows {
		return verdict
	}
	labels := sheet.Texts(uses[at].Place)
	keys, hasPeople, hasTakes := [][]string{labels}, false, false
	for _, use := range columns.Having(uses, columns.Group) {
		values := sheet.Texts(use.Place)
		if runs := len(runsOf(values)); runs > 1 && runs*shortestSeriesRun <= len(values) {
			keys = append(keys, values)
			hasPeople = hasPeople || columns.NamesPerson(use.Name)
			hasTakes = hasTakes || !columns.NamesPerson(use.Name)
		}
	}
	var features [][]float64
	for _, use := range columns.Having(uses, columns.Signal) {
		features = append(features, sheet.Columns[use.Place].Re)
	}
	runs := runsOf(keys...)
	if len(runs)*shortestSeriesRun > len(labels) {
		whole := runsOf(append(keys[1:], make([]string, len(labels)))...)
		column := sheet.Columns[uses[at].Place]
		isSorted := column.Holds == table.Numbers && slices.IsSorted(column.Re)
		if opts.Kind != Vector && !hasPeople && !isSorted && smoothness(features, whole) > smoothAcrossRuns {
			verdict.doubt = errSeries
		}
		if opts.Kind != Vector && isShuffledSeries(sheet, uses, labels, features) {
			verdict.doubt = errShuffled
		}
		return verdict
	}
	timing := columns.TimingOf(sheet, uses)
	isTimed := timing.Rate >= slowestSeries || opts.Rate > 0
	isSmooth := smoothness(features, runs) > smoothInRuns
	inTakes := len(takesOf(sheet, timing)) > 1 && isSmooth
	canSplit := hasPeople || eachHasSeveral(labels, runs)
	hasSureClock := isTimed && (isSmooth || !timing.Guessed)
	switch {
	case !isTimed && !isSmooth: // they are samples, sorted by label
	case opts.Kind == Vector:
		if canSplit {
			verdict.together = runs
		}
	case hasPeople && !isTimed && !hasTakes: // they are features, and one person's are alike
		verdict.together = runs
	case inTakes, canSplit && (hasSureClock || hasTakes):
		verdict.areRecordings = true
	default:
		verdict.doubt = errSeries
	}
	return verdict
}

// runsOf parts rows wherever any of the columns changes.
func runsOf(keys ...[]string) []columns.Run {
	return columns.Runs(len(keys[0]), func(row int) bool {
		return slices.ContainsFunc(keys, func(key []string) bool { return key[row] != key[row-1] })
	})
}

// smoothness is that of the median feature, or that of the smoothest if it wanders slowly: one is enough to leak.
func smoothness(features [][]float64, runs []columns.Run) float64 {
	const slow = 0.8
	var all []float64
	slowest := 0.0
	for _, values := range survey.Evenly(features, mostSeriesColumns) {
		own := columns.Smoothness(values, runs)
		all = append(all, own)
		if own > slow && columns.Wanders(values) {
			slowest = max(slowest, own)
		}
	}
	return max(slowest, linalg.Median(all))
}

// eachHasSeveral reports whether every label has more than one run, so that some can be held out.
func eachHasSeveral(labels []string, runs []columns.Run) bool {
	counts := map[string]int{}
	for _, run := range runs {
		counts[labels[run.Lo]]++
	}
	for _, count := range counts {
		if count < 2 {
			return false
		}
	}
	return true
}

// joinRuns gives the samples of each run one Source.
func joinRuns(samples []Sample, runs []columns.Run) {
	for _, run := range runs {
		for i := run.Lo; i < run.Hi; i++ {
			samples[i].Source = samples[run.Lo].Name
		}
	}
}

// joinSeries keeps each labelled stretch of a stack of vectors together, if the vectors are time samples.
// If a label has only one stretch, no split would be honest.
func joinSeries(ctx context.Context, samples []Sample, opts Options) error {
	const mostRead = 1024 // rows, which are enough to show it
	labels := make([]string, len(samples))
	for i, sample := range samples {
		labels[i] = sample.Columns[opts.labelName()]
	}
	runs := runsOf(labels)
	if len(labels) < fewestSeriesRows || len(runs)*shortestSeriesRun > len(labels) || opts.Reading != nil {
		return nil
	}
	var features [][]float64
	head := samples[:min(len(samples), mostRead)]
	for _, sample := range head {
		a, err := sample.Read(ctx)
		if err != nil {
			return nil // it is reported, or skipped, when it is used
		}
		values := nd.Pick(a.Re, survey.Evenly(nd.Range(len(a.Re)), mostSeriesColumns))
		if features == nil {
			features = make([][]float64, len(values))
		}
		for k := range features {
			features[k] = append(features[k], values[min(k, len(values)-1)])
		}
	}
	smooth := smoothness(features, runsOf(labels[:len(head)]))
	hasGroups := slices.ContainsFunc(ColumnNames(head), columns.NamesGroup)
	switch {
	case smooth > smoothInRuns && eachHasSeveral(labels, runs):
		joinRuns(samples, runs)
	case smooth > smoothAcrossRuns && opts.Kind != Vector && !hasGroups:
		return errors.New("its rows follow one another as a time series does, and a split row by row would leak; " +
			"list its stretches in a manifest with start and end, or give --kind vector if each row is a sample")
	}
	return nil
}
