package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/subtend/subtend/nd"
)

var (
	// maybeThousands matches 1,234, which is also one and a bit.
	maybeThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(,\d{3})+$`)
	// grouped matches the whole part of a number that has separators between its thousands.
	grouped = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([,' \x{a0}\x{202f}\x{2019}]\d{3})+(\.|$)`)
	// stamp matches a date, a time of day, or both.
	stamp = regexp.MustCompile(`^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|` +
		`\d\d?[ -]\pL{3,9}[ -]\d{4}|\pL{3,9} \d\d?,? \d{4})?[ T_,]*` +
		`(?:(\d\d?):(\d\d)(?::(\d\d))?(?:[.,:](\d+))? ?(?i:[ap]m)? ?(?:Z|UTC|[+-]\d\d:?\d\d)?)?$`)

	swapMarks  = strings.NewReplacer(",", ".", ".", ",")
	asGoWrites = strings.NewReplacer("j", "i", "+-", "-")
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// IsNumber reports whether a cell is a number, under either decimal mark.
func IsNumber(cell string) bool {
	if _, ok := parseNumber(cell, false); ok {
		return true
	}
	_, ok := parseNumber(cell, true)
	return ok
}

func parseNumber(cell string, decimalComma bool) (complex128, bool) {
	if cell == "" || cell[0] >= 'A' && cell[0] <= 'z' && !strings.Contains("nNiI", cell[:1]) { // but for NaN and Inf
		return 0, false
	}
	if decimalComma {
		cell = swapMarks.Replace(cell)
	}
	if v, err := strconv.ParseFloat(cell, 64); err == nil && !strings.Contains(cell, "_") {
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
	v, err := strconv.ParseComplex(asGoWrites.Replace(cell), 128)
	// numpy brackets a complex number, but (3) is an accountant's −3.
	isBracketed := strings.HasSuffix(cell, ")") && !strings.HasSuffix(cell, "j)")
	return v, err == nil && !isBracketed && !strings.Contains(cell, "_")
}

// ParsePlain reads a cell that is just a decimal, such as -12.5 or 1e-3. Nearly every cell is one.
func ParsePlain(cell string) (float64, bool) {
	v, length := leadingDecimal(cell)
	return v, length > 0 && length == len(cell)
}

// leadingDecimal reads the decimal that a text starts with, and gives its length, or 0 if there is none.
// One of few digits is rounded correctly by one division, which takes a third of the time that strconv does.
func leadingDecimal(text string) (v float64, length int) {
	start := 0
	if text != "" && text[0] == '-' {
		start = 1
	}
	whole, end := withDigits(0, text, start)
	digits, decimals := end-start, 0
	if end < len(text) && text[end] == '.' {
		point := end
		whole, end = withDigits(whole, text, point+1)
		decimals = end - point - 1
		digits += decimals
	}
	hasExponent := end+1 < len(text) && (text[end] == 'e' || text[end] == 'E')
	switch {
	case digits == 0:
		return 0, 0
	case hasExponent:
		_, end = withDigits(0, text, end+2) // after its sign, or its first digit
	case digits < len(powersOfTen):
		return signs[start] * float64(whole) / powersOfTen[decimals], end
	}
	v, err := strconv.ParseFloat(text[:end], 64)
	if err != nil {
		return 0, 0
	}
	return v, end
}

var (
	// powersOfTen go up to the most digits that a float64 always holds exactly.
	powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}
	signs       = [...]float64{1, -1}
)

// withDigits appends to a number the digits that a text has from some place on, and says where they end.
func withDigits(number int64, text string, at int) (_ int64, end int) {
	for ; at < len(text) && isDigit(text[at]); at++ {
		number = 10*number + int64(text[at]-'0')
	}
	return number, at
}

// parseStamp reads a date or a time of day as seconds. A date counts only if its year comes first,
// since 01/02/2024 is two different days.
func parseStamp(cell string) (seconds float64, ok bool) {
	if len(cell) < len("0:00") || !isDigit(cell[0]) && !strings.Contains(cell, ":") {
		return 0, false
	}
	if seconds, ok := parseISOStamp(cell); ok {
		return seconds, true
	}
	return parseAnyStamp(cell)
}

