package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/subtend/subtend/nd"
)

// ErrNoNumbers is the error for text that has no rows of numbers.
var ErrNoNumbers = errors.New("it has no rows of numbers")

// ErrEmpty is the error for text that has nothing in it.
var ErrEmpty = errors.New("it is empty")

// A Sheet holds the rows of numbers in a text, by column. Titles, comments and a device's messages are left out.
type Sheet struct {
	Columns []Column
	Named   bool  // a header, or each line, names the columns
	Lines   []int // of each row, from 1
	Breaks  []int // the rows that follow an empty line or a repeated header
	Skipped []int // the lines among the rows that are messages, are struck out, or were cut short at either end

	// Rate and Channels are what the titles state, as OpenBCI's do, or 0.
	Rate     float64
	Channels int

	form         form
	text         []string // the lines
	numbers      []int32  // of each of those, from 1
	places       []int32  // of each row in text
	decimalComma bool
}

// A Column holds a value for each row, which is NaN where the cell has none. Stamps are in seconds.
type Column struct {
	Name   string // its number from 1, if the sheet is not Named
	Unit   string // from a row of units
	Holds  Content
	Re, Im []float64
	Blanks int // how many cells are empty

	texts     []string // of each row, if a typical row has words here
	firstHole int      // the first row with no value, or -1
	counts    [Stamps + 1]int
}

// ReadSheet reads a text file. A line with one of the headings in a cell is its header, even if it has numbers too.
func ReadSheet(file *io.SectionReader, headings ...string) (*Sheet, error) {
	text, err := Text(file)
	if err != nil {
		return nil, err
	}
	lines, numbers, err := splitLines(text)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(lines, func(line string) bool { return !isBlank(line) }) {
		return nil, ErrEmpty
	}
	return parseSheet(lines, numbers, spreadProbes(lines), headings, false)
}

// spreadProbes picks some lines with digits from all over a text.
func spreadProbes(lines []string) (probes []string) {
	const most = 15
	step := max(1, len(lines)/most)
	if len(lines) > 2 && isPlainRow(lines[0]) && isPlainRow(lines[len(lines)/2]) && // the commonest kind of file
		strings.Count(lines[0], ",") == strings.Count(lines[len(lines)/2], ",") {
		return lines[:1]
	}
	for start := 0; start < len(lines); start += step {
		at := slices.IndexFunc(lines[start:min(len(lines), start+step)], func(line string) bool {
			return hasDigit(line) && !isMarked(line)
		})
		if at >= 0 {
			probes = append(probes, lines[start+at])
		}
	}
	return probes
}

// isPlainRow reports whether a line is nothing but decimals with commas between them.
func isPlainRow(line string) bool {
	for cell := range strings.SplitSeq(line, ",") {
		if _, ok := ParsePlain(cell); !ok {
			return false
		}
	}
	return true
}

// parseSheet reads the rows among lines. If lenient, a row of the wrong width is left out, and is no error.
func parseSheet(lines []string, numbers []int32, probes, headings []string, lenient bool) (*Sheet, error) {
	f, ok := learnForm(lines, probes, headings)
	if !ok {
		return nil, ErrNoNumbers
	}
	room := 0 // for rows
	for _, line := range lines[f.first:] {
		if !isBlank(line) {
			room++
		}
	}
	if _, err := nd.Count(room, f.width()); err != nil {
		return nil, fmt.Errorf("%w; save it as npy", err)
	}
	s := &Sheet{form: f, text: lines, numbers: numbers}
	s.Rate, s.Channels = f.stated()
	s.makeColumns(room)
	if err := s.findDecimalMark(); err != nil && !lenient {
		return nil, err
	}
	if err := s.readRows(lenient); err != nil {
		return nil, err
	}
	if len(s.Lines) == 0 {
		return nil, ErrNoNumbers
	}
	for j := range s.Columns {
		s.Columns[j].finish(len(s.Lines))
	}
	return s, nil
}

func (s *Sheet) makeColumns(room int) {
	s.Named = s.form.names != nil
	s.Columns = make([]Column, s.form.width())
	values := make([]float64, room*len(s.Columns))
	for j := range s.Columns {
		c := &s.Columns[j]
		c.Name = strconv.Itoa(j + 1)
		if s.Named {
			c.Name = strings.Join(strings.Fields(Row{Cells: s.form.names}.Cell(j)), " ")
		}
		c.Unit = strings.Trim(Row{Cells: s.form.units}.Cell(j), "()[] ")
		c.Re = values[j*room : j*room : (j+1)*room]
		c.firstHole = -1
		if j < len(s.form.typical) && s.form.typical[j] == Words {
			c.texts = make([]string, 0, room)
		}
	}
	s.Lines, s.places = make([]int, 0, room), make([]int32, 0, room)
}

