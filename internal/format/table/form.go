package table

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A form is how the lines of a file or a feed hold their values.
type form struct {
	delimiter rune
	typical   []Content // of each cell of a typical row
	names     []string  // of the columns, or nil
	units     []string  // from a row under the header, or nil
	keys      []string  // the name before each cell, if each line names its own values
	titles    []string  // the lines above the rows
	first     int       // the index of the first line that is a row

	firstCells func() map[string]bool // of all the lines
}

// width returns the number of columns.
func (f form) width() int { return max(len(f.typical), len(f.names)) }

// isPlain reports whether any sentence would split as a header of this form does.
func (f form) isPlain() bool {
	return f.delimiter == ' ' || f.delimiter == loose || len(f.typical) == 1
}

// learnForm finds the form of lines, from some that are mostly rows. A line that has one of the
// headings in a cell is the header, even if it has numbers too. ok is false if there are no numbers.
func learnForm(lines, probes, headings []string) (f form, ok bool) {
	for _, delimiter := range append(likelyDelimiters(probes), loose) {
		row, hides := typicalRow(probes, delimiter)
		if row == nil {
			continue
		}
		next := form{delimiter: delimiter, typical: contentsOf(row)}
		next.firstCells = sync.OnceValue(func() map[string]bool { return firstCellsOf(lines, delimiter) })
		next.findBody(lines, headings)
		// Under a header, a cell such as "take 2 of 3" is a remark.
		if !hides || delimiter != ' ' && len(next.names) >= len(row) && len(row) > 1 {
			return next, true
		}
		f, ok = next, true
	}
	return f, ok
}

// likelyDelimiters lists those that most lines have.
func likelyDelimiters(probes []string) (likely []rune) {
	for _, delimiter := range delimiters + " " {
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

// newOrder returns the place of each column in a header that repeats the names in any order, or else nil.
func (f form) newOrder(cells []string) (places []int) {
	if f.keys != nil || len(cells) != len(f.names) || !f.namesFirstNumber(cells) {
		return nil
	}
	for j, name := range f.names {
		at := j
		if cells[j] != name {
			at = slices.Index(cells, name)
		}
		if at < 0 {
			return nil
		}
		places = append(places, at)
	}
	return places
}

// namesFirstNumber reports whether a line has a word where a row has its first number.
func (f form) namesFirstNumber(cells []string) bool {
	return contentOf(Row{Cells: cells}.Cell(slices.Index(f.typical, Numbers))) == Words
}

// cells splits a line into the form's columns, using the room in buffer.
func (f form) cells(buffer []string, line string) []string {
	if f.keys != nil {
		return f.keyedCells(buffer[:0], line)
	}
	cells := split(buffer[:0], line, f.delimiter)
	if len(cells) < len(f.typical) && f.delimiter != loose { // this line may have other separators
		if other := splitLoosely(line); len(other) == len(f.typical) && f.fits(other) && hidesNumbers(cells) {
			return other
		}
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
