package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/nd"
)

var (
	// timeColumn matches the names that a first column of times or row numbers goes by.
	timeColumn = regexp.MustCompile(`^(|t|time|timestamp|seconds?|secs?|ms|index|idx|sample|frame|unnamed: 0)([ _]*[(\[].*|[ _](s|ms|us|sec))?$`)
	// plainlyTime matches those that mean time in any column.
	plainlyTime = regexp.MustCompile(`^(time|timestamp|seconds)([ _]*[(\[].*|[ _](s|ms|us|sec))?$`)
	// maybeThousands matches 1,234, which is also one and a bit.
	maybeThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(,\d{3})+$`)
	leadingZero    = regexp.MustCompile(`^0\d+$`)
)

// Numbers reads the table as a matrix. It leaves out titles, comments, a header and its
// units, and named columns of times or of words. Cells may be real or complex.
func (t Table) Numbers() (nd.Array, error) {
	rows, header := t.body()
	if len(rows) == 0 {
		return nd.Array{}, errors.New("it has no rows of numbers")
	}
	width := len(rows[0].Cells)
	kept, names := channels(rows, header)
	decimalComma, err := t.usesDecimalComma(rows)
	if err != nil {
		return nd.Array{}, err
	}
	a := nd.Array{Shape: []int{len(rows), len(kept)}}
	if len(names) > 1 && len(rows) > 1 && !slices.ContainsFunc(names, IsNumber) {
		a.Axes = []nd.Axis{{}, {Names: names}}
	}
	for _, row := range rows {
		if n := len(row.Cells); n != width && (names == nil || n <= kept[len(kept)-1] || n > len(header)) {
			return a, fmt.Errorf("line %d has %d values, and line %d has %d", row.Line, n, rows[0].Line, width)
		}
		for _, j := range kept {
			cell := row.Cell(j)
			v, ok := parseNumber(cell, decimalComma)
			if !ok {
				return a, fmt.Errorf("line %d, column %d: %.40q is not a number", row.Line, j+1, cell)
			}
			if a.Im == nil && (imag(v) != 0 || strings.ContainsAny(cell[len(cell)-1:], "ij)")) {
				a.Im = make([]float64, len(a.Re))
			}
			if a.Re = append(a.Re, real(v)); a.Im != nil {
				a.Im = append(a.Im, imag(v))
			}
		}
	}
	return a, nil
}

// channels returns the columns that hold the signal and, if the header fits them, their names.
func channels(rows []Row, header []string) (kept []int, names []string) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	for j := 0; j < width && len(header) == width; j++ {
		name := ColumnName(header[j])
		hasDigits := slices.ContainsFunc(rows, func(r Row) bool { return IsNumber(r.Cell(j)) || strings.ContainsAny(r.Cell(j), "0123456789") })
		if hasDigits && !plainlyTime.MatchString(name) && (j > 0 || !timeColumn.MatchString(name)) {
			kept, names = append(kept, j), append(names, header[j])
		}
	}
	if kept == nil {
		return nd.Range(len(rows[0].Cells)), nil
	}
	return kept, names
}

// body returns the rows of numbers, and the cells of the header above them.
func (t Table) body() (rows []Row, header []string) {
	rows = slices.DeleteFunc(slices.Clone(t.Rows), isComment)
	if len(rows) == 0 {
		return nil, nil
	}
	if last := rows[len(rows)-1].Cells; len(last) == 1 && len(strings.Fields(last[0])) > 1 { // columns parted by spaces
		for i, row := range rows {
			rows[i].Cells = strings.Fields(strings.Join(row.Cells, " "))
		}
	}
	width := len(rows[len(rows)-1].Cells)
	for len(rows) > 0 && isHeading(rows[0].Cells, width) {
		if len(header) < width || !isUnits(rows[0].Cells, header) {
			header = rows[0].Cells
		}
		rows = rows[1:]
	}
	if header == nil && len(rows) > 1 && isCountingHeader(rows[0].Cells, rows[1].Cells) {
		rows, header = rows[1:], rows[0].Cells
	}
	return rows, header
}

// isHeading tells a title or a header from a row of numbers with a slip in it.
func isHeading(cells []string, width int) bool {
	numbers := 0
	for _, cell := range cells {
		if IsNumber(cell) {
			numbers++
		}
	}
	return numbers == 0 || len(cells) < width && !IsNumber(cells[0])
}

// isUnits tells a row such as "s, g, g" from a header that follows a title of the same width.
func isUnits(cells, above []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(cells)))) < len(above) || strings.IndexAny(cells[0], "([") == 0 ||
		plainlyTime.MatchString(ColumnName(above[0]))
}

// IsNumber reports whether a cell is a number, under either decimal mark.
func IsNumber(cell string) bool {
	_, point := parseNumber(cell, false)
	_, comma := parseNumber(cell, true)
	return point || comma
}

// isCountingHeader recognises the header 0, 1, 2 that pandas writes: after an
// empty corner, or above numbers that are not written as integers.
func isCountingHeader(cells, below []string) bool {
	corner := cells[0] == ""
	if corner {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return corner || len(cells) > 1 && !slices.ContainsFunc(below, func(cell string) bool { return !strings.ContainsAny(cell, ".,e") })
}

// usesDecimalComma decides once for the whole file what a comma in a number means.
func (t Table) usesDecimalComma(rows []Row) (bool, error) {
	var doubt error
	sawPoint := false
	for _, row := range rows {
		for j, cell := range row.Cells {
			comma, point := strings.LastIndexByte(cell, ','), strings.LastIndexByte(cell, '.')
			switch {
			case max(comma, point) >= 0 && !strings.ContainsAny(cell, "0123456789"): // words
			case comma >= 0 && point >= 0:
				return comma > point, nil
			case comma >= 0 && (t.delimiter == ';' || !maybeThousands.MatchString(cell)):
				return true, nil
			case comma >= 0 && doubt == nil:
				doubt = fmt.Errorf("line %d: %q may have a decimal comma or a thousands separator; save the numbers with decimal points", row.Line, cell)
			case point >= 0:
				sawPoint = true
			case j > 0 && t.delimiter == ',' && doubt == nil && leadingZero.MatchString(cell):
				doubt = fmt.Errorf("line %d: \"%s,%s\" may be one number or two; save the numbers with decimal points", row.Line, row.Cells[j-1], cell)
			}
		}
	}
	if sawPoint {
		return false, nil
	}
	return false, doubt
}

// grouped matches the whole part of a number that has separators between its thousands.
var grouped = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([,' \x{a0}\x{202f}\x{2019}]\d{3})+(\.|$)`)

