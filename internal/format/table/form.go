package table

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A form is how the lines of a file or a feed hold their values.
type form struct {
	delimiter rune
	typical   []Content // of each cell of a typical row
	names     []string  // of the columns, or nil
	units     []string  // from a row under the header, or nil
	keyed     bool      // each line names its own values
	titles    []string  // the lines above the rows
	first     int       // the index of the first line that is a row
}

// width returns the number of columns.
func (f form) width() int { return max(len(f.typical), len(f.names)) }

// isPlain reports whether any sentence would split as a header of this form does.
func (f form) isPlain() bool {
	return f.delimiter == ' ' || f.delimiter == loose || len(f.typical) == 1
}

// isRemark reports whether a line is marked as a comment.
func isRemark(line string) bool {
	line = strings.TrimLeft(line, ` "`)
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "//") ||
		strings.HasPrefix(line, "#") && !spreadsheetError.MatchString(line)
}

var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)

// isBlank reports whether a line is empty, as a spreadsheet's empty row is.
func isBlank(line string) bool {
	for i := range len(line) {
		if strings.IndexByte(" \t,;\"", line[i]) < 0 {
			return false
		}
	}
	return true
}

// learnForm finds the form of lines, from some that are mostly rows. A line that has one of the
// headings in a cell is the header, even if it has numbers too. ok is false if there are no numbers.
func learnForm(lines, probes, headings []string) (f form, ok bool) {
	for _, delimiter := range append(likelyDelimiters(probes), loose) {
		row, hides := typicalRow(probes, delimiter)
		if row == nil {
			continue
		}
		next := form{delimiter: delimiter}
		for _, cell := range row {
			next.typical = append(next.typical, contentOf(cell))
		}
		next.findBody(lines, headings)
		// Under a header, a cell such as "take 2 of 3" is a remark.
		if !hides || delimiter != ' ' && len(next.names) >= len(row) && len(row) > 1 {
			return next, true
		}
		f, ok = next, true
	}
	return f, ok
}

// likelyDelimiters lists those that most lines have. A comma comes late, as it may be a decimal mark.
func likelyDelimiters(probes []string) (likely []rune) {
	for _, delimiter := range "\t;|, " {
		count := 0
		for _, line := range probes {
			if strings.ContainsRune(strings.TrimRight(line, " \t;"), delimiter) {
				count++
			}
		}
		if 2*count >= len(probes) {
			likely = append(likely, delimiter)
		}
	}
	if likely == nil {
		return []rune{','}
	}
	return likely
}

// typicalRow returns the cells of a line with the commonest count of numbers, and whether most such lines hide more.
func typicalRow(probes []string, delimiter rune) (row []string, hides bool) {
	alike := map[int][][]string{}
	best := 0
	for _, line := range probes {
		cells := split(nil, line, delimiter)
		count := countNumbers(cells)
		if count == 0 {
			continue
		}
		alike[count] = append(alike[count], cells)
		if cmp.Or(len(alike[count])-len(alike[best]), count-best) > 0 {
			best = count
		}
	}
	hiding := 0
	for _, cells := range alike[best] {
		row = cells
		if hidesNumbers(cells) {
			hiding++
		}
	}
	return row, delimiter != loose && 2*hiding > len(alike[best])
}

// fits reports whether cells have a value wherever a typical row has one.
func (f form) fits(cells []string) bool {
	for j, content := range f.typical {
		if content >= Numbers && (j >= len(cells) || contentOf(cells[j]) != content) {
			return false
		}
	}
	return true
}

// resembles tells a row with a slip or a hole in it from a title or a message.
func (f form) resembles(cells []string) bool {
	count := countNumbers(cells)
	if count == 0 {
		return false
	}
	startsAlike := contentOf(cells[0]) == f.typical[0]
	if f.typical[0] == Words || !startsAlike && contentOf(cells[0]) == Words {
		return len(cells) == len(f.typical) && 2*count >= len(cells)
	}
	return true
}

