package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/nd"
)

// splitLines parts text at any line ending, and gives each line's number from 1.
// Of a run of blank lines it keeps the first, so that the rest take no memory.
func splitLines(text string) (lines []string, numbers []int32, err error) {
	text = strings.ReplaceAll(text, "\r\r\n", "\r\n") // as Python's csv writes on Windows
	text = withoutPadding(withoutColours(WithLineFeeds(text)))
	filled, kept := 0, 0
	eachLine(text, func(_ int32, line string) {
		kept++
		if !isBlank(line) {
			filled++
		}
	})
	if _, err := nd.Count(filled); err != nil {
		return nil, nil, fmt.Errorf("it has %d lines: %w; save it as npy", filled, err)
	}
	lines, numbers = make([]string, 0, kept), make([]int32, 0, kept)
	eachLine(text, func(number int32, line string) {
		lines = append(lines, unwrap(line))
		numbers = append(numbers, number)
	})
	if quotes := strings.Count(text, `"`); quotes > 0 && quotes%2 == 0 {
		joinQuoted(lines)
	}
	return lines, numbers, nil
}

// WithLineFeeds ends every line with a line feed alone.
func WithLineFeeds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// withoutPadding removes the NULs that an export of fixed width leaves.
func withoutPadding(text string) string { return strings.ReplaceAll(text, "\x00", "") }

// eachLine visits every line but the blank ones that follow a blank one.
func eachLine(text string, visit func(number int32, line string)) {
	var number int32 // MaxBytes keeps it in range
	wasBlank := false
	for line := range strings.SplitSeq(text, "\n") {
		number++
		blank := isBlank(line)
		if !blank || !wasBlank || hasQuote(line) { // a lone quote may close a cell
			visit(number, line)
		}
		wasBlank = blank
	}
}

var (
	// checksum matches the end of a sentence in the style of NMEA, such as "$IMU,1,2*0A".
	checksum = regexp.MustCompile(`\*[[:xdigit:]]{2}$`)
	// zephyrPrefix matches the time and the level in Zephyr's log, which would be read as a number and as infinity.
	zephyrPrefix = regexp.MustCompile(`^(?:(\[[\d:.]+)(?:,(\d{3}))?(\]) )?<(?:inf|dbg|wrn|err)>`)
	// pythonEscapes are those that Python prints in a line of bytes.
	pythonEscapes = strings.NewReplacer(`\r`, "", `\n`, "", `\t`, "\t")
)

// unwrap takes off what a program or a protocol puts round a line, where that would spoil a value.
func unwrap(line string) string {
	if len(line) > len("b'") && strings.HasPrefix(line, "b'") && strings.HasSuffix(line, "'") {
		line = pythonEscapes.Replace(line[len("b'") : len(line)-1])
	}
	switch {
	case strings.HasPrefix(line, "$"):
		if at := strings.LastIndexByte(line, '*'); at >= 0 && checksum.MatchString(line[at:]) {
			return line[:at]
		}
	case strings.HasPrefix(line, "<"), strings.HasPrefix(line, "[") && strings.Contains(line, "] <"):
		return zephyrPrefix.ReplaceAllString(line, "$1$2$3")
	}
	return line
}

// joinQuoted moves a quoted cell that runs over several lines to the first of them. The others become comments.
func joinQuoted(lines []string) {
	const longestCell = 20 // lines; past this, the quotes are strays
	isOpen := func(line string) bool { return strings.Count(line, `"`)%2 == 1 }
	for i, line := range lines {
		if !isOpen(line) {
			continue
		}
		if more := 1 + slices.IndexFunc(lines[i+1:min(len(lines), i+longestCell)], isOpen); more > 0 {
			lines[i] = strings.Join(lines[i:i+more+1], " ")
			copy(lines[i+1:], slices.Repeat([]string{"#"}, more))
		}
	}
}

func hasQuote(line string) bool { return strings.Contains(line, `"`) }

// isBlank reports whether a line is empty, as a spreadsheet's empty row is.
func isBlank(line string) bool {
	for i := range len(line) {
		if c := line[i]; c != ' ' && c != '\t' && c != ',' && c != ';' && c != '"' {
			return false
		}
	}
	return true
}

// commentMarks are the characters that comments start with.
const commentMarks = "#%/"

// isMarked reports whether a line starts as a comment does. It may be a row all the same: see form.isRemark.
func isMarked(line string) bool {
	if line == "" || isDigit(line[0]) || line[0] == '-' { // nearly every line starts with a number
		return false
	}
	line = strings.TrimLeft(line, ` "`)
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "//") ||
		strings.HasPrefix(line, "#") && !spreadsheetError.MatchString(line)
}

var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)

// isProse reports whether a cell has a comment's mark and then a space, as no label or file's name does.
func isProse(cell string) bool {
	return isMarked(cell) && strings.HasPrefix(strings.TrimLeft(cell, commentMarks), " ")
}

// withoutMark returns what follows the mark of a comment.
func withoutMark(line string) string { return strings.TrimLeft(line, commentMarks+" ") }

// isRemark reports whether a line is a comment. A row whose label is "#" or "#ff0000" is none.
func (f form) isRemark(line string) bool {
	if !isMarked(line) {
		return false
	}
	cells := split(nil, line, f.delimiter)
	if len(cells) < len(f.typical) || !f.hasWidth(cells) || countNumbers(cells) == 0 || isProse(cells[0]) {
		return true
	}
	rest := form{typical: f.typical[1:]}
	if !rest.fits(cells[1:]) {
		return true
	}
	word := withoutMark(cells[0])
	if word == "" { // as the key of a keypad is, among labels that are digits
		return f.isPlain() && (f.typical[0] != Words || len(cells) > len(f.typical))
	}
	return f.typical[0] != Words || f.firstCells()[word] // "#wave", where other rows have "wave", is struck out
}

// isStruckOut reports whether a comment would be a row without its mark.
func (f form) isStruckOut(line string) bool {
	cells := split(nil, withoutMark(line), f.delimiter)
	return len(cells) == len(f.typical) && f.fits(cells)
}

// firstCellsOf returns the set of cells that lines start with.
func firstCellsOf(lines []string, delimiter rune) map[string]bool {
	firsts := map[string]bool{}
	var cells []string
	for _, line := range lines {
		cells = split(cells[:0], line, delimiter)
		firsts[Row{Cells: cells}.Cell(0)] = true
	}
	return firsts
}
