package data

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
)

// isDescribing reports whether a column of a manifest says something of a sample that every manifest might.
func isDescribing(name string) bool {
	usual := []string{"", labelColumn, startColumn, endColumn, rateColumn}
	return columns.NamesGroup(name) || slices.Contains(usual, name)
}

// findGroups gives each person and recording one spelling, and makes a column such as
// participant the Subject, so that a split keeps people apart. label is the column of labels.
func (s *Set) findGroups(label string, opts Options) {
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
	if s.hasColumn(Subject) {
		return
	}
	if len(people) == 0 {
		if opts.Reading == nil {
			s.guessPeople()
		}
		return
	}
	// Of several, the one with the fewest values parts no one whom another keeps together.
	person := slices.MinFunc(people, func(a, b string) int { return s.countPeople(a) - s.countPeople(b) })
	for _, sample := range s.Samples {
		sample.Columns[Subject] = sample.Columns[person]
	}
	s.note("the column %s says who each sample came from, and serves as the %s", person, Subject)
}

var (
	// personInName matches subject01, sub-ann or S01 within the name of a file.
	personInName = regexp.MustCompile(`(?i)(?:^|[-_ .])((?:` + columns.PersonWords +
		`)[-_ ]?\d+|sub-[a-z\d]+|[spu]\d+)(?:[-_ .]|$)`)
	// numberedSample matches a name such as s1.csv, which says no more than 1.csv does.
	numberedSample = regexp.MustCompile(`(?i)^s\d+(\.\w+)?$`)
)

// guessPeople looks for people where no column's name gives them: in one with no header, or in the names of files.
func (s *Set) guessPeople() {
	for _, c := range s.stated.Columns {
		inColumn := func(sample Sample) string { return sample.Columns[c.Name] }
		if c.Role == columns.Group && table.IsNumber(c.Name) && s.takeAsPeople(inColumn) {
			s.note("column %s may say who each sample came from, and serves as the %s", c.Name, Subject)
			return
		}
	}
	inName := func(sample Sample) string {
		name := filepath.Base(sample.File)
		match := personInName.FindStringSubmatch(name)
		if match == nil || numberedSample.MatchString(name) {
			return ""
		}
		return withoutLeadingZeros(strings.ToLower(match[1]))
	}
	if s.takeAsPeople(inName) {
		s.note("the names of the files say who each sample came from, as in %s", filepath.Base(s.Samples[0].File))
	}
}

// takeAsPeople makes some values the Subject, if every sample has one and every class has several of them.
// Values that merely number the samples are no people.
func (s *Set) takeAsPeople(of func(Sample) string) bool {
	values := make([]string, len(s.Samples))
	inClass, pairs := map[string]int{}, map[[2]string]bool{}
	for i, sample := range s.Samples {
		if sample.failed {
			continue
		}
		values[i] = of(sample)
		if values[i] == "" {
			return false
		}
		if pair := [2]string{sample.Label, values[i]}; !pairs[pair] {
			pairs[pair] = true
			inClass[sample.Label]++
		}
	}
	distinct, _ := Index(values)
	if len(inClass) == 0 || len(distinct) == len(values) || slices.Min(slices.Collect(maps.Values(inClass))) < 2 {
		return false
	}
	for i, sample := range s.Samples {
		sample.Columns[Subject] = values[i]
	}
	return true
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
