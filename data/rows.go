package data

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/format/uea"
	"github.com/subtend/subtend/nd"
)

// describing matches the columns that say where a row came from. As features they could give its label away.
var describing = regexp.MustCompile(`^(|unnamed: 0|(label|class|target|subject|person|participant|user|session|recording|trial|group|split|fold|sample|row|index|id)([ _-]?(id|no|number|name))?)$`)

// addRows adds a sample for each row of a table that has a label column, or one that describes its rows when vectors are wanted.
func (s *Set) addRows(path string, t table.Table, opts Options) (found bool, err error) {
	label := table.ColumnName(cmp.Or(opts.LabelColumn, labelColumn))
	names, rows, err := t.Under(label)
	if number, _ := strconv.Atoi(label); number > 0 && number <= len(t.Rows[0].Cells) { // there is no header
		names, rows = nil, t.Rows
		for j := range t.Rows[0].Cells {
			names = append(names, strconv.Itoa(j+1))
		}
	} else if names == nil && err == nil && opts.rank() == 1 {
		names, rows, err = t.Under(Subject)
	}
	if names == nil || err != nil {
		return false, err
	}
	var features []int
	var cells []string
	for j, name := range names {
		isNumeric := func(r table.Row) bool { return table.IsNumber(r.Cell(j)) }
		if name != label && !describing.MatchString(name) && !slices.Contains(opts.Describing, name) && slices.ContainsFunc(rows, isNumeric) {
			features = append(features, j)
			for _, r := range rows {
				cells = append(cells, r.Cell(j))
			}
		}
	}
	if features == nil {
		return false, fmt.Errorf("a manifest needs a column %q, and a table of samples needs columns of numbers; %s", pathColumn, listColumns(names))
	}
	s.Form = fmt.Sprintf("a table with a sample of %d numbers in each row", len(features))
	parse, featureNames, others := t.NumberParser(cells), make([]string, len(features)), slices.Clone(names)
	for k, j := range features {
		featureNames[k], others[j] = names[j], ""
	}
	for i, columns := range rowColumns(others, rows) {
		s.Samples = append(s.Samples, Sample{Name: fmt.Sprintf("%s:%d", path, rows[i].Line), File: path, Columns: columns, Load: func(context.Context) (a nd.Array, err error) {
			a = nd.Array{Shape: []int{len(features)}, Re: make([]float64, len(features)), Axes: []nd.Axis{{Names: featureNames}}}
			for k, j := range features {
				if a.Re[k], err = parse(rows[i].Cell(j)); err != nil {
					return a, fmt.Errorf("column %q: %w", names[j], err)
				}
			}
			return a, nil
		}})
	}
	return true, nil
}

// addArchive adds the cases of a .ts or .arff file.
func (s *Set) addArchive(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	cases, err := uea.Read(text, extension(path) == ".arff")
	s.Form = "a time-series archive file"
	for i, c := range cases {
		s.Samples = append(s.Samples, Sample{
			Name: fmt.Sprintf("%s[%d]", path, i), File: path, Columns: map[string]string{labelColumn: c.Label},
			Load: func(context.Context) (nd.Array, error) { return c.Values, nil },
		})
	}
	return err
}