// findBody finds the first row, and reads the header above it.
func (f *form) findBody(lines, headings []string) {
	const longestPreamble = 1000
	var above [][]string // the cells of each line before the rows
	var places []int
	for i, line := range lines[:min(len(lines), longestPreamble)] {
		if isBlank(line) {
			continue
		}
		cells := split(nil, line, f.delimiter)
		next := f.cellsAfter(lines[i+1:])
		isRow := !isRemark(line) && f.fits(cells) && !isHeader(cells, next, headings)
		if isRow && (len(next) < len(f.typical) || countNumbers(next) > 0 || len(f.typical) == 1) {
			f.first = i
			break
		}
		above = append(above, cells)
		places = append(places, i)
	}
	for n := len(above) - 1; n >= 0; n-- { // faulty rows are rows still
		next := f.cellsAfter(lines[places[n]+1:])
		isFiller := strings.Trim(lines[places[n]], "0., ") == "" // which OpenBCI's fifth version has for a header
		if isRemark(lines[places[n]]) || !f.resembles(above[n]) || isHeader(above[n], next, headings) || isFiller {
			break
		}
		f.first = places[n]
		above = above[:n]
	}
	f.titles = lines[:f.first]
	for n, cells := range above {
		f.considerHeader(lines[places[n]], cells, headings)
	}
	if f.delimiter == loose {
		f.takeKeys(lines[f.first:])
	}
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

// isHeader recognises a header that has numbers in it: by one of the headings, or as the 0, 1, 2 that
// pandas writes after an empty corner, or above numbers that are not written as integers.
func isHeader(cells, below, headings []string) bool {
	isHeading := func(cell string) bool {
		return cell != "" && !isDigit(cell[0]) && slices.Contains(headings, ColumnName(cell))
	}
	if len(cells) == 0 || slices.ContainsFunc(cells, isHeading) {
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
	if len(cells) == 0 || tooWide || isRemark(line) && (isPlain || f.names != nil) {
		return
	}
	switch {
	case setting.MatchString(line):
	case countNumbers(cells) > 0 && !isHeader(cells, []string{}, headings) && !f.headsNumbers(cells):
	case f.names != nil && len(cells) <= len(f.names) && isUnits(cells):
		f.units = cells
	case len(cells) >= len(f.typical):
		f.names, f.units = slices.Clone(cells), nil
		f.names[0] = strings.TrimLeft(f.names[0], "#%/ ")
		if f.typical[0] == Stamps && contentOf(cells[0]) == Stamps { // a serial monitor stamps the header too
			f.names[0] = "time"
		}
	}
}

// setting matches a message that gives something a value, as "len:1184" does.
var setting = regexp.MustCompile(`\pL\pL ?[:=] ?\d`)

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

// takeKeys names the columns as a row does, if it gives each number a name of its own.
func (f *form) takeKeys(rows []string) {
	for _, line := range rows {
		cells, names := splitLoosely(line)
		if !f.fits(cells) {
			continue
		}
		for j, name := range names {
			if contentOf(cells[j]) == Numbers && (name == "" || slices.Index(names, name) < j) {
				return
			}
		}
		f.names, f.units, f.keyed = names, nil, true
		return
	}
}

// cells splits a line into the form's columns, using the room in buffer.
func (f form) cells(buffer []string, line string) []string {
	if f.keyed {
		return f.keyedCells(buffer[:0], line)
	}
	cells := split(buffer[:0], line, f.delimiter)
	if len(cells) < len(f.typical) && f.delimiter != loose { // this line may have other separators
		if other, _ := splitLoosely(line); len(other) == len(f.typical) && f.fits(other) && hidesNumbers(cells) {
			return other
		}
	}
	return cells
}

// keyedCells puts each value under its name. A line that has only other names stays in its own order, behind them all.
func (f form) keyedCells(cells []string, line string) []string {
	values, names := splitLoosely(line)
	if slices.Equal(names, f.names) || !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		return values
	}
	for _, name := range f.names {
		cell := ""
		if at := slices.Index(names, name); at >= 0 {
			cell = values[at]
		}
		cells = append(cells, cell)
	}
	if countNumbers(cells) == 0 && f.fits(values) {
		return append(cells, values...)
	}
	return cells
}

var (
	statedRate = regexp.MustCompile(`(?i)\b(?:sampl(?:e|ing)[ _]?(?:rate|freq\w*)|fs|srate)\b` +
		`[^\d\n]{0,10}(\d{1,12}(?:\.\d+)?) ?(khz)?`)
	statedChannels = regexp.MustCompile(`(?i)number of channels\W{1,4}(\d{1,4})`)
)

// stated returns the sample rate and the number of channels that the titles give, or 0.
func (f form) stated() (rate float64, channels int) {
	titles := strings.Join(f.titles, "\n")
	if match := statedRate.FindStringSubmatch(titles); match != nil {
		rate, _ = strconv.ParseFloat(match[1], 64)
		if match[2] != "" {
			rate *= 1000
		}
	}
	if match := statedChannels.FindStringSubmatch(titles); match != nil {
		channels, _ = strconv.Atoi(match[1])
	}
	return rate, channels
}
