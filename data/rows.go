package data

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// addRows adds a sample for each row of a sheet, if it is a table of samples and not a recording.
func (s *Set) addRows(path string, sheet *table.Sheet, opts Options) (found bool, err error) {
	isRecording := s.hasColumns && !s.stated.Table // as its training file is
	if isRecording || !opts.mayBeTable(sheet) {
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
		if !s.hasColumns && (rows.areRecordings || rows.doubt != nil) {
			return false, rows.doubt
		}
		runs = rows.together
	}
	if err := checkCopiesOfLabel(sheet, uses, opts); err != nil {
		return false, err
	}
	s.settleTable(uses, features, sheet, opts)
	samples := rowSamples(path, sheet, uses, features, opts)
	joinRuns(samples, runs)
	s.Samples = append(s.Samples, samples...)
	return true, nil
}

// rowsOfListed returns a sample for each row of a file that a folder or a manifest lists, if it is a table.
func rowsOfListed(whole Sample) []Sample {
	opts := *whole.listed
	sheet, err := readSheet(whole.File, opts)
	if err != nil {
		return []Sample{whole.failing(err)}
	}
	own := &Set{stated: opts.stated()}
	opts.set = own
	switch found, err := own.addRows(whole.File, sheet, opts); {
	case err != nil:
		return []Sample{whole.failing(err)}
	case !found:
		return []Sample{whole}
	}
	return whole.handDown(own.Samples)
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

// checkCopiesOfLabel refuses a feature of a few integers that each go with one class, in the training rows. It may be
// the label in other words, a person, or a true feature. Only the user knows, and labels must not choose the features.
func checkCopiesOfLabel(sheet *table.Sheet, uses []columns.Use, opts Options) error {
	// In fewer rows, a true feature may well differ just as the labels do.
	const fewestRowsAClass, fewestRowsACode = 10, 5
	at := slices.IndexFunc(uses, opts.isLabel)
	features := columns.Having(uses, columns.Signal)
	if at < 0 || opts.Reading != nil || opts.Channels != nil || opts.settled().Table || len(features) == 1 {
		return nil
	}
	rows := trainingRows(sheet, uses, opts)
	classes, class := Index(nd.Pick(sheet.Texts(uses[at].Place), rows))
	if len(classes) < 2 || len(rows) < fewestRowsAClass*len(classes) {
		return nil
	}
	for _, use := range features {
		switch codes := countCodes(nd.Pick(sheet.Columns[use.Place].Re, rows), class); {
		case codes == len(classes):
			const format = "its column %q has one value for each class, and may be the label again; " +
				"delete it if so, or list the features to learn from with --channels"
			return fmt.Errorf(format, use.Name)
		case codes >= 2*len(classes) && codes*fewestRowsACode <= len(rows):
			const format = "each value of its column %q goes with one class, as a person's number may; " +
				"give --split by:%s if it is one, or list the features to learn from with --channels"
			return fmt.Errorf(format, use.Name, table.ColumnName(use.Name))
		}
	}
	return nil
}

// trainingRows returns the rows of a table that no column marks for testing.
func trainingRows(sheet *table.Sheet, uses []columns.Use, opts Options) []int {
	rows := nd.Range(sheet.Rows())
	for _, use := range uses {
		if use.Role != columns.Signal && slices.Contains(opts.sideColumns(), table.ColumnName(use.Name)) {
			sides := sheet.Texts(use.Place)
			rows = slices.DeleteFunc(rows, func(row int) bool { return strings.EqualFold(sides[row], testSide) })
		}
	}
	return rows
}

// countCodes returns how many different values there are, if they are integers that each go with one class, or else 0.
func countCodes(values []float64, class []int) int {
	classOf := map[float64]int{}
	for row, v := range values {
		if other, seen := classOf[v]; v != math.Trunc(v) || seen && other != class[row] {
			return 0
		}
		classOf[v] = class[row]
	}
	return len(classOf)
}

// settleTable puts a table's columns in the Reading.
func (s *Set) settleTable(uses, features []columns.Use, sheet *table.Sheet, opts Options) {
	s.Form = fmt.Sprintf("a table with a sample of %d numbers in each row", len(features))
	s.ignoreColumns(slices.DeleteFunc(slices.Clone(uses), opts.isLabel), columns.Timing{})
	s.ignoreLines(sheet)
	if opts.Reading == nil && !s.stated.Table {
		for _, use := range uses {
			if opts.Channels != nil && use.Role == columns.Signal && !slices.Contains(features, use) {
				use.Role, use.Why = columns.Other, columns.WhyUnpicked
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
