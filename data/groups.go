package data

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/columns"
)

// isDescribing reports whether a column of a manifest says something of a sample that every manifest might.
func isDescribing(name string) bool {
	usual := []string{"", labelColumn, startColumn, endColumn, rateColumn}
	return columns.NamesGroup(name) || slices.Contains(usual, name)
}

// findGroups gives each person and recording one spelling, and makes a column such as
// participant the Subject, so that a split keeps people apart. label is the column of labels.
func (s *Set) findGroups(label string) {
	var people []string
	for _, name := range ColumnNames(s.Samples) {
		if name == label || !columns.NamesGroup(name) {
			continue
		}
		s.respell(name, func(value string) string { return withoutLeadingZeros(withoutDecimalZeros(value)) })
		if columns.NamesPerson(name) {
			people = append(people, name)
		}
	}
	if len(people) == 0 || s.hasColumn(Subject) {
		return
	}
	// Of several, the one with the fewest values parts no one whom another keeps together.
	person := slices.MinFunc(people, func(a, b string) int { return s.countPeople(a) - s.countPeople(b) })
	for _, sample := range s.Samples {
		sample.Columns[Subject] = sample.Columns[person]
	}
	s.note("the column %s says who each sample came from, and serves as the %s", person, Subject)
}

// countPeople returns how many values a column has. One that tells no one apart counts as the most.
func (s *Set) countPeople(column string) int {
	seen := map[string]bool{}
	for _, sample := range s.Samples {
		seen[sample.Columns[column]] = true
	}
	if len(seen) == 1 {
		return len(s.Samples) + 1
	}
	return len(seen)
}

// respell gives the values of a column that share a key the spelling that comes first.
func (s *Set) respell(column string, key func(string) string) {
	first, spelling := map[string]string{}, map[string]string{}
	var example [2]string
	for _, sample := range s.Samples {
		value, ok := sample.Columns[column]
		if !ok {
			continue
		}
		if _, seen := spelling[value]; !seen {
			if _, ok := first[key(value)]; !ok {
				first[key(value)] = value
			}
			spelling[value] = first[key(value)]
		}
		if spelling[value] != value {
			example = [2]string{spelling[value], value}
			sample.Columns[column] = spelling[value]
		}
	}
	if example[0] != "" {
		const format = "the %s has several spellings, such as %q and %q, which are taken as one"
		s.note(format, column, example[0], example[1])
	}
}

var (
	decimal      = regexp.MustCompile(`^[+-]?\d+([.,]0+|\.\d+[eE][+-]\d+)$`)
	leadingZeros = regexp.MustCompile(`(^|[^\d.,])0+(\d)`)
)

// withoutDecimalZeros turns 1.0 into 1, as a column of integers that passed through floats needs.
func withoutDecimalZeros(value string) string {
	if !decimal.MatchString(value) {
		return value
	}
	if whole, zeros, ok := strings.Cut(strings.Replace(value, ",", ".", 1), "."); ok && strings.Trim(zeros, "0") == "" {
		return whole
	}
	v, _ := strconv.ParseFloat(value, 64) // it matched
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// withoutLeadingZeros turns 007 into 7, and P01 into P1.
func withoutLeadingZeros(value string) string { return leadingZeros.ReplaceAllString(value, "$1$2") }
