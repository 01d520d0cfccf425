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

// parsePlain reads a decimal such as -12.5, of so few digits that one division rounds it correctly.
// Nearly every cell is one, and this takes a third of the time that strconv does.
func parsePlain(cell string) (float64, bool) {
	const exactDigits = 15
	digits, negative := strings.CutPrefix(cell, "-")
	if digits == "" || digits == "." || len(digits) > exactDigits {
		return 0, false
	}
	var whole, divisor int64 = 0, 0 // the divisor is 0 until the point
	for i := range len(digits) {
		switch c := digits[i]; {
		case isDigit(c):
			whole = 10*whole + int64(c-'0')
			divisor *= 10
		case c == '.' && divisor == 0:
			divisor = 1
		default:
			return 0, false
		}
	}
	v := float64(whole) / float64(max(1, divisor))
	if negative {
		return -v, true
	}
	return v, true
}

// parseStamp reads a date or a time of day as seconds. A date counts only if its year comes first,
// since 01/02/2024 is two different days.
func parseStamp(cell string) (seconds float64, ok bool) {
	if len(cell) < len("0:00") || !isDigit(cell[0]) && !strings.Contains(cell, ":") {
		return 0, false
	}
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
