package table

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Feed reads rows of numbers as a device sends them. It learns their form from the first
// few, by the rules for a file, and so passes over the messages of a device that is starting.
type Feed struct {
	// Passed, if set, hears each message that is passed over.
	Passed func(line string)

	scanner *bufio.Scanner
	head    *Sheet
	pending []string // lines that were read to learn the form
	cells   []string
	order   []int // the place of each column, if a later header has changed it
}

// NewFeed returns a feed whose lines have at most so many bytes.
func NewFeed(source io.Reader, longestLine int) *Feed {
	scanner := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	scanner.Buffer(nil, longestLine)
	scanner.Split(atAnyLineEnd())
	return &Feed{scanner: scanner}
}

// atAnyLineEnd splits at CR, LF or both. A line is given at its CR, with no wait for an LF that may never come.
func atAnyLineEnd() bufio.SplitFunc {
	endedAtCR := false
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		rest := bytes.TrimLeft(data, "\r")
		if endedAtCR {
			rest = bytes.TrimPrefix(rest, []byte("\n"))
		}
		end := bytes.IndexAny(rest, "\r\n")
		switch {
		case end >= 0:
			endedAtCR = rest[end] == '\r'
			return len(data) - len(rest) + end + 1, rest[:end], nil
		case atEOF && len(rest) > 0:
			return len(data), rest, nil
		}
		return 0, nil, nil
	}
}

// Start reads until it has some rows of one form that accept agrees to. If there are none,
// it returns accept's last objection, or ErrNoNumbers, or io.EOF for a feed with nothing in it.
func (f *Feed) Start(rows int, accept func(head *Sheet) error) error {
	const longestStart = 300 // lines; a device's messages are over by then
	var lines []string
	var numbers []int32
	alike := map[int][]string{} // by their count of values
	var objection error
	try := func(probes []string) bool {
		head, err := parseSheet(lines, numbers, probes, []string{"time"}, true)
		if err == nil {
			err = accept(head)
		}
		objection, f.head = err, head
		return err == nil
	}
	started := false
	for !started && len(lines) < longestStart+rows && f.scanner.Scan() {
		line := f.scanned()
		lines = append(lines, line)
		numbers = append(numbers, int32(len(lines)))
		count := countNumbers(splitLoosely(line))
		if count == 0 || isMarked(line) {
			continue
		}
		// A decimal comma makes the count differ from line to line, so the latest lines are tried too.
		alike[count] = append(alike[count], line)
		if len(alike[count])%rows == 0 || len(lines)%(2*rows) == 0 {
			started = try(spreadProbes(lines[max(0, len(lines)-rows):]))
		}
	}
	switch {
	case f.scanner.Err() != nil:
		return f.scanner.Err()
	case !slices.ContainsFunc(lines, func(line string) bool { return !isBlank(line) }):
		return io.EOF
	case !started && !try(spreadProbes(lines[max(0, len(lines)-rows):])):
		return objection
	}
	f.pending = lines[f.head.Lines[0]-1:]
	for _, line := range lines[:f.head.Lines[0]-1] {
		if form := f.head.form; !isBlank(line) && !form.isRemark(line) {
			f.cells = form.cells(f.cells, line)
			f.pass(line)
		}
	}
	return nil
}

// pass passes over the latest line, which is the header or a message.
func (f *Feed) pass(line string) {
	if f.Passed != nil && !slices.Equal(f.cells, f.head.form.names) {
		f.Passed(line)
	}
}

// Next fills values from some columns of the next row. ok is false if the row is damaged.
func (f *Feed) Next(columns []int, values []complex128) (ok bool, err error) {
	form := f.head.form
	for {
		line, err := f.nextLine()
		if err != nil {
			return false, err
		}
		if isBlank(line) || form.isRemark(line) {
			continue
		}
		f.cells = form.cells(f.cells, line)
		if order := form.newOrder(f.cells); order != nil {
			f.order = order
			continue
		}
		if !slices.Equal(f.cells, form.names) && !form.isMessage(f.cells) {
			break
		}
		f.pass(line)
	}
	ok = form.hasWidth(f.cells)
	for k, column := range columns {
		cell := f.cell(column)
		v, isNumber := parseNumber(cell, f.head.decimalComma)
		if !isNumber { // the first rows may have had no decimals
			v, isNumber = parseNumber(cell, !f.head.decimalComma)
		}
		values[k], ok = v, ok && isNumber
	}
	return ok, nil
}

// Value returns a number or a time of day from the latest row, or NaN if that column has none.
func (f *Feed) Value(column int) float64 {
	v, content := parseCell(f.cell(column), f.head.decimalComma)
	if content == Words {
		v, _ = parseCell(f.cell(column), !f.head.decimalComma)
	}
	return real(v)
}

func (f *Feed) cell(column int) string {
	if f.order != nil && column < len(f.order) {
		column = f.order[column]
	}
	return Row{Cells: f.cells}.Cell(column)
}

func (f *Feed) nextLine() (string, error) {
	if len(f.pending) > 0 {
		line := f.pending[0]
		f.pending = f.pending[1:]
		return line, nil
	}
	if !f.scanner.Scan() {
		return "", cmp.Or(f.scanner.Err(), io.EOF)
	}
	return f.scanned(), nil
}

func (f *Feed) scanned() string {
	return unwrap(withoutColours(strings.Trim(f.scanner.Text(), "\x00")))
}

// MayBeMessage reports whether the header could as well be a sentence that has as many words as there are columns.
func (s *Sheet) MayBeMessage() bool { return s.Named && s.form.keys == nil && s.form.isPlain() }