// parseISOStamp reads the stamps that programs write, such as 2024-03-01 09:00:01.25 or just its time of day.
// It is several times as fast as parseAnyStamp, and gives the same.
func parseISOStamp(cell string) (seconds float64, ok bool) {
	const dateLength = len(time.DateOnly)
	if len(cell) > dateLength && (cell[dateLength] == ' ' || cell[dateLength] == 'T') {
		day, err := time.Parse(time.DateOnly, cell[:dateLength])
		if err != nil {
			return 0, false
		}
		seconds, cell = float64(day.Unix()), cell[dateLength+1:]
	}
	if len(cell) < len(time.TimeOnly) || cell[len("15")] != ':' {
		return 0, false
	}
	layout := time.TimeOnly
	if strings.ContainsAny(cell[len(time.TimeOnly):], "Z+-") {
		layout = time.TimeOnly + "Z07:00"
	}
	clock, err := time.Parse(layout, cell)
	hour, minute, second := clock.Clock()
	seconds += float64(3600*hour + 60*minute + second)
	return seconds + float64(clock.Nanosecond())/1e9, err == nil
}

func parseAnyStamp(cell string) (seconds float64, ok bool) {
	match := stamp.FindStringSubmatch(cell)
	if match == nil {
		return 0, false
	}
	date, fields, fraction := match[1], match[2:5], match[5]
	if fields[2] == "" && fraction != "" { // minutes and seconds, as a spreadsheet shortens a time
		fields = fields[:2]
	}
	for _, field := range fields {
		count, _ := strconv.Atoi(field) // a missing field is 0
		seconds = 60*seconds + float64(count)
	}
	part, _ := strconv.ParseFloat("0."+fraction, 64)
	if day, err := time.Parse(time.DateOnly, date); err == nil {
		seconds += float64(day.Unix())
	}
	return seconds + part, true
}

// A decimalMark gathers the evidence for what a comma in a file's numbers means.
type decimalMark struct {
	delimiter rune
	decided   bool
	isComma   bool
	sawPoint  bool
	doubt     error
}

// observe looks at the cells of one line.
func (m *decimalMark) observe(line int, cells []string) {
	const cure = "save the numbers with decimal points"
	for j, cell := range cells {
		comma, point := strings.LastIndexByte(cell, ','), strings.LastIndexByte(cell, '.')
		startsWithZero := len(cell) > 1 && cell[0] == '0' && strings.Trim(cell, "0123456789") == ""
		switch {
		case m.decided:
			return
		case comma >= 0 && !IsNumber(cell), point >= 0 && !hasDigit(cell): // words
		case comma >= 0 && point >= 0:
			m.decided, m.isComma = true, comma > point
		case comma >= 0 && (m.delimiter == ';' || !maybeThousands.MatchString(cell)):
			m.decided, m.isComma = true, true
		case comma >= 0 && m.doubt == nil:
			m.doubt = fmt.Errorf("line %d: %q may have a decimal comma or a thousands separator; %s", line, cell, cure)
		case point >= 0:
			m.sawPoint = true
		case j > 0 && m.delimiter == ',' && m.doubt == nil && startsWithZero:
			m.doubt = fmt.Errorf("line %d: \"%s,%s\" may be one number or two; %s", line, cells[j-1], cell, cure)
		}
	}
}

// verdict says whether the comma is the decimal mark, or why that cannot be told.
func (m *decimalMark) verdict() (isComma bool, doubt error) {
	if m.decided || m.sawPoint {
		return m.isComma, nil
	}
	return false, m.doubt
}

// NumberParser returns a parser for cells that share a decimal mark.
func (t Table) NumberParser(column []string) func(cell string) (float64, error) {
	mark := decimalMark{delimiter: t.delimiter}
	for i := range column {
		mark.observe(0, column[i:i+1])
	}
	decimalComma, doubt := mark.verdict()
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