// findDecimalMark decides once for the whole text what a comma in a number means.
func (s *Sheet) findDecimalMark() (err error) {
	const enough = 50              // rows; beyond them, only a cell with a comma in it can say more
	if s.form.delimiter == loose { // every comma parts two values
		return nil
	}
	mark := decimalMark{delimiter: s.form.delimiter}
	var cells []string
	telltale := byte(',')
	if s.form.delimiter == ',' {
		telltale = '"'
	}
	for i := s.form.first; i < len(s.text) && !mark.decided; i++ {
		line := s.text[i]
		isSettling := i < s.form.first+enough && !mark.sawPoint || mark.doubt != nil && !mark.sawPoint
		if isSettling && s.form.delimiter == ',' && !strings.Contains(line, ".") {
			isSettling = hasLeadingZero(line)
		}
		if !isSettling && strings.IndexByte(line, telltale) < 0 || s.form.isRemark(line) {
			continue
		}
		cells = s.form.cells(cells, line)
		mark.observe(s.number(i), cells)
	}
	s.decimalComma, err = mark.verdict()
	if s.Named && len(s.form.names) == len(s.form.typical) && !slices.ContainsFunc(s.text, hasQuote) &&
		s.form.delimiter == ',' {
		return nil // the header shows that no number was parted at its comma
	}
	return err
}

// hasLeadingZero reports whether a comma is followed by 0 and another digit, as a decimal comma may be.
func hasLeadingZero(line string) bool {
	for i := 2; i < len(line); i++ {
		if line[i-2] == ',' && line[i-1] == '0' && isDigit(line[i]) {
			return true
		}
	}
	return false
}

// number returns the number that line i of the text has in its file.
func (s *Sheet) number(i int) int { return int(s.numbers[i]) }

func (s *Sheet) readRows(lenient bool) error {
	var cells []string
	pause := false
	var strays []int // the lines that name other values
	plain := s.newPlainRow()
	for i := s.form.first; i < len(s.text); i++ {
		line := s.text[i]
		if isBlank(line) {
			pause = true
			continue
		}
		if s.form.isRemark(line) {
			if s.form.isStruckOut(line) {
				s.Skipped = append(s.Skipped, s.number(i))
			}
			continue
		}
		if !pause && plain.read(line) {
			s.addPlainRow(i, plain)
			continue
		}
		cells = s.form.cells(cells, line)
		hasWidth := s.form.hasWidth(cells) || !lenient && s.form.hasEmptyCells(line, cells)
		switch {
		case s.Named && slices.Equal(cells, s.form.names):
			pause = true
		case s.form.keys != nil && s.form.hasOtherKeys(cells):
			strays = append(strays, s.number(i))
		case !lenient && s.Named && s.form.newOrder(cells) != nil:
			const format = "line %d gives the columns in another order; save what follows it as a file of its own"
			return fmt.Errorf(format, s.number(i))
		case s.form.isMessage(cells), !hasWidth && (lenient || s.isCutShort(i, cells)):
			s.Skipped = append(s.Skipped, s.number(i))
		case !hasWidth:
			return s.widthError(i, cells)
		default:
			if pause && len(s.Lines) > 0 {
				s.Breaks = append(s.Breaks, len(s.Lines))
			}
			pause = false
			s.addRow(i, cells)
		}
	}
	if strays != nil && (!lenient || 2*len(strays) >= len(s.Lines)) { // a feed may have a few among its messages
		return otherKeysError(strays[0])
	}
	return nil
}

// isMessage tells a line of words among the rows from a row whose numbers are missing or mistyped.
func (f form) isMessage(cells []string) bool {
	if len(cells) > 0 && f.typical[0] != Words && isTotal(cells[0]) {
		return true
	}
	at := slices.Index(f.typical, Numbers)
	if _, ok := ParsePlain(Row{Cells: cells}.Cell(at)); ok && len(cells) == len(f.typical) {
		return false
	}
	if f.resembles(cells) || f.fits(cells) {
		return false
	}
	if len(cells) != len(f.typical) && countNumbers(cells) == 0 || len(cells) < len(f.typical) {
		return true
	}
	for j, content := range f.typical { // an event on a row of its own has no values
		if content == Numbers && cells[j] != "" {
			return f.keys != nil && len(cells) == len(f.typical) || f.delimiter == ' ' && len(f.typical) > 1
		}
	}
	return countNumbers(cells) == 0
}

// isTotal recognises the first cell of the row of sums that a spreadsheet may end with.
func isTotal(cell string) bool {
	return cell > "A" && slices.Contains([]string{"total", "totals", "sum", "mean", "average"}, strings.ToLower(cell))
}

// hasWidth reports whether a row has a cell for each column of values, and no value beyond the columns.
func (f form) hasWidth(cells []string) bool {
	if len(cells) > f.width() {
		return f.names == nil && countNumbers(cells[f.width():]) == 0
	}
	return f.names != nil && len(cells) > 1 || !slices.Contains(f.typical[len(cells):], Numbers)
}

// hasEmptyCells reports whether a line is one value and an empty cell for each other name, as "7,,," is.
func (f form) hasEmptyCells(line string, cells []string) bool {
	return len(cells) == 1 && strings.Count(line, string(f.delimiter)) == len(f.names)-1
}

// isCutShort recognises the first or the last line of a long capture, which began or ended in the middle of it.
func (s *Sheet) isCutShort(i int, cells []string) bool {
	const shortestCapture = 20
	atAnEnd := i == s.form.first || i == len(s.text)-1
	return atAnEnd && len(cells) < len(s.form.typical) && len(s.text)-s.form.first >= shortestCapture
}

