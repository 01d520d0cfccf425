package table

import (
	"slices"
	"strings"
)

// A plainRow reads, in one pass, a line that is just as a typical row is: a decimal wherever that has a number,
// and no quotes or empty cells. Nearly every line is so. Any other is split into cells, and judged by those.
type plainRow struct {
	form
	values []float64 // of the latest line, where the typical row has numbers
	cells  []string  // and where it has not
}

// newPlainRow returns nil if a line of decimals could be something other than a row of those numbers.
func (s *Sheet) newPlainRow() *plainRow {
	f := s.form
	isDelimited := f.delimiter != loose && f.keys == nil
	if !isDelimited || s.decimalComma || len(f.typical) != f.width() || !slices.Contains(f.typical, Numbers) {
		return nil
	}
	if s.Named && !f.namesFirstNumber(f.names) { // it could be the header again
		return nil
	}
	isOther := func(content Content) bool { return content != Numbers }
	if f.delimiter == ' ' && slices.ContainsFunc(f.typical, isOther) { // any white space may end a word
		return nil
	}
	return &plainRow{f, make([]float64, f.width()), make([]string, f.width())}
}

// read reports whether a line is plain. p may be nil, and then none is.
func (p *plainRow) read(line string) bool {
	if p == nil {
		return false
	}
	delimiter, last := byte(p.delimiter), len(p.typical)-1
	for j, content := range p.typical {
		for line != "" && line[0] == ' ' {
			line = line[1:]
		}
		var length int
		if content == Numbers {
			p.values[j], length = leadingDecimal(line)
		} else {
			length = lengthOfText(line, delimiter)
			p.cells[j] = strings.TrimSpace(line[:length])
		}
		switch {
		case length == 0, content != Numbers && p.cells[j] == "":
			return false
		case j == last:
			return length == len(line) && (p.typical[0] == Numbers || !isTotal(p.cells[0]))
		case length == len(line) || line[length] != delimiter:
			return false
		}
		line = line[length+1:]
	}
	return false
}

// lengthOfText measures the cell that a line starts with. It gives 0 if split might make something else of it.
func lengthOfText(line string, delimiter byte) int {
	for i := range len(line) {
		switch line[i] {
		case delimiter:
			return i
		case '"', '[', '>', ';':
			return 0
		}
	}
	return len(line)
}

func (s *Sheet) addPlainRow(i int, p *plainRow) {
	s.startRow(i)
	for j, content := range p.typical {
		if content == Numbers {
			s.Columns[j].addNumber(p.values[j])
		} else {
			s.Columns[j].add(p.cells[j], false)
		}
	}
}
