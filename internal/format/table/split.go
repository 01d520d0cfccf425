package table

import (
	"regexp"
	"slices"
	"strings"
)

// loose stands in for a delimiter where lines are as a device prints them: any punctuation parts
// the values, and each may follow its name, as in "x: 1.5, y: 2".
const loose rune = 0

var (
	// monitorStamp matches the time that a serial monitor puts before each line.
	monitorStamp = regexp.MustCompile(`^(?:\[([\d :.T/-]+)\]|([\d :.T/-]+?) ?-?>)\s*`)
	// withUnit matches a number with its unit after it, as in 9.8g.
	withUnit = regexp.MustCompile(`^([+-]?\d+\.?\d*) ?([\pL°%][\pL°/^²\d]*)$`)
	// numberedWord matches a name such as "gesture 2".
	numberedWord = regexp.MustCompile(`^\pL[\pL _-]* \d+$`)
)

// split appends a line's cells to cells, without the spaces around them or empty ones at the end.
func split(cells []string, line string, delimiter rune) []string {
	if delimiter == loose {
		return cellsOf(cells, splitPairs(line))
	}
	if strings.HasPrefix(line, "[") || strings.IndexByte(line, '>') >= 0 {
		if match := monitorStamp.FindStringSubmatch(line); match != nil && strings.Contains(match[0], ":") {
			cells = append(cells, match[1]+match[2])
			line = line[len(match[0]):]
		}
	}
	switch {
	case strings.IndexByte(line, '"') >= 0:
		quoted, _ := newReader(line, delimiter).Read() // lazy quotes leave nothing to fail
		for _, cell := range quoted {
			cells = append(cells, strings.TrimSpace(cell))
		}
	case delimiter == ' ':
		cells = slices.AppendSeq(cells, strings.FieldsSeq(line))
	default:
		start := 0
		for i := range len(line) {
			if line[i] == byte(delimiter) {
				cells = append(cells, strings.TrimSpace(line[start:i]))
				start = i + 1
			}
		}
		cells = append(cells, strings.TrimSpace(line[start:]))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if n := len(cells); n > 0 && delimiter == ',' { // some loggers end each line as a statement
		cells[n-1] = strings.TrimSuffix(cells[n-1], ";")
	}
	return cells
}

// splitLoosely returns a line's values, without their names.
func splitLoosely(line string) []string { return cellsOf(nil, splitPairs(line)) }

// splitPairs returns a line's values, each with the name that a sign gives it.
func splitPairs(line string) []pair {
	isSign := func(token string) bool { return token == ":" || token == "=" }
	var room [32]string // for most lines, so that they need not allocate
	tokens := looseTokens(room[:0], line)
	pairs := make([]pair, 0, len(tokens)/3+1) // a name, a sign and a value to each
	name := ""
	for i, token := range tokens {
		switch {
		case isSign(token), token == "-":
		case isSign(token[len(token)-1:]):
			name = strings.TrimRight(token, " :=")
		case i+1 < len(tokens) && isSign(tokens[i+1]) && !isValue(token):
			name = token
		default:
			p := pair{name: name, cell: token}
			if name != "" && !isValue(token) {
				if match := withUnit.FindStringSubmatch(token); match != nil {
					p.cell, p.unit = match[1], match[2]
				}
			}
			pairs = append(pairs, p)
			name = ""
		}
	}
	return pairs
}

// A Content is what a cell holds, or most cells of a column.
type Content int

// The contents.
const (
	Empty Content = iota
	Words
	Numbers
	Stamps // dates or times of day
)

func contentOf(cell string) Content {
	if _, ok := ParsePlain(cell); ok {
		return Numbers
	}
	if _, ok := parseStamp(cell); ok {
		return Stamps
	}
	switch {
	case cell == "":
		return Empty
	case IsNumber(cell):
		return Numbers
	}
	return Words
}

func contentsOf(cells []string) []Content {
	contents := make([]Content, len(cells))
	for j, cell := range cells {
		contents[j] = contentOf(cell)
	}
	return contents
}

func isValue(cell string) bool { return contentOf(cell) >= Numbers }

func countNumbers(cells []string) (count int) {
	for _, cell := range cells {
		if contentOf(cell) == Numbers {
			count++
		}
	}
	return count
}

// hidesNumbers reports whether splitting at a delimiter has left numbers inside cells, as in "x:1" or "2 3".
func hidesNumbers(cells []string) bool {
	for j, cell := range cells {
		if contentOf(cell) != Words || j > 0 && numberedWord.MatchString(cell) || isAccountants(cell) {
			continue
		}
		if countNumbers(splitLoosely(cell)) > 0 || strings.HasSuffix(cell, ":") || cell == "=" {
			return true
		}
	}
	return false
}

// isAccountants reports whether a cell is one number in brackets, which may mean that it is negative.
func isAccountants(cell string) bool {
	return strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") && IsNumber(strings.Trim(cell, "()"))
}

// colourCode matches what colours a device's log in a terminal.
var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

func withoutColours(text string) string {
	if strings.IndexByte(text, '\x1b') < 0 {
		return text
	}
	return colourCode.ReplaceAllString(text, "")
}
