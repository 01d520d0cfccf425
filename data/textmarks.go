package data

import (
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
)

// timelineOf reads what a file's other columns, and its empty lines, say of its rows.
func (o Options) timelineOf(sheet *table.Sheet, uses []columns.Use, timing columns.Timing) (marks timeline, err error) {
	marks = timeline{length: sheet.Rows(), gaps: timing.Gaps}
	settled := o.settled()
	if o.cutsEpochs() {
		marks.events, err = eventsOf(sheet, uses)
		if err != nil {
			return marks, err
		}
	}
	var takes []int
	if settled.Takes || o.Reading != nil && o.set != nil {
		takes = takesOf(sheet, timing)
	}
	if !settled.Takes && !showTakes([]int{1 + len(takes)}) {
		takes = nil
	}
	var tracks []track
	for _, use := range uses {
		switch {
		case o.labelsRows() && o.isLabel(use):
			tracks = append(tracks, trackOf(sheet, use.Place, o.labelName()))
		case use.Role == columns.Group && o.set != nil:
			const shortestRun = 4 // a column that changes more often numbers rows, and not recordings
			if t := trackOf(sheet, use.Place, table.ColumnName(use.Name)); shortestRun*len(t.changes) < sheet.Rows() {
				tracks = append(tracks, t)
			}
		}
	}
	if tracks != nil || takes != nil {
		marks.stretches, err = stretchesOf(sheet.Rows(), tracks, takes)
	}
	return marks, err
}

// isLabel reports whether a column is the one that labels are taken from.
func (o Options) isLabel(use columns.Use) bool {
	hasNumber := o.labelAsGiven() == strconv.Itoa(use.Place+1) && use.Role == columns.Label
	return hasNumber || use.Role != columns.Signal && table.ColumnName(use.Name) == o.labelName()
}

// trackOf reads a column that holds each value for a while.
func trackOf(sheet *table.Sheet, column int, name string) track {
	c := sheet.Columns[column]
	if c.Holds == table.Numbers && sheet.Fault(column) == nil {
		t := numberTrack(name, c.Re)
		if name != labelColumn && columns.NamesGroup(name) { // subject 0005 stays as it is written
			t.at = func(row int) string { return sheet.Cells(row).Cell(column) }
		}
		return t
	}
	return textTrack(name, sheet.Texts(column))
}

// eventsOf returns the rows at which a marker takes a new code. With no marker, a label serves as one.
func eventsOf(sheet *table.Sheet, uses []columns.Use) ([]event, error) {
	markers := columns.Having(uses, columns.Marker)
	if len(markers) == 0 {
		markers = columns.Having(uses, columns.Label)
	}
	var events []event
	for _, use := range markers {
		t := trackOf(sheet, use.Place, labelColumn)
		stretches, err := stretchesOf(sheet.Rows(), []track{t}, nil)
		if err != nil {
			return nil, err
		}
		idle := idleCode(stretches, sheet.Rows())
		for _, s := range stretches {
			code := s.columns[labelColumn]
			if code != idle && !slices.Contains([]string{"", "0", "nan", "n/a"}, strings.ToLower(code)) {
				events = append(events, event{at: float64(s.lo), name: code})
			}
		}
	}
	slices.SortStableFunc(events, compareEvents)
	return events, nil
}

// idleCode returns the code that a marker shows on nearly all rows, if there is one.
func idleCode(stretches []span, rows int) string {
	const idleShare = 0.9
	held := map[string]int{}
	for _, s := range stretches {
		code := s.columns[labelColumn]
		held[code] += s.hi - s.lo
		if float64(held[code]) >= idleShare*float64(rows) {
			return code
		}
	}
	return ""
}

// takesOf returns the rows at which empty lines start a new take, or none if they are only stray lines.
// Takes are of like length, and a clock does not run evenly from one into the next.
func takesOf(sheet *table.Sheet, timing columns.Timing) []int {
	const (
		shortestTake = 8 // rows; some loggers leave an empty line after every few
		mostUneven   = 4 // the longest take over the shortest; stray lines fall anywhere
	)
	edges := withoutStrays(slices.Concat([]int{0}, sheet.Breaks, []int{sheet.Rows()}))
	shortest, longest := sheet.Rows(), 0
	for i, lo := range edges[:len(edges)-1] {
		shortest = min(shortest, edges[i+1]-lo)
		longest = max(longest, edges[i+1]-lo)
	}
	breaks := edges[1 : len(edges)-1]
	clockRunsOn := timing.Rate > 0 && len(timing.Gaps) <= len(breaks)/2
	if len(breaks) == 0 || shortest < shortestTake || longest > mostUneven*shortest || clockRunsOn {
		return nil
	}
	return breaks
}

// withoutStrays drops an edge between two pieces that together have the very length of most others.
func withoutStrays(edges []int) []int {
	counts, usual := map[int]int{}, 0
	for i, lo := range edges[:len(edges)-1] {
		length := edges[i+1] - lo
		counts[length]++
		if counts[length] > counts[usual] {
			usual = length
		}
	}
	kept := []int{0}
	for i := 1; i < len(edges); i++ {
		if counts[usual] < 2 || i+1 == len(edges) || edges[i+1]-kept[len(kept)-1] != usual {
			kept = append(kept, edges[i])
		}
	}
	return kept
}

// markerEvents returns the events in the marker columns of a text file.
func markerEvents(path string) ([]event, error) {
	sheet, err := readSheet(path, Options{})
	if err != nil {
		return nil, err
	}
	uses, err := Options{}.usesOf(sheet, rowsOf)
	if err != nil {
		return nil, err
	}
	return eventsOf(sheet, columns.Having(uses, columns.Marker))
}
