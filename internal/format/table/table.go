// Package table reads delimited text as people and spreadsheets save it.
package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size of the largest text file that is read.
const MaxBytes = 1 << 30

// delimiters are tried in this order. A comma comes last, as it may be a decimal mark.
const delimiters = "\t;|,"

// fence is the line that Markdown puts round a table, and that is copied with it.
const fence = "```"

// A Table holds the rows of a file that are not empty.
type Table struct {
	Rows      []Row
	delimiter rune
}

// A Row holds cells without the spaces around them, and without empty cells at the end.
type Row struct {
	Line  int
	Cells []string
}

// Cell returns cell i, which is empty past the end of the row.
func (r Row) Cell(i int) string {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return ""
}

// Text decodes UTF-8, or UTF-16 with a byte-order mark.
func Text(file *io.SectionReader) (string, error) {
	if file.Size() > MaxBytes {
		return "", fmt.Errorf("it is past the limit of %d GiB for text; save it as npy", MaxBytes>>30)
	}
	decoder := unicode.BOMOverride(encoding.UTF8Validator)
	var text strings.Builder
	text.Grow(int(file.Size()))
	_, err := io.Copy(&text, transform.NewReader(io.NewSectionReader(file, 0, file.Size()), decoder))
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return text.String(), errors.New("it is not UTF-8 text; save it as CSV UTF-8")
	}
	return text.String(), err
}

// Read splits a file into cells at tabs, semicolons, commas or bars, whichever
// gives the most rows of one width.
func Read(file *io.SectionReader) (Table, error) {
	text, err := Text(file)
	if err != nil {
		return Table{}, err
	}
	return parse(text)
}

// ReadHead reads the first rows of a file, which are enough to show what kind of table it is.
func ReadHead(file *io.SectionReader) Table {
	const headBytes = 32 << 10
	text, _ := Text(io.NewSectionReader(file, 0, min(file.Size(), headBytes))) // Read says what is wrong
	t, _ := parse(text)
	if file.Size() > headBytes && len(t.Rows) > 0 {
		t.Rows = t.Rows[:len(t.Rows)-1]
	}
	return t
}

func parse(text string) (Table, error) {
	text = withoutPadding(withoutColours(WithLineFeeds(text)))
	t := Table{delimiter: pickDelimiter(text)}
	hasOpenQuote := strings.Count(text, `"`)%2 == 1
	for r := newReader(text, t.delimiter); ; {
		cells, err := r.Read()
		if err == io.EOF {
			break
		}
		if err != nil {
			return t, err
		}
		line, _ := r.FieldPos(0)
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
			if hasOpenQuote && strings.Contains(cell, "\n") {
				return t, fmt.Errorf("line %d opens a quote that is never closed", line)
			}
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > 0 && !strings.HasPrefix(cells[0], fence) {
			t.Rows = append(t.Rows, Row{line, cells})
		}
	}
	if len(t.Rows) == 0 {
		return t, ErrEmpty
	}
	return t, nil
}

func newReader(text string, delimiter rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
	return r
}

func pickDelimiter(text string) rune {
	candidates := slices.DeleteFunc([]rune(delimiters), func(d rune) bool { return !strings.ContainsRune(text, d) })
	if len(candidates) == 1 {
		return candidates[0]
	}
	best, bestRows := ',', 0
	for _, delimiter := range candidates {
		r, rowsOfWidth := newReader(text, delimiter), map[int]int{}
		for range 100 {
			cells, _ := r.Read()
			rowsOfWidth[len(cells)]++
			if len(cells) > 1 && rowsOfWidth[len(cells)] > bestRows {
				best, bestRows = delimiter, rowsOfWidth[len(cells)]
			}
		}
	}
	return best
}

// ColumnName is the form in which header cells are compared.
func ColumnName(cell string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.TrimPrefix(cell, "#")), " "))
}

// Under finds the header, which is the first row that has the given column. It
// returns the column names and the rows below, or no names if there is no such row.
func (t Table) Under(column string) (names []string, rows []Row, err error) {
	const titleRows = 20
	column = ColumnName(column)
	at := slices.IndexFunc(t.Rows[:min(len(t.Rows), titleRows)], func(r Row) bool {
		return slices.ContainsFunc(r.Cells, func(cell string) bool { return ColumnName(cell) == column })
	})
	if at < 0 {
		return nil, nil, nil
	}
	header := t.Rows[at]
	for _, cell := range header.Cells {
		name := ColumnName(cell)
		if name != "" && slices.Contains(names, name) {
			return nil, nil, fmt.Errorf("line %d names the column %q twice", header.Line, name)
		}
		names = append(names, name)
	}
	for _, row := range t.Rows[at+1:] {
		switch {
		case slices.Equal(row.Cells, header.Cells), isComment(row) && len(row.Cells) != len(names):
		case len(row.Cells) > len(names):
			const format = "line %d has %d cells, and the header has %d; put quotes around a cell that holds %q"
			return nil, nil, fmt.Errorf(format, row.Line, len(row.Cells), len(names), t.delimiter)
		default:
			rows = append(rows, row)
		}
	}
	return names, rows, nil
}

// isComment reports whether a row is prose, or a comment's mark alone.
func isComment(r Row) bool {
	return isProse(r.Cells[0]) || len(r.Cells) == 1 && isMarked(r.Cells[0]) && withoutMark(r.Cells[0]) == ""
}
