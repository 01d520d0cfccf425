package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// longestPreamble is the number of lines that titles and a device's messages may take.
const longestPreamble = 1000

// findBody finds the first row, and reads the header above it.
func (f *form) findBody(lines, headings []string) {
	all := lines
	lines = lines[:min(len(lines), longestPreamble)]
	var above [][]string // the cells of each line before the rows
	var places []int
	seen := *f // with the header so far
	for i, line := range lines {
		if isBlank(line) {
			continue
		}
		cells := split(nil, line, f.delimiter)
		next := f.cellsAfter(lines[i+1:])
		isRow := !f.isRemark(line) && f.fits(cells)
		if isRow && (seen.names == nil || f.isPlain()) { // a sure header has no second one that looks like a row
			isRow = !f.isHeader(cells, lines[i+1:], headings)
		}
		if isRow && (len(next) < len(f.typical) || countNumbers(next) > 0 || len(f.typical) == 1) {
			f.first = i
			break
		}
		above = append(above, cells)
		places = append(places, i)
		seen.considerHeader(line, cells, headings)
	}
	for n := len(above) - 1; n >= 0; n-- { // faulty rows are rows still
		line, below := lines[places[n]], lines[places[n]+1:]
		isFiller := strings.Trim(line, "0., ") == "" // which OpenBCI's fifth version has for a header
		if f.isRemark(line) || !f.resembles(above[n]) || f.isHeader(above[n], below, headings) || isFiller {
			break
		}
		f.first = places[n]
		above = above[:n]
	}
	f.titles = lines[:f.first]
	for n, cells := range above {
		f.considerHeader(lines[places[n]], cells, headings)
	}
	f.takeKeys(all[f.first:])
}

// cellsAfter returns the cells of the first line that is not blank.
func (f form) cellsAfter(lines []string) []string {
	for _, line := range lines {
		if !isBlank(line) {
			return split(nil, line, f.delimiter)
		}
	}
	return nil
}

// isHeader recognises a header that has numbers in it. One of the headings shows it,
// unless rows below have that word too: "time" is a sign, and a class, as well as a column.
func (f form) isHeader(cells, below, headings []string) bool {
	at := headingIn(cells, headings)
	if at < 0 {
		return numbersColumns(cells, f.cellsAfter(below))
	}
	return !f.resembles(cells) && !f.fits(cells) || !slices.ContainsFunc(below, func(line string) bool {
		if !strings.Contains(line, cells[at]) {
			return false
		}
		other := split(nil, line, f.delimiter)
		return Row{Cells: other}.Cell(at) == cells[at] && f.fits(other) && !slices.Equal(other, cells)
	})
}

// headingIn returns the place of the first cell that is one of the headings, or -1.
func headingIn(cells, headings []string) int {
	return slices.IndexFunc(cells, func(cell string) bool {
		return cell != "" && !isDigit(cell[0]) && slices.Contains(headings, ColumnName(cell))
	})
}

// numbersColumns recognises the 0, 1, 2 that pandas writes after an
// empty corner, or above numbers that are not written as integers.
func numbersColumns(cells, below []string) bool {
	if len(cells) == 0 {
		return true
	}
	corner := cells[0] == ""
	if corner {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	isInteger := func(cell string) bool { return !strings.ContainsAny(cell, ".,e") }
	return below != nil && (corner || len(cells) > 1 && !slices.ContainsFunc(below, isInteger))
}

// considerHeader takes a line above the rows as the header or as its units, if it has the width for that.
func (f *form) considerHeader(line string, cells, headings []string) {
	isPlain := f.isPlain()
	tooWide := isPlain && len(cells) > len(f.typical)
	if len(cells) == 0 || tooWide || isMarked(line) && (isPlain || f.names != nil) {
		return
	}
	hasHeading := headingIn(cells, headings) >= 0
	switch {
	case setting.MatchString(line):
	case isPlain && !hasHeading && sentence.MatchString(line):
	case countNumbers(cells) > 0 && !hasHeading && !numbersColumns(cells, []string{}) && !f.headsNumbers(cells):
	case f.names != nil && len(cells) <= len(f.names) && isUnits(cells):
		f.units = cells
	case len(cells) >= len(f.typical):
		f.names, f.units = slices.Clone(cells), nil
		f.names[0] = withoutMark(f.names[0])
		if f.typical[0] == Stamps && contentOf(cells[0]) == Stamps { // a serial monitor stamps the header too
			f.names[0] = "time"
		}
	}
}

// setting matches a message that gives something a value, as "len:1184" does.
var setting = regexp.MustCompile(`\pL\pL ?[:=] ?\d`)

// sentence matches what a device says as it starts, which may have as many words as there are columns.
// It ends as a sentence does, or has a word that no column is named.
var sentence = regexp.MustCompile(`(?i)[!…]\s*$|\pL{4}\.+\s*$|(^|\s)` +
	`(is|are|the|ok|ready|done|found|hello|welcome|init|setup|success(ful)?|complete|` +
	`(start|boot|connect|calibrat|initiali[sz]|detect|enabl|wait|stream)(ed|ing))[.,:]?(\s|$)`)

// headsNumbers reports whether a line is mostly words where the rows have numbers.
func (f form) headsNumbers(cells []string) bool { return 2*countNumbers(cells) < len(f.typical) }

var unit = regexp.MustCompile(`^([(\[].*|[munµμk]?(s|V|T|g|m|Hz|Pa|A|N)|sec|seconds|(micro|milli)?volts?|` +
	`deg|dps|rad|°.*|%|dB|a\.u\.|-|.*/s.*|)$`)

// isUnits tells a row such as "s, g, g" from a header that follows a title of the same width.
func isUnits(cells []string) bool {
	repeats := len(slices.Compact(slices.Sorted(slices.Values(cells)))) < len(cells)
	known := 0
	for _, cell := range cells {
		if unit.MatchString(cell) {
			known++
		}
	}
	return known == len(cells) || 2*known >= len(cells) && cells[0] == "s" || repeats && len(cells) > 1
}