func (s *Sheet) widthError(i int, cells []string) error {
	if s.Named {
		const format = "line %d has %d cells, and the header has %d; " +
			"mend that line, or put quotes round a cell with a separator in it"
		return fmt.Errorf(format, s.number(i), len(cells), s.form.width())
	}
	const format = "line %d has %d values, and most lines have %d; mend or remove it"
	return fmt.Errorf(format, s.number(i), len(cells), s.form.width())
}

func (s *Sheet) addRow(i int, cells []string) {
	if s.Named && i == len(s.text)-1 && s.isCutShort(i, cells) && !s.form.fits(cells) {
		s.Skipped = append(s.Skipped, s.number(i))
		return
	}
	s.startRow(i)
	for j := range s.Columns {
		s.Columns[j].add(Row{Cells: cells}.Cell(j), s.decimalComma)
	}
}

func (s *Sheet) startRow(i int) {
	s.Lines = append(s.Lines, s.number(i))
	s.places = append(s.places, int32(i))
}

func (c *Column) addNumber(v float64) {
	c.counts[Numbers]++
	c.Re = append(c.Re, v)
	if c.Im != nil {
		c.Im = append(c.Im, 0)
	}
}

func (c *Column) add(cell string, decimalComma bool) {
	if c.texts != nil {
		c.texts = append(c.texts, cell)
	}
	if v, ok := ParsePlain(cell); ok && !decimalComma {
		c.addNumber(v)
		return
	}
	v, content := parseCell(cell, decimalComma)
	c.counts[content]++
	if content < Numbers && c.firstHole < 0 {
		c.firstHole = len(c.Re)
	}
	if c.Im == nil && content == Numbers && strings.ContainsAny(cell[len(cell)-1:], "ij)") {
		c.Im = make([]float64, len(c.Re), cap(c.Re))
	}
	c.Re = append(c.Re, real(v))
	if c.Im != nil {
		c.Im = append(c.Im, imag(v))
	}
}

// parseCell returns a cell's value, which is NaN if it has none.
func parseCell(cell string, decimalComma bool) (complex128, Content) {
	if cell == "" {
		return complex(math.NaN(), 0), Empty
	}
	if strings.Contains(cell, ":") || strings.Count(cell, "-")+strings.Count(cell, "/") == 2 {
		if seconds, ok := parseStamp(cell); ok {
			return complex(seconds, 0), Stamps
		}
	}
	if v, ok := parseNumber(cell, decimalComma); ok {
		return v, Numbers
	}
	return complex(math.NaN(), 0), Words
}

// finish decides what the column holds.
func (c *Column) finish(rows int) {
	c.Blanks = c.counts[Empty]
	switch {
	case c.Blanks == rows:
		c.Holds = Empty
	case c.counts[Stamps] > max(c.counts[Numbers], c.counts[Words]):
		c.Holds = Stamps
	case c.counts[Numbers] >= c.counts[Words]:
		c.Holds = Numbers
	default:
		c.Holds = Words
	}
}

// Rows returns the number of rows.
func (s *Sheet) Rows() int { return len(s.Lines) }

// Cells returns a row as it is written.
func (s *Sheet) Cells(row int) Row {
	return Row{s.Lines[row], s.form.cells(nil, s.text[s.places[row]])}
}

// Texts returns a column as it is written, but with one spelling of each accented letter.
func (s *Sheet) Texts(column int) []string {
	texts := slices.Clone(s.Columns[column].texts)
	if texts == nil {
		texts = make([]string, s.Rows())
		var cells []string
		for row, place := range s.places {
			cells = s.form.cells(cells, s.text[place])
			texts[row] = Row{Cells: cells}.Cell(column)
		}
	}
	var written, spelled string
	for row, text := range texts {
		if text != written { // a copy lets go of the file's text
			written, spelled = text, strings.Clone(norm.NFC.String(text))
		}
		texts[row] = spelled
	}
	return texts
}

// amount matches a number with a unit or a sign of currency, which was meant as a value.
var amount = regexp.MustCompile(`^[-+(]?\p{Sc}? ?[\d.,' ]*\d\)? ?([\pL°%\p{Sc}][\pL/^²\d]{0,4})?$`)

// HoldsAmounts reports whether a column of words looks like numbers that are written in a way we do not read.
func (s *Sheet) HoldsAmounts(column int) bool {
	const leastShare = 0.2 // of plain numbers; remarks have fewer
	c := s.Columns[column]
	isMixed := float64(c.counts[Numbers]) >= leastShare*float64(s.Rows())
	return c.Blanks == 0 && (isMixed || amount.MatchString(s.Cells(s.Rows()/2).Cell(column)))
}

// Fault names the first cell of a column that has no value, if there is one.
func (s *Sheet) Fault(column int) error {
	row := s.Columns[column].firstHole
	if row < 0 {
		return nil
	}
	return fmt.Errorf("line %d, column %d: %.40q is not a number", s.Lines[row], column+1, s.Cells(row).Cell(column))
}
