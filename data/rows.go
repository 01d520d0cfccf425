package data

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/format/uea"
	"github.com/subtend/subtend/nd"
)

// addRows adds a sample for each row of a sheet, if it is a table of samples and not a recording.
func (s *Set) addRows(path string, sheet *table.Sheet, opts Options) (found bool, err error) {
	if !opts.mayBeTable(sheet) {
		return false, nil
	}
	if sheet.Rows() > MaxSamples {
		const format = "%d rows are past the limit of %d samples; cut a recording with --window"
		return false, fmt.Errorf(format, sheet.Rows(), MaxSamples)
	}
	if err := checkHeader(sheet); err != nil {
		return false, err
	}
	asTable := func(columns.Look) columns.Shape { return columns.Samples }
	alone := opts
	if !s.stated.Table && opts.Reading == nil {
		alone.set = nil
	}
	uses, err := alone.usesOf(sheet, asTable)
	if err != nil {
		return false, err
	}
	uses = withoutCopiesOfLabel(sheet, uses, opts)
	features := columns.Having(uses, columns.Signal)
	if len(features) == 0 {
		const format = "a manifest needs a column %q, and a table of samples needs columns of numbers"
		return false, fmt.Errorf(format, pathColumn)
	}
	if opts.Channels != nil {
		places, err := findByNameOrNumber(namesOf(features), opts.Channels)
		if err != nil {
			return false, err
		}
		features = nd.Pick(features, places)
	}
	var runs []columns.Run
	if opts.Reading == nil {
		rows := judgeRows(sheet, uses, opts)
		if rows.areRecordings || rows.doubt != nil {
			return false, rows.doubt
		}
		runs = rows.together
	}
	s.settleTable(uses, features, sheet, opts)
	samples := rowSamples(path, sheet, uses, features, opts)
	joinRuns(samples, runs)
	s.Samples = append(s.Samples, samples...)
	return true, nil
}

// mayBeTable reports whether a sheet has a label column, or whether a model or the user expects rows of features.
func (o Options) mayBeTable(sheet *table.Sheet) bool {
	var all []FileColumn
	for _, c := range sheet.Columns {
		all = append(all, FileColumn{Name: c.Name})
	}
	trained := o.trained()
	isCut := o.Window.Length > 0 || o.cutsEpochs()
	switch {
	case o.Labels != "", o.Kind != "" && o.Kind != Vector, o.Axes != nil, o.Transpose, o.Reading != nil && o.rank() > 1:
		return false
	case trained.Table:
		return len(all) > 1 || trained.Shape[0] == 1
	case trained.Columns != nil, isCut && (sheet.Named || sheet.Rows() > len(all)):
		return false
	}
	describes := func(c FileColumn) bool { return columns.NamesPerson(c.Name) }
	return columns.Find(all, o.labelAsGiven()) >= 0 ||
		o.Kind == Vector && len(all) > 1 ||
		o.rank() == 1 && slices.ContainsFunc(all, describes)
}

func checkHeader(sheet *table.Sheet) error {
	seen := map[string]bool{}
	for _, c := range sheet.Columns {
		name := table.ColumnName(c.Name)
		if name != "" && seen[name] {
			return fmt.Errorf("its header names the column %q twice", name)
		}
		seen[name] = true
	}
	return nil
}

// withoutCopiesOfLabel leaves out a column of integers that is only the label, in other words.
func withoutCopiesOfLabel(sheet *table.Sheet, uses []columns.Use, opts Options) []columns.Use {
	const fewestRowsAClass = 10 // in fewer, a true feature may well differ just as the labels do
	at := slices.IndexFunc(uses, opts.isLabel)
	if at < 0 || opts.Reading != nil || opts.Channels != nil || opts.settled().Table {
		return uses
	}
	classes, class := Index(sheet.Texts(uses[at].Place))
	if len(classes) < 2 || sheet.Rows() < fewestRowsAClass*len(classes) {
		return uses
	}
	marked := slices.Clone(uses)
	for k, use := range uses {
		if use.Role == columns.Signal && standsFor(sheet.Columns[use.Place].Re, class, len(classes)) {
			marked[k].Role, marked[k].Why = columns.Label, columns.WhyRepeatsLabel
		}
	}
	if len(columns.Having(marked, columns.Signal)) == 0 {
		return uses
	}
	return marked
}