var swapMarks = strings.NewReplacer(",", ".", ".", ",")

func parseNumber(cell string, decimalComma bool) (complex128, bool) {
	if decimalComma {
		cell = swapMarks.Replace(cell)
	}
	if v, err := strconv.ParseFloat(cell, 64); err == nil {
		return complex(v, 0), true
	}
	cell = strings.ReplaceAll(cell, "\u2212", "-")
	if whole := grouped.FindString(cell); whole != "" {
		cell = strings.Map(func(r rune) rune {
			if strings.ContainsRune("+-.0123456789", r) {
				return r
			}
			return -1
		}, whole) + cell[len(whole):]
	}
	v, err := strconv.ParseComplex(strings.NewReplacer("j", "i", "+-", "-").Replace(cell), 128)
	// numpy brackets a complex number, but (3) is an accountant's −3.
	return v, err == nil && (!strings.HasSuffix(cell, ")") || strings.HasSuffix(cell, "j)"))
}

// NumberParser returns a parser for cells that share a decimal mark.
func (t Table) NumberParser(column []string) func(cell string) (float64, error) {
	rows := make([]Row, len(column))
	for i := range rows {
		rows[i].Cells = column[i : i+1]
	}
	decimalComma, doubt := t.usesDecimalComma(rows)
	return func(cell string) (float64, error) {
		v, ok := parseNumber(cell, decimalComma)
		switch {
		case doubt != nil && strings.Contains(cell, ","):
			return 0, fmt.Errorf("%q may have a decimal comma or a thousands separator; use decimal points", cell)
		case !ok || imag(v) != 0 || nd.FirstNonFinite([]float64{real(v)}) >= 0:
			return 0, fmt.Errorf("%.40q is not a finite number", cell)
		}
		return real(v), nil
	}
}
