package table

import (
	"regexp"
	"strings"
)

var (
	// formula matches a cell that a spreadsheet would run, or would run but for the apostrophes before it.
	formula     = regexp.MustCompile(`^'* *[=+\-@\t\r\n]`)
	plainNumber = regexp.MustCompile(`^'*-?[\d.]+(e[+-]\d+)?$`)
)

func needsApostrophe(cell string) bool {
	return formula.MatchString(cell) && !plainNumber.MatchString(cell)
}

// AsText puts an apostrophe before a cell that a spreadsheet would run as a formula.
func AsText(cell string) string {
	if needsApostrophe(cell) {
		return "'" + cell
	}
	return cell
}

// FromText undoes AsText.
func FromText(cell string) string {
	if needsApostrophe(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}