// standsFor reports whether each class has one integer of its own among the values.
func standsFor(values []float64, class []int, classes int) bool {
	code := slices.Repeat([]float64{math.NaN()}, classes)
	for row, v := range values {
		if math.IsNaN(code[class[row]]) && v == math.Trunc(v) && !slices.Contains(code, v) {
			code[class[row]] = v
		}
		if code[class[row]] != v {
			return false
		}
	}
	return true
}

// settleTable puts a table's columns in the Reading.
func (s *Set) settleTable(uses, features []columns.Use, sheet *table.Sheet, opts Options) {
	s.Form = fmt.Sprintf("a table with a sample of %d numbers in each row", len(features))
	s.ignoreColumns(slices.DeleteFunc(slices.Clone(uses), opts.isLabel), columns.Timing{})
	s.ignoreLines(sheet)
	if opts.Reading == nil && !s.stated.Table {
		for _, use := range uses {
			if opts.Channels != nil && use.Role == columns.Signal && !slices.Contains(features, use) {
				use.Role, use.Why = columns.Other, "it is not among the channels"
			}
			s.stated.Columns = append(s.stated.Columns, use.Column)
		}
	}
	s.stated.Table = true
}

// rowSamples returns a sample for each row, with the cells that are not features as its columns.
func rowSamples(path string, sheet *table.Sheet, uses, features []columns.Use, opts Options) []Sample {
	names := make([]string, len(features))
	for k, use := range features {
		names[k] = table.ColumnName(use.Name)
	}
	last := sheet.Columns[features[len(features)-1].Place]
	// The UCR archive saves series of many lengths so.
	isPadded := !sheet.Named && slices.ContainsFunc(last.Re, math.IsNaN)
	describing := map[string]int{}
	for _, use := range uses {
		switch name := table.ColumnName(use.Name); {
		case opts.isLabel(use):
			describing[opts.labelName()] = use.Place
		case use.Role != columns.Signal && name != "":
			describing[name] = use.Place
		}
	}
	samples := make([]Sample, sheet.Rows())
	for row := range samples {
		cells := sheet.Cells(row)
		sample := Sample{Name: fmt.Sprintf("%s:%d", path, cells.Line), File: path, picked: true}
		sample.Columns = map[string]string{}
		for name, place := range describing {
			sample.Columns[name] = cells.Cell(place)
		}
		sample.Load = func(context.Context) (nd.Array, error) {
			a := nd.Real(make([]float64, len(features)))
			for k, use := range features {
				c := sheet.Columns[use.Place]
				a.Re[k] = use.Scale * c.Re[row]
				if c.Im != nil && c.Im[row] != 0 {
					a.Re[k] = math.Inf(1)
				}
			}
			if isPadded {
				return withoutPadding(a), nil
			}
			a.Axes = []nd.Axis{{Names: names}}
			if k := nd.FirstNonFinite(a.Re); k >= 0 {
				const format = "column %q: %.40q is not a finite number"
				return a, fmt.Errorf(format, names[k], sheet.Cells(row).Cell(features[k].Place))
			}
			return a, nil
		}
		samples[row] = sample
	}
	return samples
}

func isArchive(path string) bool { return extension(path) == ".ts" || extension(path) == ".arff" }

// addArchive adds the cases of a .ts or .arff file.
func (s *Set) addArchive(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	cases, err := uea.Read(text, extension(path) == ".arff")
	s.Form = "a time-series archive file"
	for i, c := range cases {
		sample := Sample{Name: fmt.Sprintf("%s[%d]", path, i), File: path, Load: constant(c.Values)}
		sample.Columns = map[string]string{}
		maps.Copy(sample.Columns, c.Columns)
		sample.Columns[labelColumn] = c.Label
		s.Samples = append(s.Samples, sample)
	}
	return err
}
